import numpy as np

from statreport.report.figures.canvas import even_ticks


def test_the_axis_of_a_small_panel_has_enough_ticks_to_give_a_scale():
    random = np.random.default_rng(0)
    for low, width in zip(random.normal(size=500), 10 ** random.uniform(-1, 1, 500), strict=True):
        places, labels = even_ticks(low, low + width, 1.5)
        assert len(set(labels)) == len(places) >= 2
        assert low - 1e-9 <= min(places) and max(places) <= low + width + 1e-9
