"""What variables, levels and comparisons are called."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from statreport.errors import listed
from statreport.report.digits import may_be_years, plain, ungrouped
from statreport.report.stored_values import known
from statreport.results.description import Absorbed
from statreport.results.estimate_records import Compared, Histogram, WithinStratum
from statreport.results.model_records import ModelResults
from statreport.results.record import Settings, Value
from statreport.results.study_records import Results
from statreport.results.two_period_records import TwoPeriodLayout
from statreport.study.formula_syntax import parse_expression
from statreport.study.spellings import level_text
from statreport.text import (
    english,
    kept_labels,
    label_grammar,
    label_units,
    level_frames,
    level_labels,
    quantity_labels,
)
from statreport.text.common_words import is_common
from statreport.text.label_units import split_unit

SPANS_OF_TIME = re.compile(r"(person.)?(year|month|week|day|hour)s", re.IGNORECASE)
ACCUMULATED = re.compile(
    r"((person.|pack.)?(decade|year|month|week|day|hour)|mile|acre)s( per \w+)?|(dollar|euro)s|square (feet|met\w+)",
    re.IGNORECASE,
)
"""Units of which one can have "an additional" one."""
SPAN_OF = re.compile(
    r"(year|quarter|month|week|day|hour|minute)(?:s|(?= in school)) ((?:of|in|since|with|at|on|absent|\w+ed)\b.*)"
)
ANSWERS = {"yes": True, "true": True, "present": True, "no": False, "false": False, "absent": False}
COUNTED = re.compile(r"(?:the )?number of ((?:\w+ )?(?:\w+(?:[^aeiosuxh]|[^hisvx]e)s|children))")
"""Of things whose singular is sure."""
TAKES_THE = re.compile(
    r"(number|share|proportion|percentage|ratio) of |(year|month|day|date|age) (the|a|an|at which|in which|when) |"
    r"(?!.*(heart|pulse|respiratory|filtration|sedimentation|log) ).+ (rate|ratio)$"
)
PART_OF = re.compile(r"(age|size|sex|gender|weight|type|length|price|colou?r) of (\w+)")
"""Of the row itself, as in "age of house"."""
EQUALITY = re.compile(r"""([\w.]+|`[^`]+`) ?== ?(\d+|"[^"]*"|'[^']*')""")
LOGGED = re.compile(r"log(2|10)?\(([\w.]+|`[^`]+`)\)")
LOGGED_LABEL = re.compile(r"(natural )?(log|ln|logarithm)(2|10)?[ (]", re.IGNORECASE)
BANDED = re.compile(r"(?:cut|quantiles)\(([\w.]+),.*\)")
SPLINE = re.compile(r"rcs\(([\w.]+|`[^`]+`)(?:,[^():]*)?\)")
SQUARED = re.compile(r"I\(([\w.]+|`[^`]+`) ?(?:\*\*|\^) ?2\)")
SMALL_POWER = re.compile(r"I\(([\w.]+|`[^`]+`) ?(?:\*\*|\^) ?[23]\)")
RESCALED = re.compile(r"I\(([\w.]+|`[^`]+`) ?/ ?(\d+)\)")
COLUMN = re.compile(r"`([^`]+)`|\b([^\W\d][\w.]*)\b(?!\()")
ASKED_BY = {"female": "sex", "male": "sex", "married": "marital status", "black": "Black race", "nonwhite": "race"}
"""What an indicator of this name tells."""
AGED = {"<": "under ", ">": "over "}
FOLDS = {"2": "doubling", "10": "tenfold increase"}
CALL = re.compile(r"(\w+)\(([\w.]+|`[^`]+`)\)")
CALLS = {
    "sqrt": "the square root of {}",
    "log1p": "the logarithm of one plus {}",
    "exp": "the exponential of {}",
    "abs": "the absolute value of {}",
}
MOST_CONSULTED = 30
"""Levels whose spelling decides how all of a variable's are told."""
SUPERSCRIPTS = str.maketrans("0123456789-.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻·")


CENTRED = re.compile(r"(?:center|centre|scale|standardize)\(([^()]+)\)")


class Centring(NamedTuple):
    column: str
    mean: float
    sd: float | None
    """Of scale(), which divides by it."""


