"""Names for hooks that were given none."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence

from hookreplay.shim.names import SCRIPT_SUFFIXES, safe_name, script_name
from hookreplay.system import shell

_SHIM = "hookreplay-run"


def names_for(commands: Iterable[str]) -> dict[str, str]:
    """The shortest names that tell the commands apart."""
    candidates = {command: _candidates(command) for command in commands}
    taken = Counter(name for names in candidates.values() for name in set(names))
    numbers, chosen = Counter[str](), {}
    for command, names in candidates.items():
        numbers[names[0]] += 1
        unique = (name for name in names if taken[name] == 1)
        chosen[command] = next(unique, f"{names[0]}#{numbers[names[0]]}")
    return chosen


def only_records(command: str) -> bool:
    """Whether the command is the shim with no hook, as `hookreplay install` adds it."""
    if _SHIM not in command:
        return False
    if shell.words(command)[:2] == ("sh", "-c") and len(shell.words(command)) == 3:
        return only_records(shell.words(command)[2])
    programs = shell.scripts(command)
    wraps_nothing = _past_shim(shell.words(command))[1][:2] in ((), ("2", ">"), ("||", "true"))
    return wraps_nothing and all(word.endswith(_SHIM) or word == "true" for word in programs)


def _candidates(command: str) -> list[str]:
    label, words = _past_shim(shell.words(command))
    paths = [word for word in words if word.endswith(SCRIPT_SUFFIXES) and "\n" not in word]
    start = next((at for at, word in enumerate(words) if word in shell.scripts(command)), 0)
    name = label or safe_name(script_name(paths[:1] or list(words[start:])))
    if not paths:
        return [name]
    folder = posixpath.basename(posixpath.dirname(paths[0]))
    arguments = words[words.index(paths[0]) + 1 :]
    return [name, f"{folder}/{name}", *(f"{name} {word}" for word in arguments if word[:1].isalpha())]


def _past_shim(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The shim's `--hook`, and the command that it wraps."""
    at = next((at + 1 for at, word in enumerate(words) if word.endswith(_SHIM)), 0)
    label = ""
    while 0 < at < len(words) and words[at].startswith("--"):
        flag, has_value, value = words[at].partition("=")
        if flag != "--" and not has_value:
            at += 1
            value = words[at] if at < len(words) else ""
        label, at = safe_name(value) if flag == "--hook" else label, at + 1
    return label, tuple(words[at:])
