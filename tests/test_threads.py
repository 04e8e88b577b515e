"""Threads that overlap leave the process's settings as the user had them."""

import importlib
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from distributed import LocalCluster
from support import survey
from threadpoolctl import threadpool_info, threadpool_limits

import statreport as sr
from statreport.report.figures.charts import figure


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture
def three_blas_threads():
    """Set as the environment would set it: by no thread that lives on, and so keeps control of the limit."""
    importlib.import_module("scipy.linalg")  # it brings a BLAS of its own
    with ThreadPoolExecutor(1) as pool:
        limiter = pool.submit(threadpool_limits, 3, "blas").result()
    yield
    with ThreadPoolExecutor(1) as pool:
        pool.submit(limiter.restore_original_limits).result()


def test_blas_is_limited_until_the_last_run_ends(three_blas_threads):
    """The first run to start is the first to end, so the second would restore the first one's limit."""
    model = sr.fit("ill ~ x", survey())
    first_in, second_in, first_out = (threading.Event() for _ in range(3))
    during = []

    def first(stage, done, total):
        if done:
            first_in.set()
            assert second_in.wait(60)

    def second(stage, done, total):
        if done:
            second_in.set()
            assert first_out.wait(60)
            during.append(min(blas_threads()))

    with ThreadPoolExecutor(2) as pool:
        early = pool.submit(model.bootstrap, 20, progress=first)
        assert first_in.wait(60)
        late = pool.submit(model.bootstrap, 20, progress=second)
        early.result()
        first_out.set()
        late.result()
        assert set(during) == {1}
        assert blas_threads() == {3}


def test_a_limit_of_the_users_own_comes_back():
    during = set()
    with threadpool_limits(2, "blas"):
        sr.analyze("ill ~ x", survey(), bootstrap=0, progress=lambda *step: during.add(min(blas_threads())))
        assert (during, blas_threads()) == ({1}, {2})


def test_workers_in_this_process_leave_blas_as_it_was(three_blas_threads):
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **options) as cluster:
        sr.fit("ill ~ x", survey()).bootstrap(50, scheduler=cluster.scheduler_address)
        assert blas_threads() == {3}


def picture(draw):
    return figure("test", "", "", (2, 2), draw).image("svg")


def test_figures_drawn_together_are_alike_and_leave_matplotlib_alone():
    def draw(canvas):
        canvas.text(1, 1, "text")

    with matplotlib.rc_context({"font.size": 23, "svg.fonttype": "path"}), ThreadPoolExecutor(4) as pool:
        alone = picture(draw)
        settings, filters = dict(dict.items(matplotlib.rcParams)), list(warnings.filters)
        assert set(pool.map(picture, [draw] * 40)) == {alone}
        assert dict(dict.items(matplotlib.rcParams)) == settings
        assert warnings.filters == filters


def test_what_the_user_sets_while_a_figure_is_drawn_stays():
    with matplotlib.rc_context():
        picture(lambda canvas: matplotlib.rcParams.update({"font.size": 31, "axes.grid": True}))
        assert (matplotlib.rcParams["font.size"], matplotlib.rcParams["axes.grid"]) == (31, True)