@dataclass(frozen=True)
class Names:
    labels: dict[str, str]
    phrases: dict[str, str] = field(default_factory=dict)
    arms: str | None = None
    """The variable whose levels are a trial's groups."""
    amounts: frozenset[str] = frozenset()
    """Variables whose spread shows that they are not calendar years."""
    indicators: frozenset[str] = frozenset()
    """The variables whose only values are 0 and 1."""
    outcomes: frozenset[str] = frozenset()
    relative_to: dict[str, Settings] = field(default_factory=dict)
    """By predictor, the stratum whose comparison is subtracted from each of its own."""
    rescaled: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The column and the divisor of each term such as I(income / 1000), which is that column in a larger unit."""
    logged: dict[str, tuple[str, float]] = field(default_factory=dict)
    """The column and the base of each logged predictor, whose values and steps are told on the column's scale."""
    levels: dict[str, list[str]] = field(default_factory=dict)
    """Of each categorical variable, as the data spell them."""
    those: str = "those"
    """The author's word for the rows, if any."""
    conditions: frozenset[str] = frozenset()
    """The factors of an experiment that vary within participants, whose levels are therefore no groups."""
    condition_noun: str = "condition"
    """The style's word for a level of one of them."""
    within: dict[str, str] = field(default_factory=dict)
    """For an exposure that varies within the study's units, the rows that its levels divide: "state-quarters"."""
    differenced: dict[str, TwoPeriodLayout] = field(default_factory=dict)
    """For an exposure whose effect is a difference in differences, its groups and periods."""

    centred: dict[str, Centring] = field(default_factory=dict)
    """The terms center(x) and scale(x), which are told by x's words and on its scale."""
    versus: str = "v"

    def uncentred(self, name: str, value: float) -> float:
        term = self.centred.get(name)
        return round(term.mean + value * (term.sd or 1), 10) if term else value

    def is_standardised(self, name: str) -> bool:
        return name in self.centred and self.centred[name].sd is not None

    @property
    def arm_noun(self) -> str:
        return self.condition_noun if self.arms in self.conditions else "arm"

    def words(self, name: str) -> str:
        """A variable inside a sentence."""
        if name in self.phrases:
            return self.phrases[name]
        if self._column(name) != name:
            return self.words(self._column(name))
        if name in self.outcomes and (event := self.labelled_equality(name)):
            return self.event_words(*event)
        if name not in self.labels and (logged := self.logarithm(name)):
            return f"the logarithm of {self.words(logged[0])}"
        if name not in self.labels and (square := SQUARED.fullmatch(name)):
            return f"{self.words(square[1].strip('`'))} squared"
        if name not in self.labels and (spline := SPLINE.fullmatch(name)) and self.is_named(spline[1].strip("`")):
            return f"a spline of {self.words(spline[1].strip('`'))}"
        answers = name in self.indicators or self.bare(name).lower() in ASKED_BY and self._is_yes_or_no(name)
        if answers and name not in self.outcomes and self.bare(name).lower() in ASKED_BY:
            return ASKED_BY[self.bare(name).lower()]
        if name not in self.labels and (banded := BANDED.fullmatch(name)):
            return self.words(banded[1])
        if name not in self.labels and any(part in self.labels for part in name.split(":")):
            return self.product(name.split(":"))
        if name in self.labels:
            label = label_units.without_comma(self.bare(name))
            label = english.in_sentence(english.without_title_case(label) if self._in_title_case else label)
            if re.split("[ '’]", self.bare(name))[0] in self._proper_names:
                label = english.opening(label)
            if (part := PART_OF.fullmatch(label)) and part[2] == english.singular(self.those):
                return f"{part[2]} {part[1]}"
            if name not in self.outcomes and TAKES_THE.match(label) and not self._is_logged_outcome(name):
                return f"the {label}"
            if name not in self.outcomes and kept_labels.takes_the(label) and not self._is_yes_or_no(name):
                return f"the {label}"
            if name not in self.outcomes and self._counts(name, label):
                return f"the number of {label}"
            if self.unit(name) == "%" and english.are_people(label):
                return f"{'the ' * (name not in self.outcomes)}percentage of {label}"
            if (
                name not in self.outcomes
                and self._is_yes_or_no(name)
                and (question := label_grammar.as_question(label))
            ):
                return question
        else:
            label = english.column_in_sentence(self.bare(name))
        if name not in self.levels and name not in self.indicators and label_grammar.done_to(label):
            return label  # an amount, as "vehicles involved" is
        measured = bool(self.unit(name)) and name not in self.levels
        return english.in_quotes(label) if label_grammar.needs_quotes(label, measured) else label

    @cached_property
    def _in_title_case(self) -> bool:
        """Whether the author gives every word of a label a capital, so that one is no sign of a name."""
        labels = [split_unit(label)[0] for name, label in self.labels.items() if "=" not in name]
        titled = [english.is_title_case(label) for label in labels if re.search(r" [^\W\d_]{4}", label)]
        return sum(titled) > max(1, len(titled) / 2)

    @cached_property
    def _proper_names(self) -> set[str]:
        """Words that have a capital in the middle of some label, and so keep it at the start of another."""
        inner = re.findall(r"(?<=[a-z] )[A-Z][a-z]+", "\n".join(self.labels.values()))
        return set() if self._in_title_case else {word for word in inner if not is_common(word)}

    def _is_logged_outcome(self, name: str) -> bool:
        return any((self.logarithm(outcome) or [""])[0] == name for outcome in self.outcomes)

    def _counts(self, name: str, label: str) -> bool:
        """Whether it is a number of the things that its label names, as "Bedrooms" is."""
        return name not in self.levels and not self.unit(name) and quantity_labels.one_counted(label) is not None

    def _is_yes_or_no(self, name: str) -> bool:
        return {self.answer(name, level) for level in self.levels.get(name, [])} == {True, False}

    def _column(self, name: str) -> str:
        """The column whose label and scale a term is told by."""
        return (self.rescaled.get(name) or self.logged.get(name) or self.centred.get(name) or (name,))[0]

    def source(self, name: str) -> str:
        """The words for the one column that a term is made from, for a sentence that gives none of its numbers."""
        columns = {quoted or bare for quoted, bare in COLUMN.findall(name)} if name.endswith(")") else set()
        return self.words(column) if len(columns) == 1 and self.is_named(column := columns.pop()) else self.words(name)

    def regressor(self, name: str) -> str:
        """The words for a term as the formula has it, for a sentence about its coefficient or its form."""
        return f"the logarithm of {self.words(name)}" if name in self.logged else self.words(name)

    def logarithm(self, name: str) -> tuple[str, float] | None:
        """The column and the base, if a term is the logarithm of a column."""
        match = LOGGED.fullmatch(name)
        return (match[2].strip("`"), float(match[1] or math.e)) if match else None

    def is_named(self, name: str) -> bool:
        """Whether the author gave it words."""
        return name in self.labels or name in self.phrases

    def labelled_equality(self, name: str) -> tuple[str, str] | None:
        """The column and the value of a condition such as status == 1, if they have words and it has none."""
        if self.is_named(name) or not (equal := EQUALITY.fullmatch(name)):
            return None
        column, value = equal[1].strip("`"), equal[2].strip("\"'")
        return (column, value) if self.is_named(column) or self.is_named(f"{column}={value}") else None

    def event_words(self, name: str, event: str) -> str:
        """An event inside a sentence: a noun, or else in quotes."""
        happened = self.answer(name, event)
        if phrase := (self.phrases.get(name) if happened else None) or self.level_phrase(name, event):
            return phrase
        if happened and (equal := self.labelled_equality(name)):
            return self.event_words(*equal)
        label = self.bare(name)
        if happened:
            noun = label_grammar.is_condition(label) or self.is_named(name) and label_grammar.is_noun(label)
            words = self.words(name)
            if self.is_named(name) and (being := label_grammar.as_being(label)):
                return being
            return words if noun or english.is_quoted(words) else english.in_quotes(words)
        level = self._spelt(name, event)
        if label_grammar.is_condition(level):
            return english.in_sentence(level)
        return english.in_quotes(f"{english.in_sentence(label)}: {self.level_words(name, event)}")

    def level_words(self, name: str, value: Value) -> str:
        levels = [self._spelt(name, level) for level in self.levels.get(name, [])]
        return level_labels.level_in_sentence(self._spelt(name, value), levels, self._label_if_any(name))

    def _label_if_any(self, name: str) -> str:
        return self.bare(name) if name in self.labels else ""

    def all_level_words(self, name: str) -> list[str]:
        """`level_words` for each of its levels."""
        levels = [self._spelt(name, level) for level in self.levels.get(name, [])]
        return [level_labels.level_in_sentence(level, levels, self._label_if_any(name)) for level in levels]

    def level_phrase(self, name: str, value: Value) -> str | None:
        return self.phrases.get(f"{name}={level_text(value)}")

    def answer(self, name: str, value: Value) -> bool | None:
        """Whether a level means yes or no, if it means either."""
        level = self.level(name, value).lower()
        if level in ("y", "n") and {one.lower() for one in self.levels.get(name, [])} == {"y", "n"}:
            return level == "y"
        return level == "1" if name in self.indicators and level in ("0", "1") else ANSWERS.get(level)

    def is_condition(self, name: str) -> bool:
        """Whether "with" and "without" can stand before it."""
        if name in self.phrases:
            return not self.phrases[name].endswith(" status")
        return label_grammar.is_condition(self.bare(name))

    def natural_members(self, name: str, value: Value, again: bool = False) -> str | None:
        """Those at a level, where English has a natural way to say so."""
        place = self._natural_place(name, value, again)
        if not place:
            return None
        return f"those {place}" if re.match("where |during |at [a-z]", place) else place.partition(" ")[2]

    def _natural_place(self, name: str, value: Value, again: bool) -> str | None:
        """`natural_members` after "among" or "in"."""
        place = self._place_of_level(name, value, again)
        if not place or name not in self.conditions:
            return place
        noun = self.condition_noun
        if noun != "condition" and name != self.arms:
            return place
        if (self.arms or " whose " in place) and place.startswith("among ") and not self.level_phrase(name, value):
            answer, level = self.answer(name, value), self.level_words(name, value)
            if answer is None:
                return f"in the {level_frames.group(level).removesuffix(' group')} {noun}"
            if level in ("0", "1"):  # nothing says that 1 is yes
                return f"in {noun} {level}"
            return f"in the {noun} {'with' if answer else 'without'} {self.words(name)}"
        if self.arms and self.answer(name, value) is not None and not self.level_phrase(name, value):
            return re.sub(r"^in the (.+) group$", rf"in the {noun} with \1", place)
        return re.sub(rf"( {noun})? group\b", f" {noun}", place)

    def _place_of_level(self, name: str, value: Value, again: bool) -> str | None:
        if phrase := self.level_phrase(name, value):
            return f"{'in' if phrase.startswith('the ') else 'among'} {phrase}"
        if name in self.within:
            return self._place_of_rows(name, value, again)
        level, levels = self.level_words(name, value), self.all_level_words(name)
        if (answer := self.answer(name, value)) is not None:
            return self._place_of_answer(name, level, answer, again)
        if name in self.labels and levels and (first := self._place_of_kind(name, value, again=False)):
            words = self.words(name)
            if name == self.arms:
                arm = kept_labels.of_arm(words, level, levels, self.those, again)
                return arm or self._place_of_kind(name, value, again)
            if kept_labels.loses_meaning(first, words, levels, self.those):
                return kept_labels.with_label(words, self.value_words(name, value), levels, self.those, again)
        return self._place_of_kind(name, value, again)

    def _place_of_kind(self, name: str, value: Value, again: bool) -> str | None:
        """The briefest phrase for a level that is not an answer, which may leave out the label."""
        level, levels, label = self.level_words(name, value), self.all_level_words(name), self.bare(name)
        if label.lower() in ("sex", "gender") and {one.lower() for one in levels} == {"f", "m"}:
            return "among females" if level.lower() == "f" else "among males"
        if people := level_frames.people(level, levels, english.in_sentence(label)):
            return f"among {people}"
        if name == self.arms and all(level_frames.is_a_number_of_things(one) for one in levels):
            return f"among {'those' if again else self.those} with {level}"
        if name == self.arms and level[:1].isalpha():
            arm = self.arm(name, value)
            return f"in group {level}" if len(arm) == 1 else f"in the {level_frames.group(arm)}"
        if name == self.arms and self.unit(name) and level[:1].isdigit():
            return f"in the {self.value_words(name, value)} group"
        if place := level_labels.place(label, self._spelt(name, value)):
            return f"in {place}"
        if label.lower() in ("year", "calendar year") and re.fullmatch(r"(1[89]|20)\d\d", level):
            return f"in {level}"
        age = re.fullmatch(r"age(?: group| band)?( at .+)?", label, re.IGNORECASE)
        if isinstance(value, str) and age and re.search(r"\d\d|\d\D", level):
            band = re.sub(r"^([<>]) ?(?=\d)", lambda sign: AGED[sign[1]], self.value_words(name, value))
            band = re.sub(r"^(?:≥|>=) ?(.+)", r"\1 or over", band)
            return f"among those aged {band}{'' if again else age[1] or ''}"
        if not levels:
            return None
        words = self.words(name)
        is_band = isinstance(value, str) and name in self.labels and level_frames.are_bands(levels)
        banded = level_frames.of_band(words, self.value_words(name, value), self.those, again) if is_band else None
        return banded or level_frames.of_level(words, level, levels, self.those, again)

    def _place_of_rows(self, name: str, value: Value, again: bool) -> str | None:
        """One unit has rows at several levels, so the levels are kinds of row and not groups of units."""
        rows, words, answer = self.within[name], self.words(name), self.answer(name, value)
        is_had = self.is_condition(name) or words.startswith(("a ", "an "))
        if answer is not None and is_had and len(self.levels.get(name, [])) <= 2:
            if again:
                return f"in those with {self.pronoun(name, 'them')}" if answer else "in those without"
            return f"in {rows} {'with' if answer else 'without'} {words}"
        place = replace(self, within={})._natural_place(name, value, again) or ""
        if found := re.match(rf"among ({re.escape(self.those)}|those) (?=(with|without|coded|in which)\b)", place):
            return f"in {'those' if again else rows} {place[found.end() :]}"
        if place.startswith(("in ", "at ", "on ", "during ")) and not place.endswith(" group"):
            return place
        if place.startswith((f"among {self.those} who", f"among {self.those} that ", "among those ")):
            return f"in {rows} of {place.removeprefix('among ')}" + " at the time" * (not again)
        if place.startswith("among ") and not place.endswith(" group"):
            return f"in {'those' if again else rows} of {place.removeprefix('among ')}"
        return None

    def _place_of_answer(self, name: str, level: str, answer: bool, again: bool) -> str | None:
        label, words = self.bare(name), self.words(name)
        if (sex := re.sub(" (sex|gender)$", "", label.lower())) in ("female", "male"):
            return "among females" if answer == (sex == "female") else "among males"
        if len(levels := self.levels.get(name, [])) > 2:  # "no" is then not all the rest
            answers = self.all_level_words(name)
            if not self.is_condition(name) or any(self.answer(name, other) is None for other in levels):
                return level_frames.of_level(words, level, answers, self.those, again)
        if name not in self.phrases and (place := level_frames.of_rows_themselves(label, answer, self.those, again)):
            return place
        is_opposite = not answer and any(self.level_phrase(name, other) for other in levels or ["1"])
        is_opposite = is_opposite and not label_grammar.is_condition(label) and label_grammar.is_yes_or_no(label)
        if is_opposite and (place := level_frames.of_answer(label, answer, self.those, again)):
            return place  # and not "without birth in spring"
        if self.is_condition(name) or level.lower() in ("present", "absent") and not english.is_quoted(words):
            if again:
                return f"among those with {self.pronoun(name, 'them')}" if answer else "among those without"
            article = "a " * bool(re.match(r"(\w+ )?history of ", words))
            return f"among {self.those} {'with' if answer else 'without'} {article}{words}"
        coded = level in ("0", "1")
        place = level_frames.of_answer(label, answer, self.those, again)
        if place and (not coded or label_grammar.is_yes_or_no(label)):
            return place
        if coded:  # nothing says that 1 is yes
            group = level_frames.of_level(words, level, ["0", "1"], self.those, again)
            return group or (f"among those coded {level}" if again else f"among {self.those} coded {level} for {words}")
        group = f"the {words.removeprefix('the ').removesuffix(' group')} group"
        return (
            f"in {group}"
            if answer
            else level_frames.the_rest(self.those)
            if again
            else f"among {self.those} outside {group}"
        )

    def arm(self, name: str, value: Value) -> str:
        """A treatment is seldom a proper name."""
        arm = self._spelt(name, value)
        graded = re.fullmatch(r"(?:\w+ )??(dose|dosage|intensity|frequency|exposure)(?: \w+)?", self.bare(name).lower())
        if graded and level_labels.is_degree(arm) and " " not in arm:
            return f"{arm.lower()}-{graded[1]}"
        return (
            arm if level_labels.has_names(self.bare(name)) or level_labels.is_a_title(arm) else english.in_sentence(arm)
        ).removesuffix(" group")

    def members(self, name: str, value: Value, again: bool = False) -> str:
        """Those at a level. `again` is for a sentence that has named the variable already."""
        if members := self.natural_members(name, value, again):
            return members
        if english.is_quoted(self.words(name)) or self.answer(name, value) is not None:
            return f"those with {self.value_words(name, value)} for {self.words(name)}"
        return f"those whose {self.words(name).removeprefix('the ')} {self.was(name)} {self.value_words(name, value)}"

    def value_words(self, name: str, value: Value) -> str:
        """A level or an amount, after "was"."""
        level = self.level_words(name, value)
        if level.lower() in ANSWERS and level.lower() not in ("present", "absent"):
            return english.in_quotes(level)
        return self.with_unit(level, name) if level[-1:].isdigit() else level

    def among(self, name: str, value: Value, again: bool = False) -> str:
        """Where a number was found: "among smokers", "in the placebo group" or "where parity was 2"."""
        if place := self._natural_place(name, value, again):
            return place
        subject = self.pronoun(name) if again else self.words(name)
        return f"where {subject} {self.was(name)} {self.value_words(name, value)}"

    def places(self, name: str, values: Sequence[Value]) -> list[str]:
        """`among` for each of the levels of one sentence, which names the variable once."""
        phrased = any(self.level_phrase(name, value) for value in values)
        places = [self.among(name, value, again=index > 0 and not phrased) for index, value in enumerate(values)]
        dated = [match for place in places if (match := re.fullmatch(r"(among .+) (in \d{4}\S*)", place))]
        if len(dated) == len(places) > 2 and len({match[1] for match in dated}) == 1:
            return [places[0], *(match[2] for match in dated[1:])]
        return places

    def brief_places(self, name: str, values: Sequence[Value]) -> list[str]:
        """`places`, as "with infection" and "without" where they can be."""
        places = self.places(name, values)
        if any(place.endswith(f" {self.those}") and place != level_frames.the_rest(self.those) for place in places):
            return list(places)  # "with the wild type" cannot stand beside "among heterozygous men"
        return [level_frames.without_those(place, self.those) for place in places]

    def pronoun(self, name: str, plural: str = "they") -> str:
        return plural if english.is_plural(self.words(name)) else "it"

    def was(self, name: str) -> str:
        return "were" if english.is_plural(self.words(name)) else "was"

    def step_words(self, name: str, size: Value) -> str:
        """As in "each additional year of schooling"."""
        words = self.words(name)
        if name in self.logged:
            fold = self.fold(name, size)
            return f"each {fold} {'of' if fold == 'doubling' else 'in'} {words}"
        step = self.step(name, size)
        unit = label_units.split_multiple(self.unit(self._column(name)))[1]
        if step == "1 unit" and (span := SPAN_OF.fullmatch(words)):
            return f"each additional {span[1]} {span[2]}"
        if step.endswith(("year", "years")) and not unit and words.startswith(("year", "the year", "calendar")):
            return f"each {step.replace(' years', '-year').replace('1 year', 'one-year')} increase in {words}"
        if ACCUMULATED.fullmatch(unit) and words == "mileage":
            return f"each additional {step.removeprefix('1 ')}"
        if ACCUMULATED.fullmatch(unit) and not english.is_quoted(words):
            return f"each additional {step.removeprefix('1 ')} of {words}"
        if step == "1 unit" and (counted := COUNTED.fullmatch(words)):
            return f"each additional {english.singular(counted[1])}"
        if (
            step == "1 unit"
            and not self.unit(name)
            and (one := quantity_labels.one_counted(words.removeprefix("the number of ")))
        ):
            return f"each additional {one}"
        if unitless := re.fullmatch(r"(\S+) units?", step):
            return f"each {'one' if unitless[1] == '1' else unitless[1]}-unit increase in {words}"
        return f"each increase of {step} in {words}"

    def spoken_step(self, name: str, size: Value) -> str:
        step = self.step(name, size)
        return "one unit" if step == "1 unit" else step

    def variable(self, name: str) -> str:
        if name in self.labels:
            return self.labels[name]
        if name in self.centred and not self.is_standardised(name):
            return self.variable(self._column(name))
        if name in self.rescaled or name in self.centred:
            return f"{self.bare(name)}, {self.unit(name)}"
        if (logged := self.logarithm(name)) and logged[0] in self.labels:
            base = "" if logged[1] == math.e else f"{logged[1]:g}"
            return f"Log{base} {self.words(logged[0]).removeprefix('the ')}"
        if (spline := SPLINE.fullmatch(name)) and spline[1].strip("`") in self.labels:
            return f"Spline of {self.words(spline[1].strip('`'))}"
        parts = name.split(":")
        crossed = len(parts) > 1 and any(part in self.labels for part in parts)
        return " × ".join(map(self.bare, parts)) if crossed else name

    def bare(self, name: str) -> str:
        """The label without its unit."""
        return split_unit(self.variable(self._column(name)))[0]

    def crossed(self, names: list[str]) -> str:
        return " × ".join(map(self.bare, names))

    def product(self, names: Iterable[str]) -> str:
        """An interaction's name inside a sentence."""
        return " × ".join(map(self.words, names))

    def absorbed(self, effects: Iterable[Absorbed], most: int = 8) -> str:
        return listed((self.product(effect.columns) for effect in effects), most)

    def unit(self, name: str) -> str:
        if self.is_standardised(name):
            return "SD"
        if name in self.rescaled:
            return self.step(*self.rescaled[name])
        label, unit = split_unit(self.variable(name))
        return "" if LOGGED_LABEL.match(label) else unit  # "Log duration, weeks" is not in weeks

    def difference_unit(self, name: str) -> str:
        """The unit of a difference, with the space that parts it from a number."""
        scored = name in self.outcomes and quantity_labels.is_score(self.bare(name))
        return label_units.after_number(label_units.of_difference(self.unit(name) or "points" * scored))

    def with_unit(self, amount: str, name: str, *, bare: bool = False) -> str:
        """`bare` is for an amount beside one that has had the unit's words."""
        if name in self.rescaled:
            return amount if bare else f"{amount} × {self.unit(name)}"
        return label_units.measured(amount, label_units.after_number(self.unit(self._column(name))), bare=bare)

    def time_unit(self, name: str | None) -> str:
        """The unit in a time's label, or its name if that is a unit, as "days" is; or nothing."""
        label = self.bare(name or "")
        return self.unit(name or "") or (label.lower() if SPANS_OF_TIME.fullmatch(label) else "")

    def moment(self, amount: str, name: str | None) -> str:
        """As in "365 days", or where the unit is unknown, "time 365"."""
        unit = self.time_unit(name)
        if not unit:
            return f"time {amount}"
        return f"{amount} {unit.removesuffix('s') if amount == '1' else unit}"

    def group(self, name: str, value: Value) -> str:
        """A level beside a number, where a bare code would read as another number."""
        level = self.level(name, value)
        is_clear = any(character.isalpha() or character in "<>≤≥" for character in level)
        return level if is_clear else self.setting(name, value)

    def in_legend(self, name: str, value: Value) -> str:
        """A bare "Yes" would not say to what."""
        is_an_answer = self.answer(name, value) is not None
        return f"{self.bare(name)}: {self.level(name, value)}" if is_an_answer else self.group(name, value)

    def phrase(self, name: str) -> str:
        """For the middle of a sentence, where a comma before the unit would confuse."""
        return f"{self.bare(name)} ({self.unit(name)})" if self.unit(name) else self.variable(name)

    def level(self, name: str, value: Value) -> str:
        """For a table. Beside a label, levels that are all common words in lower case take a capital."""
        level = self._spelt(name, value)
        if name not in self.labels or name not in self.levels or f"{name}={level_text(value)}" in self.labels:
            return level
        return english.opening(level) if level.islower() and level_labels.are_plain_words(self.levels[name]) else level

    def _spelt(self, name: str, value: Value) -> str:
        """A level as its label or the data spell it."""
        if name in self.centred and not isinstance(value, str):
            return self._spelt(self._column(name), self.uncentred(name, known(value)))
        if name in self.logged and not isinstance(value, str):
            return plain(self.logged[name][1] ** known(value), 3)
        unlabelled = value if isinstance(value, str) else self.written(name, known(value), plain(known(value), 4))
        if name in self.indicators and name in self.labels and label_grammar.is_yes_or_no(self.bare(name)):
            unlabelled = {"0": "No", "1": "Yes"}.get(unlabelled, unlabelled)
        if set(self.levels.get(name, ())) == {"False", "True"}:
            unlabelled = {"False": "No", "True": "Yes"}.get(unlabelled, unlabelled)
        return self.labels.get(f"{name}={level_text(value)}", unlabelled)

    def written(self, name: str, value: float, text: str) -> str:
        """The text of one of a variable's values, without its comma if it is a calendar year."""
        name = self.centred[name].column if name in self.centred else name
        is_amount = name in self.amounts or self.unit(name) not in ("", "year", "years")
        return ungrouped(text) if may_be_years(value) and not is_amount else text

    def step(self, name: str, size: Value) -> str:
        if name in self.rescaled:
            column, divisor = self.rescaled[name]
            return self.step(column, known(size) * divisor)
        if name in self.logged:
            return f"{plain(100 * (self.logged[name][1] ** known(size) - 1), 3)}%"
        is_a_year = name in self.labels and re.match(r"(Calendar year|Year)( of | built|$)", self.labels[name])
        unit = (
            self.unit(name)
            or "years" * bool(is_a_year)
            or next((scale for scale in ("days", "years") if name.startswith(f"{scale}(")), "units")
        )
        multiple, rest = label_units.split_multiple(label_units.of_difference(unit))
        if multiple >= 10**6:
            return label_units.measured(plain(known(size)), label_units.after_number(unit))
        unit = rest
        amount = plain(multiple * known(size))
        unit = label_units.after_one(unit) if amount == "1" else unit
        return label_units.measured(amount, label_units.after_number(unit))

    def fold(self, name: str, size: Value) -> str:
        """A step in a logarithm, as a change in its column: "doubling", "10% increase" or "2.72-fold increase"."""
        factor = self.logged[name][1] ** known(size)
        times = plain(factor, 3)
        return FOLDS.get(times) or (f"{self.step(name, size)} increase" if factor < 2 else f"{times}-fold increase")

    def increment(self, name: str, size: Value) -> str:
        if name in self.logged:
            return f"per {self.fold(name, size)}"
        step = self.step(name, size)
        return f"per increase of {step}" if re.match(r"\S+ (per|×) ", step) else f"per {step.removeprefix('1 ')}"

    def increment_of_row(self, name: str, size: Value) -> str:
        """After the variable's name, where a count's step can be "per child"."""
        increment = self.increment(name, size)
        if increment == "per unit" and (span := SPAN_OF.fullmatch(self.words(name))):
            return f"per {span[1]}"
        one = quantity_labels.one_counted(self.words(name).removeprefix("the number of "))
        return (
            f"per {re.split(' (?:in|at|during|since|per|to|under|aged) ', one)[0]}"
            if one and increment == "per unit"
            else increment
        )

    def setting(self, name: str, value: Value) -> str:
        level = self.level(name, value)
        return f"{self.bare(name)} = {self.with_unit(level, name) if name in self.rescaled else level}"

    def stratum(self, settings: Settings) -> str:
        return " and ".join(self.setting(name, value) for name, value in settings.items())

    def stratum_title(self, settings: Settings) -> str:
        levels = {name: self.level(name, value) for name, value in settings.items()}
        amounts = {
            name: self.with_unit(level, name) if level[-1:].isdigit() else level for name, level in levels.items()
        }
        return "; ".join(f"{self.bare(name)}: {amount}" for name, amount in amounts.items())

    def comparison(self, effect: Compared | Histogram) -> str:
        """What is compared with what: "Yes v No", or "per 10 lb"."""
        name = effect.term
        if two := self.differenced.get(name):
            return f" {self.versus} ".join(self.in_legend(two.group, value) for value in two.groups[::-1])
        less = f", relative to {self.stratum(self.relative_to[name])}" if name in self.relative_to else ""
        if effect.kind == "step":
            return self.increment(name, effect.value) + less
        pair = f"{self.level(name, effect.value)} {self.versus} {self.level(name, effect.against)}"
        return (self.with_unit(pair, name) if effect.kind == "contrast" else pair) + less

    def effect(self, effect: Compared | Histogram, with_stratum: bool = True) -> str:
        where = ""
        if with_stratum and isinstance(effect, WithinStratum | Histogram) and effect.stratum:
            where = f", where {self.stratum(effect.stratum)}"
        return f"{self.bare(effect.term)} ({self.comparison(effect)}{where})"

    def coefficient(self, term: str, level: str | None) -> str:
        return self.phrase(term) if level is None else f"{self.bare(term)}: {self.level(term, level)}"

    def event(self, name: str, event: str) -> str:
        """A label that says what happened stands alone where the event is its "yes"."""
        if name in self.labels and self.level(name, event).lower() in ("yes", "true"):
            return self.variable(name)
        return self.setting(name, event)


