"""What a written event's hooks find around them, beyond its payload and its git state."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Literal

from hookreplay.support.jsonvalue import parse_object, text_at

# The states of a program.
SUCCEEDS = "succeeds"
FAILS = "fails"
IS_MISSING = "is missing"
REALLY_RUNS = "really runs"
# Of a file.
EXISTS = "exists"
IS_OLD = "is old"
IS_A_FOLDER = "is a folder"
# Of a variable.
IS_SET = "is set"
IS_UNSET = "is unset"
THE_PROJECT = "{project}"
# For git: those of a file, and that of a branch whose work tree is the event's folder.
IS_UNTRACKED = "is untracked"
IS_MODIFIED = "is modified"
IS_STAGED = "is staged"
IN_A_WORKTREE = "is checked out in a linked worktree"
_LONGEST_QUOTE = 120

# The names of a transcript, and its states. It can be missing too.
TRANSCRIPT = "the transcript"
SUBAGENTS_TRANSCRIPT = "the subagent's transcript"
HAS_PROMPT = "has the prompt"
HAS_REPLY = "has the reply"
HAS_CALL = "has the tool call"
HAS_RESULT = "has the tool result"
ENDS_IN_A_CALL = "ends in a tool call"
LACKS_THE_REPLY = "lacks the last reply"
HAS_ROWS = "has a row count of"
HAS_BYTES = "has a byte count of"
HAS_TOKENS = "has a token count of"
LARGEST = {HAS_ROWS: 2_100, HAS_BYTES: 11_000_000, HAS_TOKENS: 10**9}


@dataclass(frozen=True)
class Reply:
    """What a stand-in does once it is started. The default is silence."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    ending: Literal["", "hang", "crash"] = ""
    """What it does in place of answering."""
    to_any_input: bool = False
    """A hook's own script replies only to a whole payload. A checker that a hook starts needs none."""

    def as_text(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value})


@dataclass(frozen=True, order=True)
class Surrounding:
    """Its fields are keys of the journal and of the JSON report. They are data, and none is ever run."""

    kind: Literal["script", "program", "file", "variable", "git", "session", "transcript"]
    """A `script` is one of a hook, and a `program` one that a hook starts. A stand-in takes the place of either."""
    name: str
    state: str = ""
    """What it is like or does, in a word that can follow its name, such as `fails`."""
    text: str = ""
    """What its stand-in does, as `Reply.as_text` writes that. For a program, it is just what that prints.

    For a file it is the contents, for git the lines that were added to the file, and for a variable the value.
    """

    @property
    def reply(self) -> Reply:
        """A part that cannot be read counts as left out."""
        if self.kind == "program":
            endings = {FAILS: (f"{self.name} failed\n", 1), IS_MISSING: (f"{self.name}: not found\n", 127)}
            return Reply(self.text, *endings.get(self.state, ("", 0)))
        parts = parse_object(self.text) or {}
        code = parts.get("exit_code")
        exit_code = code % 256 if type(code) is int else 0
        reply = Reply(text_at(parts, "stdout"), text_at(parts, "stderr"), exit_code)
        reply = replace(reply, to_any_input=parts.get("to_any_input") is True)
        if parts.get("ending") in ("hang", "crash"):
            return replace(reply, ending=parts["ending"])
        return reply

    def in_words(self) -> str:
        if self.kind == "variable" and self.state == IS_SET:
            return f"when {self.name}={self.text}"
        if self.kind in ("file", "git") and self.text.strip():
            contents = self.text.strip().replace("\n", "\\n")
            cut = contents if len(contents) <= _LONGEST_QUOTE else f"{contents[:_LONGEST_QUOTE]}…"
            return f"when {self.name} {'' if self.state == EXISTS else f'{self.state} and '}holds `{cut}`"
        if self.kind == "transcript" and self.text:
            return f"when {self.name} {self.state} `{self.text}`"
        name = f"`{self.name}`" if self.kind == "program" else self.name
        return f"when {name} {self.state}"

    def edited(self, change: Callable[[str], str]) -> "Surrounding":
        """Returns it with a change made to every text that can hold a secret."""
        return replace(self, name=change(self.name), text=change(self.text))


CLEAN_TREE = Surrounding("git", "your own work", "is committed")
"""The edit to the hooks is itself a change, which a hook that asks git would otherwise always find."""
