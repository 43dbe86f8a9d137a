"""Speed and memory, as ratios within one run; and the whole set of planted regressions."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import hookreplay
import planted

BIN = Path(sys.executable).parent
CORES = os.cpu_count()
PYTHON_HOOK = "import json, sys\nprint(json.dumps({'systemMessage': json.load(sys.stdin)['tool_name']}))\n"
START = [sys.executable, "-I", "-S", "-c", "pass"]
# A child's peak starts at its parent's size, so a small process does the starting.
PEAK = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
)


def show(name, value, target, unit="x", at_least=False):
    is_met = value >= target if at_least else value <= target
    print(f"{name:<62}{value:>8.2f} {unit:<7} target {target:<6g} {'met' if is_met else 'MISSED'}", flush=True)


def seconds(argv, payload=b"", env=None):
    began = time.perf_counter()
    subprocess.run(list(map(str, argv)), input=payload, stdout=subprocess.DEVNULL, env=env, check=True)
    return time.perf_counter() - began


def medians(rounds, *measures):
    """Taken in turn, so that a change in the machine's load meets them all."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*taken, strict=True)]


def seconds_and_megabytes(argv):
    began = time.perf_counter()
    peak = subprocess.run([sys.executable, "-c", PEAK, *map(str, argv)], stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - began, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def payload(number, conversations=20, size=300):
    fields = {"session_id": f"session-{number % conversations}", "cwd": "/home/user/project"}
    call = {"tool_name": "Bash", "tool_input": {"command": f"echo {number} " + "some text " * (size // 10)}}
    return json.dumps(fields | {"hook_event_name": "PreToolUse"} | call).encode()


def corpus(count, **shape):
    folder = Path(tempfile.mkdtemp(dir=".."))
    for number in range(count):
        hookreplay.record(payload(number, **shape), "hook", payload_dir=folder)
    return folder


def replay(folder, fleet, dispatcher, *flags):
    return [BIN / "hookreplay", "--payload-dir", folder, "--fleet", fleet, "--dispatcher", dispatcher, *flags]


def shim():
    numbers = iter(range(10**6, 10**7))

    def through_shim(**variables):
        env = os.environ | {f"CATSTACK_HOOK_PAYLOAD_{name}": str(value) for name, value in variables.items()}
        return lambda: seconds([BIN / "hookreplay-run", "cat"], payload(next(numbers)), env)

    start, bare, off, small, large = medians(
        200,
        lambda: seconds(START),
        lambda: seconds(["cat"], payload(0)),
        through_shim(),
        through_shim(DIR=corpus(2000), KEEP=2000),
        through_shim(DIR=corpus(20_000), KEEP=20_000),
    )
    show("shim, recording off: adds", (off - bare) / start, 0.25, "starts")
    show("shim, recording into a full folder of 2,000: adds", (small - bare) / start, 1.8, "starts")
    show("shim, KEEP=20000 against KEEP=2000", (large - bare) / (small - bare), 1.3)


def spawns():
    Path("hook.py").write_text(PYTHON_HOOK)
    for name, command, count, target in (("Python", "python3 hook.py", 300, 1.2), ("cat", "cat", 2000, 2.2)):
        folder = corpus(count)
        paths = "".join(f"{path}\n" for path in folder.glob("*.json")).encode() * 2
        xargs = ["xargs", "-P", CORES, "-n1", "sh", "-c", f'{command} <"$0"']
        ours = replay(folder, command, command, "--json-out", "../report.json")
        bare, replayed = medians(3, lambda: seconds(xargs, paths), lambda: seconds(ours))  # noqa: B023
        show(f"replay, {name} hooks, {count:,} payloads, against xargs -P", replayed / bare, target)


def warm():
    Path("hook.py").write_text(PYTHON_HOOK)
    folder = corpus(600)
    paths = "".join(f"{path}\n" for path in folder.glob("*.json")).encode() * 2
    xargs = ["xargs", "-P", CORES, "-n1", "sh", "-c", 'python3 hook.py <"$0"']
    ours = replay(folder, "python3 hook.py", "python3 hook.py", "--json-out", "../report.json", "--warm")
    bare, free, jailed = medians(
        3, lambda: seconds(xargs, paths), lambda: seconds(ours), lambda: seconds([*ours, "--sandbox"])
    )
    show("--warm, Python hooks, 600 payloads, against xargs -P", free / bare, 0.25)
    show("the same with --sandbox", jailed / bare, 0.25)


def warm_rows():
    pairs = [planted.Pair(seed, kind, in_python=True) for seed, kind in enumerate(planted.HARMLESS + planted.FAULTS)]
    with ProcessPoolExecutor(CORES) as pool:
        folders = [Path.cwd() / str(number) for number in range(len(pairs))]
        verdicts = list(pool.map(planted.Pair.is_the_same_warm, pairs, folders))
    differing = [pair for pair, is_same in zip(pairs, verdicts, strict=True) if not is_same]
    show(f"other rows warm than cold, in {len(pairs)} generated pairs", len(differing), 0, "pairs")
    print(*(f"  differs: {pair}\n" for pair in differing), sep="", end="")


def worlds():
    one, many = corpus(1), corpus(21, conversations=21)
    for number in range(10_000):
        Path(f"big/{number // 100}").mkdir(parents=True, exist_ok=True)
        Path(f"big/{number // 100}/{number}.txt").write_text("line\n" * 200)
    Path("empty").mkdir()

    def run(folder, project):
        return lambda: seconds(replay(folder, "touch new", "touch new", "--jobs", 1, "--cwd", project))

    copy, removal, scan, *taken = medians(
        5,
        lambda: seconds(["cp", "-a", "big", "../copy"]),
        lambda: seconds(["rm", "-r", "../copy"]),
        lambda: _scan("big"),
        *(run(folder, project) for folder in (one, many) for project in ("big", "empty")),
    )
    first, later = taken[0] - taken[1], taken[2] - taken[3]
    reset = (later - first) / 40
    show("10,000 files: one worker's copy, against cp -a and rm -r", (first - 2 * reset) / (copy + removal), 2)
    show("10,000 files: one reset, against a scan with os.scandir", reset / scan, 1.5)


def _scan(top):
    began, pending = time.perf_counter(), [top]
    while pending:
        for entry in os.scandir(pending.pop()):
            entry.stat(follow_symlinks=False)
            pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return time.perf_counter() - began


def baseline():
    folder = corpus(100)
    for number in range(8):
        Path(f"hook{number}.py").write_text(PYTHON_HOOK)
    Path("dispatch.py").write_text(PYTHON_HOOK.replace("['tool_name']", "['tool_name'] * 8"))
    hooks = [{"type": "command", "command": f"python3 hook{number}.py"} for number in range(8)]
    Path("fleet.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": hooks}]}}))
    seconds([BIN / "hookreplay", "--payload-dir", folder, "--fleet", "fleet.json", "--save-baseline", "base.jsonl"])
    both, saved = (seconds(replay(folder, fleet, "python3 dispatch.py")) for fleet in ("fleet.json", "base.jsonl"))
    show("8 Python hooks: both sides, against gating from a baseline", both / saved, 4, at_least=True)


