"""What is compared with what, in words that are grammatical for any label."""

import re
from collections.abc import Sequence

from statreport.report.words.display_names import COUNTED, Names
from statreport.results.estimate_records import Compared
from statreport.results.record import Settings, Value
from statreport.text.english import singular, with_article

TAKES_A_VALUE = re.compile(
    r"([\w'-]+ ){0,3}(age|score|index|weight|height|level|pressure|count|income|rating|size|concentration|dose|"
    r"duration|rate|ratio|price|temperature|distance|volume|length|speed|wage|salary|diameter|thickness)"
)
"""Labels that can stand in "an age of 40 years"."""
WITH_THE_VARIABLE = re.compile(r"among [\w -]+? (whose .+? (?:was|were)|with an? .+ of) (.+)")


def _count_of(names: Names, term: str, value: Value) -> str:
    """As in "7 positive nodes"; nothing unless the value is a whole number of things that the label names."""
    things = COUNTED.fullmatch(names.words(term))
    if not things or not isinstance(value, float) or names.unit(term) or term in names.logged:
        return ""
    number = names.value_words(term, value)
    if not number.replace(",", "").isdigit():
        return ""
    return f"{number} {singular(things[1]) if number == '1' else things[1]}"


def amount_of(names: Names, term: str, value: Value) -> str:
    """As in "an age of 40 years"; nothing for a label that cannot be told so."""
    if count := _count_of(names, term, value):
        return count
    words = names.words(term)
    if not isinstance(value, float) or not TAKES_A_VALUE.fullmatch(words) or words.startswith("the "):
        return ""
    if not names.among(term, value).startswith("where ") or re.search(r"\b(of|in|at|per|to|for)\b", words):
        return ""
    return f"{with_article(words)} of {names.value_words(term, value)}"


def _numbered(names: Names, term: str, value: Value, place: str) -> str:
    """As "at month 3", in place of "where month was 3"."""
    span, level = names.words(term), names.level(term, value)
    is_visit = span in ("day", "week", "month", "visit", "wave", "session") and level.isdecimal()
    return f"at {span} {level}" if is_visit and place.startswith("where ") else place


def at_values(names: Names, term: str, values: Sequence[Value]) -> list[str]:
    """`names.places`, as "at an age of 40 years" and "at 60 years" where they can be."""
    first, *rest = values
    if not (amount := amount_of(names, term, first)):
        return [_numbered(names, term, *pair) for pair in zip(values, names.places(term, values), strict=True)]
    at = "with" if _count_of(names, term, first) else "at"
    return [f"{at} {amount}", *(f"{at} {names.value_words(term, value)}" for value in rest)]


def named_once(places: Sequence[str]) -> list[str]:
    """The places of three or more levels, of which only the first repeats the variable: "for 13 to 18 days"."""
    found = [match for place in places if (match := WITH_THE_VARIABLE.fullmatch(place))]
    if len(places) < 3 or len(found) < len(places) or len({match[1] for match in found}) > 1:
        return list(places)
    return [places[0], *(f"for {match[2]}" for match in found[1:])]


def agent(names: Names, row: Compared) -> str:
    """A noun that "was associated with" something; nothing if the comparison has none."""
    if row.kind == "step":
        return names.step_words(row.term, row.value)
    present = names.answer(row.term, row.value) and names.answer(row.term, row.against) is False
    if row.kind == "level" and present and names.is_condition(row.term) and not names.level_phrase(row.term, row.value):
        return names.words(row.term)
    return ""


def than(names: Names, row: Compared) -> str:
    """The comparison in words that follow "higher" or "lower"."""
    if row.kind == "step":
        return f"for {names.step_words(row.term, row.value)}"
    return " than ".join(names.places(row.term, [row.value, row.against]))


