"""A model, before anything is computed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from statreport.core.matched_sets import MatchedSets
from statreport.data.design import Design
from statreport.data.samples.random_terms import coarsest, crossed
from statreport.estimates.propensity import Propensity
from statreport.families.family import Family
from statreport.results.capabilities import Capability
from statreport.results.imputation_records import Imputation
from statreport.sampling import sampling_of
from statreport.sampling.folds import Splitter
from statreport.sampling.scheme import Covariance, Sampling
from statreport.sampling.sets import CrossedGroups, ModelledGroups
from statreport.study.options import Study
from statreport.system.deferred import made_from


def models_visits(family: Family, study: Study) -> bool:
    """Whether the covariance of a person's visits is part of the model, and not only a working one."""
    return study.correlation == "unstructured" and Capability.MEAN_DIFFERENCES in family.measure.offers


@dataclass(frozen=True)
class Specification:
    """All that an estimator needs: a family and options, and a design on the analysis's own rows."""

    design: Design
    family: Family
    study: Study
    further_sets: Sequence[Design] = field(default=(), kw_only=True)
    """Under imputation, `design` is the first completed set, and these are the others."""
    imputation: Imputation | None = field(default=None, kw_only=True)
    dispersion: tuple[float, float] | None = field(default=None, kw_only=True)
    """Pearson's and its degrees of freedom, if they are those of a larger model of the same rows."""
    propensity: Propensity | None = field(default=None, kw_only=True)
    """The fitted score, by which the rows of `design` have been weighted or matched."""
    further_propensities: Sequence[Propensity] = field(default=(), kw_only=True)
    """Under matching, those of the `further_sets`, which then do not share their rows."""

    def further_models(self) -> list["Specification"]:
        """One for each of the `further_sets`."""
        scores: Sequence[Propensity | None] = self.further_propensities or [None] * len(self.further_sets)
        return [
            Specification(design, self.family, self.study, propensity=score)
            for design, score in zip(self.further_sets, scores, strict=True)
        ]

    def restricted(self, terms: Sequence[Sequence[str]], study: Study) -> "Specification":
        """A smaller model on the same rows, as they were before any propensity score weighted or matched them.

        It needs the further sets only if some of its values were imputed.
        """
        whole = self.propensity.design if self.propensity else self.design
        design = replace(whole.restricted(terms), score=None)
        imputed = design.imputed(factor for term in terms for factor in term) | design.imputed_outcomes
        others = [score.design for score in self.further_propensities] or self.further_sets
        further = made_from(others if imputed.any() else [], lambda other: replace(other.restricted(terms), score=None))
        study = study.changed(propensity=None, estimand=None, matching=None)
        return Specification(design, self.family, study, further_sets=further)

    @cached_property
    def matched_sets(self) -> MatchedSets | None:
        return self.family.matched_sets(self.design)

    @property
    def has_unstructured_visits(self) -> bool:
        return models_visits(self.family, self.study)

    @cached_property
    def sampling(self) -> Sampling:
        if self.design.random:
            return (CrossedGroups if crossed(self.design.random) else ModelledGroups)(
                cases=self.design.sample.cases, unequal=False, clusters=coarsest(self.design.random).codes
            )
        if self.has_unstructured_visits and self.design.sample.clusters is not None:
            return ModelledGroups(cases=self.design.sample.cases, unequal=False, clusters=self.design.sample.clusters)
        scheme = sampling_of(self.design.sample, self.study, self.matched_sets.codes if self.matched_sets else None)
        if self.propensity and self.propensity.estimand:
            return replace(scheme, estimated=self.propensity.estimated_weights(self.design.sample.clusters))
        return scheme

    def splitter(self) -> Splitter:
        strata = np.sum([self.family.fold_strata(outcome) for outcome in self.design.outcomes], axis=0)
        return Splitter(self.sampling, self.sampling.cases, strata, self.study.seed)

    @property
    def shrunk(self) -> bool:
        return self.study.l1_share is not None

    @property
    def covariance(self) -> Covariance:
        kind = self.study.covariance
        assert kind != "auto", "a specification names its standard errors"
        return "hc0" if kind == "model" and self.family.needs_robust_errors else kind

    @property
    def robust(self) -> bool:
        """Whether standard errors come from the scores rather than from the likelihood."""
        return self.sampling.robust or self.covariance != "model"