def transcript():
    with open("transcript.jsonl", "w") as file:
        while file.tell() < 200e6:
            row = {"sessionId": "s", "cwd": "/p", "timestamp": "2026-01-01T00:00:00Z"}
            call = {"type": "tool_use", "id": str(file.tell()), "name": "Read", "input": {"file_path": "/p/a"}}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": "some text\n" * 1000}
            print(json.dumps(row | {"type": "assistant", "message": {"content": [call]}}), file=file)
            print(json.dumps(row | {"type": "user", "message": {"content": [result]}}), file=file)
    _, peak = seconds_and_megabytes([BIN / "hookreplay", "import", "transcript.jsonl", "--payload-dir", "../imported"])
    show("importing a 200 MB transcript: peak memory", peak, 150, "MB")


def scale():
    for label, size in (("300 bytes", 300), ("100 KB", 100_000)):
        taken = []
        for count in (2000, 20_000):
            folder = corpus(count, size=size)
            taken.append(seconds_and_megabytes(replay(folder, "wc -c", "wc -c", "--json-out", "../report.json")))
            shutil.rmtree(folder)
        show(f"payloads of {label}: 20,000 events against 2,000", taken[1][0] / taken[0][0], 11)
        show(f"payloads of {label}: peak memory at 20,000 events", taken[1][1], 300, "MB")


def help_():
    click = [sys.executable, "-c", "import click"]
    bare, ours = medians(60, lambda: seconds(click), lambda: seconds([BIN / "hookreplay", "--help"]))
    show("hookreplay --help, against importing click", ours / bare, 1.5)


def regressions():
    faulty = planted.pairs(range(15))
    pairs = faulty + [planted.Pair(seed, kind) for seed in range(15, 50) for kind in planted.HARMLESS]
    with ProcessPoolExecutor(CORES) as pool:
        folders = [Path.cwd() / str(number) for number in range(len(pairs))]
        verdicts = list(pool.map(planted.Pair.is_judged_rightly, pairs, folders))
    for name, kinds in (("false passes", planted.FAULTS), ("false fails", planted.HARMLESS)):
        judged = [(pair, is_right) for pair, is_right in zip(pairs, verdicts, strict=True) if pair.kind in kinds]
        wrong = [pair for pair, is_right in judged if not is_right]
        show(f"{name} in {len(judged)} generated pairs", len(wrong), 0, "pairs")
        print(*(f"  wrong: {pair}\n" for pair in wrong), sep="", end="")


PARTS = {
    part.__name__.rstrip("_"): part
    for part in (shim, spawns, warm, warm_rows, worlds, baseline, transcript, scale, help_, regressions)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"no part {shlex.join(unknown)}; there are {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            for folder in ("home", "project"):
                Path(scratch, folder).mkdir()
            os.chdir(f"{scratch}/project")
            os.environ.pop("CATSTACK_HOOK_PAYLOAD_DIR", None)
            os.environ.pop("PYTHONPATH", None)
            os.environ.update(HOME=f"{scratch}/home", CATSTACK_HOOK_PAYLOAD_KEEP="100000")
            os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
            PARTS[name]()
