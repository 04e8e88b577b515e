"""Visits that cannot bear the correlation which a study asks for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.samples.random_terms import RandomTerm
from statreport.data.samples.sample import Sample
from statreport.errors import StatReportError, counted, quoted
from statreport.study.options import Study

MOST_UNSTRUCTURED_VISITS = 40


def _seen_twice(sample: Sample, people: Array) -> Array:
    assert sample.visits
    pairs = people.astype(np.int64) * len(sample.visits.names) + sample.visits.codes
    twice = np.zeros(len(sample), bool)
    twice[sample.once] = pd.Index(pairs[sample.once]).duplicated()
    return twice


def check_visits_of_groups(sample: Sample, terms: Sequence[RandomTerm], study: Study) -> None:
    """A mixed model takes any rows. But a `visit` that it names needs a grouping that has each one once."""
    if study.visit and sample.visits and not sample.frequency:
        found = ((_seen_twice(sample, term.codes), term.group) for term in terms)
        twice, group = min(found, key=lambda pair: pair[0].sum())
        sample.refuse_rows(
            twice,
            f"One {group} has the same {study.visit} a second time",
            f"Correct those rows, or leave them out with exclude. If one {group} has several rows at a visit, leave "
            "visit out.",
        )


def check_visits(sample: Sample, study: Study) -> None:
    visits, clusters = sample.visits, sample.clusters
    by_visit = study.correlation in ("ar1", "unstructured")
    if visits is None or clusters is None or sample.survey or not (study.visit or by_visit):
        return
    name, count, people = visits.column, len(visits.names), int(clusters.max()) + 1
    sample.refuse_rows(
        _seen_twice(sample, clusters),
        f"One {study.cluster_columns[0]} has the same {name} a second time",
        f"Correct those rows, or leave them out with exclude. If one {study.cluster_columns[0]} holds several people, "
        'name the people as cluster; or leave visit out, with correlation = "exchangeable" or none.',
    )
    if not by_visit:
        return
    most = int(np.bincount(clusters).max())
    if count > max(12, 3 * most):
        raise StatReportError(
            f"{name} has {count:,} values, and no {study.cluster} has more than {counted(most, 'row')}, so they are "
            'not visits that people share. Give the number of the planned visit, or set correlation = "exchangeable".'
        )
    if study.correlation == "unstructured" and (count >= people or count > MOST_UNSTRUCTURED_VISITS):
        raise StatReportError(
            f'correlation = "unstructured" takes up to {MOST_UNSTRUCTURED_VISITS} visits, and needs more people than '
            f"visits; there are {count:,} of {name} and {people:,} of {study.cluster}. Set correlation to "
            '"ar1" or "exchangeable".'
        )
    if study.correlation == "ar1" and count > 2 and not visits.order_known:
        raise StatReportError(
            f'correlation = "ar1" needs the order of the visits, which the values of {name} do not say: '
            f"{quoted(visits.names, 5)}. List them in order, in the option levels."
        )
