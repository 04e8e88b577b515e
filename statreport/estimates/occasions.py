"""A design whose rows are people's visits: who each row is, when it was, and what the visit says of its predictors."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.encoding import Term
from statreport.data.reading.columns import TypedColumn
from statreport.data.samples.visits import Visits
from statreport.data.values import kind_of, level_codes
from statreport.estimates.comparisons import groups_of
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.study.wording import heeds_words

MOST_VISITS = 24
MOST_CATEGORIES = 12
MOST_GROUPS = 6
TIME = re.compile(
    r"(?<![a-z])(a?visit[n]?|time(point)?|wave|occasion|session|period|follow.?up|age|"
    r"(minute|hour|day|week|wk|month|year)s?)(?![a-z])"
)
BEFORE_TREATMENT = re.compile(
    r"\b(base(line)?|bl|screening|randomi[sz]ation|pre([ -]?(test|treatment))?|before( treatment)?)$|^baseline|"
    r"^[a-z]* ?(0+(\.0*)?|-[\d.]+) ?[a-z]*$"
)
"""The name of a visit that says so, or that counts no time since treatment began."""


@dataclass(frozen=True)
class Occasions:
    design: Design
    visits: Visits
    person: Array
    """Each row's, coded from 0. Nobody has a visit twice."""
    identifiers: Sequence[str]
    """The columns that tell people apart; none where they are the rows of a wide file."""

    @classmethod
    def of(cls, design: Design, study: Study, *, by_name: bool = False) -> Self | None:
        """None unless some people have several of a few shared visits. `by_name` seeks those in any kind of model."""
        sample = design.sample
        if sample.frequency or design.outcomes[0].times is not None:
            return None
        for visits in possible_visits(design, study, by_name=by_name):
            count = len(visits.names)
            if not 2 <= count <= MOST_VISITS or kind_of(sample.values(visits.column)) == "date":
                continue
            for person, identifiers in _people(design, study):
                if (
                    person.max() + 1 < len(person)
                    and pd.Index(person.astype(np.int64) * count + visits.codes).is_unique
                ):
                    return cls(design, visits, person, identifiers)
        return None

    def people_of_table(self, columns: Mapping[str, TypedColumn], study: Study) -> Array:
        """Whose each row of the table is, analysed or not, as a number; NaN where that is unknown."""
        if study.long and not self.identifiers:
            return np.arange(len(self.design.sample.table.row_numbers)) // len(study.long.at)
        keys = pd.DataFrame({name: columns[name].values for name in self.identifiers})
        numbers = keys.groupby(list(self.identifiers), observed=True).ngroup()
        return np.asarray(numbers.where(numbers >= 0), float)

    @cached_property
    def _examples(self) -> Array:
        """A row of each visit."""
        return np.unique(self.visits.codes, return_index=True)[1]

    def _by_visit(self, name: str) -> list[Any]:
        return list(np.asarray(self.design.values(name)[self._examples]).tolist())

    @cached_property
    def values(self) -> list[Any]:
        """Each visit, as its column has it."""
        return self._by_visit(self.visits.column)

    def _constant_within(self, name: str, codes: Array) -> bool:
        values = self.design.values(name)
        plain = values.codes if kind_of(values) == "category" else values
        return bool(np.array_equal(plain[np.unique(codes, return_index=True)[1]][codes], plain))

    @cached_property
    def changing(self) -> list[str]:
        """The predictors that change within people."""
        return [name for name in self.design.predictors if not self._constant_within(name, self.person)]

    @cached_property
    def timing(self) -> list[str]:
        """Those of them that the visit determines."""
        return [
            name
            for name in self.changing
            if self._constant_within(name, self.visits.codes) and kind_of(self.design.values(name)) != "date"
        ]

    @property
    def standardised(self) -> bool:
        """Whether every row can be moved to a visit. It cannot where something else, such as age, would move too."""
        return self.changing == self.timing

    @cached_property
    def settings(self) -> list[dict[str, Any]]:
        """At each visit, the values of the predictors that it determines."""
        values = {name: self._by_visit(name) for name in self.timing}
        return [{name: values[name][place] for name in values} for place in range(len(self.values))]

    @cached_property
    def term(self) -> str | None:
        """What puts people in a few groups: the exposure, or without one, the first such that interacts with time."""
        design = self.design
        names = [design.exposure] if design.exposure else filter(self.crosses_time, design.predictors)
        fixed = (name for name in names if name not in self.changing)
        return next((name for name in fixed if 2 <= len(groups_of(design, name)) <= MOST_GROUPS), None)

    def crosses_time(self, name: str) -> bool:
        return not set(self.design.predictors[name].modifiers).isdisjoint(self.timing)

    @cached_property
    def _time_factors(self) -> set[str]:
        return {factor for name in self.timing for factor in self.design.predictors[name].factors}

    @cached_property
    def time_terms(self) -> list[Term]:
        """Those that hold nothing but time."""
        return [term for term in self.design.encoding.terms if term.factors and set(term.factors) <= self._time_factors]

    def unmodelled(self) -> list[Any]:
        """The visits whose indicators would complete the time terms, so that each visit had a mean of its own."""
        count, spans = len(self.values), self.design.encoding.spans
        places = [place for term in self.time_terms for place in spans[term.name]]
        columns = self.design.matrix()[places][:, self._examples]
        spanned = np.vstack([np.ones(count), columns / np.abs(columns).max(axis=1, keepdims=True, initial=1e-300)])
        lacking = []
        for visit, indicator in zip(self.values, np.eye(count), strict=True):
            wider = np.vstack([spanned, indicator])
            if np.linalg.matrix_rank(wider) > np.linalg.matrix_rank(spanned):
                spanned = wider
                lacking.append(visit)
        return lacking

    def are_shared(self, name: str) -> bool:
        """Whether the visits are few, and each of the predictor's groups has several people at every one."""
        cells = pd.crosstab(level_codes(self.design.values(name)), self.visits.codes).to_numpy()
        return len(self.values) <= MOST_CATEGORIES and bool(cells.min() > 1)

    def course(self, name: str) -> Literal["line", "curve"] | None:
        """What the model ties the groups' difference to over time; None if it is free at each visit."""
        crossed = {factor for term in self.design.predictors[name].terms for factor in term.factors}
        factors = [self.design.encoding.factors[factor] for factor in crossed & self._time_factors]
        width = sum(len(factor.choices(full=False)) for factor in factors)
        if not 0 < width < len(self.values) - 1:
            return None
        return "line" if width == 1 and factors[0].node.kind == "name" and not factors[0].levels else "curve"

    def baseline(self, study: Study) -> int:
        """How many of a trial's visits came before treatment, by their names."""
        names = [str(level_text(value)) for value in self.values]
        if study.design != "trial":
            return 0
        before = [bool(BEFORE_TREATMENT.search(name.casefold())) for name in names]
        return max((place + 1 for place, is_before in enumerate(before[:-1]) if is_before), default=0)


def possible_visits(design: Design, study: Study, *, by_name: bool = False) -> Iterator[Visits]:
    """The study's visits; or else in a mixed model, each plain column that is called as times are."""
    sample = design.sample
    if sample.visits:
        yield sample.visits
        return
    for name in design.encoding.columns_needed if design.random or by_name else ():
        if len(pd.unique(sample.values(name))) <= MOST_VISITS and _is_called_a_time(study, name):
            yield Visits.of(name, sample.columns[name], sample.values(name))


@heeds_words()
def _is_called_a_time(study: Study, name: str) -> bool:
    return bool(TIME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{name} {study.labels.get(name, '')}").casefold()))


def _people(design: Design, study: Study) -> Iterator[tuple[Array, Sequence[str]]]:
    sample = design.sample
    if study.long and study.visit_column == study.long.time:
        yield level_codes((sample.row_numbers - 1) // len(study.long.at)), ()
    if not sample.survey:
        yield from ((codes, [name]) for codes, name in zip(sample.cluster_ways, study.cluster_columns, strict=False))
    yield from ((term.codes, term.grouping.columns) for term in sorted(design.random, key=lambda term: term.levels))
