"""How the rows were sampled. A scheme owns the covariance, degrees of freedom, joint tests, resamples and folds."""

import numpy as np

from statreport.core.arrays import Array
from statreport.data.samples.sample import Sample
from statreport.sampling.clusters import Clusters
from statreport.sampling.frequencies import FrequencyWeights
from statreport.sampling.rows import IndependentRows
from statreport.sampling.scheme import Sampling
from statreport.sampling.sets import MatchedPairs, ModelledSets, Sets
from statreport.sampling.survey import Survey
from statreport.sampling.trial_rows import TrialRows
from statreport.sampling.two_way import TwoWayClusters
from statreport.study.options import Study


def sampling_of(sample: Sample, study: Study, sets: Array | None = None) -> Sampling:
    """`sets` codes those that the likelihood conditions on, which lie within any clusters."""
    unequal = study.unequal_weights
    if sample.survey:
        return Survey.of(sample.survey, sample.cases, unequal=unequal, of_rows=sample.clusters is None)
    if sample.clusters is not None and sample.second_clusters is not None:
        second = sample.second_clusters
        return TwoWayClusters(cases=sample.cases, unequal=unequal, clusters=sample.clusters, second=second)
    if sample.clusters is not None:
        return (MatchedPairs if study.matching and not study.cluster else Clusters)(
            cases=sample.cases, unequal=unequal, clusters=sample.clusters
        )
    if sample.trials and study.covariance == "jackknife" and not study.weights:
        rows = np.unique(sample.row_numbers, return_inverse=True)[1]
        return TrialRows(cases=sample.cases, unequal=False, clusters=rows)
    if sets is not None:
        matched = Sets if unequal or study.covariance != "model" else ModelledSets
        return matched(cases=sample.cases, unequal=unequal, clusters=sets)
    scheme = FrequencyWeights if sample.frequency else IndependentRows
    return scheme(cases=sample.cases, unequal=unequal)
