"""Hurdle and zero-inflated regression: negative binomial counts, and a logit for the zeros.

The first vector of coefficients is the count part's, and is the one that `coefficients` reports. Neither part's ratio
is the effect on the overall mean, which comes from averaging the link's predictions.
"""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import split_space
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.core.poisson_loss import expected_counts, residual_unit
from statreport.core.two_part_loss import (
    Inflation,
    Mixing,
    Truncation,
    TwoPartObjective,
    log_means,
    part_offsets,
    zero_cost,
)
from statreport.data.design import Design
from statreport.data.formula.terms import parse_formula
from statreport.data.outcomes import Outcome, Response
from statreport.errors import StatReportError, listed
from statreport.families.counts import CountFamily, Log, refused_with_zero_part
from statreport.families.family import Family, Method
from statreport.families.link import Link
from statreport.families.logit import ODDS_RATIO
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, NewRows, with_limits
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.scoring.scorer import OverallMeanScorer, Scorer
from statreport.study.options import Study


@dataclass(frozen=True)
class OverallMean(Link):
    """c μ, with c as `Mixing.log_scale` gives it."""

    mixing: Mixing

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.0, np.inf

    def offsets(self, offset: Array | None) -> Array | None:
        return None if offset is None else part_offsets(self.mixing, offset)

    def shares(self, weights: Array, offset: Array | None) -> Array:
        return Log().shares(weights, offset)

    def mean(self, eta: Array) -> Array:
        return expected_counts(log_means(self.mixing, eta)[0])[:, None]

    def unbounded(self, eta: Array) -> tuple[Array, Array]:
        return log_means(self.mixing, eta[None])

    def bounded(self, values: Array) -> Array:
        return expected_counts(values)

    def summed_slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        logs, slopes = log_means(self.mixing, eta)
        slopes *= (expected_counts(logs) * shares)[:, None]
        return (slopes[:, :2] @ columns.T)[:, None], slopes[:, None, 2:].sum(axis=3)


class TwoPartFamily(CountFamily):
    accepts = frozenset({"offset"})
    standardises = "the exposure, or else all"
    parts = 2
    link: OverallMean

    def __init__(self, rates: bool = False, omitted: Collection[frozenset[str]] = ()) -> None:
        """`omitted` has the factors of each term that the zero part lacks."""
        super().__init__(rates)
        self.omitted = omitted

    @property
    @abstractmethod
    def zero_part(self) -> Capability: ...

    @cached_property
    def measure(self) -> Measure:
        plain = super().measure
        return plain.reworded(
            offers=plain.offers | {Capability.ZERO_PART, self.zero_part},
            name="count-part ratio",
            plural="count-part ratios",
            short="count-part ratio",
            lead="absolute",
            either_way="a lower or a higher count part",
            standardised_unit=f"{plain.standardised_unit} of the count part",
            equation="log count part({outcome})",
            caveat=f"A count-part ratio is not a ratio of overall {plain.modelled}s.",
        )

    def variant(self, response: Response) -> Family:
        return type(self)(response.offset is not None, _omitted_terms(response))

    def code_outcome(self, response: Response) -> Outcome:
        outcome = super().code_outcome(response)
        name, counts = outcome.name, outcome.values
        if counts.min() > 0:
            raise StatReportError(
                f"A model fitted by {self.model} needs zeros, and the least count of {name} is {counts.min():,.0f}. "
                'Set family = "negative-binomial"; or if zeros were recorded as missing, restore them.'
            )
        if counts.max() < 2:
            raise StatReportError(
                f"A model fitted by {self.model} needs counts above 1, and {name} has only two values. Set family = "
                '"logit".'
            )
        if not response.formula.intercept:
            raise StatReportError(f'A model fitted by {self.model} needs an intercept. Remove "- 1" or "0 +".')
        return outcome

    def check_options(self, study: Study) -> None:
        if refused := refused_with_zero_part(study):
            raise StatReportError(f"{refused[0]} is not offered for {self.model}. Leave it out.")
        super().check_options(study)

    def method(self, study: Study, parameters: int) -> Method:
        return "wald"

    def held(self, design: Design) -> Array:
        held = super().held(design)
        for term in design.encoding.terms:
            held[1, design.encoding.spans[term.name]] = frozenset(term.factors) in self.omitted
        return held

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        counts = design.outcomes[0].values
        mean = float(np.average(counts, weights=weights[0]))
        others = np.zeros((0, matrix.width))
        if (lacked := self.held(design)[1]).any():
            own = design.matrix()[~lacked]
            own[1:] -= own[1:].mean(axis=1, keepdims=True)
            own /= np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-300)
            spanned = np.linalg.lstsq(matrix.columns.T, own.T, rcond=None)[0].T
            others = split_space(spanned / np.abs(spanned).max())[1]
        return TwoPartObjective(
            matrix=matrix,
            counts=counts,
            weights=weights,
            offset=design.offset,
            unit=residual_unit(mean),
            curvature=mean / (1 + mean / 10),
            mixing=self.link.mixing,
            held=np.pad(others, ((0, 0), (matrix.width, 1))),
        )

    def scorer(self, fit: Solved) -> Scorer:
        return OverallMeanScorer(fit.outcome.values, True, self.link.mixing)

    def score_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return with_limits("score", values[:, 0], "_count") | with_limits("score", values[:, 1], "_zero")

    def predict(self, equation: Equation, rows: NewRows, scale: str) -> dict[str, Array]:
        """Beside the overall mean, the probability of a zero from either source."""
        columns = super().predict(equation, rows, scale)
        if scale == "link":
            return columns
        eta = equation.predictor(rows.matrix, self.link.offsets(rows.offset))
        with np.errstate(invalid="ignore"):
            above = np.exp(self.link.mixing.log_scale(eta)[0]) * -np.expm1(-zero_cost(*eta[::2]).half_deviance())
        return columns | {"probability_of_zero": np.where(np.isnan(columns["count"]), np.nan, 1 - above)}


def _odds_of(event: str) -> Measure:
    name = f"odds ratio of {event}"
    return ODDS_RATIO.reworded(
        name=name,
        plural=f"odds ratios of {event}",
        short=name,
        modelled=f"odds of {event}",
        equation=f"log odds({event})",
    )


class Hurdle(TwoPartFamily):
    name = "hurdle"
    model = "hurdle negative binomial regression"
    link = OverallMean(Truncation())
    zero_part = Capability.HURDLE
    zero_measure = _odds_of("a count above zero")


class ZeroInflated(TwoPartFamily):
    name = "zero-inflated"
    model = "zero-inflated negative binomial regression"
    link = OverallMean(Inflation())
    zero_part = Capability.EXCESS_ZEROS
    zero_measure = _odds_of("an excess zero")


def _omitted_terms(response: Response) -> list[frozenset[str]]:
    written = response.study.zero_part
    if written is None:
        return []
    try:
        formula = parse_formula(f"count ~ {written}")
    except StatReportError as fault:
        raise StatReportError(f"zero_part: {fault}") from None
    if formula.offsets or formula.absorbed or formula.random or formula.strata or not formula.intercept:
        raise StatReportError('zero_part takes terms alone, as in "age + sex", or "1" for none. It has an intercept.')
    wanted, every = ([frozenset(term) for term in one.terms if term] for one in (formula, response.formula))
    if foreign := [":".join(sorted(term)) for term in wanted if term not in every]:
        raise StatReportError(
            f"zero_part chooses among the formula's terms, which lack {listed(foreign)}. Add to the formula, or "
            "remove from zero_part; an entry with a formula of its own can have its own zero_part."
        )
    return [term for term in every if term not in wanted]
