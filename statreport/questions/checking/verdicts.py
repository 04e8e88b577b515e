"""Having the cross-check go over a fit, and storing who compared what, and its verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.check import check, quietly
from statreport.crosscheck.claim import Reported
from statreport.crosscheck.dummy_regression import uses_dummies
from statreport.crosscheck.expected import Tally
from statreport.crosscheck.peers.peer import FAILURES
from statreport.crosscheck.tolerances import DERIVED_TOLERANCE, EXACT_TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, Skipped, Verdict, checker
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.integrated_estimates import GeneralisedMixedEstimates
from statreport.findings.about_assumptions import Disagreement
from statreport.findings.finding import Finding
from statreport.questions.checking.average_checks import SecondAverages
from statreport.questions.checking.claims import claim_of, kept_columns, reported_of, why_unchecked
from statreport.questions.checking.contrast_checks import compare_contrasts, of_intervals
from statreport.questions.checking.integrated_claims import integrated_verdict
from statreport.questions.checking.second_fit import SecondFit
from statreport.results.check_records import ComparedCoefficient, Coverage, CrossCheck

CHECKED_SETS = 3
"""So many imputed sets are checked in full. The others are solved for the pooled estimates alone."""
FROM_FITS = (
    "adoption",
    "instruments",
    "effects",
    "pooled",
    "crude",
    "complete_rows",
    "trends",
    "risks",
    "margins",
    "contrasts",
    "periods",
    "mediation",
    "adjusted_restricted_means",
)
FROM_DATA = (
    "counted_risks",
    "kaplan_meier",
    "medians",
    "incidence",
    "gray_test",
    "product_limit_risks",
    "restricted_means",
    "balance",
)


@dataclass(frozen=True)
class CheckedFits:
    verdict: CrossCheck
    seconds: list[tuple[SecondFit, Intervals]]
    """The cross-check's own solution of each outcome that has one, with the intervals that were claimed of it."""

    @cached_property
    def averages(self) -> list[SecondAverages]:
        return [SecondAverages(second) for second, _ in self.seconds]

    def of_further_analysis(self, contrasts: Array) -> CrossCheck:
        """Without the table of both fits."""
        return self.with_pooled(contrasts).model_copy(update={"rows": []})

    def with_pooled(self, contrasts: Array) -> CrossCheck:
        """The verdict, after any pooled estimates have been compared too."""
        tallies = new_tallies(self.seconds[0][0].estimates.study.confidence if self.seconds else np.nan)
        with attempting():
            for second, intervals in self.seconds:
                stated = of_intervals(second, intervals, contrasts) if len(second.answers) > 1 else []
                tallies["pooled"].reported += sum(claimed.record.estimate is not None for claimed in stated)
                compare_contrasts(tallies["pooled"], second, stated)
        return with_tallies(self.verdict.model_copy(deep=True), tallies)


def new_tallies(confidence: float) -> dict[str, Tally]:
    tolerances = dict.fromkeys(FROM_FITS, DERIVED_TOLERANCE) | dict.fromkeys(FROM_DATA, EXACT_TOLERANCE)
    return {name: Tally(confidence=confidence, tolerance=tolerance) for name, tolerance in tolerances.items()}


@contextmanager
def attempting() -> Iterator[None]:
    """What the cross-check fails to work out is no fault of the study. Its tally shows it as not compared."""
    with quietly(), suppress(*FAILURES, StatReportError):
        yield


@quietly()
def check_fits(checked: Sequence[tuple[Estimates, Intervals]], extra: Array) -> CheckedFits:
    """Each outcome comes with the reported estimates of its coefficients, and then of the `extra` contrasts."""
    comparisons: list[Reconciliation] = []
    reasons: list[str] = []
    rows: list[ComparedCoefficient] = []
    seconds = []
    pooled = len(checked[0][0].sets) > 1
    counts = []
    for estimates, known in checked:
        members = estimates.sets[:CHECKED_SETS]
        answers = []
        for member in members:
            reported, verdict = _judged(member, member.coefficients(extra) if pooled else known, extra)
            if isinstance(verdict, Skipped):
                reasons.append(verdict.reason)
                continue
            comparisons.append(verdict)
            answers.append(verdict.answer)
            if member is members[0]:
                rows += side_by_side(member, reported, verdict)
        counts += [len(answers)] if answers else []
        solved = [answer for answer in answers if answer]
        if len(solved) == len(members) and (second := SecondFit.of(estimates, solved)):
            seconds.append((second, known))
    if not comparisons:
        return CheckedFits(CrossCheck(status="skipped", reason=reasons[0]), [])
    record = record_of(comparisons, rows)
    record.outcomes = len(counts)
    record.sets = min(counts) if pooled else None
    if effects := [effect.codes for effect in checked[0][0].design.absorbed]:
        record.absorbed_by = "dummies" if uses_dummies(effects) else "lsmr"
    return CheckedFits(record, seconds)


