"""Long pieces of work on threads of their own, each of which shares out its stages in turn."""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial

from statreport.system.workers import Answer, Task, Workers, one_blas_thread

LARGE_DESIGN = 5_000_000
"""From so many cells, an analysis keeps the threads busy by itself, and several at once would multiply the memory."""
WAITING_THREADS = 8


class _Abandoned(BaseException):
    """No handler of an analysis's failures may take it for one."""


def side_by_side(
    workers: Workers, cells: int, job: Callable[[Task, Workers], Answer], tasks: Sequence[Task]
) -> list[Answer]:
    """The answers in order, or the failure of the first task that fails, as in series.

    The progress shown is that of the first unfinished task. After a failure, the others end at their next step.
    """
    threads = workers.threads or (WAITING_THREADS if workers.scheduler else workers.sized(cells).thread_count)
    threads = min(threads, len(tasks))
    if threads <= 1 or cells >= LARGE_DESIGN:
        return [job(task, workers) for task in tasks]
    _unlock_cached_properties()
    answers: list[Answer] = []
    showing, abandoned = threading.Lock(), threading.Event()

    def note(place: int, stage: str, done: int, total: int) -> None:
        if abandoned.is_set():
            raise _Abandoned
        with showing:
            if place <= len(answers):
                workers.announce(stage, done, total)

    def run(place: int) -> Answer:
        share = workers.threads and workers.threads // threads
        with one_blas_thread():
            return job(tasks[place], replace(workers, threads=share, progress=partial(note, place)))

    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(run, place) for place in range(len(tasks))]
        try:
            for future in futures:
                answers.append(future.result())  # noqa: PERF401 (the progress reads its length meanwhile)
        except BaseException:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
            raise
    return answers


def _unlock_cached_properties() -> None:
    """Before Python 3.12 each has one lock for all instances, at which two analyses could wait for each other."""
    if sys.version_info >= (3, 12):
        return
    for name, module in list(sys.modules.items()):
        if name.startswith("statreport."):
            kinds = [kind for kind in list(vars(module).values()) if isinstance(kind, type) and kind.__module__ == name]
            for attribute in (attribute for kind in kinds for attribute in list(vars(kind).values())):
                if isinstance(attribute, cached_property):
                    vars(attribute)["lock"] = nullcontext()
