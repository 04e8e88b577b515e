"""Average marginal effects as cells and sentences, and the difference in differences."""

from collections.abc import Iterator, Sequence
from functools import partial

from statreport.errors import listed
from statreport.report.method_sentences import (
    Methods,
    detail,
)
from statreport.report.model_view import ModelView
from statreport.report.notes import risk_notes
from statreport.report.number_format import NOT_ESTIMABLE, sided
from statreport.report.prose import in_pairs, in_series, placed, sentence
from statreport.report.sentences import class_sentences, rating_words
from statreport.report.stored_values import known, limits_of
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.margin_records import DifferenceInDifferences, Margin
from statreport.text import quantity_labels
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite

MOST_SETTINGS = 5
MOST_STRATA = 4


def unit(view: ModelView) -> str:
    """The unit of a difference, with the space that parts it from a number."""
    if not view.of_means and (view.absolute.noun != "mean" or view.several):
        return view.absolute.difference_unit
    return "" if view.logarithm else view.names.difference_unit(view.outcome.outcome)


def texts(view: ModelView, row: Margin) -> list[str]:
    """The effect and its limits. A slope is multiplied by the step that is shown."""
    if row.estimate is None:
        return ["undefined" if row.status == "undefined" else NOT_ESTIMABLE]
    values = [value * row.per for value in (row.estimate, *limits_of(row.lower, row.upper))]
    if view.of_means:
        return view.numbers.amounts(*values)
    if view.absolute.is_probability:
        beside = (other for other in view.model.margins_by_stratum if row.stratum and other.term == row.term)
        if any(abs((other.estimate or 0) * other.per) >= 0.01 for other in beside):  # strata share their decimals
            return view.numbers.amounts(*(100 * value for value in values), decimals=view.numbers.percent_decimals)
        return view.numbers.percentages(*values)
    return view.numbers.amounts(*(view.absolute.factor * value / (row.denominator or 1) for value in values))


def quoted(view: ModelView, row: Margin, first: bool = True) -> Text:
    """Only a sentence's first interval has its label and unit."""
    if row.estimate is None:
        return NOT_ESTIMABLE
    if not first:
        return view.numbers.in_sentence(texts(view, row))
    return view.numbers.in_sentence(texts(view, row), view.ci, unit(view), "bootstrap" * (row.interval == "bootstrap"))


def latest(rows: Sequence[Margin]) -> list[Margin]:
    last = max((row.time for row in rows if row.time is not None), default=None)
    return [row for row in rows if row.time == last]


def told_by_margins(view: ModelView, term: str) -> list[Margin]:
    """Where coefficients mean little. One slope would hide a curve, which is told by its own contrasts instead."""
    rows = [row for row in view.model.margins if row.term == term and row.estimate is not None]
    plain = view.predictors[term].kind != "contrast" and not view.several
    return rows if view.measure.lead == "absolute" and plain else []


def _of_slope(view: ModelView, row: Margin) -> str:
    if row.kind != "step":
        return ""
    return f" of {'each ' + one if (one := _one_counted(view, row)) else view.names.words(row.term)}"


def _one_counted(view: ModelView, row: Margin) -> str:
    """As "bedroom", where the step is one of the things that the variable counts."""
    one = quantity_labels.one_counted(view.names.words(row.term).removeprefix("the number of "))
    return one if one and view.names.increment(row.term, row.per) == "per unit" else ""


def _subject(view: ModelView, row: Margin) -> str:
    when = view.wording.by_time(row.time)
    target = (
        view.wording.modelled() if view.absolute.noun == "mean" else f"{view.absolute.noun} of {view.wording.topic}"
    )
    target = "overall " * view.offers(Capability.ZERO_PART) + target
    return f"the average marginal effect{_of_slope(view, row)} on the {target}{when}"


def _with_comparison(view: ModelView, row: Margin) -> Text:
    if row.kind == "step" and _one_counted(view, row):  # which the subject has named
        return quoted(view, row)
    compared = _per(view, row) if row.kind == "step" else comparison_words.versus(view.names, row)
    return (quoted(view, row), f" {compared}")


def _per(view: ModelView, row: Margin) -> str:
    """A number's marginal effect is a derivative, so it is never told as the effect of an increase."""
    return f"per {one}" if (one := _one_counted(view, row)) else view.names.increment(row.term, row.per)


def effect_sentence(view: ModelView, term: str, most: int, lead_in: str) -> Text:
    rows = told_by_margins(view, term)
    if not rows:
        return ""
    subject = _subject(view, rows[0])
    if len(rows) == 1:
        clause = (f"{subject} was ", _with_comparison(view, rows[0]))
        return sentence(lead_in, clause)
    ends = sorted(rows, key=lambda row: known(row.estimate))
    shown = rows if len(rows) <= most else [ends[0], ends[-1]]
    told = placed(shown, partial(quoted, view), comparison_words.values(view.names, shown))
    amounts = (" was ", in_series(told)) if shown is rows else (" ranged from ", told[0], " to ", told[1])
    aside = f", {lead_in}," if lead_in else ""
    return sentence(comparison_words.reference(view.names, rows[0]), (subject + aside, amounts))


