"""How multiple imputation is described, in the methods and under tables."""

from collections import Counter

from statreport.errors import listed
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.results.capabilities import Capability
from statreport.results.imputation_records import Imputation, Method
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite, joined
from statreport.text.english import opening, singular

METHODS: dict[Method, str] = {
    "matching": "predictive mean matching",
    "logistic": "logistic regression",
    "compatible": "draws compatible with the analysis model (SMC-FCS)",
    "elsewhere": "",
}

UNCOUNTED = "The estimates use imputed values, but the counts do not."


def method_sentences(view: ModelView) -> Methods:
    imputation = view.model.imputation
    left_out = any(step.kind == "missing" for step in view.results.data.flow)
    if imputation is None:
        if left_out and view.model.schedule:
            whose = singular(view.individuals)
            yield f"We excluded visits with missing values but kept each {whose}'s other visits."
        elif left_out:
            yield f"We excluded {view.unit} with missing values (complete-case analysis)."
        return
    if imputation.rounds is None:
        yield f"Missing values had been imputed beforehand, in {imputation.sets:,} sets."
    else:
        yield from _chain(view, imputation)
    if imputation.without_outcome:
        yield f"{opening(view.unit)} with no recorded outcome contributed to the imputation, and were then excluded."
    if left_out:
        yield f"We excluded {view.unit} lacking a value that could not be imputed."


def _chain(view: ModelView, imputation: Imputation) -> Methods:
    compatible = [view.names.words(one.name) for one in imputation.variables if one.method == "compatible"]
    all_compatible = 0 < len(compatible) == len(imputation.variables)
    smc_fcs = ("substantive-model-compatible fully conditional specification", cite(Source.SMC_FCS))
    how = smc_fcs if all_compatible else ("chained equations", cite(Source.CHAINED_EQUATIONS))
    yield (
        f"Missing values were assumed to be missing at random, and were imputed {imputation.sets:,} times by ",
        how,
        ".",
    )
    if compatible and not all_compatible:
        yield (f"For {listed(compatible)}, we used ", smc_fcs, ".")
    used = [
        (words, cite(Source.SMC_FCS) if method == "compatible" else "", f" for {listed(names)}")
        for method, words in METHODS.items()
        if (
            names := [view.names.words(variable.name) for variable in imputation.variables if variable.method == method]
        )
    ]
    yield detail((f"Each imputation took {imputation.rounds} rounds. We used ", joined(used, ", and "), "."))
    outcome = "the outcomes" if view.several else "the outcome"
    source = cite()
    if view.outcome.time_name and view.offers(Capability.RISKS_BY_TIME):
        source = cite(Source.WHITE_ROYSTON)
        outcome = "the event indicator, the Nelson-Aalen cumulative hazard"
    held = ["the other covariates"] if all_compatible else [outcome, "all the other variables of the analysis"]
    if view.study.weight_type == "sampling":
        held.append("the sampling weights")
    if view.study.cluster and not view.model.absorbed:
        held.append(f"the variables' means within each {'sampling unit' if view.model.survey else 'cluster'}")
        if view.model.second_cluster:
            held[-1] += f" of {view.names.words(view.model.cluster or '')}"
    if view.model.absorbed:
        held.append("means within the fixed effects")
    if view.model.mixed:
        held.append("their means within groups")
    if imputation.auxiliary:
        noun = "variable" if len(imputation.auxiliary) == 1 else "variables"
        held.append(f"the auxiliary {noun} {listed(map(view.names.words, imputation.auxiliary))}")
    ending = "; the outcome entered through the analysis model" if all_compatible else source
    yield (f"The imputation models included {listed(held)}", ending, ".")


def inference(imputation: Imputation, errors: str) -> Text:
    """`errors` names each set's standard errors, unless they are the model's own."""
    analysed = f"Each imputed data set was analysed with {errors}. " if errors else ""
    return (
        f"{analysed}Estimates from the {imputation.sets:,} imputed sets were pooled by Rubin's rules, with Barnard and "
        "Rubin's degrees of freedom",
        cite(Source.BARNARD_RUBIN),
        ". Joint tests used the pooled Wald statistic (D1)",
        cite(Source.POOLED_WALD),
        ".",
    )


def uncounted(view: ModelView, term: str | None = None) -> str:
    """A footnote, where the counts by that predictor's levels, or by any, fall short of the imputed sample."""
    if not view.model.imputation:
        return ""
    rows = [row for row in view.model.effects if term in (None, row.term)]
    sizes: Counter[tuple[str, str]] = Counter()
    for row in rows:
        if row.kind == "level" and row.n is not None:
            sizes[row.outcome, row.term] += row.n
    if not any(row.stratum for row in rows) and min([view.outcome.n, *sizes.values()]) >= view.model.n:
        return ""
    return UNCOUNTED


def imputed_outcomes(view: ModelView) -> int:
    return view.model.n - view.outcome.n if view.model.imputation and not view.several else 0
