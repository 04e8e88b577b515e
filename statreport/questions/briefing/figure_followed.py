"""The one figure that a briefing follows: a share of cases, a rate or a mean."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.designs.status import endings
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.questions.validation.censoring import Censoring
from statreport.questions.validation.row_means import RowMeans
from statreport.results.briefing_records import Seen
from statreport.results.capabilities import Capability


@dataclass(frozen=True)
class FollowedFigure:
    model: Specification
    classes: list[str]
    """Of three or more, those that count."""
    time: float | None

    @classmethod
    def of(cls, model: Specification) -> Self:
        """Ordered classes count from their most even split up. Of others, the commonest but the baseline counts."""
        outcome, offers = model.design.outcomes[0], model.family.measure.offers
        classes: list[str] = []
        if Capability.CLASS_PROBABILITIES in offers:
            shares = np.bincount(outcome.values, model.design.sample.weights) / model.design.sample.weights.sum()
            if Capability.THRESHOLDS in offers:
                classes = list(outcome.classes[1 + np.abs(shares.cumsum()[:-1] - 0.5).argmin() :])
            else:
                classes = [outcome.classes[1 + shares[1:].argmax()]]
        return cls(model, classes, max(model.study.times) if Capability.RISKS_BY_TIME in offers else None)

    @property
    def is_mean(self) -> bool:
        return Capability.MEAN_DIFFERENCES in self.model.family.measure.offers

    @property
    def counted(self) -> Array:
        """Which of the link's quantities add up to it."""
        names = self.model.family.predicted(self.model.design.outcomes[0])
        return np.isin(names, self.classes or names).astype(float)

    def scores(self, eta: Array, design: Design) -> Array:
        """What ranks rows as their predicted figure does. A rate leaves out the time for which a row was watched."""
        if self.classes:
            return self.counted @ self.model.family.link.mean(eta[None].copy())[0]
        return eta[0] - design.offset if self._is_rate and design.offset is not None else eta[0]

    def fitted(self, estimates: Estimates) -> Array:
        """What the model expects of each row's `observed` value, unless that is of a time to an event."""
        expected, offset = self.counted @ estimates.expected, estimates.design.offset
        return expected / np.exp(offset) if self._is_rate and offset is not None else expected

    @property
    def _is_rate(self) -> bool:
        return Capability.RATES in self.model.family.measure.offers

    def observed(self, design: Design) -> tuple[Array, RowMeans] | None:
        """Each row's value, and the means whose weights make the figure of them. None if no row reaches the time."""
        outcome, weights, censoring = design.outcomes[0], design.sample.weights, None
        values = self.counted[outcome.values] if self.classes else outcome.values.astype(float)
        if outcome.times is not None and self.time is not None:
            codes = endings(design).codes
            if (last := outcome.times[-1].max()) < self.time and not codes[outcome.times[-1] == last].all():
                return None
            censoring = Censoring.by(self.time, outcome.times[-1], codes, weights)
            values, weights = censoring.happened.astype(float), censoring.inverse_weights
        elif self._is_rate and design.offset is not None:
            values, weights = values / np.exp(design.offset), weights * np.exp(design.offset)
        sampling = Specification(design, self.model.family, self.model.study).sampling
        return values, RowMeans(weights, sampling, self.model.study.confidence, censoring)

    def seen(self, design: Design, among: Array | bool = True) -> Seen:
        """In the rows whose outcome was not imputed."""
        rows = np.flatnonzero(among & ~design.imputed_outcomes & (design.sample.weights > 0))
        if not len(rows):
            return Seen(n=0)
        part = design.on_rows(rows)
        observed = self.observed(part)
        return Seen(n=int(part.sample.cases.sum()), value=observed[1].mean(observed[0]).value if observed else None)
