"""What matters most: how far the average prediction moves across each predictor's common values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb, floor, log10
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value, holm
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.data.values import kind_of
from statreport.estimates import comparisons
from statreport.estimates.averaging.engine import average, rows_of
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.scenarios import Scenario, whole_average
from statreport.estimates.averaging.settings import MOST_PREDICTORS, Setting
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import Derived, propagate_over
from statreport.estimates.surface import Surface
from statreport.estimates.term_tests import term_tests
from statreport.questions.briefing.figure_followed import FollowedFigure
from statreport.results.briefing_records import CLEAR_P, COMMON_LEVEL, FEW_CASES, LARGE_LEVEL, Driver, Gap

CENTILES = (COMMON_LEVEL, 0.25, 0.5, 0.75, 1 - COMMON_LEVEL)
MOST_COMPARED = 12
MOST_MODIFIERS = 3


def as_read(design: Design, predictor: Predictor) -> Predictor:
    """A number such as log(income) is moved by its column."""
    factor = design.encoding.factors.get(predictor.name)
    columns = list(factor.node.names()) if factor and not factor.levels else []
    is_of_a_number = len(columns) == 1 and design.encoding.kinds[columns[0]] != "category"
    return replace(predictor, name=columns[0]) if is_of_a_number else predictor


def common_values(design: Design, name: str, centiles: Sequence[float] = CENTILES) -> list[Any]:
    """The levels that are common, or else the largest; or a number's values in `at`, or else its centiles."""
    if groups := comparisons.groups_of(design, name):
        weights = design.sample.weights
        members = (np.asarray(design.values(name) == group) for group in groups)
        shares, cases = np.array([(weights[rows].sum(), design.sample.cases[rows].sum()) for rows in members]).T
        shares /= weights.sum()
        common = np.flatnonzero((shares >= COMMON_LEVEL) | (shares >= LARGE_LEVEL) & (cases >= FEW_CASES))
        chosen = common if len(common) > 1 else np.sort(np.argsort(-shares, kind="stable")[:MOST_COMPARED])
        return [groups[place] for place in chosen]
    if len(design.shown_values.get(name, ())) > 1:
        return sorted(design.shown_values[name])
    values = sorted(set(comparisons.typical(design, name, centiles)))
    if len(values) == 1 and (design.values(name) != values[0]).any():
        values = sorted({*values, *comparisons.typical_of_others(design, name, values[0], [0.5])})
    return _rounded(values, design.values(name)) if kind_of(design.values(name)) == "number" else values


def rows_at(design: Design, name: str, value: Any) -> Array:
    """A number's rows each go to the nearest of its common values. An imputed value places a row nowhere."""
    values = design.values(name)
    if not comparisons.groups_of(design, name) and kind_of(values) == "number":
        common = np.array(common_values(design, name), dtype=float)
        values = common[np.searchsorted((common[1:] + common[:-1]) / 2, values)]
    return np.asarray(values == value) & ~design.imputed([name])


def _rounded(values: Sequence[float], observed: Array) -> list[float]:
    """To two significant figures of each value or of their range, whichever is finer, but never beyond the data."""
    spread = values[-1] - values[0]
    sizes = [min(abs(value), spread) or 1 for value in values]
    rounded = [round(value, 1 - floor(log10(size))) for value, size in zip(values, sizes, strict=True)]
    pairs = zip(rounded, values, strict=True)
    return sorted({near if observed.min() <= near <= observed.max() else value for near, value in pairs})


