"""What the findings of a model need to know of it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from statreport.data.design import Design
from statreport.data.formula.terms import parse_formula
from statreport.data.samples.people import counts_units
from statreport.estimates.specification import Specification
from statreport.families.choice import FAMILIES
from statreport.findings.asides import FindingContext
from statreport.findings.naming import Circumstances, Labels
from statreport.questions.contrasts.asked_contrasts import name_in
from statreport.questions.joint_tests.hypotheses import TermLookup
from statreport.results.capabilities import Capability
from statreport.study.options import Study
from statreport.study.user_input import accepts


def finding_labels(model: Specification, labels: Mapping[str, str], phrases: Mapping[str, str]) -> Labels:
    """Of a model by itself. `labels` and `phrases` are its study's, resolved."""
    return context_of(model, labels).labels(model.study, labels, phrases)


def context_of(model: Specification, labels: Mapping[str, str], whole: Study | None = None) -> FindingContext:
    """`whole` is the study that the model is one of."""
    design = model.design
    study = model.study
    offers = model.family.measure.offers
    has_event = Capability.CLASS_PROBABILITIES not in offers
    trials = design.sample.trials is not None
    intervals = any(outcome.in_intervals for outcome in design.outcomes)
    counts = study.weight_type == "frequency"
    whole = whole or study
    circumstances = Circumstances(
        matched=Capability.MATCHED_SETS in offers,
        events={outcome.name: outcome.event if has_event else None for outcome in design.outcomes},
        categories=frozenset(design.categories),
        adjusting=only_adjusting(design, _asked_about(design, study)),
        absorbed=[column for effect in design.absorbed for column in effect.columns],
        penalties=_open_penalties(model, whole),
        against_imputing=None if trials else _against_imputing(whole),
        has_cox_model=any(map(_is_cause_specific, whole.each_model())),
    )
    return FindingContext(
        file_labels=dict(design.sample.table.labels),
        circumstances=circumstances,
        counts_units=counts_units(design.sample, whole, labels),
        rows_are="intervals" if intervals else "trials" if trials else "counts" if counts else "cases",
    )


def _is_cause_specific(model: Study) -> bool:
    of_subdistribution = model.family and Capability.SUBDISTRIBUTION in FAMILIES[model.family].measure.offers
    return not of_subdistribution and (model.formula or "").lstrip().startswith("Surv(")


def _open_penalties(model: Specification, whole: Study) -> frozenset[str]:
    """The penalties that could be set where this model is written: at the top level, or in its own entry."""
    if model.study.penalty or model.design.absorbed:
        return frozenset()
    is_main = whole.each_model()[0].formula == model.study.formula
    if is_main and any(parse_formula(entry.get("formula") or "y ~ 1").absorbed for entry in _entries(whole)):
        return frozenset()
    study = (
        whole if is_main else model.study.changed(subgroups=[], sensitivity=[], tables=[], figures=[], row_unit=None)
    )
    return frozenset(penalty for penalty in ("ridge", "firth") if accepts(study, penalty=penalty))


def _entries(study: Study) -> list[dict[str, Any]]:
    """The further models and analyses that would inherit a penalty."""
    return [entry for entry in (*study.choices().get("models", []), *study.sensitivity) if "penalty" not in entry]


def _against_imputing(study: Study) -> list[str] | None:
    """The options that would have to go before the study could impute; None if that would not be enough."""
    defaults = {"bootstrap": None, "show_intervals": "both", "interval": None}

    def imputes_with(kept: str | None) -> bool:
        return accepts(study, impute=20, **{name: value for name, value in defaults.items() if name != kept})

    return [name for name in defaults if not imputes_with(name)] if imputes_with(None) else None


def _asked_about(design: Design, study: Study) -> Iterator[str]:
    """The terms that the author's contrasts, pairs and tests are about."""
    keys = [*study.pairwise, *(key for contrast in study.contrasts for key in contrast.compare)]
    names = [name for key in keys if (name := name_in(design, key))]
    for term in design.encoding.terms if names else ():
        factors = (design.encoding.factors[factor] for factor in term.factors)
        if any(name in names for factor in factors for name in (factor.name, *factor.node.names())):
            yield term.name
    for written in study.tests.values():
        if hypothesis := TermLookup.in_design(design).hypothesis(written):
            yield from hypothesis.terms


def only_adjusting(design: Design, also_asked: Iterable[str] = ()) -> frozenset[str]:
    """The terms, with their factors and columns, that share no column with the exposure's terms or `also_asked`."""
    if design.exposure not in design.predictors:
        return frozenset()
    factors = design.encoding.factors
    wanted = {*also_asked, *(term.name for term in design.predictors[design.exposure].terms)}
    terms = (term for term in design.encoding.terms if term.name in wanted)
    asked = {column for term in terms for factor in term.factors for column in factors[factor].node.names()}
    names: set[str] = set()
    for term in design.encoding.terms:
        columns = {column for factor in term.factors for column in factors[factor].node.names()}
        if columns and not columns & asked:
            names |= {term.name, *term.factors, *columns}
    return frozenset(names)
