"""The outcome: its values as written, and the ways in which families code them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from statreport import limits
from statreport.core.arrays import Array
from statreport.core.follow_up import Competition
from statreport.data.doubts.missing_codes import ask_about_codes
from statreport.data.formula.terms import Formula, Written
from statreport.data.samples.intervals import split_follow_up
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, fold, kind_of, require_level, spelt_number
from statreport.errors import StatReportError, counted, listed, quoted
from statreport.findings.about_specification import UnclearEvent
from statreport.findings.finding import Finding
from statreport.results.description import Logarithm
from statreport.study.formula_syntax import Node
from statreport.study.options import Study
from statreport.text.bands import in_numeric_order

LOGARITHMS = {"log": math.e, "log2": 2.0, "log10": 10.0, "log1p": math.e}
MANY_VALUES = 20


@dataclass(frozen=True, kw_only=True)
class Outcome:
    name: str
    values: Array
    """Numbers, or each row's place in `classes`."""
    multiplicative: bool
    """Whether effects on it are shown as ratios or percentages."""
    classes: tuple[str, ...] = ()
    """The baseline (or non-event) first."""
    order: tuple[str, ...] = ()
    """The same in their own order."""
    recorded: Array | None = None
    """For one of several outcomes, the rows where it is known, if not all."""
    event: str | None = None
    """Of two classes, the one that counts as 1."""
    logarithm: Logarithm | None = None
    times: Array | None = None
    """The times of Surv(): (1, rows), or (2, rows) for a start and a stop."""
    time_name: str | None = None
    """The name of the time, or of the stop."""
    entry_name: str | None = None
    """The name of the start."""
    in_intervals: bool = False
    """Whether some people have several rows with a start. Otherwise a start is a late entry."""
    person: Array | None = None
    """Whose each of those intervals is, if a column says."""
    competing: str | None = None
    """The condition that picks the rows which ended in a competing event."""
    competition: Competition | None = None
    """Of rows that are repeated for each period, what a model of the subdistribution made of the original ones."""
    calendar: bool = False
    """Whether its times are dates."""
    declared_order: bool = False
    trials: bool = False
    """Whether it was written as cbind(events, failures)."""
    columns: Sequence[str] = ()
    """The columns of the data that it is computed from."""

    @property
    def limiting_classes(self) -> tuple[str, ...]:
        """The classes whose scarcity limits a model. Survival needs events, but no censored rows."""
        return self.classes if self.times is None else self.classes[1:]

    @property
    def shown_order(self) -> list[str]:
        return list(self.order) if self.declared_order else in_numeric_order(self.order)


@dataclass(frozen=True, kw_only=True)
class Response:
    """An outcome on the analysed rows, before a family has coded it."""

    written: Written
    values: Values
    sample: Sample
    study: Study
    findings: list[Finding]
    """The findings about the model so far, to be added to."""
    formula: Formula
    times: Array | None = None
    """The times of Surv(): (1, rows), or (2, rows) for a start and a stop."""
    offset: Array | None = None
    strata: pd.Categorical | None = None

    @property
    def name(self) -> str:
        return self.written.name

    @cached_property
    def distinct(self) -> Values:
        """All its values, or if there are many, more than MANY_VALUES of them."""
        distinct = pd.unique(self.values[:2000])
        distinct = distinct if len(distinct) > MANY_VALUES else pd.unique(self.values)
        return distinct[~pd.isna(distinct)]

    @cached_property
    def levels(self) -> pd.Categorical:
        return as_category(self.values)

    @property
    def order(self) -> list[str]:
        return list(self.levels.categories)

    @property
    def declared_order(self) -> bool:
        """Whether `order` is one of rank: that of numbers or an expression, or one that study or source declares."""
        column = self.sample.columns[self.name] if self.written.node.kind == "name" else None
        return column is None or column.ordered or kind_of(column.values) == "number"

    @property
    def counts(self) -> Array:
        return np.bincount(self.levels.codes + 1, self.sample.weights, len(self.order) + 1)[1:]

    @property
    def aliases(self) -> dict[str, str]:
        return self.sample.columns[self.name].aliases if self.name in self.sample.columns else {}

    @property
    def logarithm(self) -> Logarithm | None:
        """What an outcome such as log10(load) is the logarithm of."""
        node = self.written.node
        text = self.name
        while node.calls("I"):
            text = _inside_brackets(text)
            node = node.parts[0]
        if node.calls(*LOGARITHMS):
            text = _inside_brackets(text)
            return Logarithm(of=f"1 + {text}" if node.value == "log1p" else text, base=LOGARITHMS[node.value])
        if base := _changed_base(node):
            return Logarithm(of=_inside_brackets(text.rpartition("/")[0].strip()), base=base)
        return None

    def refuse_rows(self, wrong: Array, fault: str, remedy: str) -> None:
        """Says "`fault` in 2 rows (row 4 and 9). `remedy`", if any row is wrong."""
        self.sample.refuse_rows(wrong, fault, remedy)

    def require_variation(self) -> None:
        name = self.name
        if kind_of(self.values) == "date":
            raise StatReportError(
                f"The outcome {name} holds dates. Choose a time scale: days({name}) or years({name})."
            )
        if len(self.distinct) < 2:
            value = quoted(as_category(self.distinct).categories) if len(self.distinct) else "missing"
            raise StatReportError(
                f"The outcome {name} is constant: it is {value} in every analysed row, so there is nothing to model. "
                "Check the column, and which rows are left out."
            )


