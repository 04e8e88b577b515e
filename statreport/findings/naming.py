"""The words in which a finding speaks of one study: its variables, its groups, and what it counts."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from statreport.errors import counted, listed
from statreport.study.spellings import level_text
from statreport.text import english, label_grammar, level_frames, level_labels, question_nouns
from statreport.text.label_units import split_unit
from statreport.text.vocabulary import Vocabulary

Cell = dict[str, Any]
"""Levels of some predictors."""
CoefficientName = tuple[str, str | None]
"""A term and its level."""

_ANSWERS = {"yes": True, "true": True, "present": True, "no": False, "false": False, "absent": False}
_CURVE = re.compile(r"(?:rcs|ns|cr|poly)\(`?([^`(),]+)`?(?:,.*)?\)")
_DERIVED = {
    _CURVE: "the curve of {}",
    re.compile(r"(?:C|factor|scale|center)\(`?([^`(),]+)`?\)"): "{}",
    re.compile(r"log(?:2|10)?\(`?([^`(),]+)`?\)"): "the logarithm of {}",
    re.compile(r"I\(`?([^`(),]+?)`? ?(?:\*\*|\^) ?2\)"): "the square of {}",
}


@dataclass(frozen=True)
class Circumstances:
    """What of a model decides a finding's words, its remedy or its weight."""

    units: str = "observations"
    """What N counts."""
    rows: str = "rows"
    """What a row is, if that is known."""
    matched: bool = False
    events: Mapping[str, str | None] = field(default_factory=dict)
    """By outcome, the class that is its event, if it has one."""
    categories: frozenset[str] = frozenset()
    adjusting: frozenset[str] = frozenset()
    """The columns and terms that only adjust the exposure's estimate. Without an exposure there are none."""
    absorbed: Sequence[str] = ()
    """The columns of absorbed effects."""
    penalties: frozenset[str] = frozenset({"ridge", "firth"})
    """Those that the study's other options would allow."""
    against_imputing: Sequence[str] | None = ()
    """The options that would have to go before it could impute; None if that would not do."""
    has_cox_model: bool = False
    """Whether any of the study's models is one."""
    subgroup: str | None = None
    """The term that the option subgroups added to the formula."""


