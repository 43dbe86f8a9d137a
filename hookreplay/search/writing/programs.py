"""Drafts in which a program that a hook starts succeeds, fails or is missing."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hookreplay.corpus.surroundings import FAILS, IS_MISSING, REALLY_RUNS, SUCCEEDS, Surrounding
from hookreplay.lines.excuses import NEVER_MADE_MISSING
from hookreplay.search.drafts import Draft
from hookreplay.search.patterns.compiled import read_pattern
from hookreplay.search.targets import Target
from hookreplay.world.calls import kinds

_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_WITH_SUBCOMMANDS = (kinds.SUITES - {"pytest", "jest"}) | {"git", "gh", "ruff", "biome", "terraform", "docker", "uv"}
# As in `command -v ruff` and `shutil.which("ruff")`.
_LOOKED_FOR = re.compile(r"""(?:command -v|\bwhich)[ (]["']?([a-z][\w+-]*)""")
_MOST_LOOKED_FOR = 8
# Each takes about five trials.
_MOST_CALLS_SCRIPTED = 16
_MOST_SCRIPTED_AT_ONCE = 3
_MOST_WORDS_PRINTED = 12
_LONGEST_WORDS = 40
# Long enough to show how many lines of it a hook passes on.
_LINES_PRINTED = 60


def without_each_program(target: Target, draft: Draft) -> Iterator[Draft]:
    """Yields the draft without each program that both sides look for, even one that no event gets them to start."""
    first, *others = (_LOOKED_FOR.findall(code) for code in target.study.code_by_role.values())
    names = [name for name in dict.fromkeys(first) if all(name in other for other in others)]
    for name in names[:_MOST_LOOKED_FOR]:
        if not NEVER_MADE_MISSING.match(name):
            yield draft.among(Surrounding("program", name, IS_MISSING))


class Scripter:
    """Scripts the results of the programs that one target's hooks are seen to call."""

    def __init__(self, target: Target) -> None:
        self._study = target.study
        self._seen: set[tuple[str, ...]] = set()

    def follow_ups(self, draft: Draft, calls: Sequence[Mapping[str, Any]]) -> Iterator[Draft]:
        """Yields the draft with each result of each call that is new. Earlier results stay, as they led to the call."""
        scripted = [surrounding.name for surrounding in draft.surroundings if surrounding.kind == "program"]
        if len(scripted) >= _MOST_SCRIPTED_AT_ONCE:
            return
        for call in calls:
            name = _name_of(call)
            # A hook may treat a failure differently for each kind of file.
            key = (name, posixpath.splitext(draft.action.path)[1])
            is_new_program = all(name != seen[0] for seen in self._seen)
            has_room = is_new_program or len(self._seen) < _MOST_CALLS_SCRIPTED
            if name in scripted or key in self._seen or not has_room:
                continue
            self._seen.add(key)
            for result in self._results(name, call["program"], is_new_program):
                yield replace(draft, surroundings=(*draft.surroundings, result))

    def _results(self, name: str, program: str, in_every_way: bool) -> Iterator[Surrounding]:
        yield Surrounding("program", name, FAILS, "error: 1 problem found\n")
        if not in_every_way:
            return
        yield Surrounding("program", name, SUCCEEDS, "ok\n")
        if program != "git":
            yield Surrounding("program", program, IS_MISSING)
        if program in kinds.TOOLS - kinds.SUITES - kinds.NOTIFIERS - kinds.SENDERS:
            yield Surrounding("program", program, REALLY_RUNS)
        if program not in kinds.NOTIFIERS:
            words = self._words_looked_for()
            lines = [f"src/app:{number}: error" for number in range(1, _LINES_PRINTED)]
            yield Surrounding("program", name, FAILS, "\n".join([*words, *lines, *words, ""]))
            yield Surrounding("program", name, SUCCEEDS, "\n".join([*words, ""]))
            # A rule that has lost one word still finds the others, so each changed one is printed alone too.
            for word in self._words_looked_for(changed_only=True)[:3]:
                yield Surrounding("program", name, FAILS, f"{word}\n")

    def _words_looked_for(self, changed_only: bool = False) -> list[str]:
        words = []
        for lead in sorted(self._study.leads, key=lambda lead: -lead.weight):
            pattern = read_pattern(lead.clue) if lead.clue.kind == "pattern" else None
            samples = pattern.samples() if pattern else [lead.clue.text]
            if changed_only:
                samples = [text for text in samples if lead.is_changed and (not pattern or lead.tells_apart(text))]
            if lead.clue.kind != "number":
                words += [text for text in samples if text.strip() and len(text) <= _LONGEST_WORDS]
        return list(dict.fromkeys(words))[:_MOST_WORDS_PRINTED]


def _name_of(call: Mapping[str, Any]) -> str:
    """Returns the program with its subcommand, such as `npm run lint`."""
    words = [call["program"]]
    for argument in call["arguments"]:
        takes_one = words[0] in _WITH_SUBCOMMANDS and (len(words) == 1 or words[1:] == ["run"])
        if not (takes_one and _SUBCOMMAND.fullmatch(argument)):
            break
        words.append(argument)
    return " ".join(words)
