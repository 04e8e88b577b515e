from itertools import pairwise

import numpy as np
import pytest

from statreport.report.figures.canvas import Box, Canvas
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import Axis

DAY = 86_400_000


def small_panel(x):
    """Its x axis, and where the labels of its ticks are drawn."""
    found = []

    def draw(canvas: Canvas):
        axes = canvas.panel(Box(0, 0, 2.1, 1.3), x, Axis((0, 1), scale="hidden"))
        low, high = axes.get_xlim()
        labels = [label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high]
        found.extend([axes, [label.get_window_extent() for label in labels], canvas.drawing.bbox])

    figure("test", "", "", (2.1, 1.3), draw).image("svg")
    return found


@pytest.mark.parametrize(("scale", "unit"), [("linear", 1), ("linear", 1e5), ("log", 1), ("date", 200 * DAY)])
def test_a_small_panel_has_enough_ticks_to_give_a_scale_and_room_for_their_labels(scale, unit):
    random = np.random.default_rng(0)
    for low, width in zip(random.normal(size=8), np.geomspace(0.1, 30, 8), strict=True):
        _, boxes, page = small_panel(Axis((unit * low, unit * (low + width)), scale=scale))
        assert len(boxes) >= 2
        assert page.x0 <= boxes[0].x0 and boxes[-1].x1 <= page.x1
        assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_ratios_are_on_matplotlibs_log_scale():
    axes = small_panel(Axis((np.log(0.5), np.log(8)), scale="log"))[0]
    assert axes.get_xscale() == "log"
    assert axes.get_xlim() == pytest.approx((0.5, 8))


@pytest.mark.filterwarnings("error")
def test_ratios_that_differ_by_rounding_alone_get_an_axis_around_them():
    axes = small_panel(Axis((-6e-22, 2e-21), scale="log"))[0]
    assert axes.get_xlim() == pytest.approx(np.exp([-0.5, 0.5]))


@pytest.mark.parametrize(
    "x", [Axis((-1.5, 2), scale="log"), Axis((0, 1)), Axis((7e9, 1e9)), Axis((0, 900 * DAY), scale="date")]
)
def test_dropping_unseen_ticks_leaves_the_picture_as_it_was(x, monkeypatch):
    def picture():
        return figure("test", "", "", (3, 2), lambda canvas: canvas.panel(Box(0, 0, 3, 2), x, x)).image("svg")

    fixed = picture()
    monkeypatch.setattr("statreport.report.figures.charts.fix_ticks", lambda axis: None)
    assert fixed == picture()
