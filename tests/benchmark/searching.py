"""What a search costs, on one Python guard."""

import json
import sys
from pathlib import Path

from benchmark.measuring import medians, show, usage
from benchmark.setups import settings

GUARD = r"""
import json, re, sys

RULES = {
    r"\brm\s+-[a-z]*r[a-z]*f?\s+(/|~|\*)": "deletes too much",
    r"git\s+push\b.*(--force|-f)\b": "rewrites shared history",
    r"git\s+(reset\s+--hard|clean\s+-[a-z]*f)": "loses work",
    r"(curl|wget)\b[^|]*\|\s*(ba)?sh": "runs a download",
    r"chmod\s+(-R\s+)?777": "opens files to all",
    r"\.env\b(?!\.example)": "reads secrets",
}
command = json.load(sys.stdin).get("tool_input", {}).get("command", "")
for pattern, reason in RULES.items():
    if re.search(pattern, command):
        print(f"Blocked: this {reason}", file=sys.stderr)
        sys.exit(2)
"""
# The command, which here spends its whole budget, and notes the CPU time of all that mines and writes events.
WITH_WRITING_TIME = """
import pathlib, sys, time
from hookreplay.cli.main import main
from hookreplay.search.stopping import Stopping
from hookreplay.search.targets import TargetFinder
from hookreplay.search.writing.writer import Writer

Stopping.end = lambda self, *waiting: sys.maxsize
spent = []

def timed(method):
    def call(*arguments, **keywords):
        began = time.thread_time()
        result = method(*arguments, **keywords)
        spent.append(time.thread_time() - began)
        return result
    return call

for owner, name in ((TargetFinder, "targets"), (Writer, "__init__"), (Writer, "attempts"), (Writer, "learn")):
    setattr(owner, name, timed(getattr(owner, name)))
code = main()
pathlib.Path("../writing-seconds").write_text(str(sum(spent)))
sys.exit(code)
"""


def search(budget=1000):
    # The sides differ in their text and not in what they do, so no time goes into shrinking.
    Path("old.py").write_text(GUARD)
    Path("new.py").write_text(GUARD.replace("(--force|-f)", "(-f|--force)"))
    fleet, dispatcher = settings("old.json", ["python3 old.py"]), settings("new.json", ["python3 new.py"])

    def run(events, warmth):
        # The usual packs would hide the cost of the search itself.
        flags = ["--pack", "retries", "--budget", events, warmth, "--json-out", "../report.json"]
        taken = usage([sys.executable, "-c", WITH_WRITING_TIME, "--fleet", fleet, "--dispatcher", dispatcher, *flags])
        tried = json.loads(Path("../report.json").read_text())["search"]["tried"]
        assert tried == events, f"the search tried {tried} events of {events}"
        return taken

    warm, cold = medians(3, lambda: run(budget, "--warm").seconds, lambda: run(budget, "--no-warm").seconds)
    writing = float(Path("../writing-seconds").read_text())
    long = run(10 * budget, "--warm")
    show(f"a search of {budget:,} events: cold against warm", cold / warm, 5, at_least=True)
    show("making those events, against running them cold", writing / (cold - writing), 0.1)
    show(f"a search of {10 * budget:,} events: peak memory", long.megabytes, 300, "MB")
