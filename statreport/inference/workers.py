"""Running fixed tasks on threads or on a Dask cluster. The tasks never depend on where they run."""

import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from statreport.errors import StatReportError

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and their total."""
Task = TypeVar("Task")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 4
WORKER_SECONDS = 30
SMALL_DESIGN = 30_000


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> Any:
    """BLAS rounds differently with more threads, and would compete with ours."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _keep_freed_memory() -> None:
    """Once it has freed one large block, glibc reuses smaller ones rather than fault in fresh pages for each array."""
    np.empty(30 << 20, np.uint8)


@dataclass(frozen=True)
class Workers:
    threads: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def announce(self, stage: str, done: int = 0, total: int = 1) -> None:
        if self.progress:
            self.progress(stage, done, total)

    def local(self) -> "Workers":
        return Workers(self.threads, None, self.progress)

    def sized(self, cells: int) -> "Workers":
        """On a small design, threads mostly wait for each other, so only those that were asked for are used."""
        return self if self.threads or cells >= SMALL_DESIGN else Workers(1, self.scheduler, self.progress)

    def map(self, stage: str, job: Callable[[Task], Answer], tasks: Sequence[Task]) -> Iterator[Answer]:
        """The answers in order. For a cluster, `job` must pickle."""
        _keep_freed_memory()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = min(self.threads or min(cores, 8), len(tasks))
        answers = _on_cluster(job, tasks, self.scheduler) if self.scheduler else _on_threads(job, tasks, threads)
        self.announce(stage, 0, len(tasks))
        with one_blas_thread(), closing(answers):
            for done, answer in enumerate(answers, 1):
                self.announce(stage, done, len(tasks))
                yield answer


def _on_threads(job: Callable[[Task], Answer], tasks: Sequence[Task], threads: int) -> Any:
    if threads <= 1:
        yield from map(job, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Answer]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(job, task))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass
class _Parcel:
    """A job that travels between workers as the same bytes.

    Dask would send its arrays as buffers at any alignment, and NumPy rounds differently on unaligned ones.
    """

    packed: bytes

    def __reduce__(self) -> tuple[type["_Parcel"], tuple[bytes]]:
        return _Parcel, (self.packed,)

    @cached_property
    def job(self) -> Callable[[Any], Any]:
        return pickle.loads(self.packed)


def _run_remotely(parcel: _Parcel, task: Any) -> Any:
    _controller().limit(limits=1, user_api="blas")  # left in force: a worker's other threads run our tasks too
    return parcel.job(task)


def _on_cluster(job: Callable[[Task], Answer], tasks: Sequence[Task], address: str) -> Any:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise StatReportError('A scheduler needs Dask: install statreport with its extra "[cluster]".') from None
    remedy = "Check the address and the cluster, or leave scheduler out to use this machine."
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as failure:
        raise StatReportError(f"No Dask scheduler answers at {address} ({failure}). {remedy}") from None
    with client:
        try:
            # As a task, not scattered data, the design is sent once and can be rebuilt if its worker dies.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                shared = client.submit(_Parcel, pickle.dumps(job), pure=False)
            for future in [client.submit(_run_remotely, shared, task, pure=False) for task in tasks]:
                yield _await(client, future)
        except (OSError, KilledWorker, ImportError, CancelledError) as failure:
            raise StatReportError(
                f"The Dask cluster at {address} did not finish the work ({failure!r}). Its workers need the same "
                f"version of statreport. {remedy}"
            ) from None


def _await(client: Any, future: Any) -> Any:
    idle = 0
    while True:
        try:
            return future.result(timeout=2)
        except TimeoutError:
            idle = 0 if client.nthreads() else idle + 2
            if idle >= WORKER_SECONDS:
                raise OSError(f"no worker for {WORKER_SECONDS} seconds") from None
