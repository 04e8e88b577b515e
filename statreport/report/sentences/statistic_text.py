"""A test with its statistic, under the name of the test that was made: "robust Wald F(2, 80.3) = 2.93, p = .059"."""

import math
from typing import NamedTuple

from statreport.report.digits import fixed
from statreport.report.model_view import ModelView
from statreport.results.contrast_records import LevelPair, PlannedContrast
from statreport.results.estimate_records import Effect, PredictorTest, SignificanceStatistic, TermTest
from statreport.results.joint_test_records import JointTest
from statreport.results.statistic_records import ModelTest
from statreport.results.visit_records import VisitDifference, VisitTest
from statreport.text.document import Text, joined

WholeTest = TermTest | PredictorTest | JointTest | ModelTest | VisitTest


class SingleStatistic(NamedTuple):
    symbol: str
    value: str
    degrees: str = ""

    def written(self, view: ModelView) -> Text:
        penalised = "penalized " * (view.model.penalty == "firth")
        kind = f"{penalised}likelihood-ratio " if self.symbol == "χ²" else ""
        return (kind, view.numbers.equation(self.symbol, self.value, self.degrees))


def degrees(value: float | None) -> str:
    """Without commas, since one parts the two of an F. None is infinite. From 30 up, a fraction hardly moves p."""
    return "∞" if value is None else f"{value:.{int(value < 30)}f}".removesuffix(".0")


def share(view: ModelView, value: float) -> str:
    """Of the variance. A third decimal keeps it from reading as none or all."""
    if 0 < value < 0.0005:
        return f"<{view.numbers.bounded(0.001, 3)}"
    return view.numbers.bounded(value, 3 if round(value, 2) in (0, 1) else 2)


def share_clause(view: ModelView, symbol: str, value: float) -> Text:
    text = share(view, value)
    return view.numbers.equation(symbol, text.removeprefix("<"), sign="<" if text.startswith("<") else "=")


def _signed(value: float, df: float | None) -> SingleStatistic:
    return SingleStatistic("z", fixed(value, 2)) if df is None else SingleStatistic("t", fixed(value, 2), degrees(df))


def of_one(test: SignificanceStatistic, estimate: float) -> SingleStatistic | None:
    """Of a coefficient or an effect."""
    if test.statistic is None:
        return None
    if test.method == "likelihood-ratio":
        return SingleStatistic("χ²", fixed(test.statistic, 2), "1")
    return _signed(math.copysign(math.sqrt(test.statistic), estimate), test.df_denominator)


def of_means(view: ModelView, row: PlannedContrast | LevelPair | VisitDifference) -> Text:
    """Nothing where a score or likelihood-ratio test may have given the p-value."""
    by_wald = view.of_means or row.interval == "delta" or row.interval == "model" and view.model.interval != "profile"
    return _signed(row.statistic, row.df).written(view) if by_wald and row.statistic is not None else ""


def robustness(view: ModelView) -> str:
    if view.model.survey:
        return "design-based "
    return "robust " if view.model.robust and view.model.error_scale is None else ""


def _p_value(test: WholeTest | Effect) -> tuple[float | None, bool]:
    """The one that decides, and whether it is adjusted for the number of outcomes."""
    adjusted = None if isinstance(test, ModelTest | VisitTest) else test.p_holm
    return (test.p_value, False) if adjusted is None else (adjusted, True)


def is_significant(view: ModelView, test: WholeTest | Effect) -> bool:
    p_value, _ = _p_value(test)
    return p_value is not None and p_value < view.significance


def verdict(view: ModelView, test: WholeTest) -> str:
    return "significant" if is_significant(view, test) else "not significant"


def p_clause(view: ModelView, test: WholeTest | Effect) -> Text:
    p_value, adjusted = _p_value(test)
    return "" if p_value is None else ("Holm-adjusted " * adjusted, view.numbers.p_clause(p_value))


def clause(view: ModelView, test: WholeTest) -> Text:
    """Only the F of an analysis of variance goes without a name."""
    numbers = view.numbers
    statistic: Text = ""
    if test.statistic is not None and test.method:
        name = {"F": "", "Wald F": "Wald "}.get(test.method, f"{test.method} ")
        name = robustness(view) * (test.method in ("Wald", "Wald F", "pooled Wald", "score")) + name
        symbol, df = ("F", f"{test.df}, {degrees(test.df_denominator)}") if test.is_f else ("χ²", str(test.df))
        statistic = (name, numbers.equation(symbol, fixed(test.statistic, 2), df))
    size: Text = ""
    if isinstance(test, TermTest) and test.partial_eta2 is not None:
        size = ("partial ", share_clause(view, "η²", test.partial_eta2))
    return joined([statistic, p_clause(view, test), size], ", ")
