"""Taking a figure, and holding it against its goal."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
CORES = os.cpu_count()
MISSED = []
"""The name of each figure that has missed its goal."""

# A child's peak starts at its parent's size, so a small process does the starting.
_WITH_USAGE = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(code, used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


@dataclass(frozen=True)
class Usage:
    """What one command took."""

    seconds: float
    cpu_seconds: float
    """With those of the processes that it started."""
    megabytes: float
    """The largest resident size of any one of them."""


def show(name, value, target, unit="x", at_least=False):
    is_met = value >= target if at_least else value <= target
    if not is_met:
        MISSED.append(name)
    print(f"{name:<68}{value:>8.2f} {unit:<7} target {target:<6g} {'met' if is_met else 'MISSED'}", flush=True)


def seconds(argv, payload=b"", env=None):
    began = time.perf_counter()
    subprocess.run(list(map(str, argv)), input=payload, stdout=subprocess.DEVNULL, env=env, check=True)
    return time.perf_counter() - began


def usage(argv, exit_code=0):
    """A run that ends with another exit code did other work, so it gives no figure."""
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", _WITH_USAGE, *map(str, argv)], stdout=subprocess.PIPE, check=True)
    code, cpu_seconds, peak = done.stdout.split()
    if int(code) != exit_code:
        raise subprocess.CalledProcessError(int(code), argv)
    peak_bytes = int(peak) * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.perf_counter() - began, float(cpu_seconds), peak_bytes / 1e6)


def medians(rounds, *measures):
    """Taken in turn, so that a change in the machine's load meets them all."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(figures) for figures in zip(*taken, strict=True)]


def scan_seconds(top):
    """The least that it takes to see whether any file in a folder has changed."""
    began = time.perf_counter()
    pending = [top]
    while pending:
        for entry in os.scandir(pending.pop()):
            entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
    return time.perf_counter() - began
