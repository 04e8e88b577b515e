"""An analysis: a model with its own rows and options, whose estimates depend on those and on the data alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array, thinned
from statreport.data.formula.rewriting import split_formula
from statreport.data.samples.intervals import selects_a_row_each
from statreport.data.samples.sample import Sample
from statreport.data.samples.survey_design import SurveyDesign
from statreport.errors import StatReportError
from statreport.estimates.comparisons import EffectPlan
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.gee_estimates import working_correlations
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.observed import observed_summary
from statreport.estimates.specification import Specification
from statreport.findings.finding import Finding
from statreport.questions.checking.second_fit import SecondFit
from statreport.questions.checking.verdicts import CheckedFits, check_fits
from statreport.questions.sample_size import cases_per_parameter, scarcity, sparse_cells
from statreport.results.capabilities import Capability
from statreport.results.data_records import FlowStep, Provenance, Reading
from statreport.results.description import FittedModel, SurveySummary
from statreport.results.measure import Measure
from statreport.study.options import Study

MOST_CHECKED_OUTCOMES = 25


class Role(NamedTuple):
    """What an analysis is for."""

    stage: str
    """As progress names it."""
    heading: str
    """What its messages begin with, around its name."""
    asked: bool
    """If one that the author asked for cannot be fitted, the study stops. Any other is left out, with a note."""
    needs: frozenset[Capability] = frozenset()
    """Of the model that it is made from."""


MODEL = Role("Fitting", "{}", asked=True)
OUTCOME = Role("Fitting", "Outcome “{}”", asked=True)


@dataclass(frozen=True)
class Analysis:
    role: Role
    name: str
    model: Specification
    effects: EffectPlan
    """The comparisons that are wanted of it."""
    borrows_errors: bool = False
    """Whether it takes the kind of interval, and the dispersion, of the model that it is a part of."""

    @property
    def heading(self) -> str:
        return self.role.heading.format(self.name)


@dataclass(frozen=True)
class Analysed:
    """An analysis with its estimates. The rest is worked out when it is first wanted."""

    analysis: Analysis
    outcomes: Sequence[Estimates]
    measure: Measure
    fit_findings: Callable[[], list[Finding]]
    cautions: Callable[[], list[Finding]]
    """What the questions find wrong with its assumptions."""

    @cached_property
    def known(self) -> list[Intervals]:
        """For each outcome, the coefficients and then the contrasts of `analysis.effects`."""
        return [estimates.coefficients(self.analysis.effects.extra) for estimates in self.outcomes]

    def with_intervals(self) -> Iterator[tuple[Estimates, Intervals]]:
        return zip(self.outcomes, self.known, strict=True)

    @property
    def _checked(self) -> list[int]:
        return list(thinned(len(self.outcomes), MOST_CHECKED_OUTCOMES))

    @cached_property
    def checked(self) -> CheckedFits:
        """The cross-check of all its coefficients, errors, limits and predictions, and of some resamples."""
        chosen = [(self.outcomes[place], self.known[place]) for place in self._checked]
        return check_fits(chosen, self.analysis.effects.extra)

    def second_fits(self) -> Iterator[SecondFit]:
        """The cross-check's own solutions, for an analysis of which only a few numbers are reported."""
        return filter(None, (SecondFit.of(self.outcomes[place]) for place in self._checked))

    def findings(self) -> list[Finding]:
        """Of a further analysis: about its rows, its design, its fit, and how few cases that rests on."""
        design = self.analysis.model.design
        findings = [*design.sample.history.findings, *design.findings, *self.fit_findings()]
        for estimates in self.outcomes:
            findings += scarcity(estimates.sets[0], cases_per_parameter(estimates), sparse_cells(estimates))
        return findings

    def description(self) -> FittedModel:
        first = self.outcomes[0]
        model, study, sample = first.model, first.study, first.design.sample
        columns = [*study.cluster_columns, None, None]
        counts = [way.count_units(first.cases) for way in model.sampling.ways]
        return FittedModel(
            formula=study.formula or "",
            family=model.family.name,
            measure=self.measure,
            n=int(sample.cases.sum()),
            baseline=first.outcome.classes[0] if Capability.CLASS_EQUATIONS in first.offers else None,
            exposure=model.design.exposure,
            outcomes=list(map(observed_summary, self.outcomes)),
            penalty=study.penalty if model.shrunk or study.penalty == "firth" else None,
            alpha=likelihood_of(first).alpha if model.shrunk else None,
            interval=first.method,
            covariance=study.covariance,
            robust=model.robust,
            cluster=columns[0],
            clusters=counts[0] if columns[0] else None,
            second_cluster=columns[1],
            second_clusters=counts[1] if columns[1] else None,
            pairs_cross_clusters=bool(study.matching) and sample.second_clusters is not None,
            working_correlation=working_correlations(self.outcomes),
            error_scale=first.error_scale,
            survey=_survey_summary(sample.survey) if sample.survey else None,
            imputation=model.imputation,
            crosscheck=self.checked.verdict,
        )


def _survey_summary(design: SurveyDesign) -> SurveySummary:
    present = design.present
    return SurveySummary(
        strata=int(np.count_nonzero(present)),
        units=int(present.sum()),
        degrees=design.degrees,
        lonely=int(np.count_nonzero(present[design.sizes == 1])),
        design_strata=len(design.names),
        design_units=len(design.strata),
    )


@contextmanager
def under(heading: str) -> Iterator[None]:
    """A refusal says which analysis it is about."""
    try:
        yield
    except StatReportError as refusal:
        raise StatReportError(f"{heading}: {refusal}") from None


def with_baseline_of(main: Specification, study: Study) -> Study:
    """The most frequent class, which is the default baseline, may be another in other rows."""
    ours, theirs = (split_formula(side.formula or "")[0].split() for side in (study, main.study))
    alike = ours == theirs and study.family == main.study.family
    if study.baseline or not alike or Capability.CLASS_EQUATIONS not in main.family.measure.offers:
        return study
    return study.changed(baseline=main.design.outcomes[0].classes[0])


def provenance(sample: Sample, digest: str, predicted: Array | None = None) -> Provenance:
    """Where the rows came from. Of validation rows, only those that could be `predicted` count as analysed."""
    flow = list(sample.history.flow)
    analysed = sample.table_rows if predicted is None else len(np.unique(sample.row_numbers[predicted]))
    if lost := sample.table_rows - analysed:
        flow.append(FlowStep(reason="Prediction not estimable", kind="missing", removed=lost, left=analysed))
    return Provenance(
        sha256=digest,
        reading=Reading(**sample.table.reading),
        rows=sample.history.selected,
        analysed=analysed,
        flow=flow,
        missing=sample.history.missing,
        left_out=sample.history.left_out,
        a_row_each=selects_a_row_each(sample),
    )