def versus(names: Names, row: Compared) -> str:
    """The comparison in words that follow a ratio or a difference."""
    if row.kind == "step":
        return f"for {names.step_words(row.term, row.value)}"
    if (two := names.differenced.get(row.term)) and row.term != two.group:
        row = row.model_copy(update={"term": two.group, "value": two.groups[1], "against": two.groups[0]})
    first = names.natural_members(row.term, row.value)
    if first is None and names.natural_members(row.term, row.against) is None:
        return f"{names.among(row.term, row.value)} rather than {names.value_words(row.term, row.against)}"
    again = not names.level_phrase(row.term, row.value)
    return f"for {names.members(row.term, row.value)} compared with {names.members(row.term, row.against, again)}"


def minus(names: Names, row: Compared) -> str:
    """The order of a subtraction, as in "men minus women"; nothing where the two sides have no such names."""
    sides = versus(names, row).removeprefix("for ").split(" compared with ")
    return " minus ".join(sides) if row.kind == "level" and len(sides) == 2 else ""


def reference(names: Names, row: Compared) -> str:
    """Leads into several comparisons with one reference."""
    if members := names.natural_members(row.term, row.against) or amount_of(names, row.term, row.against):
        return f"compared with {members}"
    value = names.value_words(row.term, row.against)
    return f"with {value} as the reference for {names.words(row.term)}"


def values(names: Names, rows: Sequence[Compared]) -> list[str]:
    """For each comparison with one reference, the words that say which value it is of."""
    places = []
    for row in rows:
        if not names.among(row.term, row.value).startswith("where "):
            again = names.answer(row.term, row.value) is None and not names.level_phrase(row.term, row.against)
            places.append(names.among(row.term, row.value, again))
        elif count := _count_of(names, row.term, row.value):
            places.append(f"with {names.value_words(row.term, row.value) if places else count}")
        else:
            places.append(f"{'at' if row.kind == 'contrast' else 'for'} {names.value_words(row.term, row.value)}")
    return places


def strata(names: Names, settings: Sequence[Settings]) -> list[str]:
    """Where each of a sentence's estimates holds."""
    modifiers = list(settings[0])
    values = [setting[modifiers[0]] for setting in settings]
    if len(modifiers) == 1 and len(set(values)) == len(values):
        first, *rest = at_values(names, modifiers[0], values)
        if all(isinstance(value, float) for value in values):  # in "it was 2 where it was 5", "it" is two things
            rest = [
                place.replace("where it was ", "at " + "a value of " * (not names.unit(modifiers[0]))) for place in rest
            ]
        return [first, *rest]
    return [stratum(names, setting) for setting in settings]


def stratum(names: Names, settings: Settings) -> str:
    places = [_numbered(names, name, value, names.among(name, value)) for name, value in settings.items()]
    those = f"among {names.those} "
    places.sort(
        key=lambda place: (place.startswith("where "), place.startswith(("in ", "at ")), place.startswith(those))
    )
    text = places[0]
    for before, place in zip(places, places[1:], strict=False):
        if place.startswith(("in ", "at ")):
            text += f" {place}"
        elif place.startswith("where "):
            text += f" and {place.removeprefix('where ')}" if before.startswith("where ") else f" {place}"
        elif place.startswith((f"{those}with", f"{those}aged ", f"{those}who ")):
            text += f"{' and' * before.startswith(those)} {place.removeprefix(those)}"
        else:
            text += f" who were also {place}"
    return text


def after_measure(names: Names, row: Compared) -> str:
    """Follows the name of a measure: "for men compared with women", or "per 10 years of age"."""
    term = row.term
    if row.kind == "step":
        return f"{names.increment(term, row.value)} of {names.words(term)}"
    if row.kind == "contrast":
        first, second = (names.with_unit(names.level(term, value), term) for value in (row.value, row.against))
        return f"for {names.words(term)} at {first} compared with {second}"
    return versus(names, row)


def of_standardised(names: Names, row: Compared) -> str:
    """`versus` for a difference of standardised predictions. Its step is one rise from the observed values."""
    if row.kind != "step":
        return versus(names, row)
    if row.term in names.logged:
        return f"for {with_article(names.step_words(row.term, row.value).removeprefix('each '))}"
    return f"with {names.words(row.term)} {names.spoken_step(row.term, row.value)} higher"
