"""Sentences and cells about standardised probabilities and their differences."""

from functools import partial
from typing import TypeVar

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.notes import risk_notes
from statreport.report.number_format import NOT_ESTIMABLE, sided
from statreport.report.prose import in_pairs, in_series, placed, sentence
from statreport.report.sentences import class_sentences, rating_words
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Risk, RiskContrast
from statreport.results.record import Value
from statreport.text.document import Text, joined
from statreport.text.english import singular
from statreport.text.label_units import measured

MUCH_BEYOND = 0.05
BEYOND_IN_SUMMARY = 0.25
MOST_OTHER_TIMES = 2
LONGEST_COUNTED = 4
"""Words for what is counted, beyond which they do not follow a difference."""
Timed = TypeVar("Timed", bound=Risk)


def setting_label(view: ModelView, row: Risk) -> str:
    if row.kind != "step":
        return view.names.level(row.term, row.value)
    return "As observed" if row.value is None else f"Higher by {view.names.step(row.term, row.value)}"


def _points(view: ModelView, row: RiskContrast, first: bool = True) -> Text:
    """Only a sentence's first interval has its label and unit."""
    texts = view.absolute.difference_texts(row)
    if not first:
        return view.numbers.in_sentence(texts)
    kind = "bootstrap" if row.interval == "bootstrap" else ""
    return view.numbers.in_sentence(texts, view.ci, _difference_unit(view), kind)


def _is_of_means(view: ModelView) -> bool:
    """Whether it is one count's mean, whose unit is the outcome's own."""
    return view.absolute.noun == "mean" and not view.several


def _difference_unit(view: ModelView) -> str:
    """A difference in a mean number of visits is so many visits."""
    if not _is_of_means(view):
        return view.absolute.difference_unit
    _, counts, things = view.wording.modelled().partition("mean number of ")
    counted = f" {things}" if counts and len(things.split()) <= LONGEST_COUNTED else ""
    return view.names.difference_unit(view.outcome.outcome) or counted


def _difference(view: ModelView) -> str:
    """Its name, where the sentence or the one before has said in what."""
    if view.by_class:
        return "difference"
    return view.absolute.difference_name.partition(" in ")[0].removeprefix("probability ")


def ratio_cell(view: ModelView, row: RiskContrast) -> Text:
    effect = risk_notes.same_effect(view, row)
    return view.quoting.cell(effect) if effect else view.numbers.with_limits(view.absolute.ratio_texts(row))


def ratio_amount(view: ModelView, row: RiskContrast, label: str = "", kind: str = "") -> Text:
    """The ratio for a sentence. Against a group without events it is infinite, and still has a lower limit."""
    ratio, *limits = view.absolute.ratio_texts(row)
    return view.numbers.in_sentence(["infinite" if ratio == "∞" else ratio, *limits], label, kind=kind)


def _amount(view: ModelView, value: float | None, first: bool = True) -> str:
    """A long unit is given only the first time."""
    if value is None:
        return NOT_ESTIMABLE
    scale = view.absolute
    if _is_of_means(view):
        return view.names.with_unit(scale.texts(value)[0], view.outcome.outcome)
    return scale.texts(value)[0] + (scale.unit if first or scale.is_probability else "")


def quantity(view: ModelView) -> str:
    """What is predicted: "risk of death", or "mean number of visits"."""
    if view.has_classes or view.several:
        return view.absolute.noun
    return f"{view.absolute.noun} of {view.wording.topic}" if view.absolute.is_probability else view.wording.modelled()


def _averaged_risk(view: ModelView, row: Risk, *, named: bool = False) -> str:
    """`named` says that the sentence before has named the outcome."""
    what = f"probability of {view.wording.class_words(row.outcome)}" if view.by_class else quantity(view)
    if view.has_classes and not view.by_class:
        what = _of_grade(view, row.outcome) or what
    risk = (view.absolute.noun if named else what) + view.wording.by_time(row.time)
    if row.unadjusted:
        return f"Without adjustment, the {risk}"
    if row.interval == "score":
        return f"The {risk}"
    if modifiers := view.predictors[row.term].modifiers:
        adjusted = f"{view.spelt('standardised')} " * (len(view.predictors) > len(modifiers) + 1)
        return f"Averaged over {listed(map(view.names.words, modifiers))}, the {adjusted}{risk}"
    averaged = len(view.predictors) > 1 or view.model.strata
    if view.score.weighted and not averaged:
        return f"The weighted {risk}"
    return f"The {view.follow_up.risk_source or view.spelt('standardised' if averaged else 'modelled')} {risk}"


