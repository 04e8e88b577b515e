"""A model's direct and indirect effects as the report sees them: their scale, their words and their paths."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from statreport.report.digits import exp, magnitude
from statreport.report.model_view import ModelView
from statreport.report.stored_values import known, limits_of
from statreport.report.words.regressor_names import labelled_coefficients
from statreport.results.estimate_records import Coefficient, Compared, Effect, Estimate
from statreport.results.mediation_records import Decomposition, Mediation
from statreport.results.record import Settings
from statreport.text.document import Text

TITLES = {"indirect": "Indirect effect", "direct": "Direct effect", "total": "Total effect"}


class PathEstimate(NamedTuple):
    """One comparison along an arrow of the diagram."""

    row: Effect
    texts: list[str]
    measure: str


@dataclass(frozen=True)
class MediationView:
    view: ModelView
    record: Mediation

    @property
    def exposure(self) -> str:
        return self.view.names.words(self.record.term)

    @property
    def mediator(self) -> str:
        return self.view.names.words(self.record.mediator)

    @property
    def outcome(self) -> str:
        return self.view.wording.topic

    @property
    def randomised(self) -> bool:
        return self.view.study.design == "trial"

    @property
    def factor(self) -> float:
        """From a stored effect to a shown one."""
        return 1.0 if self.view.of_means else self.view.absolute.factor

    @property
    def unit(self) -> str:
        view = self.view
        if not view.of_means:
            return view.absolute.difference_unit
        return "" if view.logarithm else view.names.difference_unit(view.outcome.outcome)

    @property
    def quantity(self) -> str:
        """What the effects are differences in."""
        view = self.view
        if view.logarithm:
            return f"the logarithm of {view.wording.unlogged}"
        if view.of_means or not view.absolute.is_probability:
            return f"the {view.wording.modelled()}"
        return f"the {view.absolute.noun} of {self.outcome}"

    def texts(self, effect: Estimate) -> list[str]:
        values = [known(effect.estimate), *limits_of(effect.lower, effect.upper)]
        if not self.view.of_means and self.view.absolute.is_probability:
            return self.view.numbers.percentages(*values)
        return self.view.numbers.amounts(*(self.factor * value for value in values))

    def cell(self, effect: Estimate) -> Text:
        return self.view.numbers.with_limits(self.texts(effect))

    def quoted(self, effect: Estimate, first: bool = True) -> Text:
        """Only a sentence's first interval has its label and unit."""
        return self.view.numbers.in_sentence(self.texts(effect), *((self.view.ci, self.unit) if first else ()))

    def conditional(self, like: Compared) -> list[Decomposition]:
        return [row for row in self.record.conditional if row.value == like.value]

    def first_path(self, like: Compared) -> list[PathEstimate]:
        """From the exposure to the mediator."""
        binary, numbers = self.record.event is not None, self.view.numbers

        def texts(row: Effect) -> list[str]:
            values = [known(row.estimate), *limits_of(row.lower, row.upper)]
            return numbers.ratios(*map(exp, values)) if binary else numbers.amounts(*values)

        rows = (row for row in self.record.paths if row.value == like.value and row.estimate is not None)
        return [PathEstimate(row, texts(row), self.record.measure.name if binary else "difference") for row in rows]

    def second_path(self) -> list[PathEstimate]:
        """From the mediator to the outcome."""
        view = self.view
        rows = (row for row in view.predictors.comparisons(self.record.mediator) if row.estimate is not None)
        measure = view.measure.name if view.measure.ratio else "difference"
        return [
            PathEstimate(row, view.quoting.texts(known(row.estimate), *view.quoting.interval(row)), measure)
            for row in rows
        ]

    def rounded(self, stratum: Settings) -> Settings:
        """A mean, or an SD from it, has the decimals of the table of means."""
        shown = dict(stratum)
        for probe in self.view.model.probes:
            if probe.at == "one sd" and (value := stratum.get(probe.term)) in probe.values:
                shown[probe.term] = round(float(value or 0), 1 - min(magnitude(probe.values[1] - probe.values[0]), -1))
        return shown

    def coefficient(self, row: Coefficient) -> str:
        """Of the mediator's model, as the outcome's table names it."""
        named = labelled_coefficients(self.view.names, self.view.model, self.view.equations[0])
        labels = (label for label, other in named if (other.term, other.level) == (row.term, row.level))
        return next(labels, self.view.names.coefficient(row.term, row.level))

    def where(self, stratum: Settings) -> str:
        return self.view.names.stratum_title(self.rounded(stratum)) if stratum else ""


def side(effect: Estimate) -> int:
    """1 or −1 if the interval lies above or below zero; otherwise 0."""
    lower, upper = limits_of(effect.lower, effect.upper) or (-math.inf, math.inf)
    return (lower > 0) - (upper < 0)


def mediation_in(view: ModelView) -> MediationView | None:
    return MediationView(view, view.model.mediation) if view.model.mediation else None


def mediations(view: ModelView) -> list[MediationView]:
    """Of each of the study's models that has one, the main one first."""
    if not any(model.mediation for model in view.results.models):
        return []
    return list(filter(None, map(mediation_in, view.each_model())))