@dataclass(frozen=True)
class Averages:
    """The followed figure's average predictions."""

    estimates: Estimates
    figure: FollowedFigure

    def mixed(
        self, predictor: Predictor, values: Sequence[Any], mixing: Array, strata: Sequence[Mapping[str, Any]] = ({},)
    ) -> Derived:
        """Each row of `mixing` combines the averages at the values, which run within each of the strata in turn."""
        setting = Setting(predictor, "level", values)
        counted = self.figure.counted
        # Under a straight link, `average` gives only the part that comparisons need.
        straight = not self.estimates.family.link.curved

        def combined(surface: Surface) -> tuple[Array, Array]:
            factor = surface.per_exposure(rows_of(surface)) if self.figure.time is None else 1.0
            parts = []
            for at in strata:
                if straight:
                    entries = Linearised.stacked(
                        [whole_average(surface, Scenario({**at, predictor.name: value})) for value in values]
                    )
                else:
                    [entries] = average(surface, [setting], at=at)
                parts.append(entries.with_gradients(surface, factor))
            means, gradients = map(np.concatenate, zip(*parts, strict=True))
            return mixing @ (means @ counted), mixing @ np.tensordot(gradients, counted, (1, 0))

        times = [surface.time for surface in self.estimates.surfaces]
        return propagate_over(self.estimates, times.index(self.figure.time), combined)

    def gap(self, predictor: Predictor, value: Any, against: Any, at: Mapping[str, Any]) -> tuple[Gap, Derived] | None:
        """None where the data do not determine it."""
        design = self.estimates.design
        ends = [
            comparisons.predictor_columns(design, predictor, {**at, predictor.name: end}) for end in (value, against)
        ]
        moved = np.zeros((1, self.estimates.width))
        moved[0, comparisons.columns_of(design, predictor)] = ends[0].mean(axis=1) - ends[1].mean(axis=1)
        derived = self.mixed(predictor, [value, against], np.array([[1, 0], [0, 1], [1, -1]]), [at])
        unknown = np.isin(self.estimates.statuses_of_predictions(moved), ("collinear", "no data")).any()
        if unknown or not np.isfinite(derived.value).all():
            return None
        first, second, gap = derived.value
        margin = np.nan if self.estimates.nested(moved)[0] else derived.margin[2]
        limits = {"lower": gap - margin, "upper": gap + margin}
        return Gap(value=value, against=against, at_value=first, at_against=second, stratum=dict(at), **limits), derived

    def with_seen(self, name: str, gap: Gap) -> Gap:
        design = self.estimates.design
        here, there = (self.figure.seen(design, rows_at(design, name, end)).value for end in (gap.value, gap.against))
        return gap.model_copy(update={"seen_at_value": here, "seen_at_against": there})

    def is_clear(self, derived: Derived, tries: int) -> bool:
        """Whether the last quantity differs from zero, by Bonferroni's rule for the largest of so many."""
        confidence = 1 - (1 - self.estimates.study.confidence) / tries
        return bool(abs(derived.value[-1]) > critical_value(confidence, derived.degrees[-1]) * derived.error[-1])


def exposure_gaps(averages: Averages) -> Iterator[Gap]:
    """Each group against the reference; for a number, its outermost common values, or a clear peak and trough."""
    design = averages.estimates.design
    if design.exposure is None:
        return
    predictor = as_read(design, design.predictors[design.exposure])
    if groups := comparisons.groups_of(design, predictor.name):
        reference = comparisons.reference_of(design, predictor.name)
        pairs = [(group, reference) for group in groups if group != reference][:MOST_COMPARED]
    else:
        values = common_values(design, predictor.name)
        means = averages.mixed(predictor, values, np.eye(len(values))).value
        first, last = sorted((means.argmax(), means.argmin()))
        widest = averages.gap(predictor, values[last], values[first], {})
        turns = widest and averages.is_clear(widest[1], comb(len(values), 2) or 1)
        pairs = [(values[last], values[first]) if turns else (values[-1], values[0])]
    for value, against in pairs:
        if measured := averages.gap(predictor, value, against, {}):
            yield averages.with_seen(predictor.name, measured[0])


def drivers(averages: Averages) -> list[Driver]:
    """A driver is clear if its terms pass Holm's test among all predictors, and its gap is more than chance too."""
    estimates, design = averages.estimates, averages.estimates.design
    predictors = [predictor for name, predictor in design.predictors.items() if name != design.exposure]
    tests = term_tests(estimates, [comparisons.columns_of(design, predictor) for predictor in predictors])
    adjusted = holm([test.p_value for test in tests])
    strongest = np.argsort(adjusted, kind="stable")[:MOST_PREDICTORS]
    found = [_driver(averages, as_read(design, predictors[place]), adjusted[place]) for place in strongest]
    return sorted(filter(None, found), key=lambda driver: -driver.size)