def exposure_sentence(view: ModelView) -> Text:
    """A sentence on the exposure's marginal effect, if it has just one."""
    rows = latest([row for row in view.model.margins if row.term == view.model.exposure])
    if len(rows) != 1 or rows[0].estimate is None or view.of_means:
        return ""
    subject = _subject(view, rows[0])
    return sentence("", (f"{subject} was ", _with_comparison(view, rows[0])))


def by_stratum(view: ModelView, term: str, *, brief: bool = False) -> Text:
    """Nothing unless one comparison is made in a few strata. A linear model's own estimates say as much."""
    if view.several or view.of_means:
        return ""
    outcome, noun = view.absolute.narrated, view.absolute.noun
    if not view.has_classes:
        noun = f"{noun} of {view.wording.topic}" if view.absolute.is_probability else view.wording.modelled()
    if view.by_class:
        outcome = class_sentences.most_modified(view, term)
        noun = f"probability of {view.wording.class_words(outcome)}"
    rows = latest([row for row in view.model.margins_by_stratum if (row.term, row.outcome) == (term, outcome)])
    if len({row.value for row in rows}) > 1 or all(row.estimate is None for row in rows):
        return ""
    if len(rows) >= MOST_STRATA and all(isinstance(value, float) for value in rows[0].stratum.values()):
        rows = [rows[0], rows[-1]] if len(rows[0].stratum) == 1 else rows  # the ends of a scale
    if not 1 < len(rows) <= MOST_STRATA:
        return ""
    if brief and (plainly := _clearer_first(view, rows, noun)):
        return plainly
    told = placed(rows, partial(quoted, view), rating_words.strata(view, [row.stratum for row in rows]))
    if rows[0].kind == "step":
        lead_in, measure, link = "", "marginal effect", f"of {view.names.words(term)} ({_per(view, rows[0])}) on the"
    else:
        lead_in, measure, link = comparison_words.versus(view.names, rows[0]), "difference", "in the"
    average = "" if measure == "difference" and noun.startswith("mean ") else "average "
    subject = f"the {average}{measure} {link} {noun}{view.wording.by_time(rows[0].time)}"
    return in_pairs(lead_in, f"{subject} was ", told)


def _clearer_first(view: ModelView, rows: Sequence[Margin], noun: str) -> Text:
    """Two slopes, the steeper with its direction; nothing unless that is clear."""
    if len(rows) != 2 or rows[0].kind != "step" or any(row.estimate is None for row in rows):
        return ""
    steep, other = sorted(rows, key=lambda row: -abs(known(row.estimate)))
    if steep.lower is None or steep.upper is None or steep.lower <= 0 <= steep.upper:
        return ""
    size, limits = sided(texts(view, steep), unit(view), known(steep.estimate), 1 if steep.lower > 0 else -1)
    here, there = rating_words.strata(view, [steep.stratum, other.stratum])
    per, label = _per(view, steep), "bootstrap " * (steep.interval == "bootstrap") + view.ci
    if not _one_counted(view, steep):
        per += f" of {view.names.words(steep.term)}{rating_words.span(view, steep.term)}"
    clause = (f"the {noun} was on average {size} ({label} ", view.numbers.between(limits), f") {per}")
    found: Text = ("the difference was ", quoted(view, other, first=False))
    if other.lower is not None and other.upper is not None and other.lower <= 0 <= other.upper:
        amount, *ends = texts(view, other)
        found = (f"there was no clear change ({amount}{unit(view)}, ", view.numbers.between(ends), ")")
    return sentence(here, (clause, f"; {there}, ", found))


def difference_in_differences(view: ModelView, row: DifferenceInDifferences) -> Text:
    if row.estimate is None:
        return NOT_ESTIMABLE
    limits = limits_of(row.lower, row.upper)
    if view.logarithm:
        amount, *percentages = view.quoting.percent_texts(row.estimate, *limits)
        return view.numbers.in_sentence([amount, *(f"{limit}%" for limit in percentages)], view.ci, "%")
    return view.numbers.in_sentence(view.numbers.amounts(row.estimate, *limits), view.ci, unit(view))


def differences_in_differences(view: ModelView, term: str | None = None) -> Iterator[Text]:
    """Those of one predictor, or all; but not those that are a predictor's own estimates, and told as such."""
    rows = [row for row in view.model.differences_in_differences if term in (None, *row.values)]
    rows = [row for row in rows if view.names.relative_to.keys().isdisjoint(row.values)]
    for row in rows[:MOST_STRATA]:
        first, second = row.values
        here, there = view.names.places(second, [row.values[second], row.against[second]])
        which = f" for {view.names.words(first)}" if len(rows) > 1 or term != first else ""
        relation = "relative to that" if view.logarithm else "minus that"
        name = "interaction contrast" if view.style.states_statistics else "difference in differences"
        subject = f"The {name}{which} (the difference {here} {relation} {there})"
        yield (f"{subject} was ", difference_in_differences(view, row), ".")