def names_of(results: Results, model: ModelResults, *, trial: bool) -> Names:
    values = {outcome.outcome: set(outcome.classes) for outcome in model.outcomes}
    outcomes = frozenset(values)
    for effect in model.effects:
        if effect.kind == "level":
            values.setdefault(effect.term, set()).add(level_text(effect.value))
    amounts = set()
    for variable in results.table1.variables:
        values.setdefault(variable.name, {row.level for row in variable.levels})
        span = [value for cell in variable.cells[:1] for value in cell if isinstance(value, int | float)]
        if len(span) == 2:  # the mean and SD
            span = [span[0] - 2 * span[1], span[0] + 2 * span[1]]
        if not may_be_years(*span):
            amounts.add(variable.name)
    if by := results.table1.by:
        values.setdefault(by, set(results.table1.groups))
    indicators = frozenset(name for name, levels in values.items() if levels == {"0", "1"})
    relative = {row.term: row.relative_to for row in model.predictors if row.relative_to}
    arms = model.exposure if trial else None
    computed, rescaled = _computed_terms(results.labels, model)
    labels = {
        term: english.opening(words.removeprefix("the ")) if COLUMN.match(term.removeprefix("I(")) else words
        for term, words in computed.items()
    }
    logarithms = {row.term: Names({}).logarithm(row.term) for row in model.predictors if row.kind == "step"}
    named = results.labels.keys() | results.phrases.keys()
    levels = {factor["name"]: factor["levels"] for factor in model.stored.encoding["factors"] if factor["levels"]}
    conditions = [row.term for row in model.predictors if row.repeated and results.study.get("style") == "apa"]
    for crossover in filter(None, (model.crossover, results.models[0].crossover)):
        conditions += crossover.factors
    rows = results.study.get("row_unit") or results.study.get("unit") or ""
    return Names(
        labels | results.labels,
        computed | results.phrases,
        arms,
        frozenset(amounts),
        indicators,
        outcomes,
        relative,
        rescaled,
        {term: logged for term, logged in logarithms.items() if logged and term not in named},
        {
            name: sorted(map(str, map(level_text, found)))[:MOST_CONSULTED]
            for name, found in (values | levels).items()
            if found
        },
        results.study.get("unit") or "those",
        frozenset(conditions),
        "condition" if results.study.get("style") == "apa" else "group" if english.are_organs(rows) else "arm",
        centred={
            term: centring
            for fitted in (*results.fitted, model)
            for term, centring in _centred_terms(fitted)
            if term not in named
        },
        versus="vs." if results.study.get("style") == "apa" else "v",
    )


