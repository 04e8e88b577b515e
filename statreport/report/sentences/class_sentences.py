"""What a predictor does to the probability of each class."""

from statreport.report.model_view import ModelView
from statreport.report.stored_values import known
from statreport.results.estimate_records import RiskContrast
from statreport.text.document import Text


def largest_changes(view: ModelView, term: str) -> list[RiskContrast]:
    """Each class's, the largest first, for the predictor's comparison that moves the probabilities most."""
    rows = [row for row in view.model.marginal if row.term == term and not row.unadjusted]
    rows = [row for row in rows if row.risk_difference is not None]
    rows.sort(key=lambda row: -abs(known(row.risk_difference)))
    return [row for row in rows if row.value == rows[0].value]


def change(view: ModelView, row: RiskContrast, first: bool) -> Text:
    """A clause. It says "higher" or "lower" only of an interval on one side of zero."""
    amount, *limits = view.absolute.difference_texts(row)
    subject = f"probability of {view.wording.class_words(row.outcome)}"
    unit = view.absolute.difference_unit
    label, kind = (view.ci, "bootstrap" * (row.interval == "bootstrap")) if first else ("", "")
    lower, upper = row.risk_difference_lower, row.risk_difference_upper
    if lower is None or upper is None or lower * upper <= 0:
        quoted = view.numbers.in_sentence([amount, *limits], label, unit, kind)
        return (f"the average difference in the {subject} was ", quoted)
    sizes = [text.lstrip("−") for text in (amount, *limits[:: 1 if lower > 0 else -1])]
    quoted = view.numbers.in_sentence(sizes, label, f"{unit} {'higher' if lower > 0 else 'lower'}", kind)
    return (f"the {subject} was on average ", quoted)


def most_modified(view: ModelView, term: str) -> str:
    """The equation in which the predictor's estimates are furthest apart."""

    def spread(equation: str) -> float:
        rows = [row for row in view.effects.of(equation, term) if row.status != "reference"]
        estimates = [row.estimate for row in rows if row.estimate is not None] or [0.0]
        return max(estimates) - min(estimates)

    return max(view.equations, key=spread)
