"""Work in parallel, each worker with a world of its own."""

import itertools
import os
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from hookreplay.model.stage_settings import RunOptions
from hookreplay.run.runner import WARM_CODE
from hookreplay.run.worker import Worker
from hookreplay.shim.recorder import IN_REPLAY
from hookreplay.system import open_files, process
from hookreplay.system.process import Spawner
from hookreplay.system.requests import Stopped
from hookreplay.system.threads import end_work
from hookreplay.system.warm import assigning
from hookreplay.world.stage import Stage

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Pool:
    """Keeps its workers from one `map` to the next, since a world costs more to make than to reset."""

    def __init__(self, stage: Stage, options: RunOptions, spawner: Spawner, name: str) -> None:
        self._stage = stage
        self._options = options
        self._spawner = spawner
        self._name = name
        self._cold_hooks: set[str] = set()
        self._numbers = itertools.count()
        self._workers: list[Worker] = []
        self._idle = queue.LifoQueue[Worker]()
        self._jobs = options.jobs or 1

    def map(
        self,
        work: Callable[[Worker, Item], Outcome],
        items: Iterable[Item],
        on_outcome: Callable[[Outcome], None] = lambda outcome: None,
    ) -> list[Outcome]:
        """The outcomes are in the order of the items. The first error ends all other work, and the pool with it.

        `on_outcome` gets each in that order too, in the caller's thread, while the workers go on with later items.
        """
        waiting = deque(enumerate(items))
        count = len(waiting)
        finished = queue.SimpleQueue[tuple[int, Outcome] | BaseException]()
        busy_thread_ids: set[int] = set()

        def work_off() -> None:
            try:
                busy_thread_ids.add(threading.get_ident())
                with self.lend() as worker:
                    for index, item in _taken_from(waiting):
                        if self._spawner.stopped:
                            raise Stopped
                        finished.put((index, work(worker, item)))
            except BaseException as error:
                finished.put(error)
            finally:
                busy_thread_ids.discard(threading.get_ident())

        outcomes = []
        with ThreadPoolExecutor(self._jobs) as threads:
            try:
                for _ in range(min(self._jobs, count)):
                    threads.submit(work_off)
                for outcome in _in_order(finished, count):
                    on_outcome(outcome)
                    outcomes.append(outcome)
            except BaseException:
                self._spawner.stop()
                end_work(busy_thread_ids)
                raise
        return outcomes

    @contextmanager
    def lend(self) -> Iterator[Worker]:
        """A worker for the caller's own thread."""
        worker = self._worker()
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def keep_cold(self, hook: str) -> None:
        """From now on every worker starts the hooks of that name cold, on either side. Any thread may call this."""
        self._cold_hooks.add(hook)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._spawner.close()

    def _worker(self) -> Worker:
        try:
            return self._idle.get_nowait()
        except queue.Empty:
            root = f"{self._stage.scratch}/{self._name}{next(self._numbers):03}"
            worker = Worker(self._stage, root, self._spawner, self._options, self._cold_hooks)
            self._workers.append(worker)
            return worker


@contextmanager
def open_pool(stage: Stage, options: RunOptions, name: str = "w") -> Iterator[Pool]:
    """No process is left when the block ends. `name` tells the worlds of one pool from those of another."""
    open_files.raise_limit()
    # There is only one real project to run in.
    jobs = 1 if stage.is_in_place else options.jobs or _cores()
    # In place, no turn can begin again. A shifted clock is set as a process starts. On macOS a fork is not safe.
    is_warm = options.warm and not stage.is_in_place and not stage.clock and sys.platform == "linux"
    if is_warm:
        assigning.install(stage.scratch / WARM_CODE)
    pool = Pool(stage, replace(options, jobs=jobs, warm=is_warm), Spawner(), name)
    try:
        yield pool
    finally:
        pool.close()
        process.end_strays(f"{IN_REPLAY}={stage.scratch}/")


def _taken_from(waiting: deque[Item]) -> Iterator[Item]:
    """Other threads take from it too."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def _in_order(finished: queue.SimpleQueue[tuple[int, Outcome] | BaseException], count: int) -> Iterator[Outcome]:
    """Yields that many outcomes by their numbers. An error is raised as soon as it arrives."""
    early: dict[int, Outcome] = {}
    for wanted in range(count):
        while wanted not in early:
            arrived = finished.get()
            if isinstance(arrived, BaseException):
                raise arrived
            index, outcome = arrived
            early[index] = outcome
        yield early.pop(wanted)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