@dataclass(frozen=True)
class Labels:
    """A message describes things by their labels. What the user should type stays in the data's own names."""

    given: Mapping[str, str] = field(default_factory=dict)
    phrases: Mapping[str, str] = field(default_factory=dict)
    model: Circumstances = Circumstances()
    words: Vocabulary = Vocabulary()
    """Those of the study's style."""
    withheld: Collection[str] = ()
    """The columns whose cells may identify people."""

    def variable(self, name: str) -> str:
        """A variable or a term, inside a sentence."""
        if name in self.phrases:
            return self.phrases[name]
        if name in self.given:
            label = english.in_sentence(split_unit(self.given[name])[0])
            if label_grammar.whose(label, holds=True):
                return question_nouns.as_question(label) or label
            unit = split_unit(self.given[name])[1]
            return (
                english.in_quotes(label)
                if label_grammar.is_clause(label) and label_grammar.needs_quotes(label, bool(unit))
                else label
            )
        if ":" in name:
            return " × ".join(map(self.variable, name.split(":")))
        for pattern, words in _DERIVED.items():
            if (call := pattern.fullmatch(name)) and self._labelled(call[1]):
                return words.format(self.variable(call[1]))
        return name

    def variables(self, names: Iterable[str], most: int = 8, last: str = "and") -> str:
        return listed(dict.fromkeys(map(self.variable, names)), most, last)

    def subject(self, name: str) -> str:
        """A variable at the start of a sentence. A column's own name cannot take a capital."""
        words = self.variable(name)
        if not self._labelled(name) or not words.split(" ")[0].islower() or not words[0].isalpha():
            return f"The variable {words}"
        return words[0].upper() + words[1:]

    def was(self, name: str) -> str:
        """The verb that agrees with `subject`: "was" or "were"."""
        return "were" if self._plural(name) and not self.subject(name).startswith("The variable ") else "was"

    def column(self, name: str) -> str:
        """Opens a sentence about the cells of the file."""
        return f"The column for {self.variable(name)}" if self._labelled(name) else f"The column {name}"

    def level(self, name: str, value: Any) -> str:
        text = str(level_text(value))
        return self.given.get(f"{name}={text}", text)

    def quoted_level(self, name: str, value: Any) -> str:
        return english.in_quotes(self.level(name, value))

    def coefficients(self, names: Sequence[CoefficientName], most: int = 8, last: str = "and") -> str:
        """Each term once, with its levels: "age and race (Black, Other)"."""
        levels: dict[str, list[str]] = {}
        for term, level in names:
            levels.setdefault(term, [])
            # The columns of a curve have numbers, which mean nothing to a reader.
            if level is not None and not any(_CURVE.fullmatch(part) for part in term.split(":")):
                levels[term].append(self._crossed_levels(term, level))
        named = [self.variable(term) + (f" ({listed(shown, 4)})" if shown else "") for term, shown in levels.items()]
        return listed(named, most, last)

    def group(self, cell: Cell, count: int | None = None) -> str:
        """Those at some levels: "births in the Black group", or with a count, "the 26 births in ..."."""
        name, value = next(iter(cell.items()))
        if len(cell) == 1 and (phrase := self.phrases.get(f"{name}={level_text(value)}")):
            return phrase if count is None else f"{phrase} ({self.units(count)})"
        members = self.model.units if count is None else f"the {self.units(count)}"
        return f"{members} {self.conditions(cell)}"

    def among(self, cell: Cell, count: int | None = None) -> str:
        group = self.group(cell, count)
        return f"{'in' if count == 1 or re.match(r'the .*(group|arm)', group) else 'among'} {group}"

    def conditions(self, cell: Cell) -> str:
        """As in "with hypertension whose parity was 2"."""
        conditions = [self._condition(name, value) for name, value in cell.items()]
        clauses = [text for text in conditions if text.startswith(("whose ", "who "))]
        phrases = [text for text in conditions if text not in clauses]
        return f"{' and '.join(phrases)} {' and '.join(clauses)}".strip()

    def units(self, count: int) -> str:
        return counted(count, english.singular(self.model.units), self.model.units)

    def rows(self, count: int) -> str:
        """Rows of the data, in the study's unit where each is one."""
        return counted(count, english.singular(self.model.rows), self.model.rows)

    def of_class(self, outcome: str, outcome_class: str, count: int | None) -> str:
        """So many of one class of the outcome, as in "3 events"; without a count, "events"."""
        event = self.model.events.get(outcome)
        if event is None:
            noun, which = "outcome", f" of {self.quoted_level(outcome, outcome_class)}"
        else:
            nouns = ("case", "control") if self.model.matched else ("event", "non-event")
            noun, which = nouns[outcome_class != event], ""
        return f"{noun}s{which}" if count is None else counted(count, noun) + which

    def for_outcome(self, outcome: str | None) -> str:
        """As in " for death". It is empty unless the model has several outcomes."""
        return f" for {self.variable(outcome)}" if outcome and len(self.model.events) > 1 else ""

    def _labelled(self, name: str) -> bool:
        return name in self.given or name in self.phrases

    def _plural(self, name: str) -> bool:
        return self._labelled(name) and english.is_plural(self.variable(name))

    def _crossed_levels(self, term: str, level: str) -> str:
        categories = [part for part in term.split(":") if part in self.model.categories]
        levels = level.split(":")
        if ":" in term and len(categories) == len(levels):
            return " × ".join(map(self.level, categories, levels))
        return self.level(term, level)

    def _condition(self, name: str, value: Any) -> str:
        level = self.level(name, value)
        label = split_unit(self.given.get(name, name))[0]
        answer = _ANSWERS.get(level.lower())
        if answer is not None and (name in self.phrases or label_grammar.is_condition(label)):
            return f"{'with' if answer else 'without'} {self.variable(name)}"
        frame = None if answer is None else level_frames.of_answer(label, answer, "those", again=False)
        if frame and frame.startswith("among those "):
            return frame.removeprefix("among those ")
        if answer is not None or label_grammar.is_clause(label):
            return f"with {english.in_quotes(level)} for {self.variable(name)}"
        words = level_labels.level_in_sentence(level)
        place = level_frames.of_level(self.variable(name), words, [words], "those", again=False)
        if self._labelled(name) and place and place.startswith("in "):
            return place
        was = "were" if self._plural(name) else "was"
        return f"whose {self.variable(name)} {was} {level_labels.level_in_sentence(level)}"
