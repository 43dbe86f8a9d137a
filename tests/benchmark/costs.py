"""Costs that could grow faster than their cause: many hooks, long texts, many mismatches, a large project."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from benchmark.measuring import CORES, medians, scan_seconds, seconds, show, usage
from benchmark.setups import corpus, many_files, replay, settings

# Prints about as many bytes as it is told. No id is ever the same twice, and `changed` really differs.
NOISY_HOOK = """
import json, os, random, sys
shape, size, word = sys.argv[1], int(sys.argv[2]), sys.argv[3]
ids = [os.urandom(6).hex() + "a1" for _ in range(size // 40)]
lines = [f"checked {number:06} as {id} {word}" for number, id in enumerate(ids)]
if shape == "lines":
    print("\\n".join(lines))
elif shape == "one line":
    print(" ".join(lines))
elif shape == "repetitive":
    print(f"{word} {os.getpid()} " * (size // 16))
elif shape == "JSON":
    print(json.dumps([{"id": id, "was": word} for id in ids]))
else:
    names = [f"{word}-{number:06}" for number in range(size // 16)]
    print(*random.sample(names, len(names)))
"""
MAIN = "from hookreplay.cli.main import main; raise SystemExit(main())"
# No flag stops the watching, so this takes it out.
WITHOUT_WATCHING = """
from hookreplay.world.calls import naming, watching
watching.named_by = lambda *_: naming.Named(frozenset(), frozenset(), {}, False, False, frozenset())
watching.CallWatch.variables = lambda *_: {}
"""
# By shape: the exit code. So long a shuffle is not taken for noise, and leaves the row unchecked.
SHAPES = {"lines": 0, "one line": 0, "repetitive": 0, "JSON": 0, "shuffled": 2}


def _prints(**fields):
    return f"echo {shlex.quote(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', **fields}}))}"


def hooks():
    folder = corpus(1)
    kinds = {
        "block": lambda number: f"echo reason {number} >&2; exit 2",
        "add context": lambda number: _prints(permissionDecision="allow", additionalContext=f"note {number}"),
        "rewrite": lambda number: _prints(permissionDecision="allow", updatedInput={"command": f"ls {number}"}),
    }
    for kind, command in kinds.items():
        taken = []
        for count in (4, 40):
            side = settings("side.json", map(command, range(count)))
            taken.append(usage(replay(folder, side, side)).cpu_seconds)
        show(f"one event, 40 hooks that all {kind} against 4: CPU", taken[1] / taken[0], 10)


def calls(events=300):
    """The guard names programs, so stand-ins are made for it, but it starts none."""
    folder = corpus(events, conversations=20)
    Path("guard.sh").write_text("grep -qE 'npm publish|git push|curl|docker' && exit 2\nexit 0\n")
    side = settings("side.json", ["sh guard.sh"])
    arguments = replay(folder, side, side)[1:]

    def run(preamble):
        return lambda: usage([sys.executable, "-c", f"{preamble}\n{MAIN}", *arguments]).cpu_seconds

    watched, unwatched = medians(3, run(""), run(WITHOUT_WATCHING))
    show("hooks that start no program, watched against unwatched: CPU", watched / unwatched, 1.1)


def noise(size=1_000_000):
    folder = corpus(1)
    Path("noisy.py").write_text(NOISY_HOOK)

    def run(shape, length, word, exit_code):
        fleet, dispatcher = (shlex.join(["python3", "noisy.py", shape, str(length), said]) for said in ("fine", word))
        return usage(replay(folder, fleet, dispatcher, "--json-out", "../report.json"), exit_code)

    cases = {shape: (shape, "fine", exit_code) for shape, exit_code in SHAPES.items()}
    cases["lines that all differ"] = ("lines", "bad", 1)
    peaks = []
    for name, (shape, word, exit_code) in cases.items():
        short, long = (run(shape, length, word, exit_code) for length in (size // 10, size))
        show(f"noise, {name}: {size:,} bytes against a tenth: CPU", long.cpu_seconds / short.cpu_seconds, 11)
        peaks.append(long.megabytes)
    show(f"noise in {size:,} bytes: peak memory, in the worst shape", max(peaks), 200, "MB")


def mismatches(events=1000):
    folder = corpus(events, conversations=events // 10)
    fleet = settings("fleet.json", ["echo not allowed >&2; exit 2"])
    faulty = settings("faulty.json", [_prints(additionalContext="go ahead")])

    def run(dispatcher, exit_code):
        return lambda: usage(replay(folder, fleet, dispatcher, "--json-out", "../report.json"), exit_code).seconds

    passing, failing = medians(3, run(fleet, 0), run(faulty, 1))
    show(f"{events:,} events that all mismatch, against as many that match", failing / passing, 2.5)


def project(files=20_000, conversations=200):
    folder = corpus(conversations, conversations=conversations)
    many_files("big", files)
    copy = seconds(["cp", "-a", "big", "../copy"]) + seconds(["rm", "-r", "../copy"])
    [scan] = medians(9, lambda: scan_seconds("big"))
    taken = usage(replay(folder, "touch new", "touch new", "--cwd", "big"))
    floor = CORES * copy + 2 * conversations * scan
    name = f"{files:,} files, {conversations} conversations"
    show(f"{name}: against the bare copies and scans", taken.seconds / floor, 1.5)
    show(f"{name}: peak memory", taken.megabytes, 300, "MB")


def page():
    """The HTML report's browser test, at a size that is too slow for the suite. A skip counts as a miss."""
    tests = Path(__file__).parent.parent / "report/test_html.py"
    argv = [sys.executable, "-m", "pytest", "-q", tests, "-k", "by_keyboard"]
    done = subprocess.run(argv, env=os.environ | {"HOOKREPLAY_TEST_ROWS": "10000"}, capture_output=True, text=True)
    show("reviews of 10,000 rows in a browser that pass", int("1 passed" in done.stdout), 1, "reviews", at_least=True)
