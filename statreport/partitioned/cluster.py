"""Where the tasks run: on Dask's threads in this process, or on a cluster. No answer depends on which."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from statreport.system.extras import require
from statreport.system.workers import Parcel, Workers, awaited, connected, remote_functions

FAN_IN = 8


def task(function: Callable[..., Any], *arguments: Any, outputs: int | None = None) -> Any:
    """A call that is yet to be made. Its arguments are other tasks, or small and plain."""
    from dask.delayed import delayed

    return delayed(function, pure=False, nout=outputs)(*arguments)


def folded(join: Callable[..., Any], tasks: Sequence[Any], *shared: Any) -> Any:
    """join(*shared, *answers) over a tree of fixed shape, so that rounding does not follow the order of finishing."""
    while len(tasks) > 1:
        tasks = [task(join, *shared, *tasks[start : start + FAN_IN]) for start in range(0, len(tasks), FAN_IN)]
    return tasks[0]


@dataclass(frozen=True)
class Cluster:
    workers: Workers
    client: Any = None

    def shared(self, value: Any) -> Any:
        """A task that gives the value. It is sent once, and is made again if its worker dies."""
        return task(pickle.loads, pickle.dumps(value))

    def calls(
        self, job: Callable[..., Any], arguments: Sequence[Sequence[Any]], outputs: int | None = None
    ) -> list[Any]:
        """Tasks for job(*each), which check the worker's release and use one BLAS thread."""
        parcel, run = task(Parcel, pickle.dumps(_Spread(job))), remote_functions()[1]
        return [task(run, parcel, list(each), outputs=outputs) for each in arguments]

    def compute(self, tasks: Sequence[Any]) -> list[Any]:
        if self.client:
            return [awaited(self.client, future) for future in self.client.compute(list(tasks))]
        from dask import base

        answers = base.compute(*tasks, scheduler="threads", num_workers=self.workers.thread_count)
        # As Dask sends them from a cluster: that can change an array's layout, by which NumPy rounds a product.
        return list(pickle.loads(pickle.dumps(answers, pickle.HIGHEST_PROTOCOL)))

    def keep(self, tasks: Sequence[Any]) -> list[Any]:
        """The same tasks, whose answers stay with the workers."""
        if self.client:
            return list(self.client.persist(list(tasks)))
        return [task(_Held(answer)) for answer in self.compute(tasks)]


class _Spread:
    def __init__(self, job: Callable[..., Any]) -> None:
        self.job = job

    def __call__(self, arguments: Sequence[Any]) -> Any:
        return self.job(*arguments)


class _Held:
    """Hides an answer from Dask, which would search it for tasks."""

    def __init__(self, answer: Any) -> None:
        self.answer = answer

    def __call__(self) -> Any:
        return self.answer


@contextmanager
def started(workers: Workers) -> Iterator[Cluster]:
    """The embedded Dask opens no port."""
    require("cluster")
    if not workers.scheduler:
        yield Cluster(workers)
        return
    with connected(workers.scheduler) as client:
        yield Cluster(workers, client)
