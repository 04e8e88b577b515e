"""The way in: a claim, and its verdict. Call it `quietly`, since statsmodels warns freely."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from statreport.crosscheck import (
    balanced_rows,
    correlated_equations,
    penalised,
    restricted_likelihood,
    unpenalised,
    visit_covariance,
    within_effects,
)
from statreport.crosscheck.answer import Answer
from statreport.crosscheck.claim import Claim
from statreport.crosscheck.peers import PEERS
from statreport.crosscheck.peers.peer import FAILURES, NoAnswerError
from statreport.crosscheck.second_stage import as_second_stage
from statreport.crosscheck.verdict import Skipped, Verdict
from statreport.system.process import CHANGING_SETTINGS


@contextmanager
def quietly() -> Iterator[None]:
    # Warnings are recorded, as importing statsmodels resets the filters.
    with CHANGING_SETTINGS, warnings.catch_warnings(record=True), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def check(claim: Claim) -> Verdict:
    """The verdict on a claim, which is Skipped if the check finds no answer of its own."""
    peer = PEERS[claim.model.family]
    try:
        if claim.model.correlation:
            return correlated_equations.compare(claim, peer)
        if claim.model.visits:
            return visit_covariance.compare(claim, peer)
        if claim.model.random:
            return restricted_likelihood.compare(claim, peer)
        if claim.model.penalty:
            return penalised.compare(claim, peer, claim.model.penalty)
        if claim.score:
            return balanced_rows.compare(claim, peer)
        return unpenalised.compare(_as_plain_regression(claim), peer)
    except NoAnswerError as reason:
        return Skipped(str(reason))
    except FAILURES as failure:
        return Skipped(f"its own calculation failed ({failure})")


def solve(claim: Claim) -> Answer | None:
    """The check's own answer to a model without a penalty, if it finds one."""
    with suppress(*FAILURES):
        if claim.model.correlation:
            return correlated_equations.solve(claim, PEERS[claim.model.family]).without_rows()
        if claim.model.visits:
            return visit_covariance.solve(claim, PEERS[claim.model.family]).without_rows()
        if claim.model.random:
            return restricted_likelihood.solve(claim, PEERS[claim.model.family]).without_rows()
        return unpenalised.solve(_as_plain_regression(claim), PEERS[claim.model.family]).without_rows()
    return None


def _as_plain_regression(claim: Claim) -> Claim:
    if claim.score:
        return balanced_rows.on_own_weights(claim)[0]
    if claim.model.instruments:
        return as_second_stage(claim)
    return within_effects.without_effects(claim) if claim.observations.effects else claim
