"""Setting up the chain: how each variable is drawn, from what, and what stands in the way."""

from collections.abc import Mapping, Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.core.matrix import Matrix
from statreport.data.design import Design
from statreport.data.designs.groupings import groupings_of
from statreport.data.designs.status import endings
from statreport.data.drawing.imputable import FEWEST_OBSERVED, MOST_LEVELS
from statreport.data.formula.terms import Formula, columns_of
from statreport.data.samples.sample import Sample
from statreport.errors import StatReportError, counted
from statreport.estimates.specification import Specification
from statreport.fitting.imputation.chain import AnalysisModel, Chain, inputs_of
from statreport.fitting.imputation.variables import Variable, indicators

MOST_STRATA = 30
DERIVED = 0.95
"""The R² from which two variables that are missing together would keep each other at their starting values."""


def variables_of(sample: Sample, auxiliary: Sequence[str]) -> dict[str, Variable]:
    variables = {name: Variable(name, sample.values(name)) for name in sample.imputable}
    for name, variable in variables.items():
        observed = len(variable.observed)
        levels = 0 if variable.classes is None else int(variable.classes.max()) + 1
        if levels > MOST_LEVELS and name in auxiliary:
            raise StatReportError(
                f"The auxiliary variable {name} has {levels:,} levels, and the limit is {MOST_LEVELS}. Merge them with "
                "the option levels, or leave it out."
            )
        if observed == len(sample):
            continue
        if observed < FEWEST_OBSERVED or levels == 1:
            what = "has only one observed value" if levels == 1 else f"is observed in only {counted(observed, 'row')}"
            raise StatReportError(
                f"{name} {what}, so there is nothing to impute its other {len(sample) - observed:,} from. Drop it from "
                "the study; or if an empty cell means something, such as no, fill that in."
            )
        if levels > MOST_LEVELS:
            raise StatReportError(
                f"{name} has {levels:,} levels, and at most {MOST_LEVELS} can be imputed. Merge them with the option "
                f'levels, or leave out the rows that lack it, with exclude = "missing({name})".'
            )
    return variables


def plan_chain(model: Specification, formula: Formula, variables: Mapping[str, Variable], with_outcome: Array) -> Chain:
    """Chooses how each variable is drawn. `model` has every term of the study, on evenly filled values."""
    design = model.design
    encoding, recomputed = design.encoding, design.sample.recomputed
    outcomes = [name for name in columns_of(formula.outcomes) if name in variables]
    transformed = {written.node.names()[0]: written for written in formula.outcomes if len(written.node.names()) == 1}
    compatible = set()
    # No regression on follow-up agrees with a model of hazards: it biased a strong predictor by half a standard error.
    followed = design.outcomes[0].times is not None
    for name in variables.keys() - outcomes:
        terms = [term for term in encoding.terms if name in inputs_of(term, encoding, recomputed)]
        plain = len(terms) == 1 and _is_plain(design, terms[0].factors, name)
        if plain:
            transformed[name] = formula.factors[terms[0].factors[0]]
        if terms and (followed or not plain) and len(design.outcomes) == 1:
            compatible.add(name)
    analysis = None
    if any(variables[name].missing.any() for name in compatible):
        rows = np.flatnonzero(with_outcome)
        unweighted = np.ones((1, len(rows)))
        likelihood = model.family.likelihood(design.on_rows(rows), Matrix(unweighted), unweighted)
        analysis = AnalysisModel(likelihood=likelihood, rows=rows)
    return Chain(
        variables=variables,
        encoding=encoding,
        recomputed=recomputed,
        outcomes=outcomes,
        transformed=transformed,
        compatible=frozenset(compatible),
        ignored=_derived(variables),
        context=_context(model),
        follow_up=_follow_up(design),
        groups=_groups(design),
        within_groups=bool(groupings_of(design)) or _has_many_strata(design),
        absorbing=bool(groupings_of(design)),
        analysis=analysis,
        seed=model.study.seed,
    )


def _is_plain(design: Design, factors: Sequence[str], name: str) -> bool:
    """Whether the term is a main effect of the variable itself, or of a monotone function of it alone."""
    factor = design.encoding.factors[factors[0]]
    if len(factors) > 1 or factor.width or factor.node.names() != [name]:
        return False
    if factor.name == name or factor.levels:
        return factor.name == name
    changes = np.diff(design.values(factor.name)[np.argsort(np.asarray(design.values(name)), kind="stable")])
    return bool((changes >= 0).all() or (changes <= 0).all())


