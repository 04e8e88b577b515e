"""The design: a formula's outcomes and columns on the analysis sample."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.encoding import Encoding, Factor
from statreport.data.outcomes import Outcome
from statreport.data.predictors import Predictor, find_predictors
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.samples.random_terms import RandomTerm
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, category
from statreport.findings.finding import Finding
from statreport.study.options import Study
from statreport.study.wording import heeds_words
from statreport.text.bands import in_numeric_order


@heeds_words()
def probes_at_one_sd(study: Study) -> bool:
    return study.style == "apa"


@dataclass(frozen=True)
class Design:
    sample: Sample
    encoding: Encoding
    outcomes: Sequence[Outcome]
    categories: Mapping[str, pd.Categorical]
    """The analysed rows of each categorical column and factor."""
    increments: Mapping[str, float] = field(default_factory=dict)
    exposure: str | None = None
    findings: Sequence[Finding] = ()
    part_of: Encoding | None = None
    chosen_references: Mapping[str, Any] = field(default_factory=dict)
    """The references that the study names: a category's level, or the value that a curve is compared with."""
    shown_values: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The values at which the study shows a moderator or a curve."""
    probes_at_one_sd: bool = False
    """Whether other numeric moderators are shown at their mean and an SD either side, rather than at quartiles."""
    offset: Array | None = None
    strata: pd.Categorical | None = None
    absorbed: Sequence[AbsorbedEffect] = ()
    """`pose` sweeps them out of the columns and the outcome. The intercept is then one of theirs."""
    random: Sequence[RandomTerm] = ()
    """In the order of `encoding.random`, which gives their columns under a `setting` and in new rows."""
    first_stage: Encoding | None = None
    """Where some terms are instrumented: the other terms, and the instruments."""
    score: "Design | None" = None
    """Of a propensity score that is still to be fitted. Its outcome is the exposure."""
    named_factors: frozenset[str] = frozenset()
    """Those that the author's options name. A power or root among them is told on its own scale, and not as a curve."""
    natural_logs: frozenset[str] = frozenset()
    """The natural logarithms of columns that have no words of their own, and so are told on their column's scale."""

    @cached_property
    def predictors(self) -> dict[str, Predictor]:
        # A column may also act outside the terms, as experience does through the effects of person and year; its square
        # is then not its whole curve.
        complete = not self.absorbed and self.first_stage is None
        as_written = self.named_factors if complete else self.encoding.factors
        return find_predictors(self.encoding, self.part_of or self.encoding, as_written=as_written)

    def values(self, name: str) -> Values:
        """The analysed rows of a column, a factor or a predictor."""
        if name in self.categories:
            return self.categories[name]
        if name in self.encoding.kinds or name not in self.encoding.factors:
            return self.sample.values(name)
        return self.encoding.scope(self.values).factor(self.encoding.factors[name].node, name)

    def imputed(self, names: Iterable[str]) -> Array:
        """Which rows hold an imputed value in any of these columns or factors."""
        factors = self.encoding.factors
        columns = [used for name in names for used in (factors[name].node.names() if name in factors else [name])]
        return self.sample.imputed(columns)

    @cached_property
    def imputed_outcomes(self) -> Array:
        return self.sample.imputed(column for outcome in self.outcomes for column in outcome.columns)

    def centring(self, name: str) -> tuple[str, float, float] | None:
        """Of a factor center(x) or scale(x): x, what is subtracted from it, and what it is then divided by."""
        node = self.encoding.factors[name].node if name in self.encoding.factors else None
        if node is None or not node.calls("center", "scale") or node.parts[0].kind != "name":
            return None
        mean, deviation = self.encoding.state[str(node)]
        return node.parts[0].value, mean, (deviation or 1) if node.calls("scale") else 1.0

    def column_increments(self) -> list[float]:
        """The step that each column's coefficient is shown for. In a product, the factors' steps multiply."""

        def step(name: str) -> float:
            factor = self.encoding.factors[name]
            if factor.levels or factor.width:
                return 1.0
            if name not in self.increments and (power := re.fullmatch(r"I\((.+?) ?(?:\*\*|\^) ?(\d)\)", name)):
                return float(self.increments.get(power[1].strip("`"), 1.0) ** int(power[2]))
            return self.increments.get(name, 1.0)

        return [float(math.prod(map(step, term.factors))) for term in self.encoding.terms for _ in term.columns]

    def levels(self, name: str) -> list[str]:
        return list(self.categories[name].categories) if name in self.categories else []

    def in_shown_order(self, name: str, levels: Sequence[str]) -> list[str]:
        """A variable's levels as they were declared, or else with bands in the order of their numbers."""
        column = self.sample.columns.get(name)
        derivation = self.sample.derived.nodes.get(name)
        declared = (column and (column.ordered or column.aliases)) or (derivation and derivation.calls("ifelse"))
        return list(levels) if declared else in_numeric_order(levels)

    def reference(self, name: str) -> str:
        factor = self.encoding.factors.get(name)
        return (factor and factor.reference) or self.levels(name)[0]

    def matrix(self) -> Array:
        """A new array of the raw columns, (columns, rows)."""
        return self.encoding.matrix(lambda factor: self.values(factor.name), len(self.sample))

    def columns(self) -> Iterator[Array]:
        """The same one by one, without copies."""
        for column in self.encoding.columns(lambda factor: self.values(factor.name)):
            yield np.broadcast_to(column, len(self.sample))

    def setting(self, settings: Mapping[str, Any]) -> Callable[[Factor], Values]:
        """Factor values with some predictors set, each to levels or numbers, and the rest as observed."""

        def values(name: str) -> Values:
            if name not in settings:
                return self.values(name)
            given = np.atleast_1d(settings[name])
            if levels := self.levels(name):
                return category(np.array([levels.index(level) for level in given]), levels)
            return given

        scope = self.encoding.scope(values)
        return lambda factor: values(factor.name) if factor.name in settings else scope.factor(factor.node, factor.name)

    def on_rows(self, rows: Array) -> Self:
        """The same coding on some of the rows."""
        outcomes = [
            replace(
                outcome,
                values=outcome.values[rows],
                recorded=None if outcome.recorded is None else outcome.recorded[rows],
                times=None if outcome.times is None else outcome.times[:, rows],
                person=None if outcome.person is None else outcome.person[rows],
                competition=outcome.competition.on_rows(rows) if outcome.competition else None,
            )
            for outcome in self.outcomes
        ]
        categories = {name: values[rows] for name, values in self.categories.items()}
        return replace(
            self,
            sample=self.sample.on_rows(rows),
            outcomes=outcomes,
            categories=categories,
            offset=None if self.offset is None else self.offset[rows],
            strata=None if self.strata is None else self.strata[rows],
            absorbed=[effect.on_rows(rows) for effect in self.absorbed],
            random=[term.on_rows(rows) for term in self.random],
            score=self.score and self.score.on_rows(rows),
        )

    def restricted(self, terms: Sequence[Sequence[str]]) -> Self:
        """A smaller model on the same rows. A random slope goes with its fixed term, whose mean it would take up."""
        lost = {frozenset(term.factors) for term in self.encoding.terms if term.factors} - set(map(frozenset, terms))
        codings, random = [], []
        for coding, own, term in zip(self.encoding.random, self.encoding.of_random_terms, self.random, strict=True):
            if kept := [part for part in coding.terms if frozenset(part.factors) not in lost]:
                places = [place for part in kept for place in own.spans[part.name]]
                codings.append(replace(coding, terms=kept))
                random.append(replace(term, columns=term.columns[places], names=[term.names[at] for at in places]))
        encoding = replace(self.encoding.restricted(terms), random=codings or self.encoding.random)
        return replace(self, encoding=encoding, random=random or self.random, findings=(), part_of=self.encoding)
