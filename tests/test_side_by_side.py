"""The analyses of a plan give side by side what they give in series."""

import json
import threading

import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import REFERENCE, refusal, survey

import statreport as sr
from statreport.system.concurrent_tasks import side_by_side
from statreport.system.workers import Workers


def incomplete():
    frame = survey().head(200).copy()
    frame["second"] = np.arange(200) % 7
    frame.loc[::5, "x"] = None
    return frame


STUDIES = {
    "imputed": (
        "ill ~ treated + x + group",
        incomplete(),
        {
            "exposure": "treated",
            "impute": 2,
            "name": "Adjusted",
            "models": [{"name": "Crude", "formula": "ill ~ treated"}, {"name": "Adjusted"}],
            "outcomes": [{"name": "Second", "formula": "second ~ treated + x"}],
            "subgroups": ["group"],
            "sensitivity": [{"name": "Complete cases", "impute": 0}, {"name": "Probit", "family": "probit"}],
        },
    ),
    "survival": (
        "Surv(months, died) ~ arm + x",
        REFERENCE / "follow_up.csv",
        {"exposure": "arm", "design": "trial", "times": [10], "bootstrap": 100, "subgroups": ["centre", "x > 0"]},
    ),
}


def stored(study, **options):
    formula, data, own = STUDIES[study]
    return json.dumps(sr.analyze(formula, data, **own, **options).to_dict())


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0") as running:
        yield running


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_threads_and_a_cluster_give_the_bytes_of_a_series(study, cluster):
    in_series = stored(study, workers=1)
    assert stored(study, workers=4) == in_series
    assert stored(study, scheduler=cluster.scheduler_address) == in_series


def test_further_analyses_go_to_the_cluster_whole(cluster):
    options = {"exposure": "treated", "bootstrap": 0, "subgroups": ["group", "x > 0"]}
    with Client(cluster, set_as_default=False) as client:
        before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        sr.analyze("ill ~ treated + x", survey(), scheduler=cluster.scheduler_address, **options)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= before + 2


def test_the_first_refusal_in_order_wins_over_an_earlier_one_in_time():
    failed = threading.Event()

    def job(task, workers):
        if task == "second":
            failed.set()
        assert failed.wait(60)
        raise sr.StatReportError(task)

    assert refusal(side_by_side, Workers(2), 0, job, ["first", "second"]) == "first"


def test_a_refusal_ends_the_others_at_their_next_step():
    begun, finished = threading.Event(), []

    def job(task, workers):
        if not task:
            assert begun.wait(60)
            raise sr.StatReportError("refused")
        begun.set()
        for step in range(6000):
            workers.announce("Waiting", step)
            threading.Event().wait(0.01)
        finished.append(task)

    assert refusal(side_by_side, Workers(2), 0, job, [0, 1]) == "refused"
    assert not finished


@pytest.mark.parametrize(("threads", "cells", "shares"), [(4, 0, [2, 2]), (3, 0, [1, 1]), (4, 10**7, [4, 4])])
def test_the_threads_that_were_asked_for_are_divided(threads, cells, shares):
    assert side_by_side(Workers(threads), cells, lambda task, workers: workers.threads, np.arange(2)) == shares
