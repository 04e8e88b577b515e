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


@pytest.mark.parametrize(("replicates", "units", "drawn"), [(25, 1001, 1001), (25, 30_011, 30_011), (3, 200_001, 9000)])
def test_counts_are_those_of_plain_inversion_so_a_seed_keeps_its_resamples(replicates, units, drawn):
    bits = np.random.SFC64(5)

    def uniform(size):
        return (bits.random_raw(size) >> 11) / 2**53

    size = replicates * units
    bounds = 65536 * stats.poisson.cdf(np.arange(20), (drawn - 3 * drawn**0.5) / units)
    cells = bits.random_raw(-(-size // 4)).astype("<u8").view("<u2")[:size].astype(float)
    edges = np.minimum(np.floor(bounds[:5]), 65535)
    refined = np.isin(cells, edges) | (cells > edges[-1])
    cells[refined] += uniform(refined.sum())
    expected = np.searchsorted(bounds, cells, side="right").reshape(replicates, units)
    for counts in expected:
        counts *= counts.sum() <= drawn
        counts += np.bincount((uniform(drawn - counts.sum()) * units).astype(int), minlength=units)
    assert np.array_equal(uniform_counts(np.random.SFC64(5), replicates, units, drawn), expected)
