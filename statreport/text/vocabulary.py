"""The words that differ between styles. Findings and the report both ask for them as they build a sentence."""

from dataclasses import dataclass

AMERICAN = {
    "analysed": "analyzed",
    "randomised": "randomized",
    "modelled": "modeled",
    "modelling": "modeling",
    "penalised": "penalized",
    "generalised": "generalized",
    "standardisation": "standardization",
    "standardised": "standardized",
    "Standardised": "Standardized",
}


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The defaults are those of a medical journal."""

    predictor: str = "predictor"
    """Its plural adds an s."""
    risk: str = "risk"
    """The probability of an event."""
    risks: str = "risks"
    prevalence: str = "prevalence"
    """That probability in a cross-sectional study."""
    prevalences: str = "prevalences"
    at_risk: str = "at risk"
    """Still followed, and free of the event."""
    adjustment: str = "adjustment"
    """As in "without adjustment"."""
    adjusted_for: str = "adjusted for"
    """As in "a model adjusted for age"."""
    after_adjusting_for: str = "after adjustment for"
    with_adjustment_for: str = "with adjustment for"
    counted_adjusters: str = ""
    """Stands for too many to name, with {} for their number. Without it, a few are named."""
    trial: str = "trial"
    arms: str = "arms"
    """Of a trial, where its design is told."""
    ranks_outcomes: bool = True
    """Whether they are called primary and secondary outside a trial."""
    percentages: bool = True
    """Whether the author's placeholders and plots tell an effect on a logged outcome in percent, or in log points."""
    speaks_of_significance: bool = False
    """Whether an unclear result is called not significant, rather than compatible with a range."""
    software: str = ""
    """Leads into the program's name, in place of "The data were analysed in"."""
    american: bool = False
    serial_comma: bool = False

    def spelt(self, word: str) -> str:
        """One of the program's own words, given in its British spelling. An author's words never pass through here."""
        return AMERICAN[word] if self.american else word


VOCABULARIES: dict[str, Vocabulary] = {
    "medical": Vocabulary(),
    "economics": Vocabulary(
        predictor="regressor",
        risk="probability",
        risks="probabilities",
        prevalence="probability",
        prevalences="probabilities",
        at_risk="under observation",
        trial="experiment",
        ranks_outcomes=False,
        percentages=False,
        speaks_of_significance=True,
        software="All estimates were computed with",
        adjustment="controls",
        counted_adjusters="after controlling for {} other variables",
        adjusted_for="controlling for",
        after_adjusting_for="after controlling for",
        with_adjustment_for="controlling for",
    ),
    "apa": Vocabulary(
        risk="probability",
        risks="probabilities",
        prevalence="probability",
        prevalences="probabilities",
        adjusted_for="controlling for",
        after_adjusting_for="controlling for",
        with_adjustment_for="controlling for",
        trial="experiment",
        arms="conditions",
        american=True,
        serial_comma=True,
    ),
    "plain": Vocabulary(),
}
"""By the value of the option `style`."""
