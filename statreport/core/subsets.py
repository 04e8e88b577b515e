"""Choosing so many members of a set, with a chance in proportion to the product of their odds.

Arrays are (places in a set, sets, members of the batch). An unfilled place has log odds of minus infinity.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from statreport.core.arrays import Array

LONG = 300
"""In a longer set, the chance of the right number at the first tilt, which is above 2^-places, could underflow."""


class Choice(NamedTuple):
    loss: Array
    """(sets, members): minus the log of the observed subset's chance."""
    chances: Array
    """Each place's chance of being chosen."""
    pairs: Array | float
    """(members, columns, columns): the expected x_i x_j' over chosen places i after j, summed over weighted sets."""


def choose_one(log_odds: Array, observed: Array) -> Choice:
    """The choice of one member, whose chances are the softmax of the log odds."""
    shifted = log_odds - log_odds.max(axis=0)
    odds = np.exp(shifted)
    total = odds.sum(axis=0)
    chosen = shifted[observed.argmax(axis=0), np.arange(observed.shape[1])]
    return Choice(np.log(total) - chosen, odds / total, 0.0)


def choose_several(log_odds: Array, observed: Array, values: Array | None, weights: Array) -> Choice:
    """The chance of a subset is the product of its odds, over the sum of those of all subsets of its size.

    That is the chance for independent coins, given the number of heads. So the recursion adds up probabilities, which
    cannot overflow. A pass backwards and one forwards give every place's chance, and with `values`, the pairs.
    `observed` is (places, sets), `values` (places, sets, columns) and `weights` (sets, members).
    """
    counts = observed.sum(axis=0)
    tilted = log_odds + _tilt(log_odds, counts)
    heads = special.expit(tilted)
    tails = special.expit(-tilted)
    finishing = _finishing(heads, tails, counts)
    total = finishing[0, 0]
    loss = np.log(total) - special.log_expit(np.where(observed[..., None], tilted, -tilted)).sum(axis=0)
    chances = np.empty_like(heads)
    # By the number chosen so far: its chance, and that times the expected sum of the chosen values.
    reached = np.zeros_like(finishing[0, 1:])
    reached[0] = 1
    sums = np.zeros((*reached.shape, 0 if values is None else values.shape[2]))
    pairs = np.zeros((heads.shape[2], sums.shape[3], sums.shape[3]))
    for place, (head, tail) in enumerate(zip(heads, tails, strict=True)):
        onward = finishing[place + 1, 1:] * (head / total)
        chances[place] = (reached * onward).sum(axis=0)
        if values is not None:
            earlier = np.einsum("ksb,ksbp->sbp", onward * weights, sums)
            pairs += np.tensordot(earlier, values[place], (0, 0))
            moved = (sums[:-1] + reached[:-1, ..., None] * values[place, :, None]) * head[..., None]
            sums *= tail[..., None]
            sums[1:] += moved
        moved = reached[:-1] * head
        reached *= tail
        reached[1:] += moved
    return Choice(loss, chances, pairs)


def _finishing(heads: Array, tails: Array, counts: Array) -> Array:
    """From each place, and with each number chosen before it, the chance of ending with the set's count."""
    table = np.zeros((len(heads) + 1, counts.max() + 1, *heads.shape[1:]))
    table[-1, counts, np.arange(len(counts))] = 1
    for place in reversed(range(len(heads))):
        np.multiply(table[place + 1], tails[place], out=table[place])
        table[place, :-1] += table[place + 1, 1:] * heads[place]
    return table


def _tilt(log_odds: Array, counts: Array) -> Array:
    """A shift of each set's log odds, which changes no choice, under which its count is a likely number of heads."""
    falling = -np.sort(-log_odds, axis=0)
    sets = np.arange(len(counts))
    tilt = -(falling[counts - 1, sets] + falling[counts, sets]) / 2
    leading = (np.arange(len(falling))[:, None] < counts)[..., None]
    for _ in range(6 if len(falling) > LONG else 0):
        surplus = (special.expit(falling + tilt) * ~leading).sum(axis=0)
        deficit = (special.expit(-falling - tilt) * leading).sum(axis=0)
        tilt -= np.log((surplus + 1e-3) / (deficit + 1e-3)) / 2
    return tilt
