"""Every way of counting concordant pairs, against a list of the pairs."""

import numpy as np
import pytest

from statreport.core.follow_up import FollowUp
from statreport.core.matched_sets import MatchedSets
from statreport.scoring.concordance import Pairs, class_concordances, matched_concordances

RANDOM = np.random.default_rng(4)
SCORES = RANDOM.normal(size=60).round(1)
WEIGHTS = RANDOM.uniform(0.5, 2, 60)
RANKS = RANDOM.choice([0, 1, 3, 4], 60)
EVENTS = RANKS > 1
SETS = np.arange(60) // 5
TIMES = RANDOM.integers(1, 12, 60) * 1.0
IN_ONE_SET = SETS[:, None] == SETS
MATCHED = IN_ONE_SET & (EVENTS[:, None] > EVENTS)
OUTLASTED = EVENTS[:, None] & ((TIMES[:, None] < TIMES) | ((TIMES[:, None] == TIMES) & ~EVENTS))


def listed(comparable, weights):
    return 0.5 + np.average(np.sign(SCORES[:, None] - SCORES), weights=comparable * np.outer(weights, weights)) / 2


@pytest.mark.parametrize(
    ("pairs", "comparable"),
    [
        (Pairs.of_classes(EVENTS), EVENTS[:, None] > EVENTS),
        (Pairs.of_classes(RANKS), RANKS[:, None] > RANKS),
        (Pairs.within_sets(EVENTS, SETS), MATCHED),
        (Pairs.at_risk(FollowUp.of(TIMES[None], EVENTS, SETS)), OUTLASTED & IN_ONE_SET),
    ],
)
def test_a_rows_influence_is_its_weight_times_the_derivative_by_it(pairs, comparable):
    value, influence = pairs.linearised(SCORES, WEIGHTS)
    assert value == pytest.approx(listed(comparable, WEIGHTS))
    assert pairs.concordances(SCORES[None], [WEIGHTS[None]])[0] == pytest.approx([value])
    moved = np.array([listed(comparable, WEIGHTS * (1 + step)) for step in 1e-6 * np.eye(60)])
    np.testing.assert_allclose(influence, (moved - value) / 1e-6, atol=1e-7)


def test_the_quick_counts_are_of_the_same_pairs():
    [ordered] = class_concordances(SCORES[None], RANKS, [WEIGHTS[None]], resampled=False)
    assert ordered == pytest.approx([listed(RANKS[:, None] > RANKS, WEIGHTS)])
    [matched] = matched_concordances(SCORES[None], MatchedSets.of(SETS, EVENTS, np.ones(60)), [WEIGHTS[None, :12]])
    assert matched == pytest.approx([listed(MATCHED, np.sqrt(WEIGHTS[SETS]))])
