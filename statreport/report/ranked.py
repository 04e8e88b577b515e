"""The predictors in the order of the size of their associations."""

from dataclasses import dataclass
from typing import NamedTuple

from statreport.report.model_view import ModelView
from statreport.report.stored_values import known, limits_of
from statreport.results.estimate_records import Coefficient, PredictorTest


class Ranked(NamedTuple):
    term: str
    label: str
    rank: int
    value: float
    """A standardised coefficient if `signed`; otherwise the size of several coefficients together."""
    signed: bool
    limits: list[float]
    ranked_first: float | None
    selected: float | None


@dataclass(frozen=True)
class Ranking:
    rows: list[Ranked]
    """The largest first; with several outcomes, outcome by outcome."""
    unranked: list[str]
    """The predictors that have no finite size, as under separation. Any of them may be the largest."""
    of_predictors: bool
    """False where the rows are single coefficients: in results of release 0.1.0, and with a term like I(a * b)."""

    @property
    def scale(self) -> str:
        return "standardised coefficient" if all(row.signed for row in self.rows) else "standardised size"

    @property
    def terms(self) -> list[str]:
        """The predictors in order, less those that a penalty shrank to zero."""
        return list(dict.fromkeys(row.term for row in self.rows if row.value))


def ranking_of(view: ModelView) -> Ranking:
    tests = view.model.predictors
    if not any(test.rank for test in tests):
        coefficients = [row for row in view.model.coefficients if row.rank]
        coefficients.sort(key=lambda row: (view.equations.index(row.outcome) if view.several else 0, row.rank))
        return Ranking([_of_coefficient(view, row) for row in coefficients], [], of_predictors=False)
    sized = [test for test in tests if test.rank]
    sized.sort(key=lambda test: (view.equations.index(test.outcome or "") if view.several else 0, test.rank))
    unranked = dict.fromkeys(test.term for test in tests if not test.rank and test.term in view.predictors.fitted)
    by_term: dict[tuple[str | None, str], list[Coefficient]] = {}
    for row in view.model.coefficients:
        by_term.setdefault((None if view.by_class else row.outcome, row.term), []).append(row)
    rows = [_of_predictor(view, test, by_term.get((test.outcome, test.term), [])) for test in sized]
    return Ranking(rows, list(unranked), of_predictors=True)


def _limits(row: Coefficient) -> list[float]:
    return limits_of(row.standardized_lower, row.standardized_upper, row.bootstrap_status)


def _of_coefficient(view: ModelView, row: Coefficient) -> Ranked:
    label = view.wording.coefficient(row.outcome, row.term, row.level)
    return Ranked(
        row.term, label, row.rank or 0, known(row.standardized), True, _limits(row), row.ranked_first, row.selected
    )


def _of_predictor(view: ModelView, test: PredictorTest, coefficients: list[Coefficient]) -> Ranked:
    signed = len(coefficients) == 1 and test.kind != "contrast" and not test.modifiers
    label = view.names.bare(test.term)
    if signed and coefficients[0].level is not None:
        label = view.names.coefficient(test.term, coefficients[0].level)
    if view.several:
        label += f" ({view.wording.subject(test.outcome)})"
    value, limits = (coefficients[0].standardized, _limits(coefficients[0])) if signed else (test.size, [])
    return Ranked(test.term, label, test.rank or 0, known(value), signed, limits, test.ranked_first, test.selected)
