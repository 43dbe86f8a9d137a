"""Names for hooks that were given none."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hookreplay.shim.names import SCRIPT_SUFFIXES, safe_name, script_name
from hookreplay.system import shell

_SHIM = "hookreplay-run"
_NO_COMMAND = ((), ("2", ">"), ("||", "true"))
"""The first two words after a shim that wraps nothing: none, a redirection of stderr, or a fallback."""


@dataclass(frozen=True)
class _Wrapped:
    """A command with the shim taken off."""

    label: str
    """The shim's `--hook`, if it has one."""
    words: tuple[str, ...]


def names_for(commands: Iterable[str]) -> dict[str, str]:
    """The shortest names that tell the commands apart. Where none does, they are numbered."""
    candidates = {command: _candidates(command) for command in commands}
    claims = Counter[str]()
    for names in candidates.values():
        claims.update(set(names))
    numbers = Counter[str]()
    chosen = {}
    for command, names in candidates.items():
        shortest = names[0]
        numbers[shortest] += 1
        chosen[command] = f"{shortest}#{numbers[shortest]}"
        for name in names:
            if claims[name] == 1:
                chosen[command] = name
                break
    return chosen


def only_records(command: str) -> bool:
    """Whether the command is the shim with no hook, as `hookreplay install` adds it."""
    if _SHIM not in command:
        return False
    words = shell.words(command)
    if words[:2] == ("sh", "-c") and len(words) == 3:
        return only_records(words[2])
    if _past_shim(words).words[:2] not in _NO_COMMAND:
        return False
    return all(program.endswith(_SHIM) or program == "true" for program in shell.scripts(command))


def _candidates(command: str) -> list[str]:
    """Names for a command, best first: its script's, then that with its folder, then with each argument."""
    wrapped = _past_shim(shell.words(command))
    words = wrapped.words
    script_index = _script_index(words)
    if script_index is None:
        return [wrapped.label or safe_name(script_name(_from_program(words, command)))]
    script = words[script_index]
    name = wrapped.label or safe_name(script_name([script]))
    folder = posixpath.basename(posixpath.dirname(script))
    names = [name, f"{folder}/{name}"]
    for argument in words[script_index + 1 :]:
        if argument[:1].isalpha():
            names.append(f"{name} {argument}")
    return names


def _script_index(words: Sequence[str]) -> int | None:
    for index, word in enumerate(words):
        # A word of several lines is inline code, however it ends.
        if word.endswith(SCRIPT_SUFFIXES) and "\n" not in word:
            return index
    return None


def _from_program(words: Sequence[str], command: str) -> list[str]:
    """The words from the first that the command runs."""
    programs = shell.scripts(command)
    for index, word in enumerate(words):
        if word in programs:
            return list(words[index:])
    return list(words)


def _past_shim(words: Sequence[str]) -> _Wrapped:
    for index, word in enumerate(words):
        if word.endswith(_SHIM):
            return _past_flags(words[index + 1 :])
    return _Wrapped("", tuple(words))


def _past_flags(arguments: Sequence[str]) -> _Wrapped:
    """Each of the shim's flags takes a value, after `=` or as the next word."""
    label = ""
    rest = list(arguments)
    while rest and rest[0].startswith("--"):
        flag, equals, value = rest.pop(0).partition("=")
        if flag != "--" and not equals and rest:
            value = rest.pop(0)
        if flag == "--hook":
            label = safe_name(value)
    return _Wrapped(label, tuple(rest))