def method_sentences(view: ModelView) -> Methods:
    if not view.model.margins:
        return
    within = ", overall and within strata," if view.model.margins_by_stratum else ""
    how = risk_notes.margin_intervals(view, [*view.model.margins, *view.model.margins_by_stratum])
    whom = view.score.averaged_over
    rows = [row for row in view.model.margins_by_stratum if view.model.exposure in (None, row.term)]
    if strata := dict.fromkeys(name for row in rows for name in row.stratum):
        modifiers = listed(map(view.names.words, strata))
        overall = ", both overall and" * leads(view)
        are_groups = all(name in view.predictors and view.predictors[name].kind == "level" for name in strata)
        where = f"within each category of {modifiers}" if are_groups else f"with {modifiers} fixed at selected values"
        values = dict.fromkeys(value for row in rows for value in row.stratum.values())
        whole = [str(int(value)) for value in values if isinstance(value, int | float) and value == int(value)]
        if not are_groups and len(strata) == 1 and 1 < len(whole) == len(values) <= MOST_SETTINGS:
            where = f"with {modifiers} set in turn to {listed(whole)}"
        subject = "Marginal effects were"
        if view.model.exposure:
            subject = f"The marginal effects of {view.names.words(view.model.exposure)} were"
        yield f"{subject} averaged over {whom}{overall or ',' * (not are_groups)} {where}."
    else:
        yield f"Marginal effects were averaged over {whom}, with the other {view.predictor}s as observed."
    if in_paper(view):
        yield _by_delta_method(view)
    rows_scored = [row for row in view.model.margins if row.interval in risk_notes.SCORES]
    scored = dict.fromkeys(view.names.words(row.term) for row in rows_scored)
    if scored and view.style.prefers_margins and in_paper(view) and view.study.design != "trial":
        effects = f"marginal effect{'s' * (len(scored) > 1)} of {listed(scored)}"
        told = f"For the {effects}, we used Newcombe's score interval"
        why = ", which is more reliable when few or nearly all in a group have the outcome."
        if len(view.predictors) > 1:
            told = "Because a group had few events or few non-events, we instead used Newcombe's score interval"
            why = f", on effective sample sizes, for the {effects}."
        yield (told, cite(Source.NEWCOMBE), why)
    yield detail(f"Average marginal effects{within} have intervals {how}.")


def _by_delta_method(view: ModelView) -> str:
    """Which of the marginal effects that the manuscript shows have such intervals."""
    strata = [row for row in view.model.margins_by_stratum if view.model.exposure in (None, row.term)]
    shown = [row for row in (*([] if only_strata(view) else view.model.margins), *strata) if row.interval]
    delta = [row for row in shown if row.interval == "delta"]
    if not delta:
        return ""
    which = ""
    if len(delta) < len(shown):
        terms = dict.fromkeys(row.term for row in delta if not row.stratum)
        slopes = {row.term for row in shown if row.kind == "step"}
        named = f"continuous {view.predictor}s" if set(terms) == slopes else listed(map(view.names.words, terms))
        kinds = [f"of {named}"] * bool(terms) + ["within strata"] * any(row.stratum for row in delta)
        which = f" {' and for those '.join(kinds)}"
    return f"Confidence intervals for the marginal effects{which} were obtained by the delta method."


def only_strata(view: ModelView) -> bool:
    """Whether they are in the paper for an interaction alone, beside a table that has the overall differences."""
    compared = {row.term for row in view.model.marginal}
    crossed = {row.term for row in view.model.margins_by_stratum if view.model.exposure in (None, row.term)}
    return bool(crossed) and crossed <= compared and in_paper(view) and not leads(view)


def in_paper(view: ModelView) -> bool:
    """Where they show an interaction, where coefficients mean little, and in a style whose custom they are."""
    if view.of_means or not is_wanted(view, "margins"):
        return False
    crossed = {row.term for row in view.model.margins_by_stratum}
    return leads(view) or bool(crossed and view.model.exposure in (None, *crossed))


def is_wanted(view: ModelView, section: str) -> bool:
    """Whether a section on the absolute scale may stand in the paper. Some readers expect only the ratios."""
    if view.about_prediction and view.model.validation and not (leads(view) or view.by_class):
        return view.asks_for(section)  # a paper on a prediction model compares no standardised risks
    needed = leads(view) or view.by_class or view.study.design == "trial" or bool(view.study.times)
    return view.style.adds_absolute_scale or needed or view.asks_for(section)


def leads(view: ModelView) -> bool:
    return view.style.prefers_margins or view.measure.lead == "absolute"
