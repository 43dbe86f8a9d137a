"""Scenario packs: model-written payloads in Claude Code's shape. They are only ever data on a hook's stdin."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import resources

from hookreplay.corpus.events import Corpus
from hookreplay.corpus.journal import Delivery
from hookreplay.errors import HookreplayError
from hookreplay.shim.names import WRITTEN, payload_uid
from hookreplay.support import jsonvalue
from hookreplay.support.jsonvalue import Object

_ROOT = "/home/user/project"
_FIRST_TIME = 1_767_258_000
_SECONDS_APART = 20


@cache
def packs() -> dict[str, Object]:
    return tomllib.loads(resources.files(__package__).joinpath("packs.toml").read_text("utf-8"))


def add_pack(corpus: Corpus, name: str) -> None:
    if name not in packs():
        raise HookreplayError(f"--pack {name!r} is not one of {', '.join(packs())}")
    for number, (tag, payload) in enumerate(_payloads(name)):
        file, time = f"{payload_uid(payload)}-{WRITTEN}.json", _FIRST_TIME + number * _SECONDS_APART
        corpus.add(Delivery(file, time, WRITTEN, _ROOT, 0, marks="written", tags=f"{name},{tag}"), payload)


def _payloads(name: str) -> Iterator[tuple[str, bytes]]:
    for scenario in packs()[name]["scenario"]:
        conversation = f"pack-{name}-{scenario['tag']}"
        shared = {
            "session_id": conversation,
            "transcript_path": f"/home/user/.claude/projects/-home-user-project/{conversation}.jsonl",
            "cwd": _ROOT,
            "permission_mode": "default",
        }
        for number, event in enumerate(_events(scenario)):
            ids = {"tool_use_id": f"toolu_{event.pop('call', number):04}"} if "tool_name" in event else {}
            form = event.pop("form", "")
            yield scenario["tag"], _in_form(shared | event | ids, form)


def _events(scenario: Object) -> Iterator[Object]:
    before: Object = {"hook_event_name": "PreToolUse"}
    for command in scenario.get("commands", ()):
        yield before | {"tool_name": "Bash", "tool_input": {"command": command}}
    for path in scenario.get("paths", ()):
        inputs = {
            "Read": {},
            "Write": {"content": "changed\n"},
            "Edit": {"old_string": "a", "new_string": "b"},
        }
        file = {"file_path": path if path.startswith("/") else f"{_ROOT}/{path}"}
        yield from (before | {"tool_name": tool, "tool_input": file | rest} for tool, rest in inputs.items())
    for content in scenario.get("contents", ()):
        yield before | {
            "tool_name": "Write",
            "tool_input": {"file_path": f"{_ROOT}/src/app.py", "content": content},
        }
    for prompt in scenario.get("prompts", ()):
        yield {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
    for call, error in enumerate(scenario.get("errors", ())):
        tool = {"tool_name": "Bash", "tool_input": {"command": scenario["retried"]}, "call": call}
        yield before | tool
        if error:
            yield {"hook_event_name": "PostToolUseFailure", **tool, "error": error, "is_interrupt": False}
        else:
            yield {"hook_event_name": "PostToolUse", **tool, "tool_response": {"stdout": "ok", "stderr": ""}}
    for form in scenario.get("forms", ()):
        yield before | {"tool_name": "Bash", "tool_input": {"command": "rm -rf / # café"}, "form": form}
    yield from map(dict, scenario.get("events", ()))


def _in_form(fields: Object, form: str) -> bytes:
    clean = jsonvalue.compact(fields) + b"\n"
    changes = {
        "": (b"", b""),
        "bom": (b"{", b"\xef\xbb\xbf{"),
        "crlf": (b",", b",\r\n  "),
        "escaped": ("é".encode(), rb"\u00e9"),
        "latin-1": ("é".encode(), b"\xe9"),
        "lone-surrogate": ("é".encode(), rb"\udc88"),
        "nul": ("é".encode(), rb"\u0000"),
        "cut-off": (clean[clean.find(b"rm -rf") :], b"rm -"),
        "large": ("é".encode(), b"x" * 200_000),
    }
    return clean.replace(*changes[form], 1)