def _of_grade(view: ModelView, name: str) -> str:
    """With the outcome, where the class at one end of its scale would not say of what it is a class."""
    grade, ends = view.wording.class_words(name), {view.classes[0]: "lowest", view.classes[-1]: "highest"}
    if name not in ends or not (grade.startswith("“") or grade[0].isdigit()):
        return ""
    return f"probability of the {ends[name]} category of {view.wording.words()} ({grade})"


def _differences(view: ModelView, term: str) -> list[RiskContrast]:
    """The predictor's standardised differences that the model gives."""
    rows = (row for row in view.model.marginal if row.term == term and not row.unadjusted)
    return [row for row in rows if row.risk_difference is not None]


def _size(row: RiskContrast) -> float:
    return known(row.risk_difference)


def _extrapolation(view: ModelView, row: Risk, least: float = MUCH_BEYOND) -> str:
    """Every step takes the highest row past the data, which the table's footnote says; more than that needs saying."""
    if row.beyond < least:
        return ""
    if row.value == 1 and (ends := rating_words.ends(view, row.term)):
        return (
            f" The comparison involves extrapolation for the {view.numbers.percent(row.beyond)}% of {view.unit} "
            f"already at the maximum of {ends[1]:g} for {view.names.words(row.term)}."
        )
    return (
        f" For {view.numbers.percent(row.beyond)}% of the {view.unit}, such an increase would take "
        f"{view.names.words(row.term)} beyond the observed range."
    )


def leads(view: ModelView, term: str) -> bool:
    """Whether a predictor is told by its average marginal effects, in place of the measure."""
    return view.measure.lead == "absolute" and bool(_differences(view, term))


def marginal_sentence(view: ModelView, term: str, most: int, lead_in: str) -> Text:
    """Each difference between standardised predictions if there are at most `most`, and otherwise their range."""
    rows = _differences(view, term)
    shown = rows if len(rows) <= most else [min(rows, key=_size), max(rows, key=_size)]
    apart: list[list[str]] = []
    if len({row.value for row in rows}) == 1:
        shared = comparison_words.of_standardised(view.names, rows[0])
    else:
        shared = comparison_words.reference(view.names, rows[0])
        apart.append(comparison_words.values(view.names, shown))
    subject = f"the average difference in the {view.absolute.noun}"
    if view.several:
        apart.append([f"for {view.wording.words(row.outcome)}" for row in shown])
    else:
        subject += f" of {view.wording.topic}"
    if apart:
        told = placed(shown, partial(_points, view), *apart)
        clause: Text = (" was ", in_series(told)) if shown is rows else (" ranged from ", told[0], " to ", told[1])
        subject += f", {lead_in}," if lead_in else ""
        lead_in = shared
    else:
        clause = (" was ", _points(view, rows[0]), f" {shared}")
    return (sentence(lead_in, (subject, clause)), _extrapolation(view, max(rows, key=lambda row: row.beyond)))


def _contrasts(view: ModelView, row: RiskContrast) -> Text:
    """As in "a risk difference of 15 percentage points and a risk ratio of 1.6"."""
    scale = view.absolute
    told: Text = (f"a {_difference(view)} of ", _points(view, row))
    if scale.is_probability and not risk_notes.same_effect(view, row):  # otherwise the model's own ratio says it
        joint = "that was" if row.risk_ratio is None else "of"
        told = (
            told,
            f" and a {'ratio' if _difference(view) == 'difference' else scale.ratio_name} {joint} ",
            ratio_amount(view, row),
        )
    return told


def correspondence(view: ModelView, row: RiskContrast) -> Text:
    """Follows a sentence that has told the same comparison by the model's own measure."""
    if row.risk_difference is None:
        return view.follow_up.risk_gaps(row.term)
    scale = view.absolute
    alone = any(
        effect.estimate is None for effect in view.effects.of(row.outcome, row.term) if effect.value == row.value
    )
    which = "unadjusted " if row.unadjusted else "" if alone else "corresponding "
    name = f"difference in the {quantity(view)}" if " in " in scale.difference_name else scale.difference_name
    if name == "probability difference":
        name = "difference in probability"
    if _is_of_means(view) and _difference_unit(view):
        name = "mean difference"
    lead_in, lower, upper = "", row.risk_difference_lower, row.risk_difference_upper
    if (
        row.kind == "step"
        and which == "corresponding "
        and lower is not None
        and upper is not None
        and lower < 0 < upper
    ):
        # A sentence on the range that is compatible with the data comes between.
        lead_in, which = f"for {view.names.step_words(row.term, row.value)}", ""
    told: Text = (f"the {which}{name}{view.wording.by_time(row.time)} was ", _points(view, row))
    if scale.is_probability and not risk_notes.same_effect(view, row):
        told = (
            told,
            f", and the {scale.ratio_name.replace('probability ratio', 'ratio of probabilities')} was ",
            ratio_amount(view, row),
        )
    return (sentence(lead_in, told), _extrapolation(view, row, BEYOND_IN_SUMMARY))


