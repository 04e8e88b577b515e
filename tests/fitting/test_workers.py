"""A real Dask cluster on loopback."""

import os
import signal
import socket

import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import REFERENCE, TERMS, analysed, mentions, refusal, survey

import statreport as sr


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


@pytest.mark.slow
def test_a_cluster_gives_the_local_numbers(cluster):
    options = {"penalty": "lasso", "folds": 4, "bootstrap": 1200, "exposure": "treated"}
    with Client(cluster, set_as_default=False) as client:
        remote = sr.analyze(f"ill ~ {TERMS}", survey(), scheduler=cluster.scheduler_address, **options)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 4
    assert remote.to_dict() == sr.analyze(f"ill ~ {TERMS}", survey(), **options).to_dict()


@pytest.mark.slow
@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
def test_a_cluster_resamples_rates(family, cluster):
    formula = "incidents ~ period + offset(log(service))"
    options = {"family": family, "exposure": "period", "bootstrap": 100}
    local = analysed(formula, REFERENCE / "ships.csv", **options)
    remote = analysed(formula, REFERENCE / "ships.csv", scheduler=cluster.scheduler_address, **options)
    assert remote["marginal"] == local["marginal"]


@pytest.mark.slow
def test_a_cluster_resamples_survival(cluster):
    formula = "Surv(entry, months, died) ~ x + arm + strata(centre)"
    options = {"exposure": "arm", "times": [10], "bootstrap": 100}
    local = analysed(formula, REFERENCE / "follow_up.csv", **options)
    assert analysed(formula, REFERENCE / "follow_up.csv", scheduler=cluster.scheduler_address, **options) == local


@pytest.mark.slow
def test_a_cluster_imputes_the_same_values(cluster):
    frame = survey()
    frame.loc[::5, "x"] = None
    frame.loc[::7, "group"] = None
    with Client(cluster, set_as_default=False) as client:
        before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        remote = analysed("ill ~ x * treated + group", frame, impute=4, scheduler=cluster.scheduler_address)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > before
    assert remote == analysed("ill ~ x * treated + group", frame, impute=4)


def test_a_tls_address_without_certificates(cluster):
    address = cluster.scheduler_address.replace("tcp://", "tls://")
    mentions(refusal(sr.fit("ill ~ x", survey()).bootstrap, scheduler=address), address, "certificates", "ca-file")


@pytest.mark.parametrize("from_the_start", [True, False])
def test_workers_on_another_version(from_the_start, cluster):
    def become(version):
        import statreport.version

        statreport.version.__version__ = version

    def change(stage, done, total):
        if done == (0 if from_the_start else 1):
            client.run(become, "0.1.0")

    model = sr.fit(f"mode ~ {TERMS}", survey())
    with Client(cluster, set_as_default=False) as client:
        try:
            message = refusal(model.bootstrap, 200_000, scheduler=cluster.scheduler_address, progress=change)
        finally:
            client.run(become, sr.__version__)
    mentions(message, f"need statreport {sr.__version__}", "a worker has statreport 0.1.0", "Install")


@pytest.mark.slow
def test_a_worker_killed_mid_run_changes_nothing(cluster):
    with Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

    def kill(stage, done, total):
        if done == 1:
            os.kill(victims.pop(), signal.SIGKILL)

    model = sr.fit(f"mode ~ {TERMS}", survey())
    remote = model.bootstrap(30_000, scheduler=cluster.scheduler_address, progress=kill)
    assert not victims
    assert np.array_equal(remote.draws, model.bootstrap(30_000).draws)


@pytest.mark.slow
def test_a_scheduler_that_is_not_there():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        mentions(refusal(sr.fit("ill ~ x", survey()).bootstrap, scheduler=address), "No Dask scheduler", address)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_progress_is_reported_and_an_interrupt_stops_the_run(workers):
    seen = []

    def interrupt(*step):
        seen.append(step[:2])
        if step[1] == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sr.fit("ill ~ x", survey()).bootstrap(1_000_000, workers=workers, progress=interrupt)
    assert seen == [("Bootstrap", 0), ("Bootstrap", 1), ("Bootstrap", 2)]
