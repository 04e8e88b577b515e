"""Chooses how an outcome is told as it was observed."""

from statreport.report.outcomes.observed_classes import (
    ObservedCases,
    ObservedClasses,
    ObservedEvents,
    ObservedGrades,
    ObservedSets,
)
from statreport.report.outcomes.observed_counts import ObservedCounts, ObservedRates, ObservedTimes
from statreport.report.outcomes.observed_outcome import ObservedOutcome
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.results.capabilities import Capability


def observations_of(wording: OutcomeWords) -> ObservedOutcome:
    facts = wording.facts
    sorts: dict[Capability, type[ObservedOutcome]] = {
        Capability.MATCHED_SETS: ObservedSets,
        Capability.EVENT_PROBABILITY: ObservedCases if facts.study.design == "case-control" else ObservedEvents,
        Capability.THRESHOLDS: ObservedGrades,
        Capability.CLASS_PROBABILITIES: ObservedClasses,
        Capability.COUNTS: ObservedCounts if facts.outcome.time is None else ObservedRates,
        Capability.RISKS_BY_TIME: ObservedTimes,
    }
    return next((sort for capability, sort in sorts.items() if facts.offers(capability)), ObservedOutcome)(wording)
