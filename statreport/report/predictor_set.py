"""A model's predictors: their tests, their comparisons, and what each is adjusted for."""

from collections.abc import Sequence
from functools import cached_property

from statreport.errors import listed
from statreport.report.model_facts import Index, ModelFacts
from statreport.report.outcomes.score_words import ScoreWords
from statreport.report.prose import listed_by_head
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect, PredictorTest
from statreport.text.english import in_words
from statreport.text.question_nouns import runs_on

FEW_WORDS = 9
"""Adjusters that take no more are named, however little room there is."""


class PredictorSet(dict[str, PredictorTest]):
    """By name, the exposure first."""

    def __init__(self, facts: ModelFacts, effects: Index[Effect]) -> None:
        self._facts, self._model, self._effects = facts, facts.model, effects
        self._score = ScoreWords(facts)
        self._tests = Index(facts.model.predictors)
        rows = sorted(facts.model.predictors, key=lambda row: row.term != facts.model.exposure)
        super().__init__((row.term, row) for row in rows)

    @cached_property
    def with_rows(self) -> list[str]:
        """The names, less the absorbed predictors that only divide another's differences in differences."""
        dividing = {name for test in self.values() for name in test.relative_to}
        known = {row.term for row in self._model.effects if row.estimate is not None}
        known &= {row.term for row in self._model.terms}
        return [name for name in self if name in known or name not in dividing]

    @cached_property
    def fitted(self) -> list[str]:
        """The names, less the predictors that collinearity leaves no say."""
        kept = {row.term for row in self._model.effects if row.status not in ("collinear", "reference")}
        return [name for name in self if name in kept]

    @property
    def additive(self) -> bool:
        """Without curves and interactions, each coefficient means something by itself."""
        return not any(test.kind == "contrast" or test.modifiers for test in self.values())

    def test(self, equation: str, term: str) -> PredictorTest:
        """The test of a predictor as a whole."""
        return self._tests.of(None if self._facts.by_class else equation, term)[0]

    def comparisons(self, term: str | None = None) -> list[Effect]:
        """A predictor's effects in every equation, without its references. By default it is the exposure."""
        term = term or self._model.exposure or ""
        rows = (row for equation in self._facts.equations for row in self._effects.of(equation, term))
        return [row for row in rows if row.status != "reference"]

    def others(self, term: str) -> list[str]:
        """The words for the predictors that its estimate is adjusted for."""
        own = [term, self._mediator(term), *self[term].modifiers]
        if (two := self._model.two_periods) and term == self._model.exposure:
            own += [two.group, two.period]
        names = (name for name in self.fitted if name not in own)
        return list(dict.fromkeys(map(self._facts.names.source, names)))

    def _mediator(self, term: str) -> str | None:
        """It is held fixed in the exposure's estimate, but is no confounder."""
        return self._model.mediation.mediator if self._model.mediation and term == self._model.exposure else None

    def held(self, term: str) -> str:
        mediator = self._mediator(term)
        return f"with {self._facts.names.words(mediator)} held fixed" if mediator else ""

    def adjustment(self, term: str, most: int = 6, effects: bool = True, but: Sequence[str] = ()) -> str:
        """The other predictors, all by name if they are few, or else only their number; and any absorbed effects."""
        unsaid = set(map(self._facts.names.source, but))
        named = [words for words in self.others(term) if words not in unsaid]
        named.sort(key=runs_on)
        if len(named) > max(most, 1) and len(" ".join(named).split()) > FEW_WORDS:
            named = [f"{in_words(len(named))} covariates"]
        text = listed_by_head(named, len(named) + 1)
        if self._model.absorbed and effects:
            fixed = self._facts.names.absorbed(self._model.absorbed)
            fixed += " fixed effects" * (not self._facts.is_clinical_trial)  # a trialist adjusts for the strata
            return f"{text}{',' if len(named) > 1 else ''} and for {fixed}" if text else fixed
        return text

    def is_scored(self, term: str) -> bool:
        return bool(self._score) and term == self._model.exposure

    def is_adjusted(self, term: str, effects: bool = True) -> bool:
        """By other terms, or by a propensity score."""
        return self.is_scored(term) or bool(self.held(term) or self.adjustment(term, effects=effects))

    def allowance(self, term: str, adjusted_for: str = "adjusted for") -> str:
        """Of a model, as in "weighted by the propensity score and adjusted for age"; nothing for a crude one."""
        others = self.adjustment(term, 20)
        parts = [self._score.described * self.is_scored(term), f"{adjusted_for} {others}" * bool(others)]
        return ", ".join(filter(None, [" and ".join(filter(None, parts)), self.held(term)]))

    def lead_in(self, term: str, most: int = 6) -> str:
        """Leads into a sentence, as "after adjustment for age" does."""
        strata = listed(map(self._facts.names.words, self._model.strata))
        # A matched ratio says itself that it is within sets.
        parts = [f"within strata of {strata}"] if strata and not self._facts.offers(Capability.MATCHED_SETS) else []
        schedule = self._model.schedule
        timing: Sequence[str] = ()
        if schedule and term == schedule.term and not self[term].modifiers:  # which is then no effect at one visit
            parts.append(f"across the {in_words(len(schedule.visits))} visits")
            timing = schedule.timing
        elif (last := self._model.last_visit) and term == self._model.exposure and not self[term].modifiers:
            parts.append("across all visits")
            timing = [last.column]
        others = self.adjustment(term, most, but=timing)
        if self.is_scored(term):  # two lists would bury the estimate
            parts.append(f"after propensity-score {self._score.method}" if others else self._score.lead_in(most))
        counted, count = self._facts.style.words.counted_adjusters, len(self.others(term))
        if counted and count > max(most, 1) and not (self.is_scored(term) or timing):
            parts.append(counted.format(in_words(count)))
            if self._model.absorbed:
                parts.append(f"{self._facts.names.absorbed(self._model.absorbed)} fixed effects")
        elif others:
            lead = self._facts.style.words.after_adjusting_for
            parts.append(f"{lead.removeprefix('after ') if self.is_scored(term) else lead} {others}")
        return " and ".join(filter(None, [*parts, self.held(term)]))
