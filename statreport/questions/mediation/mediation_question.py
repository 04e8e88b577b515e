"""The exposure's direct, indirect and total effects, with the intervals of a bootstrap of both models."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.errors import StatReportError
from statreport.estimates import natural_effects as natural
from statreport.estimates.comparisons import Comparison, groups_of, plan_effects
from statreport.estimates.draws import IntervalRule, Statistic
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import widening
from statreport.estimates.specification import Specification
from statreport.findings.asides import Aside
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.joint_tests.wald_statistic import wald_statistic
from statreport.questions.mediation.mediation_checks import check_mediation
from statreport.questions.mediation.mediator_model import mediator_model
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.reported_values import level_of, plan_rows
from statreport.results.estimate_records import Coefficient, Effect
from statreport.results.mediation_records import (
    PARTS,
    Decomposition,
    MediatedEffect,
    Mediation,
    MediationRecord,
    ModerationIndex,
)
from statreport.results.model_records import CoefficientsRecord, ModelResults

MEDIATOR = Role("Mediator", "Model of {}", asked=True)
CLEAR_TOTAL = 3
"""Standard errors between the total and zero. Any nearer, a proportion of it could be anything."""


class MediationQuestion(Question):
    record = MediationRecord
    section = "estimates"

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self._paths: dict[int, Analysed] = {}

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        """A further model or outcome that lacks the mediator, such as one of the total effect, has no mediation."""
        model = models[place]
        asked = model.study.mediator
        if not asked:
            return []
        inherited = self.source.of_a_further_outcome or (place and asked == self.source.study.mediator)
        names = [*model.design.predictors, *model.design.encoding.columns_needed]
        if inherited and asked.casefold() not in map(str.casefold, names):
            return []
        return [mediator_analysis(model)]

    def further_statistics(self, inquiry: Inquiry) -> Sequence[Statistic]:
        if (analysed := self._path(inquiry)) is None:
            return ()
        fit, path = inquiry.outcomes[0], analysed.outcomes[0]
        compared = natural.mediated_comparisons(fit.design, path.outcome.name)
        return [natural.ResampledMediation.of(fit, path, compared, inquiry.refitter(path, np.zeros((0, path.width))))]

    def _path(self, inquiry: Inquiry) -> Analysed | None:
        def read(analysed: Analysed) -> None:
            self._paths[inquiry.place] = analysed

        if inquiry.place not in self._paths:
            inquiry.refit(MEDIATOR, read)
            if fitted := self._paths.get(inquiry.place):
                for model in (inquiry.outcomes[0], fitted.outcomes[0]):
                    _require_paths(model, fitted.analysis.name)
        return self._paths.get(inquiry.place)

    def answer(self, inquiry: Inquiry) -> MediationRecord:
        if (analysed := self._path(inquiry)) is None:
            return MediationRecord()
        inquiry.further.append(Aside(analysed.fit_findings(), analysed.analysis.heading, further=True))
        record = mediation_of(inquiry.outcomes[0], analysed)
        if not inquiry.outcomes[0].family.link.curved and inquiry.outcomes[0].study.show_intervals != "bootstrap":
            _share_intervals(record, inquiry.record(CoefficientsRecord).effects)
        _add_statistics(record, analysed)
        return MediationRecord(mediation=record)

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if (analysed := self._paths.pop(inquiry.place, None)) and (record := model.mediation):
            yield lambda: check_mediation(inquiry.tallies["mediation"], record, inquiry.outcomes[0], analysed)


def mediator_analysis(model: Specification) -> Analysis:
    path = mediator_model(model)
    return Analysis(
        MEDIATOR, path.design.outcomes[0].name, path, plan_effects(path.design, [model.design.exposure or ""])
    )


def _require_paths(model: Estimates, mediator: str) -> None:
    columns = natural.path_columns(model, mediator)
    rows = np.eye(model.width)[columns]
    faults = np.where(model.nested(rows), "it rests on one cluster", model.statuses(rows)[0])
    for column, fault in zip(columns, faults, strict=True):
        if fault != "estimated":
            raise StatReportError(
                f"mediator needs every path, and {model.design.encoding.names[column][0]} cannot be estimated for "
                f"{model.outcome.name} ({fault}). Merge rare levels, drop a term, or leave mediator out."
            )


@dataclass(frozen=True)
class _Spread:
    """The effects, (comparisons, 3), with their draws."""

    estimate: Array
    draws: Array
    rule: IntervalRule
    resampled: bool
    jackknife: Array | None = None
    widening: Array | None = None

    @classmethod
    def of(cls, fit: Estimates, path: Estimates, compared: Sequence[Comparison]) -> "_Spread":
        estimate, resampled = natural.natural_effects(fit, path, compared), fit.resampled
        if natural.NAME not in resampled.draws:
            draws = natural.simulated_effects(fit, path, compared, estimate)
            return cls(estimate, draws, IntervalRule("percentile", fit.study.confidence), False)
        factor = np.array([_stretch_of_resamples(fit, path)])
        left_out = resampled.jackknife.get(natural.NAME)
        return cls(estimate, resampled.draws[natural.NAME], resampled.rule, True, left_out, factor)

    def effect(self, quantity: Callable[[Array], Array]) -> MediatedEffect:
        """`quantity` takes (members, comparisons, 3) to (members,)."""
        with np.errstate(all="ignore"):
            estimate, draws = quantity(self.estimate[None])[None], quantity(self.draws)
            left_out = None if self.jackknife is None else quantity(self.jackknife)
        limits = self.rule.limits(draws, estimate, None, left_out, self.widening)
        finite = draws[np.isfinite(draws)]
        return MediatedEffect(
            estimate=estimate.item(),
            std_error=(finite.std(ddof=1) * self.rule.stretched(self.widening)).item() if len(finite) > 1 else None,
            lower=limits.lower.item(),
            upper=limits.upper.item(),
            status="estimated",
            interval="bootstrap" if self.resampled else "Monte Carlo",
            **(vars(limits.at(0, 0)) if self.resampled else {}),
        )

    def parts(self, place: int) -> dict[str, Any]:
        def part(index: int) -> MediatedEffect:
            return self.effect(lambda effects: effects[:, place, index])

        parts = {name: part(index) for index, name in enumerate(PARTS)}
        indirect, direct, total = self.estimate[place]
        if indirect * direct > 0 and abs(total) > CLEAR_TOTAL * (parts["total"].std_error or math.inf):
            parts["proportion"] = self.effect(lambda effects: effects[:, place, 0] / effects[:, place, 2])
        return parts

    def change(self, place: int, base: int, gap: float) -> MediatedEffect:
        return self.effect(lambda effects: (effects[:, place, 0] - effects[:, base, 0]) / gap)


def _stretch_of_resamples(fit: Estimates, path: Estimates) -> float:
    """With clusters, weights or a curved link, they spread too little: by as much as for the least certain path.

    Under a curved link that is at least (t / z) √(n / (n - p)), as for an estimated variance.
    """
    study, curved = fit.study, fit.family.link.curved
    factors = [fit.resampled.rule.widening]
    if curved and (spare := fit.n - fit.rank) > 0:
        ratio = critical_value(study.confidence, spare) / critical_value(study.confidence)
        factors.append(float(ratio) * math.sqrt(fit.n / spare))
    for model in (fit, path) if curved or study.cluster or study.unequal_weights else ():
        rows = np.eye(model.width)[natural.path_columns(model, path.outcome.name)]
        if (factor := widening(model, model.functionals(rows))) is not None:
            factors += factor[np.isfinite(factor)].tolist()
    return max(factors)


def mediation_of(fit: Estimates, analysed: Analysed) -> Mediation:
    [path], [known] = analysed.outcomes, analysed.known
    name = path.outcome.name
    compared = natural.mediated_comparisons(fit.design, name)
    spread = _Spread.of(fit, path, compared)
    rows = [Decomposition(**_naming(fit, one), **spread.parts(place)) for place, one in enumerate(compared)]
    return Mediation(
        **vars(rows[0]),
        mediator=name,
        event=path.outcome.event,
        measure=path.family.measure,
        moderators=natural.moderators_of(fit.design, name),
        draws=len(spread.draws),
        comparisons=[row for row in rows if not row.stratum],
        conditional=[row for row in rows if row.stratum],
        indices=list(_indices(fit, name, compared, spread)),
        paths=[
            Effect(**_naming(path, one), **vars(known.at(0, one.column, one.factor)))
            for one in analysed.analysis.effects.effects
            if one.column is not None
        ],
        coefficients=[
            Coefficient(outcome=name, term=term, level=level, **vars(known.at(0, column)))
            for column, (term, level) in enumerate(path.design.encoding.names)
        ],
    )


def _add_statistics(record: Mediation, analysed: Analysed) -> None:
    """A regression of the total effect has the terms of the mediator's model, and so its degrees of freedom."""
    [path], plan = analysed.outcomes, analysed.analysis.effects
    every = path.degrees_of(path.functionals(plan_rows(plan))).ravel()
    degrees = [float(every[one.column]) for one in plan.effects if one.column is not None]
    record.path_statistics = list(map(wald_statistic, record.paths, degrees))
    by_value = {row.value: df for row, df in zip(record.paths, degrees, strict=True)}
    record.total_statistics = [wald_statistic(row.total, by_value.get(row.value, 1.0)) for row in record.comparisons]


