"""What the methods, the diagnostics and the checklists say of each sort of model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from statreport.errors import listed
from statreport.report.outcomes.follow_up_words import FollowUpWords
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.outcomes.person_time import PersonTime
from statreport.results.capabilities import Capability
from statreport.text.bibliography import Source
from statreport.text.english import in_words


class Proportionality(NamedTuple):
    """That each effect is the same throughout. `across` is as in "changes over time"."""

    name: str
    test: str
    across: str
    source: Source


@dataclass(frozen=True, kw_only=True)
class ModelTraits:
    methods: Sequence[str] = ()
    """Sentences on what the model's name leaves unsaid."""
    conditioning: str = ""
    """What every estimate allows for besides the predictors, as in "within matched sets"."""
    constants: str = "the intercept"
    """What the model estimates besides the predictors' coefficients, if anything."""
    likelihood: str = ""
    """What stands before "log-likelihood", as "partial " does."""
    assumption: Proportionality | None = None
    information: tuple[int, str] | None = None
    """How many of what limit the precision, where that is not the rarest class. No noun stands for the study's unit."""
    has_leverage: bool = True
    """Whether rows have a hat value. Otherwise the stored leverage only restates Cook's distance."""
    influence_note: str = ""
    comparable_pair: str = ""
    """What the concordance counts."""
    lost_to_case_control: str = ""
    """What of a population the intercept cannot tell if cases were sampled; nothing where it has no cases."""
    checklist_items: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """STROBE's items that differ for it: what the report gives, and what is left to the author."""


def _of_events(wording: OutcomeWords) -> ModelTraits:
    facts = wording.facts
    # A working likelihood, which is not the outcome's own, is named as its deviance is.
    traits = ModelTraits(
        likelihood=facts.measure.loss.removesuffix("deviance"), lost_to_case_control=facts.measure.modelled
    )
    if not facts.outcome.trials:
        return traits
    grouped = f"The data were grouped, with the number of events among the {facts.unit} of each group."
    return replace(traits, methods=[grouped], influence_note="The values are those of a single trial in the row.")


def _of_matched_sets(wording: OutcomeWords) -> ModelTraits:
    outcome = wording.facts.outcome
    return ModelTraits(
        methods=[
            "Cases were compared with the controls of their own matched set, by the exact conditional likelihood."
        ],
        conditioning="within matched sets",
        constants="",
        likelihood="conditional ",
        information=((outcome.sets or 0) - (outcome.uninformative_sets or 0), "informative set"),
        has_leverage=False,
        influence_note="A distance is that of a whole set, shared among its cases, or among its controls if they are "
        "fewer.",
        comparable_pair="a case and a control of one set",
        checklist_items={
            "6": (
                "Rules that excluded rows",
                "Eligibility; the matching criteria and the number of controls for a case",
            ),
            "12": ("Model, intervals, tests, and how the matching was handled", "Sensitivity analyses"),
            "14": ("Characteristics", ""),
            "15": ("Cases, controls and matched sets", ""),
            "16": ("Estimates and what they are adjusted for", ""),
        },
    )


def _of_classes(wording: OutcomeWords) -> ModelTraits:
    traits = ModelTraits(lost_to_case_control="shares of the classes")
    if not wording.facts.offers(Capability.THRESHOLDS):
        return traits
    names = list(map(wording.class_words, wording.facts.classes))
    order = listed(names) if len(names) <= 8 else f"{names[0]} to {names[-1]}"
    told = f"From lowest to highest, the categories were {order}."
    nouns, _, numbers = zip(*(name.rpartition(" ") for name in names), strict=True)
    is_numbered = len(set(nouns)) == 1 and nouns[0] and all(map(str.isdecimal, numbers))
    if is_numbered and sorted(numbers, key=int) == list(numbers) or set(nouns) == {"class"}:  # which needs no list
        lowest, highest = (name.removeprefix("class ") for name in (names[0], names[-1]))
        told = f"The outcome had {in_words(len(names))} ordered categories, from {lowest} to {highest}."
    return replace(
        traits,
        methods=[
            told,
            f"{'The' if len(wording.facts.model.predictors) == 1 else 'Each'} association was assumed to be the same "
            "at every threshold between categories (proportional odds).",
        ],
        constants="the thresholds",
        assumption=Proportionality(
            "proportional odds", "the score form of Brant's test", "differs between thresholds", Source.BRANT
        ),
        information=(wording.facts.model.n, ""),
        has_leverage=False,
        comparable_pair="two observations in different classes",
    )


