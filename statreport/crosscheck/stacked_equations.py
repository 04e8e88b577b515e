"""A propensity score as statsmodels fits it, its weights, and their part in the scores of the weighted model."""

from collections.abc import Callable

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, Claim, StatedScore
from statreport.crosscheck.likelihood import Likelihood
from statreport.crosscheck.peers.peer import NoAnswerError

STEP = 1e-5


def independent_columns(score: StatedScore) -> Array:
    """Orthonormal, with a mean square of one, and spanning the score's own."""
    centred = score.columns[:, 1:] - score.columns[:, 1:].mean(axis=0)
    spread = np.abs(centred).max(axis=0, initial=0)
    axes, sizes, _ = np.linalg.svd(centred / np.where(spread > 0, spread, 1), full_matrices=False)
    kept = axes[:, sizes > 1e-9 * sizes.max(initial=0)]
    return np.column_stack([np.ones(len(kept)), kept * np.sqrt(len(kept))])


def fitted_logits(columns: Array, exposed: Array, weights: Array) -> Array:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    rows = weights > 0
    fit = GLM(exposed[rows].astype(float), columns[rows], Binomial(), var_weights=weights[rows]).fit(tol=1e-12)
    logits: Array = columns @ fit.params
    if not fit.converged or np.abs(logits[rows]).max() > 25:
        raise NoAnswerError("its own propensity score did not converge")
    return logits


def estimand_weights(score: StatedScore, logits: Array) -> Array:
    chance, other = special.expit(logits), special.expit(-logits)
    target = {"ate": 1.0, "att": chance, "overlap": chance * other}[score.estimand or ""]
    return np.asarray(score.sampled * target / np.where(score.exposed, chance, other))


def stacked_scores(claim: Claim, likelihood: Likelihood, point: Array, *, left_out: bool) -> Callable[[Block], Array]:
    """Gives a block's scores, whose weighted sum over a unit is its part in the equations of both stages.

    A unit moves the score's parameters by H⁻¹ u, or if it is `left_out` of the information too, by (H - H_g)⁺ u. That
    moves the weights of all rows, or of all others, at rates that are found by differences.
    """

    def plain(block: Block) -> Array:
        return likelihood.peer.row_scores(block, point)

    score = claim.score
    if score is None or score.estimand is None:
        return plain
    columns = independent_columns(score)
    above, below = (np.log(estimand_weights(score, score.logits + step)) for step in (STEP, -STEP))
    rates = columns * ((above - below) / (2 * STEP))[:, None]
    crossed = sum(rates[block.rows].T @ (plain(block) * block.weights[:, None]) for block in likelihood.blocks())
    moves, of_units = _moves(score, columns, claim.sampling.clusters, left_out)
    lost = (rates * of_units).sum(axis=1) * left_out

    def stacked(block: Block) -> Array:
        return np.asarray(
            plain(block) * (1 - lost[block.rows, None]) + moves[block.rows] @ crossed / block.weights[:, None]
        )

    return stacked


def _moves(score: StatedScore, columns: Array, clusters: Array | None, left_out: bool) -> tuple[Array, Array]:
    """Each row's part in its unit's move, and that whole move: both (rows, parameters)."""
    chance = special.expit(score.logits)
    curved = columns * (score.sampled * chance * (1 - chance))[:, None]
    information = curved.T @ columns
    parts = columns * (score.sampled * (score.exposed - chance))[:, None]
    moves = np.linalg.solve(information, parts.T).T
    if not left_out:
        return moves, moves
    if clusters is None:
        moves /= 1 - (np.linalg.solve(information, curved.T).T * columns).sum(axis=1, keepdims=True)
        return moves, moves
    whole = np.zeros(moves.shape)
    root = np.linalg.inv(np.linalg.cholesky(information))
    for rows in np.split(np.argsort(clusters, kind="stable"), np.cumsum(np.bincount(clusters))[:-1]):
        sizes, axes = np.linalg.eigh(root @ (information - curved[rows].T @ columns[rows]) @ root.T)
        kept = root.T @ axes[:, sizes > 1e-9]
        moves[rows] = (parts[rows] @ kept / sizes[sizes > 1e-9]) @ kept.T
        whole[rows] = moves[rows].sum(axis=0)
    return moves, whole