def _naming(fit: Estimates, one: Comparison) -> dict[str, Any]:
    compared = {"kind": one.kind, "value": one.value, "against": one.against, "stratum": one.stratum}
    return {"outcome": fit.outcome.name, "term": one.predictor, "level": level_of(one.value), **compared}


def _indices(
    fit: Estimates, mediator: str, compared: Sequence[Comparison], spread: _Spread
) -> Iterator[ModerationIndex]:
    """Hayes's index is a slope, where the indirect effect is a straight line in the moderator.

    Otherwise it is a difference: of each group from the first, or between the ends of a number's values.
    """
    design = fit.design
    moderators = natural.moderators_of(design, mediator)
    if len(moderators) != 1:
        return
    [name] = moderators
    moderator, grouped = design.predictors[name], bool(groups_of(design, name))
    crooked = fit.family.link.curved or natural.mediator_ends(design, mediator) or not moderator.direct
    of_both = {design.exposure, mediator} <= set(moderator.modifiers)
    for overall in (one for one in compared if not one.stratum):
        first, *others = (place for place, one in enumerate(compared) if one.stratum and one.value == overall.value)
        for place in others if grouped else others[-1:]:
            low, high = (compared[at].stratum[name] for at in (first, place))
            per_unit = not (grouped or crooked or of_both) and isinstance(high, float)
            change = spread.change(place, first, high - low if per_unit else 1.0)
            naming = _naming(fit, compared[place])
            yield ModerationIndex(**naming, **vars(change), relative_to=compared[first].stratum, per_unit=per_unit)


def _share_intervals(record: Mediation, effects: Sequence[Effect]) -> None:
    """One quantity has one interval: in a linear model a direct effect may be a comparison, and a total a crude one."""
    for row in (record, *record.comparisons, *record.conditional):
        for effect in effects:
            if (effect.term, effect.value) != (row.term, row.value) or effect.stratum.items() - row.stratum.items():
                continue
            for part, own in ((row.direct, effect), (row.total, effect.crude)):
                if own and own.lower is not None and math.isclose(own.estimate or 0, part.estimate or 0, rel_tol=1e-7):
                    part.std_error, part.lower, part.upper = own.std_error, own.lower, own.upper
                    part.p_value, part.interval = own.p_value, "model"
    for overall in (record, *record.comparisons):  # which are the effects at a moderator's mean, if that is shown
        for row in record.conditional:
            pairs = [(getattr(overall, part).estimate, getattr(row, part).estimate) for part in PARTS]
            if row.value == overall.value and all(math.isclose(*pair, rel_tol=1e-7) for pair in pairs):
                overall.indirect, overall.direct, overall.total = row.indirect, row.direct, row.total
