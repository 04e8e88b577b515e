"""Predictors as a reader thinks of them: things that can be changed while the others stay as they are.

That is a factor, such as `race` or `log(income)`, unless its column also feeds another factor or a basis: in
`age + I(age**2)` and in `rcs(age, 4)` the one predictor is `age`.
"""

from collections import Counter
from dataclasses import dataclass

from statreport.data.encoding import Encoding, Term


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


def find_predictors(encoding: Encoding, whole: Encoding) -> dict[str, Predictor]:
    """`whole` is the model that this one is part of, or itself; the two then name their predictors alike."""
    uses = Counter(name for factor in whole.factors.values() for name in factor.node.names())
    inputs = {}
    for factor in encoding.factors.values():
        columns = factor.node.names()
        inputs[factor.name] = columns if factor.width or any(uses[name] > 1 for name in columns) else [factor.name]
    terms: dict[str, list[Term]] = {}
    for term in encoding.terms:
        for name in dict.fromkeys(name for factor in term.factors for name in inputs[factor]):
            terms.setdefault(name, []).append(term)
    predictors = {}
    for name, own in terms.items():
        factors = list(dict.fromkeys(factor for term in own for factor in term.factors))
        others = dict.fromkeys(other for factor in factors for other in inputs[factor] if other != name)
        predictors[name] = Predictor(name, tuple(f for f in factors if name in inputs[f]), tuple(own), tuple(others))
    return predictors
