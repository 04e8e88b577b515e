"""Predictors as a reader thinks of them: things that can be changed while the others stay as they are.

That is a factor, such as `race` or `log(income)`, unless its column also feeds another factor or a basis: in
`age + I(age**2)` and in `rcs(age, 4)` the one predictor is `age`. So it is of a power or a root, as in `I(age**-2)`,
a step in which means nothing to a reader.
"""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

from statreport.data.encoding import Encoding, Factor, Term


@dataclass(frozen=True)
class Predictor:
    name: str
    factors: tuple[str, ...]
    terms: tuple[Term, ...]
    modifiers: tuple[str, ...]
    """The other predictors in its terms."""

    @property
    def direct(self) -> bool:
        """Whether it enters as itself, so that a number's effect is the same for every step."""
        return self.factors == (self.name,)


def _bends_a_number(factor: Factor, encoding: Encoding) -> bool:
    """Whether it is a power, a root or a reciprocal of one column. A logarithm has steps of its own: doublings."""
    node = factor.node
    if factor.levels or not node.calls("I", "sqrt", "exp") or [*map(encoding.kinds.get, node.names())] != ["number"]:
        return False
    for part in node.walk():
        operations = zip(part.value, part.parts[1:], strict=True) if part.kind == "chain" else ()
        bends = any(symbol == "**" or (symbol == "/" and operand.names()) for symbol, operand in operations)
        if part.names() and (bends or part.calls("sqrt", "exp")):
            return True
    return False


def find_predictors(encoding: Encoding, whole: Encoding, *, as_written: Container[str]) -> dict[str, Predictor]:
    """`whole` is the model that this one is part of, or itself; the two then name their predictors alike.

    A lone power or root that is `as_written` is a predictor itself.
    """
    uses = Counter(name for factor in whole.factors.values() for name in factor.node.names())
    inputs = {}
    for factor in encoding.factors.values():
        columns = factor.node.names()
        bent = factor.name not in as_written and _bends_a_number(factor, whole)
        curved = factor.width or any(uses[name] > 1 for name in columns) or bent
        inputs[factor.name] = columns if curved else [factor.name]
    terms: dict[str, list[Term]] = {}
    for term in encoding.terms:
        for name in dict.fromkeys(name for factor in term.factors for name in inputs[factor]):
            terms.setdefault(name, []).append(term)
    predictors = {}
    for name, its_terms in terms.items():
        factors = dict.fromkeys(factor for term in its_terms for factor in term.factors)
        fed = tuple(factor for factor in factors if name in inputs[factor])
        others = dict.fromkeys(other for factor in factors for other in inputs[factor] if other != name)
        predictors[name] = Predictor(name, fed, tuple(its_terms), tuple(others))
    return predictors