def _centred_terms(model: ModelResults) -> Iterable[tuple[str, Centring]]:
    encoding = model.stored.encoding
    for factor in (factor for factor in encoding["factors"] if CENTRED.fullmatch(factor["name"])):
        node = parse_expression(factor["source"], "formula")
        if node.calls("center", "scale") and node.parts[0].kind == "name" and str(node) in encoding["state"]:
            mean, sd = encoding["state"][str(node)]
            yield factor["name"], Centring(node.parts[0].value, mean, (sd or 1) if node.calls("scale") else None)


def _computed_terms(labels: dict[str, str], model: ModelResults) -> tuple[dict[str, str], dict[str, tuple[str, int]]]:
    """The words for each term that is arithmetic on labelled columns; and the terms that only rescale."""
    named = Names(labels)
    made, rescaled = {}, {}
    terms: dict[str, list[str]] = {factor["name"]: factor["levels"] for factor in model.stored.encoding["factors"]}
    terms |= {row.outcome: row.classes for row in model.outcomes if not row.logarithm}
    for term, levels in terms.items():
        call = CALL.fullmatch(term)
        if call and call[1] in CALLS and term not in labels and call[2].strip("`") in labels:
            made[term] = CALLS[call[1]].format(named.words(call[2].strip("`")))
        if call and term not in labels and any(row.outcome == term for row in model.outcomes):
            form = {"center": "deviation in {}", "scale": "{} z score"}.get(call[1])
            made |= {term: form.format(named.words(call[2].strip("`")))} if form else {}
        if term in labels or levels or not term.startswith("I(") or SMALL_POWER.fullmatch(term):
            continue
        if not any((quoted or bare) in labels for quoted, bare in COLUMN.findall(term)):
            continue
        if divided := RESCALED.fullmatch(term):
            rescaled[term] = divided[1].strip("`"), int(divided[2])
            continue
        arithmetic = re.sub(r" ?\* ?", " × ", re.sub(r" ?\*\* ?", "^", term[2:-1])).replace("^-", "^−")
        arithmetic = CENTRED.sub(
            lambda call: f"({call[1]} − mean)" if call[0][0] == "c" else f"z({call[1]})", arithmetic
        )
        words = COLUMN.sub(lambda match: named.words(match[1] or match[2]), arithmetic)
        made[term] = re.sub(
            r"\^(−?\d+(?:\.\d+)?)", lambda power: power[1].replace("−", "-").translate(SUPERSCRIPTS), words
        )
    return made, rescaled
