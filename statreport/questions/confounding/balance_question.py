"""The balance and the overlap of the groups of a propensity score."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.estimates.estimates import Estimates
from statreport.estimates.propensity import Propensity
from statreport.findings.about_balance import ExtremeWeights, Imbalance
from statreport.findings.finding import Finding
from statreport.questions.assumption import Assumption, Examination
from statreport.questions.checking.balance_checks import check_balance
from statreport.questions.question import Inquiry
from statreport.results.balance_records import BALANCED, Balance, BalancedGroup, BalanceRecord, OverlapBin
from statreport.results.model_records import ModelResults
from statreport.study.spellings import level_text

CELLS = ("unexposed_before", "exposed_before", "unexposed_after", "exposed_after")
WIDTHS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.025, 0.05)
MOST_BINS = 30
HEAVY = 10
HEAVY_SHARE = 0.05
"""A weight is extreme at `HEAVY` times its group's mean, if it is also this share of the group's total."""


class BalanceQuestion(Assumption):
    record = BalanceRecord
    section = "balance"

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        sets = [member.model.propensity for member in estimates.sets if member.model.propensity]
        if not sets:
            return Examination(BalanceRecord(), [])
        record = BalanceRecord(balance=_balance(sets), balanced_groups=_groups(sets), overlap=_overlap(sets))
        record.matched_pairs = [len(one.pairs) for one in sets if one.pairs is not None]
        return Examination(record, list(_findings(record, sets[0])))

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        yield partial(check_balance, inquiry.tallies["balance"], model, inquiry.outcomes[0])


def _shares(propensity: Propensity) -> Array:
    """Each row's share of its group, in the order of `CELLS`."""
    members = np.array([~propensity.exposed, propensity.exposed])
    weights = np.vstack([members * propensity.design.sample.weights, members * propensity.weights])
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _columns(score: Design) -> Iterator[tuple[str, str | None, Array]]:
    """Each variable as it was recorded, whatever the score made of it. Of two levels, one is enough."""
    for name in score.encoding.kinds:
        values = score.values(name)
        if isinstance(values, pd.Categorical):
            levels = score.in_shown_order(name, score.levels(name) or list(values.categories))
            for level in levels[len(levels) == 2 :]:
                yield name, level_text(level), np.asarray(values == level)
        else:
            yield name, None, values


def _measured(values: Array, shares: Array, is_level: bool) -> Array:
    """The four means, d = (m₁ - m₀) / s before and after, and s = √((v₀ + v₁) / 2), from the variances before.

    A level's variance is p (1 - p). A number's is Σ w (x - m)² / (1 - Σ w²), with weights that sum to one.
    """
    values = values.astype("datetime64[ms]").astype(float) if values.dtype.kind == "M" else values.astype(float)
    means = shares @ values
    variances = (shares[:2] * (values - means[:2, None]) ** 2).sum(axis=1)
    if not is_level:
        variances /= np.maximum(1 - (shares[:2] ** 2).sum(axis=1), np.finfo(float).eps)
    spread = np.sqrt(variances.mean())
    varies = np.ptp(values) > 0 and spread > 0
    return np.array([*means, *((means[1::2] - means[::2]) / (spread if varies else np.nan)), spread])


def _balance(sets: Sequence[Propensity]) -> list[Balance]:
    measured: dict[tuple[str, str | None, bool], list[Array]] = {}
    seen: dict[str, set[float]] = {}
    for propensity in sets:
        shares = _shares(propensity)
        for term, level, values in _columns(propensity.score_design):
            key = term, level, values.dtype.kind == "M"
            measured.setdefault(key, []).append(_measured(values, shares, level is not None))
            if level is None and values.dtype.kind != "M":
                seen.setdefault(term, set()).update(pd.unique(values)[:3].astype(float))
    fields = (*CELLS, "before", "after", "sd")
    balance = []
    for (term, level, is_date), rows in measured.items():
        lower, upper = sorted(seen[term]) if len(seen.get(term, ())) == 2 else (None, None)
        figures = dict(zip(fields, np.mean(rows, axis=0), strict=True))
        balance.append(Balance(term=term, level=level, is_date=is_date, lower_code=lower, upper_code=upper, **figures))
    return balance


def _groups(sets: Sequence[Propensity]) -> list[BalancedGroup]:
    def described(propensity: Propensity, group: int) -> list[float]:
        own = propensity.exposed == group
        weights, ours, theirs = propensity.weights[own], propensity.logits[own], propensity.logits[~own]
        outside = int(((ours < theirs.min() - 1e-9) | (ours > theirs.max() + 1e-9)).sum())
        return [own.sum(), propensity.effective_sizes[group], weights.max() / weights[weights > 0].mean(), outside]

    groups = []
    for group, level in enumerate(sets[0].score_design.outcomes[0].classes):
        n, size, largest, outside = np.mean([described(propensity, group) for propensity in sets], axis=0)
        groups.append(
            BalancedGroup(level=level, n=round(n), effective_size=size, largest_weight=largest, outside=round(outside))
        )
    return groups


def _overlap(sets: Sequence[Propensity]) -> list[OverlapBin]:
    low, high = min(one.scores.min() for one in sets), max(one.scores.max() for one in sets)
    width = next(width for width in WIDTHS if high - low <= width * MOST_BINS)
    first, last = (min(int(end / width), round(1 / width) - 1) for end in (low, high))

    def binned(propensity: Propensity) -> list[Array]:
        bins = np.minimum((propensity.scores / width).astype(int), last) - first
        return [np.bincount(bins, shares, last - first + 1) for shares in _shares(propensity)]

    return [
        OverlapBin(
            start=round(place * width, 3), end=round((place + 1) * width, 3), **dict(zip(CELLS, shares, strict=True))
        )
        for place, shares in enumerate(np.mean(list(map(binned, sets)), axis=0).T, first)
    ]


def _findings(record: BalanceRecord, propensity: Propensity) -> Iterator[Finding]:
    apart = sorted(((abs(row.after or 0), row.term) for row in record.balance), reverse=True)
    if terms := list(dict.fromkeys(term for size, term in apart if size > BALANCED)):
        yield Imbalance(terms=terms, largest=apart[0][0], matched=propensity.estimand is None)
    for group in record.balanced_groups if propensity.estimand in ("ate", "att") else ():
        if group.largest_weight >= max(HEAVY, HEAVY_SHARE * group.n):
            exposure = propensity.score_design.outcomes[0].name
            yield ExtremeWeights(term=exposure, level=group.level, share=group.largest_weight / group.n)
