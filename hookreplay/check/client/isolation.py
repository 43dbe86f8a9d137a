"""Running a real Claude Code so that it finds nothing of the user's: no settings, no key and no network."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from hookreplay.check.client import mock
from hookreplay.check.client.mock import Heard, Script
from hookreplay.errors import HookreplayError
from hookreplay.sandbox.back_ends import Mount, Sandbox
from hookreplay.sandbox.finding import find_sandbox
from hookreplay.sandbox.jail import LastingJail
from hookreplay.support.jsonvalue import Object
from hookreplay.system.requests import Request

_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
)
_ARGUMENTS = ("-p", "Go.", "--allowedTools", "Bash,Write", "--permission-mode", "default")
_INSTALLED_IN = Path(__file__).parents[3]
# For the mock to start, and to say what it heard.
_MARGIN = 30


def sandbox_for_client() -> Sandbox:
    sandbox = find_sandbox()
    if not sandbox.has_loopback:
        raise HookreplayError(
            f"--client talks to a mock on loopback, which {sandbox.name} does not allow; "
            "run it where bubblewrap works, or pass --no-sandbox"
        )
    return sandbox


def run_client(
    program: str, project: Path, calls: Sequence[tuple[str, Object]], scratch: Path, sandbox: Sandbox | None
) -> Heard:
    """The client executes the calls, so they must never come from a corpus, a pack or a search.

    `project` lies within `scratch`. In the sandbox, nothing else can be written, and the only network is loopback.
    """
    home, temporary = scratch / "client-home", scratch / "client-tmp"
    home.mkdir()
    temporary.mkdir()
    env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "ANTHROPIC_API_KEY": "dummy"}
    env |= dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), str(temporary))
    env |= dict.fromkeys(_QUIET, "1")
    script = Script([program, *_ARGUMENTS], str(project), env, list(calls))
    if not sandbox:
        return mock.converse(script)
    argv = (sys.executable, "-m", mock.__name__)
    mounts = [Mount(str(scratch), str(scratch), is_writable=True), Mount(str(temporary), "/dev/shm", is_writable=True)]
    own_env = {"PYTHONPATH": str(_INSTALLED_IN)}
    stdin = json.dumps(asdict(script)).encode()
    with closing(LastingJail(sandbox, mounts, env["PATH"].split(os.pathsep))) as jail:
        request = Request(argv, str(home), own_env, stdin, False, mock.TIME_LIMIT + _MARGIN)
        [capture], _ = jail.run([request])
    stdout, failure = mock.outcome(request, capture)
    return Heard(failure=failure) if failure else Heard(**json.loads(stdout))