def _driver(averages: Averages, predictor: Predictor, p_holm: float) -> Driver | None:
    design = averages.estimates.design
    values = common_values(design, predictor.name)
    means = averages.mixed(predictor, values, np.eye(len(values))).value
    known = np.flatnonzero(np.isfinite(means))
    if len(known) < 2:
        return None
    low, *_, high = known[np.argsort(means[known], kind="stable")]
    measured = averages.gap(predictor, values[high], values[low], {})
    if measured is None:
        return None
    gap, derived = measured
    is_number = not comparisons.groups_of(design, predictor.name)
    pairs = 1 if len(comparisons.columns_of(design, predictor)) == 1 else comb(len(values), 2)
    passes = bool(p_holm < CLEAR_P)
    strata, size = _by_modifier(averages, predictor, gap) if passes else ([], 0.0)
    clear = passes and (bool(strata) or averages.is_clear(derived, pairs))
    far_end, unsure_end, uncertain = None, None, []
    ranked = [(values[place], means[place]) for place in known]
    if passes and not clear and pairs > 1 and (narrower := _widest_clear_gap(averages, predictor, ranked, pairs)):
        uncertain = [value for value in (gap.value, gap.against) if value not in (narrower.value, narrower.against)]
        gap, clear = narrower, True
    elif is_number and len(ends := {0, len(values) - 1} - {low, high}) == 1:
        turn = high if 0 < high < len(values) - 1 else low
        beyond = averages.gap(predictor, values[ends.pop()], values[turn], {})
        far_end = beyond[0] if beyond and averages.is_clear(beyond[1], pairs) else None
        unsure_end = beyond[0] if beyond and not far_end else None
    at_centiles = is_number and len(values) == len(CENTILES) and predictor.name not in design.shown_values
    is_plain = at_centiles and kind_of(design.values(predictor.name)) == "number"
    median = values[len(values) // 2] if is_plain else None
    return Driver(
        term=predictor.name,
        is_number=is_number,
        gap=averages.with_seen(predictor.name, gap) if clear else gap,
        uncertain=uncertain,
        spans_all=not uncertain and 2 < len(known) == len(comparisons.groups_of(design, predictor.name)),
        far_end=far_end,
        unsure_end=unsure_end,
        median=median,
        share_beyond=_share_beyond(design, predictor.name, gap, median),
        strata=strata,
        size=max(size, gap.at_value - gap.at_against),
        p_holm=p_holm,
        clear=clear,
    )


def _share_beyond(design: Design, name: str, gap: Gap, median: Any) -> float | None:
    if median is None or median not in (gap.value, gap.against):
        return None
    end: Any = gap.against if gap.value == median else gap.value
    values = design.values(name)
    return float(np.average(values >= end if end > median else values <= end, weights=design.sample.weights))


def _widest_clear_gap(
    averages: Averages, predictor: Predictor, means: Sequence[tuple[Any, float]], tries: int
) -> Gap | None:
    """`means` pairs each value with its average prediction."""
    pairs = combinations(sorted(means, key=lambda mean: mean[1]), 2)
    for (low, _), (high, _) in sorted(pairs, key=lambda pair: pair[0][1] - pair[1][1]):
        measured = averages.gap(predictor, high, low, {})
        if measured and averages.is_clear(measured[1], tries):
            return measured[0]
    return None


def _by_modifier(averages: Averages, predictor: Predictor, gap: Gap) -> tuple[list[Gap], float]:
    """The two strata between which the gap changes most, if clearly; and its mean size, so that signs do not cancel."""
    design = averages.estimates.design
    modifiers = [as_read(design, design.predictors[name]).name for name in predictor.modifiers[:MOST_MODIFIERS]]
    best: tuple[float, list[Gap], float] = (0.0, [], 0.0)
    for name in modifiers:
        values = common_values(design, name, (0.25, 0.75))
        measured = [(value, averages.gap(predictor, gap.value, gap.against, {name: value})) for value in values]
        known = [(value, found[0]) for value, found in measured if found]
        if len(known) < 2:
            continue
        sizes = np.array([within.at_value - within.at_against for _, within in known])
        extremes = [known[sizes.argmax()], known[sizes.argmin()]]
        strata = [{name: value} for value, _ in extremes]
        change = averages.mixed(predictor, [gap.value, gap.against], np.array([[1, -1, -1, 1]]), strata)
        if np.ptp(sizes) > best[0] and averages.is_clear(change, comb(len(known), 2) * len(modifiers)):
            weights = None
            if comparisons.groups_of(design, name):
                weights = [
                    design.sample.weights[comparisons.rows_in(design, {name: value})].sum() for value, _ in known
                ]
            size = np.average(np.abs(sizes), weights=weights) if sizes.min() < 0 else 0.0
            best = float(np.ptp(sizes)), [within for _, within in extremes], float(size)
    return best[1:]
