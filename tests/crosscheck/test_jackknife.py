"""The cross-check's jackknife, against the definition worked out by brute force."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm

from statreport.crosscheck import blocks
from statreport.crosscheck.blocks import Block
from statreport.crosscheck.check import check
from statreport.crosscheck.claim import Claim, Observations, Reported, StatedModel, StatedSampling
from statreport.crosscheck.peers import PEERS, conditional_logit_peer

ROWS = 120
RANDOM = np.random.default_rng(5)
X = np.column_stack([np.ones(ROWS), RANDOM.normal(size=(ROWS, 2))])
Y = X @ [1, 0.5, 0] + RANDOM.normal(size=ROWS) * np.exp(X[:, 1] / 2)
COPIES = RANDOM.integers(1, 4, ROWS).astype(float)
CLUSTERS = np.unique(RANDOM.geometric(0.12, ROWS), return_inverse=True)[1]


@pytest.mark.parametrize("family", [name for name, peer in PEERS.items() if peer.rows_hold_the_information])
def test_the_rows_informations_add_up_to_the_whole(family):
    random = np.random.default_rng(1)
    classes = 3 if family in ("multinomial", "ordinal", "poisson") else 2
    observations = Observations(
        read_columns=lambda rows: X[rows],
        outcome=random.integers(0, classes, ROWS),
        weights=np.repeat(random.uniform(1, 2, ROWS // 4), 4),
    )
    block = Block.of(observations, np.arange(ROWS))
    point = np.array([0.1, 0.3, -0.2, *{"multinomial": [0, 1, 1], "ordinal": [1]}.get(family, [])])
    parts = PEERS[family].row_curvatures(block, point)
    whole = PEERS[family].information(block, point)
    assert (parts.left.T @ parts.right)[1:] == pytest.approx(whole[1:], abs=1e-8)


@pytest.mark.parametrize("in_blocks", [False, True])
@pytest.mark.parametrize("units", ["rows", "cases", "clusters"])
def test_for_least_squares_it_is_that_of_refits(units, in_blocks, monkeypatch):
    if in_blocks:
        monkeypatch.setattr("statreport.crosscheck.likelihood.MOST_CELLS", 0)
        monkeypatch.setattr(blocks, "BLOCK_CELLS", 0)
        monkeypatch.setattr(blocks, "FEWEST_ROWS", 7)
    removed = {
        "rows": np.diag(COPIES),
        "cases": np.repeat(np.eye(ROWS), COPIES.astype(int), axis=0),
        "clusters": np.eye(CLUSTERS.max() + 1)[CLUSTERS].T * COPIES,
    }[units]
    fit = sm.WLS(Y, X, COPIES).fit()
    moves = np.array([sm.WLS(Y, X, COPIES - weights).fit().params - fit.params for weights in removed])
    expected = np.sqrt((len(moves) - (units != "cases")) * (moves**2).mean(axis=0))
    claim = Claim(
        observations=Observations(read_columns=lambda rows: X[rows], outcome=Y, weights=COPIES),
        model=StatedModel(family="linear", columns=3, intercept=True, vectors=1),
        sampling=StatedSampling(
            frequency=units == "cases",
            clusters=CLUSTERS if units == "clusters" else None,
            covariance="jackknife",
            of_rows=units != "clusters",
            unequal=units == "rows",
        ),
        reported=Reported(
            contrasts=np.zeros((0, 3)),
            estimates=fit.params,
            std_errors=expected,
            profile=None,
            log_likelihood=0.0,
            predictions=fit.fittedvalues[None],
            resamples=[],
        ),
    )
    assert check(claim).std_errors == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_members_chance_of_being_a_case_is_that_of_listing_every_subset(count):
    eta = np.array([0.3, -2.0, 1.1, 0.0, 4.0, -0.5])
    subsets = np.array([np.isin(range(6), chosen) for chosen in combinations(range(6), count)])
    odds = np.exp(subsets @ eta)
    assert conditional_logit_peer._inclusion(eta[None], count)[0] == pytest.approx(odds @ subsets / odds.sum())
