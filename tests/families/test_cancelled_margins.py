"""Centring can make an average marginal effect and its error exactly zero, which leaves only rounding to compare."""

import numpy as np
import pandas as pd
from support import analysed


def test_a_margin_that_centring_cancels_is_not_disputed():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)) + 3, columns=["y", "a", "b"])
    model = analysed("y ~ center(a):b", frame)
    assert min(abs(row["estimate"]) for row in model["margins"]) < 1e-12
    assert model["crosscheck"]["status"] == "agreed"
