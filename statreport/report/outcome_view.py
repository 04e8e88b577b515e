"""Each of a study's outcomes as the report sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from statreport.report.adoption_view import as_adopted
from statreport.report.model_view import ModelView, as_differenced
from statreport.report.prose import capital
from statreport.report.sentences import risk_sentences, trial_sentences
from statreport.report.visit_view import visits_of
from statreport.report.words.outcome_names import name_in_sentence
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Compared, Effect, RiskContrast
from statreport.results.outcome_records import OutcomeEstimate
from statreport.study.variations import ROLES

ROLE_NOUNS = {"primary": "primary outcome", "secondary": "secondary outcome", "harm": "harm"}


@dataclass(frozen=True)
class OutcomeLine:
    """One comparison on one outcome."""

    row: OutcomeEstimate
    effect: Effect
    reference: Effect | None
    """The group that a level is compared with, if both were counted."""
    risks: RiskContrast | None
    """In a trial, the same comparison of the arms' risks."""


@dataclass(frozen=True)
class OutcomeView:
    view: ModelView
    """Of its model alone."""
    role: str
    is_main: bool
    summary: OutcomeSummary
    rows: list[OutcomeEstimate]
    main_n: int

    @property
    def at_visit(self) -> str:
        """After a space, the one visit that its rows are of, if they are."""
        visits = visits_of(self.view)
        return f" {visits.at(self.rows[0].visit)}" if visits and self.rows and self.rows[0].visit is not None else ""

    @property
    def title(self) -> str:
        return self._name + self.at_visit

    @property
    def _name(self) -> str:
        """The main model's name is that of a model, and not of an outcome."""
        view = self.view
        if not (self.is_main or view.several):
            return view.model.name
        logarithm = self.summary.logarithm
        subject = view.names.phrase(logarithm.of) if logarithm else view.wording.subject(self._response)
        return subject if self.is_main else f"{view.model.name}: {subject}"

    @property
    def words(self) -> str:
        """The title inside a sentence."""
        if not (self.is_main or self.view.several):
            words = name_in_sentence(self._name)
            # "No difference in any adverse event" would say that each kind was tested.
            is_any = words.startswith("any ") and self.summary.event is not None
            return "the occurrence of " * is_any + words + self.at_visit
        wording = self.view.wording
        return (wording.unlogged if self.view.logarithm else wording.words(self._response)) + self.at_visit

    @property
    def _response(self) -> str | None:
        return self.summary.outcome if self.view.several else None

    @property
    def n(self) -> int:
        if self.at_visit and self.view.model.schedule:
            return sum(group.people for group in self.view.model.schedule.groups)
        return self.summary.n if self.view.several else self.view.outcome_people or self.view.model.n

    @cached_property
    def lines(self) -> list[OutcomeLine]:
        return list(map(self._line, self.rows))

    def _line(self, row: OutcomeEstimate) -> OutcomeLine:
        view = self.view
        alike = [effect for effect in view.effects.of(row.outcome, row.term) if effect.stratum == row.stratum]
        if (visits := visits_of(view)) and row.visit is not None and row.term == visits.schedule.term:
            alike = [one.model_copy(update=dict(visits.mean(one.value, row.visit).observed)) for one in alike]
        effect = next(effect for effect in alike if (effect.value, effect.against) == (row.value, row.against))
        counted = row.kind == "level" and effect.n is not None
        reference = next((other for other in alike if counted and other.value == row.against), None)
        contrasts = view.marginal.of(row.outcome, row.term) if trial_sentences.compares_risks(view) else []
        risks = next((other for other in risk_sentences.latest(contrasts) if other.value == row.value), None)
        return OutcomeLine(row, effect, reference, risks)

    def shows(self, row: OutcomeEstimate) -> bool:
        """Whether there is evidence of its association, after the adjustment for multiple testing."""
        return row.p_holm is not None and row.p_holm < self.view.significance

    def label(self, row: OutcomeEstimate, usual: OutcomeEstimate | None, *, with_term: bool) -> str:
        """What tells one of its rows from the others."""
        names = self.view.names
        parts = [self.view.wording.subject(row.outcome)] if self.view.by_class else []
        parts += [names.stratum_title(row.stratum)] if row.stratum and row.visit is None else []
        if parts and usual and _compared(row) == _compared(usual):
            return "; ".join(parts)
        compared = names.effect(row, with_stratum=False) if with_term else names.comparison(row)
        return "; ".join([*parts, compared]) if parts or with_term or row.kind != "step" else capital(compared)


