"""Running fixed tasks on threads or on a Dask cluster. The tasks never depend on where they run."""

import ctypes
import os
import pickle
import platform
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from statreport.errors import StatReportError
from statreport.system.extras import require
from statreport.system.process import CHANGING_SETTINGS
from statreport.version import __version__

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and their total."""
Task = TypeVar("Task")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 4
WORKER_SECONDS = 30
SMALL_DESIGN = 30_000
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
"""As in malloc.h."""
REMEDY = "Check the address and the cluster, or leave scheduler out to use this machine."


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


class _SharedLimit:
    """For a BLAS with one limit for the whole process: the first run in sets it, and the last one out restores it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders = 0
        self._limiter: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._on_a_passing_thread(self._limit)
            self._holders += 1

    def __exit__(self, *failure: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._on_a_passing_thread(self._limiter.restore_original_limits)

    def _limit(self) -> None:
        self._limiter = _controller().limit(limits=1, user_api="blas")

    @staticmethod
    def _on_a_passing_thread(change: Callable[[], None]) -> None:
        """While a thread that has set OpenBLAS's limit lives, threadpoolctl ignores every other."""
        thread = threading.Thread(target=change)
        thread.start()
        thread.join()


_SHARED_LIMIT = _SharedLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently with more threads, and would compete with ours. Some have a limit for each thread."""
    controller = _controller()
    with _SHARED_LIMIT, controller.limit(limits=1, user_api="blas"):
        yield


@cache
def _keep_freed_memory() -> None:
    """Once it has freed one large block, glibc reuses smaller ones rather than fault in fresh pages for each array."""
    np.empty(30 << 20, np.uint8)


@cache
def _keep_freed_memory_in_worker() -> None:
    """Dask starts its workers with MALLOC_TRIM_THRESHOLD_, which stops glibc from adapting as above.

    Every array past 128 kB would then be mapped afresh. So the limits that it would have reached are set outright.
    """
    _keep_freed_memory()
    if "MALLOC_TRIM_THRESHOLD_" in os.environ and platform.libc_ver()[0] == "glibc":
        for parameter, size in ((M_MMAP_THRESHOLD, 32 << 20), (M_TRIM_THRESHOLD, 64 << 20), (M_TOP_PAD, 64 << 20)):
            ctypes.CDLL(None).mallopt(parameter, size)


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

    def within(self, before: int, total: int) -> "Workers":
        """For a part of a stage, whose progress counts from the steps `before` it."""
        shown = self.progress
        return replace(self, progress=lambda stage, done, _: shown(stage, before + done, total)) if shown else self

    def of_model(self, name: str) -> "Workers":
        """Its progress names the model, where a study has several."""
        shown = self.progress
        return replace(self, progress=lambda stage, *steps: shown(f"{stage} ({name})", *steps)) if shown else self

    def sized(self, cells: int) -> "Workers":
        """On a small design, threads mostly wait for each other, so only those that were asked for are used."""
        return self if self.threads or cells >= SMALL_DESIGN else Workers(1, self.scheduler, self.progress)

    @property
    def thread_count(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return self.threads or min(cores, 8)

    def map(self, stage: str, job: Callable[[Task], Answer], tasks: Sequence[Task]) -> Iterator[Answer]:
        """The answers in order. For a cluster, `job` must pickle."""
        _keep_freed_memory()
        threads = min(self.thread_count, len(tasks))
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
class Parcel:
    """A job that travels between workers as the same bytes.

    Dask would send its arrays as buffers at any alignment, and NumPy rounds differently on unaligned ones.
    """

    packed: bytes

    def __reduce__(self) -> tuple[type["Parcel"], tuple[bytes]]:
        return Parcel, (self.packed,)

    @cached_property
    def job(self) -> Callable[[Any], Any]:
        return pickle.loads(self.packed)


def _run_remotely(parcel: Parcel, task: Any) -> Any:
    _keep_freed_memory_in_worker()
    with one_blas_thread():
        return parcel.job(task)


def remote_functions() -> tuple[Callable[[], None], Callable[[Parcel, Any], Any]]:
    """A check of a worker's version, and a task that makes it first, for workers that join later.

    Local functions travel as their code, so they run on a worker with any release of statreport, or with none.
    """
    expected = __version__

    def check_version() -> None:
        from statreport.version import __version__ as installed

        if installed != expected:
            raise ImportError(f"a worker has statreport {installed}")

    def run_checked(parcel: Parcel, task: Any) -> Any:
        check_version()
        return _run_remotely(parcel, task)

    return check_version, run_checked


def _connect(address: str) -> Any:
    distributed = require("cluster")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as failure:  # Dask raises all of these
        if address.startswith(("tls://", "wss://")):
            raise StatReportError(
                f"No encrypted connection could be made to the Dask scheduler at {address}. It needs your "
                "certificates in Dask's configuration: ca-file, client.cert and client.key under "
                f"distributed.comm.tls. {REMEDY}"
            ) from failure
        raise StatReportError(f"No Dask scheduler answers at {address} ({failure}). {REMEDY}") from None


def _on_cluster(job: Callable[[Task], Answer], tasks: Sequence[Task], address: str) -> Any:
    run_checked = remote_functions()[1]
    with connected(address) as client:
        # As a task, not scattered data, the design is sent once and can be rebuilt if its worker dies.
        with CHANGING_SETTINGS, warnings.catch_warnings(action="ignore", category=UserWarning):
            shared = client.submit(Parcel, pickle.dumps(job), pure=False)
        for future in [client.submit(run_checked, shared, task, pure=False) for task in tasks]:
            yield awaited(client, future)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of workers that have this release. The cluster's failures become refusals."""
    check_version = remote_functions()[0]
    with _connect(address) as client:
        from distributed import KilledWorker

        try:
            # Any other fault, such as a worker that is just leaving, is for the tasks to meet or to outlive.
            for answer in client.run(check_version, on_error="return").values():
                if isinstance(answer, ImportError):
                    raise answer
            yield client
        except ImportError as failure:
            raise StatReportError(
                f"The workers of the Dask cluster at {address} need statreport {__version__}, as here ({failure}). "
                "Install it on each of them, or leave scheduler out to use this machine."
            ) from None
        except (OSError, KilledWorker, CancelledError, RuntimeError) as failure:
            raise StatReportError(
                f"The Dask cluster at {address} did not finish the work ({failure!r}). Its scheduler and workers need "
                f"the same versions of Python, Dask and statreport as this machine. {REMEDY}"
            ) from None


def awaited(client: Any, future: Any) -> Any:
    idle = 0
    while True:
        try:
            return future.result(timeout=2)
        except TimeoutError:
            idle = 0 if client.nthreads() else idle + 2
            if idle >= WORKER_SECONDS:
                raise OSError(f"no worker for {WORKER_SECONDS} seconds") from None
