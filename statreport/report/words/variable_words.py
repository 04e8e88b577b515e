"""A variable's label, unit and levels, as words."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from statreport.report.digits import may_be_years, plain, ungrouped
from statreport.report.stored_values import known
from statreport.results.record import Settings, Value
from statreport.results.two_period_records import TwoPeriodLayout
from statreport.study.spellings import level_text
from statreport.text import (
    arm_labels,
    english,
    kept_labels,
    label_grammar,
    label_units,
    level_labels,
    proper_names,
    quantity_labels,
    question_nouns,
)
from statreport.text.label_units import split_unit

ANSWERS = {"yes": True, "true": True, "present": True, "no": False, "false": False, "absent": False}
TAKES_THE = re.compile(
    r"(price|cost|size|value) of (an?|the|\w+ing) |(price|amount) (asked|offered|paid)$|"
    r"(observation|follow-up) period$|(real|nominal|minimum|hourly) wage$|capital stock$|distance (to|from) the |"
    r"(proportion|percentage|fraction) (in|with|who|that|aged|[A-Z]\w+|\w+ed)\b|"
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
COLUMN = re.compile(r"`([^`]+)`|\b([^\W\d][\w.]*)\b(?!\()")
ASKED_BY = {"female": "sex", "male": "sex", "married": "marital status", "black": "Black race", "nonwhite": "race"}
"""What an indicator of this name tells."""


class Centring(NamedTuple):
    column: str
    mean: float
    sd: float | None
    """Of scale(), which divides by it."""


@dataclass(frozen=True)
class VariableWords:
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
    prose: str = ""
    """The author's own sentences about the study, which show how a word is written inside one."""

    def uncentred(self, name: str, value: float) -> float:
        term = self.centred.get(name)
        return round(term.mean + value * (term.sd or 1), 10) if term else value

    def is_standardised(self, name: str) -> bool:
        return name in self.centred and self.centred[name].sd is not None

    @property
    def arm_noun(self) -> str:
        if self.arms in self.conditions:
            return self.condition_noun
        return "group" if arm_labels.are_specimens(self.those) else "arm"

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
            label = label_units.without_comma(self._unglossed(name))
            label = english.in_sentence(english.without_title_case(label) if self._in_title_case else label)
            label = self.as_written(label, self.bare(name))
            label = english.with_inner_the(label)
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
            if self.unit(name) == "%" and (who := label_grammar.after_percentage(label)):
                return f"{'the ' * (name not in self.outcomes)}percentage {who}"
            if (
                name not in self.outcomes
                and self._is_yes_or_no(name)
                and (question := question_nouns.as_question(label, self.those))
            ):
                return re.sub("^location in ", "living in ", question) if english.are_people(self.those) else question
        else:
            label = english.column_in_sentence(self.bare(name), among_labels=bool(self.labels))
        if name not in self.levels and name not in self.indicators and label_grammar.done_to(label):
            return label  # an amount, as "vehicles involved" is
        if name in self.outcomes and name in self.labels and self._is_yes_or_no(name) and self.those != "those":
            done = label_grammar.doing(self.bare(name)) if english.are_people(self.those) else None
            if done and label_grammar.needs_quotes(label):
                return f"whether {self.those} {done.past}"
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
        texts = [*self.prose.splitlines(), *(() if self._in_title_case else self.labels.values())]
        names = proper_names.shown_by(texts)
        for name, levels in self.levels.items():
            names |= proper_names.beside_a_name([self.labels.get(f"{name}={level}", level) for level in levels])
        return names

    def with_its_name(self, words: str, spelt: str) -> str:
        """With the capital of a name that opens the label, wherever in the words it stands."""
        for name in self._proper_names & {re.split("[ '’]", spelt)[0], spelt.partition(" ")[0]}:
            words = re.sub(rf"(?<![\w-]){re.escape(name.lower())}(?!\w)", name, words, count=1)
        return words

    @cached_property
    def _common_words(self) -> set[str]:
        """Words that the author writes without a capital."""
        return set(re.findall(r"(?<= )[a-z]{4,}\b", "\n".join([self.prose, *self.labels.values()])))

    def as_written(self, words: str, spelt: str) -> str:
        """With or without the opening capital of its label or level, as the author has that word elsewhere."""
        first = re.split("[ '’]", spelt)[0]
        if self._proper_names & {first, spelt.partition(" ")[0]} and words.startswith(first.lower()):
            return words[0].upper() + words[1:]
        is_common_here = first.lower() in self._common_words and words[1:].islower() and not english.is_everyday(first)
        return words[0].lower() + words[1:] if is_common_here else words

    def _unglossed(self, name: str) -> str:
        """A gloss stays if it tells this variable from another."""
        short = label_units.without_gloss(self.bare(name))
        others = (label for other, label in self.labels.items() if other != name)
        return self.bare(name) if any(label.startswith(short) for label in others) else short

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
        is_one = len(columns) == 1 and self.is_named(column := columns.pop())
        return label_units.without_centring(self.words(column if is_one else name))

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
        return self._in_sentence(name, self._spelt(name, value), levels)

    def _in_sentence(self, name: str, level: str, levels: list[str]) -> str:
        words = self.as_written(level_labels.level_in_sentence(level, levels, self._label_if_any(name)), level)
        return level_labels.uninverted(words, levels)

    def _label_if_any(self, name: str) -> str:
        return self.bare(name) if name in self.labels else ""

    def all_level_words(self, name: str) -> list[str]:
        """`level_words` for each of its levels."""
        levels = [self._spelt(name, level) for level in self.levels.get(name, [])]
        return [self._in_sentence(name, level, levels) for level in levels]

    def level_phrase(self, name: str, value: Value) -> str | None:
        return self.phrases.get(f"{name}={level_text(value)}")

    def answer(self, name: str, value: Value) -> bool | None:
        """Whether a level means yes or no, if it means either."""
        level = self.level(name, value).lower()
        short = level.removeprefix("no ").upper()
        if level_labels.abbreviates(short, self.bare(name)) and f"no {short.lower()}" in self._lowered_levels(name):
            return not level.startswith("no ")
        return level == "1" if name in self.indicators and level in ("0", "1") else ANSWERS.get(level)

    def _lowered_levels(self, name: str) -> set[str]:
        return {self.labels.get(f"{name}={level}", level).lower() for level in self.levels.get(name, ())}

    def is_condition(self, name: str) -> bool:
        """Whether "with" and "without" can stand before it."""
        if name in self.phrases:
            return not self.phrases[name].endswith(" status")
        return label_grammar.is_condition(self.bare(name))

    def value_words(self, name: str, value: Value) -> str:
        """A level or an amount, after "was"."""
        level = self.level_words(name, value)
        if level.lower() in ANSWERS and level.lower() not in ("present", "absent"):
            return english.in_quotes(level)
        return self.with_unit(level, name) if level[-1:].isdigit() else level

    def pronoun(self, name: str, plural: str = "they") -> str:
        return plural if english.is_plural(self.words(name)) else "it"

    def was(self, name: str) -> str:
        return "were" if english.is_plural(self.words(name)) else "was"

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

    def product(self, names: Iterable[str]) -> str:
        """An interaction's name inside a sentence."""
        return " × ".join(map(self.words, names))

    def unit(self, name: str) -> str:
        if self.is_standardised(name):
            return "SD"
        if name in self.rescaled:
            return self.step(*self.rescaled[name])
        label, unit = split_unit(self.variable(name))
        return "" if LOGGED_LABEL.match(label) else unit  # "Log duration, weeks" is not in weeks

    def with_unit(self, amount: str, name: str, *, bare: bool = False) -> str:
        """`bare` is for an amount beside one that has had the unit's words."""
        if name in self.rescaled:
            return amount if bare else f"{amount} × {self.unit(name)}"
        return label_units.measured(amount, label_units.after_number(self.unit(self._column(name))), bare=bare)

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
        if {level.lower() for level in self.levels.get(name, ())} == {"y", "n"}:
            unlabelled = {"n": "No", "y": "Yes"}.get(unlabelled.lower(), unlabelled)
        if name in self.indicators and name in self.labels and self._asks(self.bare(name)):
            unlabelled = {"0": "No", "1": "Yes"}.get(unlabelled, unlabelled)
        if set(self.levels.get(name, ())) == {"False", "True"}:
            unlabelled = {"False": "No", "True": "Yes"}.get(unlabelled, unlabelled)
        return self.labels.get(f"{name}={level_text(value)}", unlabelled)

    def _asks(self, label: str) -> bool:
        """Whether a 1 means yes, as it does for "Sole plan" where the rows are plans."""
        kind, _, last = label.rpartition(" ")
        return (
            label_grammar.is_yes_or_no(label) or bool(kind) and " " not in kind and last == english.singular(self.those)
        )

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
            or "points" * (name in self.labels and quantity_labels.is_score(self.bare(name)))
            or next((scale for scale in ("days", "years") if name.startswith(f"{scale}(")), "units")
        )
        multiple, rest = label_units.split_multiple(label_units.of_difference(unit))
        if multiple >= 10**6:
            return label_units.measured(plain(known(size)), label_units.after_number(unit))
        unit = rest
        amount = plain(multiple * known(size))
        unit = label_units.after_one(unit) if amount == "1" else unit
        return label_units.measured(amount, label_units.after_number(unit))
