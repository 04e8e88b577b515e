"""What a report calls the groups of a mixed model, and their effects."""

import re

from statreport.errors import listed
from statreport.report.model_facts import ModelFacts
from statreport.report.words.regressor_names import term_label
from statreport.results.random_records import Grouping, RandomComponent
from statreport.study.unit_names import PERSONS, column_of_people
from statreport.text.english import opening, singular

GROUP_NOUNS = PERSONS | {
    *("school", "class", "classroom", "site", "centre", "center", "hospital", "clinic", "ward", "practice", "team"),
    *("country", "state", "county", "region", "district", "city", "village", "community", "neighbourhood", "family"),
    *("item", "word", "stimulus", "rater", "judge", "lecturer", "department", "batch", "block", "plot", "litter"),
    *("herd", "farm", "nest", "brood", "cage", "plate", "sample", "study", "laboratory", "store", "year", "group"),
    *("location", "cask", "barrel", "lot", "tank", "pen", "flock", "field", "replicate", "area", "town", "province"),
    *("operator", "therapist", "surgeon", "provider", "interviewer", "eye", "tooth", "specimen", "cluster", "pair"),
    *("population", "genotype", "strain", "line", "variety", "cultivar", "clone", "dam", "sire", "clutch", "colony"),
    *("pot", "tray", "bench", "chamber", "paddock", "transect", "quadrat", "stand", "pond", "lake", "stream", "island"),
    *("run", "session", "day", "trial", "experiment", "machine", "assay", "well", "slide", "cohort", "unit", "branch"),
    *("teacher", "observer", "examiner", "coder", "speaker", "sentence", "question", "scenario", "couple", "dyad"),
}
IRREGULAR = {
    "child": "children",
    "person": "people",
    "man": "men",
    "woman": "women",
    "mouse": "mice",
    "stimulus": "stimuli",
    "tooth": "teeth",
    "sheep": "sheep",
    "fish": "fish",
    "schoolchildren": "schoolchildren",
}
INTERCEPT = "Intercept"


def groupings(facts: ModelFacts) -> list[Grouping]:
    return facts.model.mixed.groupings if facts.model.mixed else []


def of_several_rows(facts: ModelFacts) -> list[Grouping]:
    """Without any that gives each row an effect of its own."""
    return [grouping for grouping in groupings(facts) if grouping.largest > 1]


def grouping_named(facts: ModelFacts, group: str) -> Grouping:
    return next(grouping for grouping in groupings(facts) if grouping.group == group)


def _as_unit(facts: ModelFacts, grouping: Grouping) -> str | None:
    """The study's unit, if that is what the groups are. A view has none where its rows are not the unit."""
    study = facts.study.changed(unit=facts.results.study.get("unit"))
    is_unit = len(grouping.columns) == 1 and column_of_people(study, grouping.columns, facts.results.labels)
    return study.unit if is_unit else None


def _noun(facts: ModelFacts, grouping: Grouping) -> str | None:
    """What one group is, if its column says so: the last one's, where that only numbers groups within others."""
    if unit := _as_unit(facts, grouping):
        return singular(unit)
    if grouping.largest == 1:
        return "observation"
    if len(grouping.columns) > 1 and not (grouping.within and ":".join(grouping.columns[:-1]) == grouping.within):
        return None
    words = re.sub(r"(?i)[ _.](id|identifier|number|no|code)$", "", facts.names.words(grouping.columns[-1]))
    return words.lower() if words.lower().split(" ")[-1] in GROUP_NOUNS else None


def group_label(facts: ModelFacts, grouping: Grouping) -> str:
    """For a table's row."""
    noun = _noun(facts, grouping)
    return opening(noun) if noun else facts.names.crossed(grouping.columns)


def groups(facts: ModelFacts, grouping: Grouping) -> str:
    """In the plural: "schools", or "groups of id"."""
    if unit := _as_unit(facts, grouping):
        return unit
    noun = _noun(facts, grouping)
    if noun is None and len(grouping.columns) > 1:
        return f"{'–'.join(map(facts.names.words, grouping.columns))} combinations"
    if noun is None:
        return f"groups of {facts.names.product(grouping.columns)}"
    *start, last = noun.split(" ")
    regular = re.sub(r"(?<=[^aeiou])y$", "ie", last) + ("es" if last.endswith(("ss", "ch")) else "s")
    return " ".join([*start, IRREGULAR.get(last, regular)])


def one_group(facts: ModelFacts, grouping: Grouping) -> str:
    """As in "school"; nothing if its column does not say."""
    return _noun(facts, grouping) or ""


def counted_groups(facts: ModelFacts) -> str:
    """As in "160 schools", with the finest first."""
    ordered = sorted(of_several_rows(facts) or groupings(facts), key=lambda grouping: -grouping.levels)
    counts = [f"{grouping.levels:,} {groups(facts, grouping)}" for grouping in ordered]
    is_chain = [grouping.within for grouping in ordered[:-1]] == [grouping.group for grouping in ordered[1:]]
    return " within ".join(counts) if is_chain else listed(counts)


def effect_label(facts: ModelFacts, term: str) -> str:
    """For a table's row, after the group's."""
    if term == INTERCEPT:
        return "intercept"
    name, level = _term_and_level(facts, term)
    return facts.names.coefficient(name, level) if level or ":" in name else term_label(facts.names, name)


def effect_words(facts: ModelFacts, term: str) -> str:
    """As in "intercept" and "slope of age"."""
    if term == INTERCEPT:
        return "intercept"
    name, level = _term_and_level(facts, term)
    words = facts.names.product(name.split(":"))
    return f"effect of {words} ({level})" if level else f"slope of {words}"


def _term_and_level(facts: ModelFacts, effect: str) -> tuple[str, str | None]:
    codings = facts.model.stored.encoding.get("random", [])
    terms = [":".join(term["factors"]) for coding in codings for term in coding["terms"]]
    name = next((term for term in terms if effect.startswith(f"{term}=") and effect not in terms), None)
    return (name, effect[len(name) + 1 :]) if name else (effect, None)


def components(facts: ModelFacts, equation: str | None = None) -> list[RandomComponent]:
    return [row for row in facts.model.random if row.outcome == (equation or facts.equations[0])]