def _judged(fit: Estimates, known: Intervals, extra: Array) -> tuple[Reported, Verdict]:
    """What is reported of one set, and the verdict on it."""
    if isinstance(fit, GeneralisedMixedEstimates) and not fit.limit:
        return integrated_verdict(fit, known)
    if reason := why_unchecked(fit):
        return Reported.only(fit.values), Skipped(reason)
    reported = reported_of(fit, known, extra)
    return reported, check(claim_of(fit, reported))


def side_by_side(fit: Estimates, reported: Reported, comparison: Reconciliation) -> list[ComparedCoefficient]:
    names = fit.design.encoding.names
    labels = [(outcome, *names[column]) for outcome in fit.names for column in kept_columns(fit)]
    return [
        ComparedCoefficient(
            outcome=outcome,
            term=term,
            level=level,
            estimate=reported.estimates[place],
            peer_estimate=comparison.parameters[place],
            std_error=reported.std_errors[place],
            peer_std_error=comparison.std_errors[place],
        )
        for place, (outcome, term, level) in enumerate(labels)
        if place or 0 in fit.reported
    ]


def record_of(comparisons: Sequence[Reconciliation], rows: list[ComparedCoefficient]) -> CrossCheck:
    """Several fits are summarised by the worst of each quantity. statsmodels is named only if it compared them all."""
    worst: dict[str, Difference] = {}
    compared = {}
    for name in get_args(Quantity):
        if differences := [fit.differences[name] for fit in comparisons if name in fit.differences]:
            worst[name] = max(differences, key=lambda difference: difference.excess)
            compared[name] = Coverage(by=checker(all(difference.by == "statsmodels" for difference in differences)))
    headline = worst.get("coefficients") or worst["optimality"]
    least_refitted = min(comparisons, key=lambda comparison: comparison.refitted)
    return CrossCheck(
        status="agreed" if all(comparison.agreed for comparison in comparisons) else "differs",
        max_difference=headline.size,
        tolerance=headline.tolerance,
        peer=least_refitted.peer,
        refitted=least_refitted.refitted,
        differences={name: difference.size for name, difference in worst.items()},
        tolerances={name: difference.tolerance for name, difference in worst.items()},
        compared=compared,
        resamples=max(comparison.resamples for comparison in comparisons),
        profile_limits=sum(comparison.profile_limits for comparison in comparisons),
        rows=rows,
    )


def with_tallies(record: CrossCheck, tallies: Mapping[str, Tally]) -> CrossCheck:
    for name, tally in tallies.items():
        if tally.estimates or tally.limits or tally.largest:
            record.differences[name] = tally.largest if math.isfinite(tally.largest) else None
            record.tolerances[name] = tally.tolerance
            record.compared[name] = Coverage(**{field: getattr(tally, field) for field in Coverage.model_fields})
            if tally.largest > tally.tolerance:
                record.status = "differs"
    return record


def closest_call(verdict: CrossCheck) -> tuple[str, Difference]:
    """The quantity that is furthest over its tolerance, or nearest to it."""
    differences = {
        name: Difference(np.inf if size is None else size, verdict.tolerances[name])
        for name, size in verdict.differences.items()
    }
    return max(differences.items(), key=lambda item: item[1].excess)


def disagreement(verdict: CrossCheck) -> list[Finding]:
    if verdict.status != "differs":
        return []
    name, difference = closest_call(verdict)
    by, of_the_fit = verdict.checker(name), name in get_args(Quantity)
    size, tolerance = difference.size, difference.tolerance
    return [Disagreement(quantity=name, difference=size, tolerance=tolerance, by=by, of_the_fit=of_the_fit)]