def as_classes(response: Response, baseline: str, multiplicative: bool) -> Outcome:
    order = response.order
    if len(order) > limits.CLASSES:
        raise StatReportError(
            f"The outcome {response.name} has {len(order):,} classes, and the limit is {limits.CLASSES}. Group them; "
            "or if it is a quantity, make it numeric."
        )
    classes = [baseline, *(level for level in order if level != baseline)]
    codes = response.levels.codes
    in_intervals, person = split_follow_up(response.times, response.sample)
    return Outcome(
        name=response.name,
        values=np.array([*map(classes.index, order), 0], np.int8)[codes],
        multiplicative=multiplicative,
        classes=tuple(classes),
        order=tuple(order),
        recorded=codes >= 0 if (codes < 0).any() else None,
        times=response.times,
        time_name=response.formula.times[-1].name if response.formula.times else None,
        entry_name=response.formula.entry_name,
        in_intervals=in_intervals,
        person=person,
        declared_order=response.declared_order,
        trials=response.sample.trials is not None,
    )


def named_baseline(response: Response) -> str | None:
    if response.study.baseline is None:
        return None
    return require_level(response.study.baseline, response.order, response.aliases, "baseline", response.name)


def refuse_classes_spelt_alike(response: Response) -> None:
    order = response.order
    if len(order) > 2 and len(set(map(fold, order))) < len(order):
        alike = [level for level in order[:200] if sum(fold(other) == fold(level) for other in order[:200]) > 1]
        raise StatReportError(
            f"The outcome {response.name} has classes that differ only by case: {quoted(alike)}. Spell them alike; or "
            'if they do differ, set family = "multinomial".'
        )


def ask_about_ranked_codes(response: Response) -> None:
    """An order given in the option levels has put each class where it belongs."""
    sample = response.sample
    if response.written.node.kind != "name" or fold(response.name) in map(fold, response.study.levels):
        return
    if response.name not in sample.derived:
        rows = slice(None) if sample.rows is None else sample.rows
        ask_about_codes({response.name: sample.columns[response.name]}, rows, response.study, "ranked as a class")


def as_event(response: Response, model: str, multiplicative: bool) -> Outcome:
    """Two classes, of which the second is the event. `model` is what needs them, as in "A logit"."""
    name = response.name
    order = response.order
    refuse_classes_spelt_alike(response)
    if len(order) > 2:
        seen = (f'"{level}" ({counted(count, "row")})' for level, count in zip(order, response.counts, strict=True))
        raise StatReportError(
            f"{model} needs an outcome with two values, and {name} has {len(order):,}: {listed(seen, 5)}. If one means "
            f"missing, list it in missing_values; or write a condition, as in I({name} > 0); or set "
            'family = "multinomial".'
        )
    baseline = named_baseline(response)
    if response.study.event is not None or baseline is None:
        event = _event(response)
        if event == baseline:
            raise StatReportError(f'event and baseline are both "{event}". Give only event.')
        baseline = order[1 - order.index(event)]
    outcome = as_classes(response, baseline, multiplicative)
    return replace(outcome, event=outcome.classes[1])


def _event(response: Response) -> str:
    order = response.order
    if response.study.event is not None:
        return require_level(response.study.event, order, response.aliases, "event", response.name)
    codes = [code for level in order for code, label in response.aliases.items() if label == level]
    for spellings in (order, codes):
        meanings = list(map(spelt_number, spellings))
        if set(meanings) == {0, 1}:
            return order[meanings.index(1)]
    response.findings.append(UnclearEvent(outcome=response.name, modelled=order[1], other=order[0]))
    return order[1]


def _inside_brackets(call: str) -> str:
    """A call's argument. The call may itself stand in brackets."""
    text = call.lstrip("( ").partition("(")[2].strip().removesuffix(")").strip()
    while text.endswith(")") and text.count(")") > text.count("("):
        text = text.removesuffix(")").strip()
    return text


def _changed_base(node: Node) -> float | None:
    """The 3 of log(titre) / log(3), which is how any other base is written."""
    if node.kind != "chain" or node.value != ("/",) or not all(part.calls("log") for part in node.parts):
        return None
    base = node.parts[1].parts[0]
    return float(base.value) if base.kind == "number" and base.value > 1 else None
