"""What a predictor does to the probability of each class."""

from statreport.report.model_view import ModelView
from statreport.report.number_format import sided
from statreport.report.prose import sentence
from statreport.report.sentences import rating_words
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.estimate_records import RiskContrast
from statreport.text.document import Text, joined

MOST_LEVELS = 3
"""Beside the reference, that are told one by one."""


def largest_changes(view: ModelView, term: str) -> list[RiskContrast]:
    """Each class's, the largest first, for the predictor's comparison that most surely moves a probability."""
    rows = [row for row in view.model.marginal if row.term == term and not row.unadjusted]
    rows = [row for row in rows if row.risk_difference is not None]
    rows.sort(key=lambda row: -abs(known(row.risk_difference)))
    surest = max(rows, key=least_change, default=None)  # the largest is often that of the smallest group
    return [row for row in rows if surest and row.value == surest.value]


def least_change(row: RiskContrast) -> float:
    """The distance of its interval from zero."""
    return max(row.risk_difference_lower or 0, -(row.risk_difference_upper or 0), 0)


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
    verb = " was on average"
    if first and view.predictors[row.term].modifiers:
        verb = f", averaged over {view.score.averaged_over}, was"
    return (f"the {subject}{verb} {size} ({words}", view.numbers.between(ends), ")")


def at_the_ends(view: ModelView) -> Text:
    """One class's probability at the ends of two predictors that interact; or nothing, if either has no ends."""
    risks = view.model.risks_by_stratum
    if not risks or not view.has_classes or len(risks[0].stratum) != 1:
        return ""
    term, [modifier] = risks[0].term, risks[0].stratum
    outcome = most_modified(view, term) if view.by_class else view.absolute.narrated
    cells = {(row.stratum[modifier], row.value): row.risk for row in risks if row.outcome == outcome}
    sides = [list(dict.fromkeys(key[place] for key in cells)) for place in (0, 1)]
    if not all(len(side) == 2 or len(side) > 2 and isinstance(side[0], float) for side in sides):
        return ""
    strata, values = ([side[0], side[-1]] for side in sides)
    corners = [cells.get((stratum, value)) for stratum in strata for value in values]
    if None in corners or term not in view.predictors or view.predictors[term].kind == "contrast":  # a curve may turn
        return ""
    one, two, three, four = (view.absolute.texts(known(risk))[0] + view.absolute.unit for risk in corners)
    low, high = comparison_words.strata(view.names, [{term: value} for value in values])
    here, there = (comparison_words.stratum(view.names, {modifier: stratum}) for stratum in strata)
    subject = f"the predicted probability of {view.wording.class_words(outcome)}"
    first, second = f"{subject} was {one} {low} and {two} {high}", f"these probabilities were {three} and {four}"
    if view.predictors[term].kind != "level":
        start, end = (view.names.value_words(term, value) for value in values)
        if view.predictors[term].shown_at == "centiles" and len(sides[1]) == 5:
            start, end = f"{start} (10th centile)", f"{end} (90th centile)"
        first = f"{subject} was {one} with {view.names.words(term)} at {start} and {two} at {end}"
    if set(rating_words.ends(view, modifier)) == set(strata):
        here, there = rating_words.strata(view, [{modifier: stratum} for stratum in strata])
    return joined([sentence(here, first), sentence(there, second)])


def most_modified(view: ModelView, term: str) -> str:
    """The equation in which the predictor's estimates are furthest apart."""

    def spread(equation: str) -> float:
        rows = [row for row in view.effects.of(equation, term) if row.status != "reference"]
        estimates = [row.estimate for row in rows if row.estimate is not None] or [0.0]
        return max(estimates) - min(estimates)

    return max(view.equations, key=spread)
