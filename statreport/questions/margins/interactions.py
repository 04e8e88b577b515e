"""What an average would hide: effects and curves in each stratum, and the difference in differences."""

from collections.abc import Iterator, Sequence
from typing import Any

from statreport.data.predictors import Predictor
from statreport.estimates import comparisons
from statreport.estimates.averaging.engine import rows_of
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.estimates import Estimates, Intervals
from statreport.questions.curves.along_a_number import CURVE_POINTS, CURVE_ROWS, average_curves, drawn_strata
from statreport.questions.curves.interaction_lines import crossed_number, groups_in
from statreport.questions.margins.marginal_effects import marginal_effects
from statreport.questions.risks.standardisation import estimable
from statreport.results.margin_records import DifferenceInDifferences, Margin, StratumCurve, StratumRisk


def margins_by_stratum(estimates: Estimates, changes: Sequence[Setting]) -> list[Margin]:
    """Within the rows at each level of a category that modifies the effect, and at the quartiles of a number."""
    design = estimates.design
    wanted: dict[tuple[tuple[str, Any], ...], list[Setting]] = {}
    for change in changes:
        for stratum in comparisons.strata_of(design, change.predictor)[0]:
            if stratum:
                wanted.setdefault(tuple(stratum.items()), []).append(change)
    records: list[Margin] = []
    for pairs, modified in wanted.items():
        by = groups_in(design, dict(pairs))
        records += marginal_effects(estimates, modified, {name: value for name, value in pairs if name not in by}, by)
    order = {change.predictor.name: place for place, change in enumerate(changes)}
    return sorted(records, key=lambda record: order[record.term])


def _predicted_along(estimates: Estimates, known: Intervals) -> Predictor | None:
    design = estimates.design
    predictor = crossed_number(design)
    if predictor is None or not estimates.family.link.curved:
        return None
    names = (predictor.name, *predictor.modifiers)
    return predictor if all(estimable(estimates, design.predictors[name], known) for name in names) else None


def curves_by_stratum(estimates: Estimates, known: Intervals) -> Iterator[StratumCurve]:
    """Standardised over the same rows, each along the values that its stratum has."""
    design = estimates.design
    if not (predictor := _predicted_along(estimates, known)):
        return
    strata = comparisons.strata_of(design, predictor)[0]
    for stratum in drawn_strata(design, predictor):
        if len(members := rows_of(estimates.surfaces[0], groups_in(design, stratum))):
            grid = list(comparisons.evenly(design.on_rows(members), predictor.name, CURVE_POINTS))
            for curve in average_curves(estimates, predictor, grid, stratum, CURVE_ROWS):
                yield StratumCurve(stratum=stratum, strata=len(strata), **curve)


def risks_by_stratum(estimates: Estimates, known: Intervals) -> Iterator[StratumRisk]:
    """Points on those curves, from all the rows, where the study gives any of their variables values."""
    design = estimates.design
    predictor = _predicted_along(estimates, known) if design.shown_values else None
    if not predictor or design.shown_values.keys().isdisjoint((predictor.name, *predictor.modifiers)):
        return
    for stratum in comparisons.strata_of(design, predictor)[0]:
        if len(members := rows_of(estimates.surfaces[0], groups_in(design, stratum))):
            values = comparisons.curve_values(design.on_rows(members), predictor.name)
            for curve in average_curves(estimates, predictor, values, stratum, None):
                for value, risk, lower, upper in zip(values, curve["y"], curve["lower"], curve["upper"], strict=True):
                    yield StratumRisk(
                        outcome=curve["outcome"],
                        term=predictor.name,
                        level=None,
                        kind="contrast",
                        value=value,
                        against=None,
                        stratum=stratum,
                        interval=None if estimates.shrunk else "delta",
                        risk=risk,
                        risk_lower=lower,
                        risk_upper=upper,
                    )


def differences_in_differences(estimates: Estimates) -> Iterator[DifferenceInDifferences]:
    """For each pair of two-valued predictors that interact, unless a third modifies their interaction."""
    design = estimates.design
    for term in design.encoding.terms:
        if len(term.factors) != 2 or not all(name in design.predictors for name in term.factors):
            continue
        first, second = sorted(term.factors, key=lambda name: name != design.exposure)
        predictor = design.predictors[first]
        if sum(second in other.factors for other in predictor.terms) > 1:
            continue
        if not all(len(comparisons.groups_of(design, name)) == 2 for name in term.factors):
            continue
        against = {name: comparisons.reference_of(design, name) for name in (first, second)}
        values = {
            name: next(value for value in comparisons.groups_of(design, name) if value != reference)
            for name, reference in against.items()
        }
        # The other modifiers cancel, so any value of theirs will do.
        others = {name: design.values(name)[0] for name in predictor.modifiers}
        within, reference = (
            comparisons.contrast_rows(design, predictor, [values[first]], against[first], others | {second: value})
            for value in (values[second], against[second])
        )
        gap = estimates.contrasts(within - reference).at(0, 0)
        yield DifferenceInDifferences(
            outcome=estimates.outcome.name, term=term.name, level=None, values=values, against=against, **vars(gap)
        )
