"""A model that was fitted as written, and may not be the one that was meant."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from statreport.errors import listed, quoted
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels, harmed
from statreport.findings.remedies import in_formula, other_family, setting, setting_for, written_in

Shape = Literal["square", "logarithm", "cube", "product", "multiple", "sum"]
SHAPE_WORDS: dict[Shape, str] = {
    "square": "the square of {}, perhaps centred or rescaled",
    "logarithm": "the logarithm of {}, perhaps centred or rescaled",
    "cube": "the cube of {}, perhaps centred or rescaled",
    "product": "the product of {}, perhaps centred or rescaled",
    "multiple": "all but a copy of {}, perhaps rescaled and rounded",
    "sum": "all but a weighted sum of {}",
}


class CodedOutcome(AlwaysWarning):
    code = "coded-outcome"
    outcome: str
    values: Sequence[float]

    def message(self, labels: Labels) -> str:
        values = listed(f"{value:g}" for value in self.values)
        return (
            f"{labels.subject(self.outcome)} took only {len(self.values)} whole values ({values}), which were modelled "
            'by linear regression. If they are codes for categories, set family = "multinomial", or "ordinal" if '
            f'these have an order{other_family(labels)}; to confirm, set family = "linear".'
        )


class UnclearEvent(AlwaysWarning):
    code = "event"
    outcome: str
    modelled: str
    other: str

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.subject(self.outcome)} took the values {quoted([self.other, self.modelled])}, so which is the "
            f'event is not obvious: "{self.modelled}" was modelled. Set {setting("event", self.modelled)} to '
            "confirm, or "
            f"{setting('event', self.other)}, which reverses every estimate."
        )


class ConstantPredictor(AlwaysWarning):
    code = "constant"
    term: str
    value: str
    rows: int
    left_out: int

    def message(self, labels: Labels) -> str:
        cause = ""
        if self.left_out:
            cause = f", after leaving out {labels.rows(self.left_out)} (excluded or with missing values)"
        return (
            f"{labels.subject(self.term)} {labels.was(self.term)} constant: {self.value} in all "
            f"{labels.rows(self.rows)} analysed{cause}. Nothing can be estimated for a constant, so it was left out of "
            f"the model. Remove {in_formula(self.term)} from {written_in(self.term, labels)}, or use data in which it "
            "varies."
        )


class DerivedColumn(AlwaysWarning):
    code = "derived-column"
    derived: str = harmed()
    sources: Sequence[str] = harmed()
    shape: Shape
    term: str | None
    """What a formula should have in its place, if anything."""

    def message(self, labels: Labels) -> str:
        remedy = f"Remove {in_formula(self.derived)} from {written_in(self.derived, labels)}."
        if self.term:
            remedy = f"Write {self.term} in place of {in_formula(self.derived)}, and they are reported together."
        return (
            f"{labels.subject(self.derived)} {labels.was(self.derived)} "
            f"{SHAPE_WORDS[self.shape].format(labels.variables(self.sources))}. One cannot change while the "
            f"{'other is' if len(self.sources) == 1 else 'others are'} held fixed, so their separate estimates are "
            f"not effects. {remedy}"
        )


class PenaltyReference(Finding):
    code = "penalty-reference"
    references: dict[str, str] = harmed()
    selecting: bool
    """Whether the penalty can drop a level."""

    def warns(self) -> bool:
        return self.selecting

    def message(self, labels: Labels) -> str:
        named = labels.coefficients(list(self.references.items()), 4)
        name, level = next(iter(self.references.items()))
        return (
            f"The penalty shrinks each level towards the reference level of {named}, so another reference would give "
            "other estimates and predictions. Choose the level that the others are expected to resemble, such as the "
            f"commonest; to confirm the present one, set {setting_for('reference', name, level)}."
        )


class ReferenceNotLowest(AlwaysNote):
    code = "reference"
    term: str
    reference: str
    lowest: str

    def message(self, labels: Labels) -> str:
        return (
            f"The reference level of {labels.variable(self.term)} is {labels.quoted_level(self.term, self.reference)}, "
            "which is first in the alphabet but not the lowest. For the lowest, set "
            f"{setting_for('reference', self.term, self.lowest)}."
        )


class CurveReference(Finding):
    code = "reference"
    term: str = harmed()
    reference: str
    fault: Literal["no curve", "no value", "outside"]

    def warns(self) -> bool:
        return self.fault != "no curve"

    def message(self, labels: Labels) -> str:
        name = labels.variable(self.term)
        if self.fault == "no curve":
            return f"The reference given for {name} was not used, since a straight line needs none."
        if self.fault == "no value":
            return (
                f'The reference "{self.reference}" is not a value of {name}, so its curve is compared with its median.'
            )
        return (
            f"The reference {self.reference} lies outside the values of {name}, so every comparison with it is an "
            "extrapolation. Choose a reference within the data."
        )


class AwkwardUnits(AlwaysNote):
    code = "units"
    term: str
    step: float

    def message(self, labels: Labels) -> str:
        step = np.format_float_positional(self.step, trim="-") if 1e-7 <= self.step <= 1e9 else f"{self.step:g}"
        return (
            f"One unit of {labels.variable(self.term)} is far {'more' if self.step < 1 else 'less'} than its spread, "
            f"so its effect is shown per {step}, a round number near its standard deviation. Tables of coefficients "
            f"stay per unit. To use that increment throughout, or another, set "
            f"{setting_for('per', self.term, self.step)}."
        )


class NoProfile(AlwaysNote):
    code = "interval"

    def message(self, labels: Labels) -> str:
        return "Robust errors have no likelihood to profile, so the intervals are Wald's."


class AlphaAtTheEdge(AlwaysNote):
    code = "alpha-edge"
    alpha: float
    own_grid: bool

    def message(self, labels: Labels) -> str:
        if self.own_grid:
            return (
                f"Cross-validation chose alpha = {self.alpha:.3g}, at the end of the list that it was given, so a "
                'better value may lie beyond. Extend the list, or set alpha = "cv".'
            )
        return (
            f"Cross-validation chose the weakest penalty that it tried (alpha = {self.alpha:.3g}), so shrinking seems "
            "not to help. Consider the model without a penalty."
        )


class UnfittedAnalysis(AlwaysNote):
    """It is told under the heading of the analysis, such as "Crude estimate of age"."""

    code = "unfitted"
    reason: str

    def message(self, labels: Labels) -> str:
        return f"It could not be fitted, and is left out. {self.reason}"


class NotCompared(AlwaysNote):
    code = "not-compared"

    def message(self, labels: Labels) -> str:
        return "The models have different outcomes or families, so they were not ranked."


class StrataNotCompared(AlwaysNote):
    code = "not-compared"

    def message(self, labels: Labels) -> str:
        return "The models differ in strata(), so their likelihoods compare different rows, and they were not ranked."


class EstimatorNotCompared(AlwaysNote):
    code = NotCompared.code
    model: str

    def message(self, labels: Labels) -> str:
        return f"The models are not ranked, because cross-validation is not offered for {self.model}."
