import numpy as np
import pytest
from scipy import stats

from statreport.core.resample_counts import uniform_counts


@pytest.mark.parametrize(("units", "drawn"), [(50, 50), (1200, 1200), (5000, 5000), (5000, 1500)])
def test_counts_are_multinomial(units, drawn):
    counts = uniform_counts(np.random.SFC64(3), 4_000_000 // units, units, drawn).astype(int)
    assert (counts.sum(axis=1) == drawn).all()

    top = 7 if drawn == units else 4
    expected = np.diff([0, *stats.binom.cdf(np.arange(top), drawn, 1 / units), 1]) * counts.size
    assert stats.chisquare(np.bincount(np.minimum(counts, top).ravel()), expected).pvalue > 1e-3
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 1e-3

    halves = counts[:, : units // 2].sum(axis=1)
    assert halves.var() == pytest.approx(drawn / 4, rel=4 * np.sqrt(2 / len(halves)))
