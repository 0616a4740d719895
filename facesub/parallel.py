"""One way to spread work: in this process, over local workers, or over a Dask cluster."""

import itertools
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from facesub.errors import DataError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 5


def _unwatched(results: Iterator[Any], label: str, total: int | None) -> Iterator[Any]:
    return results


@dataclass(frozen=True)
class Workers:
    """Where work runs. Every worker computes on one thread, so results are the same anywhere."""

    jobs: int = 1
    scheduler: str | None = None
    watch: Callable[[Iterator[Any], str, int | None], Iterator[Any]] = _unwatched
    """Wraps the stream of results, given a label and a total: the place for a progress bar."""

    def map(
        self,
        task: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Iterable[Item],
        label: str = "Working",
        total: int | None = None,
    ) -> Iterator[Result]:
        """Yield `task(shared, item)` for each item, in order, reading only a few items ahead.

        `shared` goes to each worker once. `task` must be a module-level function.
        """
        if total is None and hasattr(items, "__len__"):
            total = len(items)  # type: ignore[arg-type]
        return self.watch(self._results(task, shared, iter(items)), label, total)

    def _results(self, task: Callable, shared: Any, items: Iterator[Any]) -> Iterator[Any]:
        head = list(itertools.islice(items, self.jobs))
        items = itertools.chain(head, items)
        if self.scheduler is not None:
            yield from _on_cluster(task, shared, items, self.scheduler)
        elif len(head) > 1:
            yield from _on_processes(task, shared, items, len(head))
        else:
            yield from (task(shared, item) for item in items)


SERIAL = Workers()


def _in_order(submit: Callable, items: Iterator[Any], ahead: int) -> Iterator[Any]:
    pending = deque(submit(item) for item in itertools.islice(items, ahead))
    while pending:
        result = pending.popleft().result()
        pending.extend(submit(item) for item in itertools.islice(items, 1))
        yield result


def _one_thread() -> None:
    import cv2
    import threadpoolctl

    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)


_worker_shared: Any = None


def _start_worker(shared: Any) -> None:
    global _worker_shared
    _worker_shared = shared
    _one_thread()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run_in_worker(task: Callable, item: Any) -> Any:
    return task(_worker_shared, item)


def _on_processes(task: Callable, shared: Any, items: Iterator[Any], jobs: int) -> Iterator[Any]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A forked worker starts in milliseconds and shares the gallery's memory.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (shared,))
    try:
        yield from _in_order(lambda item: pool.submit(_run_in_worker, task, item), items, 3 * jobs)
    except BrokenProcessPool as error:
        raise DataError("a worker died, perhaps out of memory; try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _run_on_cluster(task: Callable, shared: Any, item: Any) -> Any:
    _one_thread()
    return task(shared, item)


def _on_cluster(task: Callable, shared: Any, items: Iterator[Any], address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise DataError("--scheduler needs Dask: install facesub's `cluster` extra") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise DataError(f"{address}: no Dask scheduler answers there") from error
    with client:
        (held,) = client.scatter([shared], broadcast=True, hash=False)
        yield from _in_order(
            lambda item: client.submit(_run_on_cluster, task, held, item, pure=False),
            items,
            3 * max(1, sum(client.nthreads().values())),
        )
