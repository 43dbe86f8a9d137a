"""Conversations in parallel, each worker with a world of its own."""

import itertools
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from hookreplay.plan.plan import Step
from hookreplay.run.worker import Player
from hookreplay.shim.recorder import IN_REPLAY
from hookreplay.system import process
from hookreplay.world.stage import Stage


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="hookreplay-")).resolve()
    try:
        yield folder
    finally:
        try:
            _remove(folder)
        except KeyboardInterrupt:
            _remove(folder)
            raise


def for_each(
    stage: Stage,
    conversations: Sequence[Sequence[Step]],
    work: Callable[[Player, Sequence[Step]], None],
    prefix: str = "w",
) -> None:
    """No process is left when this returns or raises. `prefix` tells one set of worlds from another."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = 1 if stage.options.in_place else min(stage.options.jobs or cores, len(conversations)) or 1
    # The longest goes first, so that no worker is left alone with it at the end.
    waiting = sorted(conversations, key=len)
    launcher, numbers, lock = process.Launcher(), itertools.count(), threading.Lock()

    def worker() -> None:
        try:
            player = Player(stage, f"{stage.scratch}/{prefix}{next(numbers):03}", launcher)
            while not launcher.stopped:
                with lock:
                    if not waiting:
                        return
                    steps = waiting.pop()
                work(player, steps)
        except process.Stopped:
            pass
        except BaseException:
            launcher.stop()
            raise

    try:
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for future in [pool.submit(worker) for _ in range(jobs)]:
                    future.result()
            finally:
                launcher.stop()
    finally:
        process.end_strays(f"{IN_REPLAY}={stage.scratch}/")
    launcher.close()


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # A hook may have left a folder that cannot be listed or emptied.
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)