def with_both_risks(view: ModelView, row: RiskContrast) -> Text:
    """`correspondence`, with the two risks unless they are the observed ones or those of a step in a number."""
    is_observed = row.unadjusted or len(view.predictors) == 1 and row.time is None and not view.score
    if is_observed or row.kind == "step" or None in (row.risk, row.reference_risk, row.risk_difference):
        return correspondence(view, row)
    named = not (view.wording.is_welcome or view.follow_up.competing)
    if row.time is not None:  # a second ratio would only blur the hazard ratio
        return (f"{_both_risks(view, row, named=named)}, a difference of ", _points(view, row), ".")
    return (f"{_both_risks(view, row, named=named)}: ", _contrasts(view, row), ".")


def contrast_sentence(view: ModelView, row: RiskContrast) -> Text:
    if row.risk is None or row.reference_risk is None:
        versus = comparison_words.of_standardised(view.names, row)
        return view.follow_up.risk_gaps(row.term) or f"{_averaged_risk(view, row)} could not be estimated {versus}."
    return (f"{_both_risks(view, row)}: ", _contrasts(view, row), ".", _extrapolation(view, row))


def contrast_sentences(view: ModelView, row: RiskContrast) -> tuple[Text, Text]:
    """The risks and their difference apart, where each has a table of its own."""
    if row.risk is None or row.reference_risk is None:
        return contrast_sentence(view, row), ""
    difference = sentence("", (f"the {view.absolute.difference_name} was ", _points(view, row)))
    return f"{_both_risks(view, row)}.", (difference, _extrapolation(view, row))


def _both_risks(view: ModelView, row: RiskContrast, *, named: bool = False) -> str:
    names, subject = view.names, _averaged_risk(view, row, named=named)
    risk = _amount(view, row.risk)
    reference = _amount(view, row.reference_risk, first=False)
    if row.kind == "step":
        return f"{_shifted(view, row)}, {subject[0].lower()}{subject[1:]} was {risk} rather than {reference}"
    here, there = names.brief_places(row.term, [row.value, row.against])
    if comparison_words.amount_of(names, row.term, row.value):
        here, there = comparison_words.at_values(names, row.term, [row.value, row.against])
    return f"{subject} was {risk} {here} and {reference} {there}"


def _shifted(view: ModelView, row: RiskContrast) -> str:
    """As in "With age set 10 years higher for every patient"."""
    names = view.names
    words, step = names.words(row.term), names.spoken_step(row.term, row.value)
    more = names.step_words(row.term, row.value)
    change = f"{words} set {step} higher"
    if row.term in names.logged and step == "100%":
        change = f"{words} doubled"
    elif words.startswith("the number of ") and step == "one unit" and more.startswith("each additional "):
        change = f"one {more.removeprefix('each ')}"
    return f"With {change} for every {singular(view.unit)}"


def bare_members(view: ModelView, term: str, value: Value) -> str | None:
    """Those at one of several levels, without the variable's name, if they can be told so."""
    return view.names.natural_members(term, value, again=True) if view.names.answer(term, value) is None else None


def levels_sentence(view: ModelView, rows: list[Risk], *, named: bool = False) -> str:
    """`named` says that the sentence before has named the variable."""
    if any(row.risk is None for row in rows) and (gaps := view.follow_up.risk_gaps(rows[0].term)):
        return gaps
    return f"{levels_clause(view, rows, named=named)}."


def levels_clause(view: ModelView, rows: list[Risk], *, named: bool = False) -> str:
    places = comparison_words.named_once(view.names.places(rows[0].term, [row.value for row in rows]))
    if named and (members := bare_members(view, rows[0].term, rows[0].value)):
        places[0] = f"{places[0].partition(' ')[0]} {members}"
    levels = (f"{_amount(view, row.risk, row is rows[0])} {place}" for row, place in zip(rows, places, strict=True))
    return f"{_averaged_risk(view, rows[0])} was {listed(levels)}"