def _context(model: Specification) -> Array:
    """Predictors that describe the design: log sampling weights, the offset, and indicators of few strata."""
    design = model.design
    columns = [np.zeros((0, len(design.sample)))]
    if model.sampling.unequal:
        columns.append(np.log(design.sample.weights)[None])
    if design.offset is not None:
        columns.append(design.offset[None])
    for codes in (None if design.strata is None else design.strata.codes, model.sampling.design_strata):
        if codes is not None and codes.max() < min(MOST_STRATA, len(codes) / 20):
            columns.append(indicators(codes, int(codes.max()) + 1))
    return np.vstack(columns)


def _groups(design: Design) -> list[Array]:
    if groupings_of(design):
        return [effect.codes for effect in groupings_of(design)]
    if design.strata is not None and _has_many_strata(design):
        return [np.asarray(design.strata.codes, np.intp)]
    return [] if design.sample.clusters is None else [design.sample.clusters]


def _has_many_strata(design: Design) -> bool:
    """Whether there are too many for an indicator each."""
    return design.strata is not None and len(design.strata.categories) > min(MOST_STRATA, len(design.sample) / 20)


def _follow_up(design: Design) -> Array:
    """Predictors that stand for a row's time (White and Royston): H(stop) - H(start) for each kind of event.

    H(t) is the Nelson-Aalen hazard: the sum over event times s ≤ t of events(s) / rows at risk(s).
    """
    outcome = design.outcomes[0]
    if outcome.times is None:
        return np.zeros((0, len(design.sample)))
    stop = outcome.times[-1]
    start = outcome.times[0] if len(outcome.times) == 2 else np.full(len(stop), -np.inf)
    codes = endings(design).codes
    rows = []
    for code in range(1, int(codes.max()) + 1):
        times, events = np.unique(stop[codes == code], return_counts=True)
        at_risk = np.searchsorted(np.sort(start), times) - np.searchsorted(np.sort(stop), times)
        hazard = np.append(0, np.cumsum(events / at_risk))
        rows.append(hazard[np.searchsorted(times, stop, "right")] - hazard[np.searchsorted(times, start, "right")])
        if code > 1:  # the main event's indicator is among the variables
            rows.append(codes == code)
    return np.array(rows, float).reshape(-1, len(stop))


def _derived(variables: Mapping[str, Variable]) -> dict[str, frozenset[str]]:
    """A variable that later ones determine, and that is missing with them, is drawn without them; they follow it."""
    ignored: dict[str, frozenset[str]] = {}
    names = list(variables)
    for place, (name, variable) in enumerate(variables.items()):
        later = [other for other in names[place + 1 :] if _missing_together(variable, variables[other])]
        dropped: list[str] = []
        while later and _explained(variables, name, dropped) > DERIVED:
            without = {other: _explained(variables, name, [*dropped, other]) for other in later}
            culprit = min(later, key=without.__getitem__)
            if _explained(variables, name, [*dropped, *later]) > DERIVED:
                break  # complete variables determine it, which is all to the good
            dropped.append(culprit)
            later.remove(culprit)
        ignored[name] = frozenset(dropped)
    return ignored


def _missing_together(first: Variable, second: Variable) -> bool:
    return bool(first.missing.any() and second.missing[first.missing].mean() >= 0.5)


def _explained(variables: Mapping[str, Variable], name: str, without: Sequence[str]) -> float:
    """R² = 1 - RSS / (n - p) of a standardised variable on the others, where observed; its columns' largest."""
    variable = variables[name]
    together = [other for other in variables.values() if _missing_together(variable, other)]
    rows = np.flatnonzero(~np.any([other.missing for other in together], axis=0))[:5000]
    others = [other for other in variables.values() if other.name != name and other.name not in without]
    columns = np.vstack(
        [np.ones(len(rows)), *(_scaled(other.columns(other.evenly_filled()[rows])) for other in others)]
    )
    if len(rows) < len(columns) + 10:
        return 0.0
    targets = _scaled(variable.columns(rows))
    residuals = targets - np.linalg.lstsq(columns.T, targets.T)[0].T @ columns
    unexplained = (residuals**2).sum(axis=1)[targets.any(axis=1)] / (len(rows) - len(columns))
    return float(1 - unexplained.min(initial=1))


def _scaled(columns: Array) -> Array:
    centred = columns - columns.mean(axis=1, keepdims=True)
    return centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-300)