def outcomes_of(view: ModelView) -> list[OutcomeView]:
    """By role, the main outcome first; none in a study that has no further ones."""
    return sorted(_as_written(view), key=lambda outcome: ROLES.index(outcome.role))


def _as_written(view: ModelView) -> Iterator[OutcomeView]:
    results = view.results
    if not results.outcome_models:
        return
    roles = ["primary", *(entry.get("role", "secondary") for entry in results.study["outcomes"])]
    for place, (role, model) in enumerate(zip(roles, [results.models[0], *results.outcome_models], strict=True)):
        alone = as_adopted(as_differenced(view.alone(model.name)))
        alone = replace(alone, model=alone.model.as_overall())
        for summary in model.outcomes:
            rows = [
                row
                for row in results.outcomes
                if row.name == model.name and (not alone.several or row.outcome == summary.outcome)
            ]
            yield OutcomeView(alone, role, not place, summary, rows, results.models[0].n)


def _compared(row: Compared) -> tuple[object, ...]:
    return row.term, row.kind, row.value, row.against


def usual_comparison(outcomes: Sequence[OutcomeView]) -> OutcomeEstimate | None:
    """The first outcome's only comparison. A caption names it, so that a row need not."""
    first = next((outcome.rows for outcome in outcomes if outcome.rows), [])
    return first[0] if len(set(map(_compared, first))) == 1 else None


def is_usual(outcome: OutcomeView, usual: OutcomeEstimate | None) -> bool:
    """Whether that comparison is all that the outcome has."""
    rows = outcome.rows
    whole = len(rows) == 1 and (not rows[0].stratum or rows[0].visit is not None)
    return usual is not None and whole and _compared(rows[0]) == _compared(usual)


def only_term(outcomes: list[OutcomeView]) -> str | None:
    terms = {row.term for outcome in outcomes for row in outcome.rows}
    return terms.pop() if len(terms) == 1 else None


def role_noun(view: ModelView, role: str) -> str:
    """Outside a trial, a psychologist or an economist does not call outcomes primary and secondary."""
    ranked = (view.style.words.ranks_outcomes and not view.style.states_statistics) or view.study.design == "trial"
    return (ROLE_NOUNS if ranked else ROLE_NOUNS | {"primary": "main outcome", "secondary": "further outcome"})[role]


def by_role(outcomes: list[OutcomeView]) -> Iterator[tuple[str, list[OutcomeView]]]:
    """Each role's title and its outcomes."""
    for role in ROLE_NOUNS:
        if members := [outcome for outcome in outcomes if outcome.role == role]:
            yield capital(role_noun(members[0].view, role)) + "s" * (len(members) > 1), members


def topic(outcomes: list[OutcomeView]) -> str:
    """What a caption says is compared."""
    names = outcomes[0].view.names
    usual, term = usual_comparison(outcomes), only_term(outcomes)
    if usual and all(outcome.view.differenced and is_usual(outcome, usual) for outcome in outcomes):
        return f"Differences in differences for each outcome ({names.comparison(usual)})"
    if term is None:
        return (
            f"Outcomes, for {names.effect(usual, False)} unless stated" if usual else "Associations with each outcome"
        )
    return f"Outcomes by {names.words(term)}" + (f" ({names.comparison(usual)})" if usual else "")
