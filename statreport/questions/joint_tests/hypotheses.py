"""From the names in a test to a model's terms and absorbed effects."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from statreport.data.design import Design
from statreport.data.encoding import Encoding, Factor, Term
from statreport.data.formula.terms import Formula
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.values import category, fold


class Hypothesis(NamedTuple):
    """That these terms and absorbed effects add nothing."""

    terms: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()


@dataclass(frozen=True)
class TermLookup:
    """What each name stands for in one model: an absorbed effect, else a term, else all the terms that hold it."""

    meanings: Mapping[str, Hypothesis]

    @classmethod
    def of(cls, terms: Iterable[Sequence[str]], columns: Mapping[str, Sequence[str]], effects: Iterable[str]) -> Self:
        """`columns` are those that each factor is made of."""
        whole = {":".join(term): term for term in terms if term}
        holding: dict[str, list[str]] = {}
        for name, factors in whole.items():
            for part in dict.fromkeys(part for factor in factors for part in (factor, *columns[factor])):
                holding.setdefault(part, []).append(name)
        meanings = {part: Hypothesis(tuple(names)) for part, names in holding.items()}
        meanings |= {name: Hypothesis((name,)) for name in whole}
        return cls(meanings | {name: Hypothesis(effects=(name,)) for name in effects})

    @classmethod
    def in_design(cls, design: Design) -> Self:
        columns = {name: factor.node.names() for name, factor in design.encoding.factors.items()}
        terms = (term.factors for term in design.encoding.terms)
        return cls.of(terms, columns, (effect.name for effect in design.absorbed))

    @classmethod
    def in_formula(cls, formula: Formula) -> Self:
        columns = {name: factor.node.names() for name, factor in formula.factors.items()}
        return cls.of(formula.terms, columns, map(":".join, formula.absorbed))

    def meaning(self, name: str) -> Hypothesis | None:
        if name in self.meanings:
            return self.meanings[name]
        spelling = _spelling(name)
        alike = [meaning for known, meaning in self.meanings.items() if _spelling(known) == spelling]
        return alike[0] if len(alike) == 1 else None

    def hypothesis(self, names: Iterable[str]) -> Hypothesis | None:
        """None if the model lacks any of them, since a test of the rest would be of another hypothesis."""
        terms: list[str] = []
        effects: list[str] = []
        for meaning in map(self.meaning, names):
            if meaning is None:
                return None
            terms += meaning.terms
            effects += meaning.effects
        return Hypothesis(tuple(dict.fromkeys(terms)), tuple(dict.fromkeys(effects)))


def _spelling(name: str) -> frozenset[str]:
    """The same whatever the order of the factors, and their case, spaces, backticks, C() or sign for a power."""
    plain = fold(name).replace("`", "").replace(" ", "").replace("^", "**")
    return frozenset(re.sub(r"^c\((.*)\)$", r"\1", part) for part in plain.split(":"))


def untested_interactions(design: Design, tested: Sequence[str]) -> list[str]:
    """The terms that hold a tested one, which is then tested only where their other factors are zero."""
    inner = [set(term.factors) for term in design.encoding.terms if term.name in tested]
    others = (term for term in design.encoding.terms if term.name not in tested)
    return [term.name for term in others if any(factors < set(term.factors) for factors in inner)]


def dummies_name(effect: str) -> str:
    return f"| {effect}"


def with_dummies(design: Design, names: Sequence[str]) -> Design:
    """The same model, with these absorbed effects as its last terms."""
    for effect in design.absorbed:
        if effect.name in names:
            design = _unabsorbed(design, effect)
    return design


def _unabsorbed(design: Design, effect: AbsorbedEffect) -> Design:
    name, levels = dummies_name(effect.name), np.arange(effect.levels).astype(str).tolist()
    factor = Factor(name, f"`{name}`", levels, levels[0])
    term = Term((name,), [(level,) for level in factor.choices(full=False)])

    def widened(encoding: Encoding) -> Encoding:
        return replace(encoding, factors={**encoding.factors, name: factor}, terms=[*encoding.terms, term])

    return replace(
        design,
        encoding=widened(design.encoding),
        first_stage=widened(design.first_stage) if design.first_stage else None,
        categories={**design.categories, name: category(effect.codes, levels)},
        absorbed=[other for other in design.absorbed if other is not effect],
    )
