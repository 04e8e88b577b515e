"""One set of resamples for a model, which serves all its questions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statreport.analysis.replicate_count import replicate_count
from statreport.analysis.resampling_troubles import FragileCells, count_troubled, with_harmed_terms
from statreport.core.arrays import Array
from statreport.estimates.draws import Draws, IntervalRule, Resampled, Statistic
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.findings.about_resampling import AlwaysSeparated, LackingResamples
from statreport.findings.finding import Finding
from statreport.fitting.bootstrap import Subject, jackknife, resample
from statreport.questions.analyses import Analysed
from statreport.questions.performance.metrics import Performance, enough_scored
from statreport.questions.reported_values import plan_rows
from statreport.results.capabilities import Capability
from statreport.results.description import BootstrapSummary
from statreport.results.model_records import ModelResults
from statreport.sampling.resampler import Resampler
from statreport.system.workers import Workers


class SharedResamples:
    """Making one decides how many resamples there are, and `about_count` says why if that needs saying."""

    def __init__(self, outcomes: Sequence[Estimates]) -> None:
        self.outcomes = outcomes
        study = outcomes[0].study
        possible = study.bootstrap != 0 and not outcomes[0].model.imputation
        self.fragile = [FragileCells.of(estimates, study.bootstrap_fraction) for estimates in outcomes if possible]
        self.count, self.about_count = replicate_count(outcomes, self.fragile)

    def draw(
        self,
        extra: Array,
        statistics: Sequence[Sequence[Statistic]],
        held_out: Sequence[HeldOut] | None,
        workers: Workers,
    ) -> None:
        """Gives each outcome its draws: of its coefficients, the `extra` contrasts, its statistics and its scores."""
        outcomes, study = self.outcomes, self.outcomes[0].study
        resampler = Resampler(outcomes[0].model.sampling, study.seed, study.bootstrap_fraction)
        bare = [Subject.of(estimates, extra) for estimates in outcomes]
        performances = [
            Performance.of(likelihood_of(estimates), held_out[place] if held_out else None)
            for place, estimates in enumerate(outcomes)
            if Capability.LIKELIHOOD in estimates.offers
        ]

        def subjects(validating: bool, with_statistics: bool = True) -> list[Subject]:
            return [
                replace(
                    subject,
                    statistics=[*statistics[place], self.fragile[place]] if with_statistics else (),
                    scores=[replace(performances[place], validating=validating)] if performances else (),
                )
                for place, subject in enumerate(bare)
            ]

        whole = draws = resample(subjects(resampler.share == 1), resampler, self.count, workers, enough=enough_scored)
        if resampler.share < 1 and performances:
            full_size = replace(resampler, fraction=1.0)
            whole = resample(subjects(True, False), full_size, self.count, workers, "Optimism", enough_scored)
        left_out: list[Draws] = [{} for _ in outcomes]
        if study.bootstrap_method == "bca":
            left_out = jackknife(subjects(False), resampler, workers)
        rule = IntervalRule.of(study, resampler)
        for estimates, *parts in zip(outcomes, draws, left_out, whole, strict=True):
            estimates.resampled = Resampled(rule, resampler, *parts)

    def troubles(self, place: int, main: Analysed, model: ModelResults) -> list[Finding]:
        """Why some resamples of the outcome at that place were separated, or lacked something."""
        if not self.count:
            return []
        estimates, plan = self.outcomes[place], main.analysis.effects
        coefficients = [row for row in model.coefficients if row.outcome in estimates.names]
        effects = [row for row in model.effects if row.outcome in estimates.names]
        draws, encoding = estimates.resampled.draws, estimates.design.encoding
        unbounded = any(row.bootstrap_status == "unbounded" for row in (*coefficients, *effects))
        findings = self.fragile[place].findings(estimates, draws, unbounded)
        rows = plan_rows(plan)
        separated = estimates.finite_by_penalty(rows[: plan.width])
        terms = [term.name for term in encoding.terms if term.factors and separated[encoding.spans[term.name]].any()]
        if terms:
            findings.append(AlwaysSeparated(terms=terms, shrunk=estimates.shrunk))
        lacking = np.isnan(draws["values"]).any(axis=0) & np.isfinite(main.known[place].estimate)
        if (beyond := estimates.beyond_resamples(rows)).any() and not (lacking & ~beyond).any():
            # Resamples lack only coefficients that get no limits anyway.
            findings = [finding for finding in findings if not isinstance(finding, LackingResamples)]
        return [with_harmed_terms(finding, coefficients, effects) for finding in findings]


def bootstrap_summary(outcomes: Sequence[Estimates]) -> BootstrapSummary | None:
    first = outcomes[0].resampled
    if first.resampler is None:
        return None

    separated, lacking, failed = count_troubled([estimates.resampled.draws for estimates in outcomes])
    return BootstrapSummary(
        replicates=len(first.draws["state"]),
        method=first.rule.method,
        seed=first.resampler.seed,
        widening=first.rule.widening,
        performance="out-of-bag",
        scored=min(map(len, first.whole.values())),
        simulated=first.resampler.sampling.simulated,
        unit=first.resampler.sampling.unit,
        units=first.resampler.units,
        drawn=first.resampler.drawn,
        separated=separated,
        lacking=lacking,
        failed=failed,
    )