def _of_two_parts(wording: OutcomeWords) -> Iterator[str]:
    facts = wording.facts
    assert facts.model.zero_measure
    counts = "a negative binomial part for the other counts, which may also be zero"
    if facts.offers(Capability.HURDLE):
        counts = "a zero-truncated negative binomial part for the size of such counts"
    yield f"The model has a logistic part for the {facts.model.zero_measure.modelled}, and {counts}."
    kept = dict.fromkeys(row.term for row in facts.model.zero_effects)
    if len(facts.model.zero_coefficients) < len(facts.model.coefficients):
        lacked = [facts.names.words(test.term) for test in facts.model.predictors if test.term not in kept]
        if not kept:
            yield "The logistic part held only a constant."
        elif 0 < len(lacked) < len(kept):
            yield f"The logistic part left out {listed(lacked, 20)}."
        else:
            yield f"The logistic part was limited to terms in {listed(map(facts.names.words, kept), 20)}."
    yield f"Associations with the overall {'mean' if facts.outcome.time is None else 'rate'} combine both parts."


def _of_counts(wording: OutcomeWords) -> ModelTraits:
    facts, outcome = wording.facts, wording.facts.outcome
    traits = ModelTraits()
    if "theta" in outcome.metrics:
        variance = (
            f"The variance was {facts.spelt('modelled')} as μ + μ²/θ, where μ is the mean and θ was estimated with "
            "the coefficients."
        )
        traits = ModelTraits(methods=[variance], has_leverage=False)
    if facts.offers(Capability.ZERO_PART):
        traits = replace(traits, methods=list(_of_two_parts(wording)))
    if outcome.time is None:
        return traits
    time = PersonTime(facts)
    offsets = " and ".join(map(facts.names.words, facts.model.offsets))
    if not time.is_time and outcome.time_name:
        offsets = f"the logarithm of the number of {time.units}"
    where = " in both parts" * facts.offers(Capability.HURDLE) + " in the count part" * facts.offers(
        Capability.EXCESS_ZEROS
    )
    return replace(
        traits,
        methods=[f"We included {offsets} as an offset{where}.", *traits.methods],
        information=(round(outcome.events or 0), "event"),
        checklist_items={
            "14": ("Characteristics", "How the rates' denominator was measured"),
            "15": ("Events, denominators and rates", ""),
            "16": ("Estimates, what they are adjusted for, and absolute rates", ""),
        },
    )


def _of_times(wording: OutcomeWords) -> ModelTraits:
    facts, follow_up = wording.facts, FollowUpWords(wording)
    test = "the Grambsch-Therneau test"
    where = " in the same stratum" if follow_up.strata else ""
    hazards = "proportional subdistribution hazards" if follow_up.subdistribution else "proportional hazards"
    rival = " or had had a competing event" if follow_up.subdistribution else ""
    if follow_up.subdistribution:
        test = "an adaptation of the Grambsch-Therneau test"
    return ModelTraits(
        methods=list(follow_up.model_sentences()),
        conditioning=f"within strata of {follow_up.strata}" if follow_up.strata else "",
        constants="",
        likelihood="partial ",
        assumption=Proportionality(hazards, test, "changes over time", Source.GRAMBSCH_THERNEAU),
        information=(round(facts.outcome.events or 0), "event"),
        has_leverage=False,
        comparable_pair=f"one who had the event and one{where} who was still {facts.style.words.at_risk} then{rival}",
        checklist_items={
            "12": ("Model, intervals and tests", "Why follow-up ended early; sensitivity analyses"),
            "14": ("Characteristics", "When follow-up began and ended"),
            "15": ("Events and follow-up", ""),
            "16": ("Estimates and what they are adjusted for", ""),
        },
    )


TRAITS = {
    Capability.MATCHED_SETS: _of_matched_sets,
    Capability.EVENT_PROBABILITY: _of_events,
    Capability.CLASS_PROBABILITIES: _of_classes,
    Capability.COUNTS: _of_counts,
    Capability.RISKS_BY_TIME: _of_times,
}


def traits_of(wording: OutcomeWords) -> ModelTraits:
    chosen = (traits(wording) for capability, traits in TRAITS.items() if wording.facts.offers(capability))
    return next(chosen, ModelTraits())
