"""What a predictor does to the probability of each class."""

from statreport.report.model_view import ModelView
from statreport.report.number_format import sided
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
    """A clause. An interval across zero has a side for each limit."""
    amount, *limits = view.absolute.difference_texts(row)
    subject = f"probability of {view.wording.class_words(row.outcome)}"
    unit = view.absolute.difference_unit
    label, kind = (view.ci, "bootstrap" * (row.interval == "bootstrap")) if first else ("", "")
    lower, upper = row.risk_difference_lower, row.risk_difference_upper
    if lower is None or upper is None or not all(text.strip("−0.") for text in (amount, *limits)):
        quoted = view.numbers.in_sentence([amount, *limits], label, unit, kind)
        return (f"the average difference in the {subject} was ", quoted)
    size, ends = sided([amount, *limits], unit, known(row.risk_difference), (lower > 0) - (upper < 0))
    words = "".join(f"{word} " for word in (kind, label) if word)
    return (f"the {subject} was on average {size} ({words}", view.numbers.between(ends), ")")


def most_modified(view: ModelView, term: str) -> str:
    """The equation in which the predictor's estimates are furthest apart."""

    def spread(equation: str) -> float:
        rows = [row for row in view.effects.of(equation, term) if row.status != "reference"]
        estimates = [row.estimate for row in rows if row.estimate is not None] or [0.0]
        return max(estimates) - min(estimates)

    return max(view.equations, key=spread)
