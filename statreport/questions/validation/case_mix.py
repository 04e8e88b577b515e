"""How the validation rows differ from those that the model was developed on."""

from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import moments, quantiles
from statreport.data.design import Design
from statreport.data.values import as_category, kind_of
from statreport.results.validation_records import CaseMix

MOST_VARIABLES = 40
MOST_LEVELS = 12


def case_mix(old: Design, new: Design) -> Iterator[CaseMix]:
    """Each predictor's mean and SD, or its levels' shares, in both samples and without imputed values."""
    names = dict.fromkeys(name for factor in old.encoding.factors.values() for name in factor.node.names())
    for name in list(names)[:MOST_VARIABLES]:
        samples = old.sample, new.sample
        weights = [sample.weights * ~sample.imputed([name]) for sample in samples]
        if name in old.categories:
            columns = [as_category(sample.values(name)) for sample in samples]
            levels = old.in_shown_order(name, old.levels(name))
            for level in levels if len(levels) <= MOST_LEVELS else []:
                shares = [np.average(column == level, weights=w) for column, w in zip(columns, weights, strict=True)]
                counts = [
                    int(sample.cases @ ((column == level) & (w > 0)))
                    for sample, column, w in zip(samples, columns, weights, strict=True)
                ]
                yield CaseMix(term=name, level=level, mean=shares, n=counts)
        elif kind_of(old.sample.values(name)) == "number":
            means, deviations, quartiles = [], [], []
            for sample, recorded in zip(samples, weights, strict=True):
                mean, deviation = moments(sample.values(name), recorded)
                cases = sample.cases[recorded > 0].sum()
                means.append(mean)
                deviations.append(deviation * np.sqrt(cases / max(cases - 1, 1)))
                seen = recorded > 0
                quartiles.append(quantiles(sample.values(name)[seen], recorded[seen], [0.5, 0.25, 0.75]).tolist())
            flags = all(np.isin(sample.values(name), (0, 1)).all() for sample in samples)
            ones = [int(s.cases @ (s.values(name) * (w > 0))) for s, w in zip(samples, weights, strict=True) if flags]
            yield CaseMix(term=name, mean=means, sd=deviations, quartiles=quartiles, n=ones)