def differences_sentence(view: ModelView, rows: list[RiskContrast]) -> Text:
    """The differences of several values from one reference. It follows `levels_sentence`."""
    told = placed(rows, partial(_points, view), comparison_words.values(view.names, rows))
    subject = f"the {'unadjusted ' if rows[0].unadjusted else ''}{_difference(view)}"
    members = bare_members(view, rows[0].term, rows[0].against)
    reference = f"compared with {members}" if members else comparison_words.reference(view.names, rows[0])
    places = view.names.places(rows[0].term, [row.value for row in rows])
    if rows[0].kind == "level" and not members and all(place.startswith("where ") for place in places):
        reference = f"with {view.names.value_words(rows[0].term, rows[0].against)} as the reference"
        told = placed(rows, partial(_points, view), places)
    elif members and view.absolute.is_probability and not view.has_classes and all(map(_has_a_side, rows)):
        base = view.names.among(rows[0].term, rows[0].against, True)
        *places, base = comparison_words.named_once([*comparison_words.values(view.names, rows), base])
        told = placed(rows, partial(_higher_or_lower, view), places)
        subject = f"the {'unadjusted ' * rows[0].unadjusted}{view.absolute.noun} was "
        return in_pairs("", subject, told, closing=f" than {base}")
    return in_pairs(reference, f"{subject} was ", told)


def _has_a_side(row: RiskContrast) -> bool:
    lower, upper = row.risk_difference_lower, row.risk_difference_upper
    return bool(row.risk_difference) and (lower is None or upper is None or lower * upper > 0)


def _higher_or_lower(view: ModelView, row: RiskContrast, first: bool) -> Text:
    texts = view.absolute.difference_texts(row)
    if len(texts) == 1:
        return f"{measured(texts[0].lstrip('−'), _difference_unit(view))} {'higher' if _size(row) > 0 else 'lower'}"
    side = (known(row.risk_difference_lower) > 0) - (known(row.risk_difference_upper) < 0)
    size, limits = sided(texts, _difference_unit(view), _size(row), side)
    label = f"{'bootstrap ' * (row.interval == 'bootstrap')}{view.ci} " * first
    return (f"{size} ({label}", view.numbers.between(limits), ")")


def latest(rows: list[Timed]) -> list[Timed]:
    """Where risks are by several times, sentences tell the last at which every group has one, if there is any."""
    times = {row.time for row in rows if row.time is not None}
    lacking = {row.time for row in rows if (row.risk_difference if isinstance(row, RiskContrast) else row.risk) is None}
    last = max(times - lacking or times, default=None)
    return [row for row in rows if row.time == last]


def at_other_times(view: ModelView, told: RiskContrast) -> Text:
    """The same difference by the author's other times, unless they are a grid for the table."""
    rows = [
        row
        for row in view.marginal.of(told.outcome, told.term)
        if row.value == told.value and row.time != told.time and row.risk_difference is not None
    ]
    return joined(
        sentence(view.wording.by_time(row.time).strip(), (f"the {_difference(view)} was ", _points(view, row)))
        for row in (rows if len(rows) <= MOST_OTHER_TIMES else [])
    )


def class_levels(view: ModelView, term: str) -> Text:
    """The probabilities behind the largest change, which the results have told; or those of a few levels."""
    rows = class_sentences.largest_changes(view, term)
    told = len(view.equations) > 1 and not view.predictors[term].modifiers and not view.shrunk
    if not told or not rows or rows[0].risk is None or rows[0].reference_risk is None:
        return ""
    changes = view.marginal.of(rows[0].outcome, term)
    if (
        rows[0].kind == "level"
        and 1 < len(changes) <= class_sentences.MOST_LEVELS
        and all(row.risk is not None for row in changes)
    ):
        levels = levels_clause(view, view.risks.of(rows[0].outcome, term))
        return (levels, ".", " ", differences_sentence(view, changes))
    return f"{_both_risks(view, rows[0])}.{_extrapolation(view, rows[0])}"


def classes_sentence(view: ModelView, term: str, *, both: bool = True) -> Text:
    """The two classes whose probabilities a predictor moves furthest apart, in a sentence each; or the first."""
    rows = class_sentences.largest_changes(view, term)
    if not rows:
        return ""
    opposite = (min if _size(rows[0]) > 0 else max)(rows, key=_size)
    first = sentence(comparison_words.of_standardised(view.names, rows[0]), class_sentences.change(view, rows[0], True))
    second = sentence("", class_sentences.change(view, opposite, False)) if both and opposite is not rows[0] else ""
    return (joined([first, second]), _extrapolation(view, rows[0]))
