"""What is said of a propensity score, wherever an estimate rests on one."""

from statreport.errors import listed
from statreport.report.model_facts import ModelFacts
from statreport.report.words.term_lookup import columns_in
from statreport.text.english import in_words

MOST_NAMED = 20
MATCHING_RULE = "greedy matching without replacement, with a caliper of 0.2 SD of the logit of the score"
WEIGHTS = {
    "ate": "inverse-probability weights",
    "att": "standardised mortality ratio weights",
    "overlap": "overlap weights",
}


class ScoreWords:
    """False without a score. Its phrases are then empty, or those of an ordinary study."""

    def __init__(self, facts: ModelFacts) -> None:
        self._facts, study = facts, facts.study
        self.matched, self.weighted = bool(study.propensity and study.matching), study.propensity_weighted
        self.estimand = study.estimand or "ate"
        self.method = "matching" if self.matched else "weighting" * self.weighted
        self.adjective = "matched" if self.matched else "weighted" * self.weighted
        self.of_curves = "matched-sample" if self.matched else self.adjective or "unadjusted"
        """Of a curve or a rate, which no model adjusts."""
        self.rematched = self.matched and bool(facts.model.imputation)
        """Whether each imputed set has pairs of its own, so that what is counted is of the first set alone."""

    def __bool__(self) -> bool:
        return self.matched or self.weighted

    @property
    def terms(self) -> list[str]:
        """A sensitivity analysis stores no balance, so its score's own text is read."""
        if not self:
            return []
        stored = [row.term for row in self._facts.model.balance]
        return list(dict.fromkeys(stored or columns_in(f"({self._facts.study.propensity})")))

    def variables(self, most: int = MOST_NAMED) -> str:
        named = list(dict.fromkeys(map(self._facts.names.words, self.terms)))
        return f"{in_words(len(named))} variables" if len(named) > most else listed(named, most + 1)

    def lead_in(self, most: int) -> str:
        return (
            f"after propensity-score {self.method} {'on' if self.matched else 'for'} {self.variables(most)}"
            if self
            else ""
        )

    @property
    def described(self) -> str:
        """Of a model or its estimates."""
        return f"{self.adjective} {'on' if self.matched else 'by'} the propensity score" if self else ""

    @property
    def exposed(self) -> str:
        """Those at the exposure's second level."""
        model = self._facts.model
        if not model.balanced_groups:
            return "the exposed"
        return self._facts.names.members(model.exposure or "", model.balanced_groups[1].level)

    @property
    def population(self) -> str:
        """Whom the estimates stand for, and predictions are averaged over."""
        unit = self._facts.unit
        if self.matched:
            return f"the matched {unit}"
        if self.weighted and self.estimand == "overlap":
            return f"the {unit} that could have been in either group"
        return self.exposed if self.weighted and self.estimand == "att" else f"all {unit}"

    @property
    def applies_to(self) -> str:
        """The estimand, for a summary, unless it is the whole sample, as a reader assumes."""
        if self.rematched:
            return f"Estimates after matching apply to {self.population}; counts are from the first imputed set."
        narrower = self.matched or self.weighted and self.estimand != "ate"
        return f"Estimates after {self.method} apply to {self.population}." if narrower else ""

    @property
    def averaged_over(self) -> str:
        return self.population if self else f"the {self._facts.unit}"

    @property
    def design(self) -> str:
        """In a few words, as in "overlap weights"."""
        return "1:1 matching on the propensity score" if self.matched else WEIGHTS[self.estimand]

    def departure(self, main: "ScoreWords") -> str:
        """How it differs from the main analysis's, as in "with overlap weights"; nothing if it does not."""
        if not self:
            return "without the propensity score" if main else ""
        design = f"{self.design} ({MATCHING_RULE})" if self.matched else self.design
        changes = [] if main and self.design == main.design else [design]
        if self._facts.study.propensity != main._facts.study.propensity:
            same = main and set(self.terms) == set(main.terms)
            changes.append("another form of the score" if same else f"a score from {self.variables()}")
        return f"with {' and '.join(changes)}" if changes else ""

    @property
    def note(self) -> str:
        """For a table of estimates."""
        if self.matched:
            within = " within each imputed set; counts are of the first set's pairs" * self.rematched
            return f"The {self._facts.unit} were matched 1:1 on a propensity score from {self.variables()}{within}."
        if not self.weighted:
            return ""
        return (
            f"Estimates are weighted by a propensity score from {self.variables()}, to represent {self.population}; "
            "counts are not weighted."
        )

    @property
    def in_first_set(self) -> str:
        """For the caption of what describes the matched rows."""
        return " in the first imputed set" * self.rematched

    @property
    def crude_note(self) -> str:
        if self.matched:
            return f"Crude estimates are from all {self._facts.unit}, before matching."
        return "Crude estimates do not use the propensity score." if self else ""
