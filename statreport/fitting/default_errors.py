"""What `covariance = "auto"` stands for."""

from collections.abc import Sequence

from statreport.data.design import Design
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.errors import StatReportError
from statreport.estimates.absorbing import FEWEST_CLUSTERS
from statreport.estimates.rollout import adopted_term, rollout_of
from statreport.estimates.specification import models_visits
from statreport.families.family import Family
from statreport.sampling.scheme import Covariance
from statreport.study.options import Study

FEWEST_SPARE_ROWS = 20
"""With fewer, a table of counts says too little of each row's own variance."""


def default_cluster(design: Design, study: Study) -> str | None:
    """The first absorbed column with enough levels, since rows that share an effect rarely are independent."""
    if study.covariance != "auto" or study.cluster or study.strata or study.declines_clusters:
        return None
    term = adopted_term(design) if design.absorbed else None
    rollout = rollout_of(design, study, term) if term else None
    if rollout and rollout.is_kept and any(effect.columns == rollout.unit.columns[:1] for effect in design.absorbed):
        return rollout.unit.columns[0]  # even where the periods are written first
    columns: Sequence[str] = [name for effect in design.absorbed for name in effect.columns]
    enough = (name for name in columns if AbsorbedEffect.of([name], design.sample.values).levels >= FEWEST_CLUSTERS)
    return next(enough, None)


def chosen_covariance(design: Design, family: Family, study: Study) -> Covariance:
    """The covariance that the study names; or for "auto", the one that suits its sampling and its family."""
    assumed = family.assumed_spread(design)
    _refuse_unfit(design, family, study, counts=assumed == "counts")
    if study.covariance != "auto":
        return study.covariance
    if study.strata or design.random or models_visits(family, study) or study.l1_share is not None:
        return "model"
    if study.propensity:
        return "jackknife"
    if study.cluster or study.weight_type == "sampling" or family.needs_robust_errors or assumed == "constant":
        return "jackknife"
    # Both of these ask for the likelihood's own intervals.
    if assumed is None or study.interval == "profile" or study.penalty == "firth":
        return "model"
    spare = _data_rows(design) - len(design.encoding.names)
    if spare <= 0:
        return "model"
    return "scaled" if spare < FEWEST_SPARE_ROWS or _has_repeated_trial_rows(design, study) else "jackknife"


def _refuse_unfit(design: Design, family: Family, study: Study, counts: bool) -> None:
    if study.covariance == "scaled" and (not counts or study.weight_type == "sampling"):
        what = "sampling weights" if counts else f"this {family.measure.model}"
        raise StatReportError(
            f'covariance = "scaled" is for independent rows of Poisson counts or of cbind(), and not for {what}. Leave '
            "covariance out."
        )
    if study.covariance == "jackknife" and _has_repeated_trial_rows(design, study) and not study.cluster:
        raise StatReportError(
            'covariance = "jackknife" needs each row of cbind() once, without frequency weights. Leave covariance out.'
        )


def _has_repeated_trial_rows(design: Design, study: Study) -> bool:
    return design.sample.trials is not None and study.weights is not None


def _data_rows(design: Design) -> float:
    """The rows of the data, each counted as often as its frequency weight says."""
    sample = design.sample
    if sample.trials is None:
        return float(sample.cases.sum())
    return float((sample.weights / sample.trials.counts)[sample.once].sum())
