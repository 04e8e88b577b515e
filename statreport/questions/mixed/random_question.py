"""The variances and correlations of the random terms, the sizes of the groups, and what a further term adds."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.samples.random_terms import crossed
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.findings.about_groups import SingularFit
from statreport.questions.analyses import Analysis
from statreport.questions.mixed.explained_variance import covariance_parameters, mixed_metrics, random_effects_of
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.results.capabilities import Capability
from statreport.results.description import FittedModel
from statreport.results.model_records import PerformanceRecord, RandomRecord
from statreport.results.random_records import Grouping, MixedSummary, RandomComponent, RandomTest

SINGULAR = 1e-6
"""The smallest eigenvalue of a matrix of correlations that is not rounding."""


class RandomQuestion(Question):
    record = RandomRecord
    section = "estimates"
    needs = frozenset({Capability.RANDOM_EFFECTS})

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self._simpler: list[tuple[Design, Specification]] = []
        """Each design that only adds random effects to the model written before it, with that model."""

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        order = self.source.study.written_order()
        if len(models) == len(order) and (step := order.index(place)):
            earlier, model = models[order[step - 1]], models[place]
            if _adds_random_effects(earlier, model):
                self._simpler.append((model.design, earlier))
        return ()

    def depends_on(self, analysis: Analysis, place: int) -> object:
        return [(model, model.study.name) for larger, model in self._simpler if larger is analysis.model.design]

    def answer(self, inquiry: Inquiry) -> RandomRecord:
        first = inquiry.outcomes[0]
        for estimates in inquiry.outcomes:
            inquiry.note(estimates, _singular(estimates))
        earlier = next((model for larger, model in self._simpler if larger is first.design), None)
        return random_record(inquiry.outcomes, _ratio_test(inquiry.fit(earlier)[0], first) if earlier else None)


def random_record(outcomes: Sequence[Estimates], test: RandomTest | None = None) -> RandomRecord:
    """Empty for a model without random terms."""
    design, effects = outcomes[0].design, outcomes[0].random_effects
    if effects is None:
        return RandomRecord()
    summary = MixedSummary(
        method=effects.method,
        points=effects.points,
        groupings=list(_groupings(design)),
        crossed=crossed(design.random),
        residual_sd=None if effects.residual_variance is None else np.sqrt(effects.residual_variance),
        singular=list(dict.fromkeys(finding.group for estimates in outcomes for finding in _singular(estimates))),
        test=test,
    )
    return RandomRecord(random=[row for estimates in outcomes for row in _components(estimates)], mixed=summary)


class ExplainedVarianceQuestion(Question):
    record = PerformanceRecord
    section = "performance"
    needs = frozenset({Capability.RANDOM_EFFECTS})

    def answer(self, inquiry: Inquiry) -> PerformanceRecord:
        summaries = inquiry.record(FittedModel).outcomes
        for estimates, summary in zip(inquiry.outcomes, summaries, strict=True):
            summary.metrics = mixed_metrics(estimates) | summary.metrics
        return PerformanceRecord(metrics=summaries[0].metrics if len(summaries) == 1 else {})


def _correlations(covariance: Array) -> Array:
    """NaN beside a variance of zero. What is ±1 but for rounding is ±1."""
    deviations = np.sqrt(np.diag(covariance))
    deviations = np.where(deviations > 0, deviations, np.nan)
    correlations = covariance / np.outer(deviations, deviations)
    return np.where(1 - np.abs(correlations) < SINGULAR, np.sign(correlations), correlations)


def _components(estimates: Estimates) -> Iterator[RandomComponent]:
    for term, covariance in zip(estimates.design.random, random_effects_of(estimates).covariances, strict=True):
        correlations = _correlations(covariance)
        for place, name in enumerate(term.names):
            yield RandomComponent(
                outcome=estimates.outcome.name,
                group=term.group,
                term=name,
                sd=np.sqrt(covariance[place, place]),
                variance=covariance[place, place],
                correlations=dict(zip(term.names[:place], correlations[place].tolist(), strict=False)),
            )


def _singular(estimates: Estimates) -> Iterator[SingularFit]:
    for term, covariance in zip(estimates.design.random, random_effects_of(estimates).covariances, strict=True):
        varies = np.diag(covariance) > 0
        correlations = _correlations(covariance[np.ix_(varies, varies)])
        dependent = varies.any() and np.linalg.eigvalsh(correlations)[0] < SINGULAR
        if dependent or not varies.all():
            constant = [name for name, varied in zip(term.names, varies, strict=True) if not varied]
            yield SingularFit(outcome=estimates.outcome.name, group=term.group, constant=constant)


def _groupings(design: Design) -> Iterator[Grouping]:
    terms = {term.group: term for term in design.random}.values()
    for term in terms:
        sizes = np.bincount(term.codes, design.sample.cases)
        around = [other for other in terms if other.levels < term.levels and term.grouping.nested_in(other.codes)]
        yield Grouping(
            group=term.group,
            columns=list(term.grouping.columns),
            levels=term.levels,
            smallest=round(sizes.min()),
            median=np.median(sizes),
            largest=round(sizes.max()),
            within=max(around, key=lambda other: other.levels).group if around else None,
        )


def _adds_random_effects(smaller: Specification, larger: Specification) -> bool:
    """Restricted likelihoods can be compared only if the rows, the outcome and the fixed columns are all the same."""
    before, after = smaller.design, larger.design
    if not before.random or smaller.imputation or larger.imputation or type(smaller.family) is not type(larger.family):
        return False
    if len(before.outcomes) > 1 or len(after.outcomes) > 1 or before.encoding.names != after.encoding.names:
        return False

    def arrays(design: Design) -> list[Array]:
        offset = np.zeros(0) if design.offset is None else design.offset
        return [design.sample.row_numbers, design.sample.weights, design.outcomes[0].values, offset, design.matrix()]

    kept = all(
        any(term.group == other.group and set(term.names) <= set(other.names) for other in after.random)
        for term in before.random
    )
    return kept and _parameters(before) < _parameters(after) and all(map(np.array_equal, arrays(before), arrays(after)))


def _parameters(design: Design) -> int:
    return covariance_parameters([len(term.names) for term in design.random])


def _ratio_test(smaller: Estimates, larger: Estimates) -> RandomTest | None:
    """Twice the gain in log-likelihood, for k more parameters. A variance of zero lies on the boundary.

    So for one further effect, p is the mean of the tails of χ² on k - 1 and on k degrees of freedom. Otherwise it is
    that on k, which errs on the large side. Likelihoods that were approximated in different ways are not compared.
    """
    before, after = random_effects_of(smaller), random_effects_of(larger)
    if before.method != after.method:
        return None
    statistic = max(2 * (after.log_likelihood - before.log_likelihood), 0.0)
    added = _parameters(larger.design) - _parameters(smaller.design)
    one_effect = sum(map(len, after.covariances)) - sum(map(len, before.covariances)) == 1
    p_value = special.chdtrc(added, statistic)
    if one_effect:
        p_value = (p_value + (special.chdtrc(added - 1, statistic) if added > 1 else float(statistic < 1e-6))) / 2
    against = smaller.study.name or ""
    return RandomTest(against=against, statistic=statistic, df=added, p_value=p_value, mixture=one_effect)
