"""The internal consistency of each score that is derived from items."""

from collections.abc import Iterable, Iterator

import numpy as np

from statreport.core.arrays import Array
from statreport.data.formula.expressions import Scope
from statreport.data.samples.sample import Sample
from statreport.data.variables.item_scores import ItemScore, item_score
from statreport.findings.about_scales import OpposedItems
from statreport.results.scale_records import ItemScale

WIDEST_RATING = 10
FEWEST_ROWS = 3
LEAST_SHARED = 0.1
CLEARLY = 2.0
"""The standard errors by which an item's correlation with the rest must be negative."""


def item_scales(samples: Iterable[Sample]) -> tuple[list[ItemScale], list[OpposedItems]]:
    """Each on the rows of the first sample that has it."""
    scales: dict[str, ItemScale] = {}
    doubts = []
    for sample in samples:
        for name, node in sample.derived.nodes.items():
            if name in scales or not (score := item_score(node, sample.derived.nodes)):
                continue
            scope = Scope(sample.values, sample.derived.state, aliases=dict(sample.derived.aliases))
            values = np.array([scope.numbers(item, name) for item in score.items])
            rows = np.isfinite(values).all(axis=0) & ~sample.imputed(node.names()) & (sample.weights > 0)
            values, n = values[:, rows], int(sample.cases[rows].sum())
            enough = values.shape[1] >= FEWEST_ROWS
            rated = enough and not (values % 1).any() and bool(np.ptp(values, axis=1).max() <= WIDEST_RATING)
            if not rated and not any(part.calls("row_mean") for part in node.walk()):
                continue  # a total of costs, say
            spread = np.cov(values, aweights=sample.weights[rows], ddof=0) if enough else np.zeros((2, 2))
            opposed = list(_opposed(score, spread, n)) if rated else []
            if opposed and score.form == "sum" and not score.reversed and values.min() == 0 and _are_unrelated(spread):
                continue  # a total of counts, such as the dishes in an order
            scales[name] = ItemScale(
                name=name,
                form=score.form,
                items=len(score.items),
                reversed=score.reversed,
                at_least=score.at_least,
                rated=rated,
                n=n,
                alpha=cronbachs_alpha(spread),
            )
            if opposed:
                doubts.append(OpposedItems(column=name, items=opposed))
    return list(scales.values()), doubts


def cronbachs_alpha(covariance: Array) -> float | None:
    """α = k / (k - 1) × (1 - Σ var(item) / var(Σ item)), for k items."""
    count, total, own = len(covariance), covariance.sum(), np.trace(covariance)
    return float(count / (count - 1) * (1 - own / total)) if total > 1e-12 * own else None


def _are_unrelated(covariance: Array) -> bool:
    """Whether no reversal could make a scale of the items: none go together, or they share too little.

    For k items that all correlate by ±r, the correlations' largest eigenvalue is 1 + (k - 1) r.
    """
    varies = np.diag(covariance) > 0
    deviations = np.sqrt(np.diag(covariance)[varies])
    beyond_own = covariance[np.ix_(varies, varies)] / np.outer(deviations, deviations) - np.eye(len(deviations))
    shared = np.linalg.eigvalsh(beyond_own)[-1] / (len(deviations) - 1)
    return bool(min(shared, beyond_own.max()) < LEAST_SHARED)


def _opposed(score: ItemScore, covariance: Array, n: int) -> Iterator[str]:
    for place, item in enumerate(score.items):
        own = covariance[place, place]
        shared = covariance[place].sum() - own
        rest = max(covariance.sum() - own - 2 * shared, 0)
        if shared < -CLEARLY * np.sqrt(own * rest / n):
            yield from item.names()
