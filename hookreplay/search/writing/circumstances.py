"""Changing what is around an event's text: git state, variables, files, other fields and earlier events."""

import posixpath
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from hookreplay.corpus.surroundings import CLEAN_TREE, IN_A_WORKTREE, IS_MODIFIED, IS_STAGED, IS_UNTRACKED, Surrounding
from hookreplay.search.drafts import Draft, Trial
from hookreplay.search.targets import Target
from hookreplay.search.writing.everyday import everyday
from hookreplay.search.writing.file_endings import endings_in
from hookreplay.search.writing.phrases import Vocabulary
from hookreplay.search.writing.placing import as_file
from hookreplay.search.writing.variables import variables_to_try
from hookreplay.support.turns import in_turns
from hookreplay.world.made_up.files import is_named
from hookreplay.world.made_up.sessions import NEXT_SESSION

# Each event of a history is compared, so one long repeat finds any threshold up to its length.
_USUAL_REPEATS = 6
_MOST_REPEATS = 25
# The first numbers are those that changed.
_NUMBERS_TRIED = 12
# Within the size of payload that the recorder stores.
_LONGEST_TEXT = 200_000
_MEASURES = re.compile(r"\blen\(|\.length\b|\bwc\b|\$\{#|\blength\b")
# The first are those that the edit touches. The others are tried at random.
_VARIABLES_ALWAYS_TRIED = 8
_LENGTHS_ALWAYS_TRIED = 6
_ABOUT_BRANCHES = re.compile("branch|HEAD|show-current", re.IGNORECASE)
_ABOUT_CHANGES = re.compile("diff|status|files|change|staged|cached|dirty|porcelain|name-only", re.IGNORECASE)
_ASKS_FOR_STAGED = re.compile("--cached|--staged")
_KINDS_OF_CHANGED_FILE = 3
_WORKTREE = ".claude/worktrees/task"
_DIRTY_TREES = (
    Surrounding("git", "src/new_module.py", IS_UNTRACKED),
    Surrounding("git", "README.md", IS_MODIFIED),
    Surrounding("git", "src/app.py", IS_MODIFIED),
)

Alteration = Callable[[Draft, random.Random], Draft]


class Circumstances:
    """For one target. It varies only what the hooks' code shows that they look at."""

    def __init__(self, target: Target, vocabulary: Vocabulary) -> None:
        self._target = target
        self._vocabulary = vocabulary
        self._study = study = target.study
        self._numbers = vocabulary.numbers[:_NUMBERS_TRIED]
        self._keys: list[tuple[str, str, Sequence[Any]]] = []
        """Each holds the attribute of an action, a key in it, and the values to try."""
        for holder in ("arguments", "fields"):
            for key, values in getattr(target.choices, holder).items():
                if key in study.code and key not in getattr(target.plain.action, holder):
                    self._keys.append((holder, key, self._values(values)))
        self._measures = bool(self._numbers and _MEASURES.search(study.code))
        self._variables = variables_to_try(study)
        self.files: dict[str, Sequence[Surrounding]] = {}
        """The ways to make each file that the hooks have been seen to miss so far."""
        wanted = (
            (study.asks_branch, self._on_a_branch),
            (study.asks_changes, self._with_staged_file),
            (study.asks_changes, self._in_a_dirty_tree),
            (target.plain.action.path, self._with_own_file),
            (self._variables, self._with_variable),
            (self._keys, self._with_field),
            (self._measures, self._with_long_text),
            ("cwd" in study.code, self._in_a_folder),
        )
        self.changes: list[Alteration] = [change for is_wanted, change in wanted if is_wanted]

    def each_of(self, draft: Draft) -> Iterator[Draft]:
        """The draft in each of the few circumstances that are always worth a try."""
        yield from self.with_each_variable(draft)
        yield from (draft.among(ways[0]) for ways in self.files.values())
        yield from self._in_other_states(draft, self._study.code, self._numbers[:_LENGTHS_ALWAYS_TRIED])

    def toward(self, draft: Draft, lines: Iterable[str]) -> Iterator[Draft]:
        """Yields the draft in the git states, and with the fields and lengths, that those lines ask about."""
        code = "\n".join(lines)
        numbers = [int(number) + more for number in re.findall(r"\b\d{1,6}\b", code) for more in (1, 0)]
        if not self._measures:
            numbers = []
        return in_turns(_with_long_changed_files(draft, numbers), self._in_other_states(draft, code, numbers))

    def _in_other_states(self, draft: Draft, code: str, lengths: Sequence[int]) -> Iterator[Draft]:
        if self._study.asks_branch and _ABOUT_BRANCHES.search(code):
            yield _in_a_worktree(draft, "feature/login", beside="main")
            yield _in_a_worktree(draft, "main", beside="feature/login")
            yield from (replace(draft, branch=branch) for branch in everyday().branches)
        if self._study.asks_changes and _ABOUT_CHANGES.search(code):
            yield draft.among(CLEAN_TREE)
            yield from (draft.among(CLEAN_TREE, change) for change in (*self._work_in_progress(), *_DIRTY_TREES))
            yield from (replace(draft, staged=(file,)) for file in everyday().files)
        for holder, key, values in self._keys:
            if key in code:
                yield from (_with_key(draft, holder, key, value) for value in values)
        for length in lengths if self._measures else ():
            yield from (_grown(draft, piece, length) for piece in ("x", "x\n") if _can_grow(draft, piece, length))

    def with_each_variable(self, draft: Draft) -> Iterator[Draft]:
        return map(draft.among, self._variables[:_VARIABLES_ALWAYS_TRIED])

    def named_in(self, lines: Iterable[str]) -> list[Surrounding]:
        """Returns the ways to set the variables and make the files that those lines name, each one's best first."""
        code = "\n".join(lines)
        choices = [ways for name, ways in self.files.items() if is_named(posixpath.basename(name), code)]
        for name in dict.fromkeys(variable.name for variable in self._variables):
            if re.search(rf"\b{name}\b", code):
                choices.append([variable for variable in self._variables if variable.name == name])
        return list(in_turns(*choices))

    def with_git_state(self, draft: Draft, chance: random.Random) -> Draft:
        """A guard that asks git often says nothing in a clean project, whatever the event."""
        if self._study.asks_branch and not draft.branch and chance.random() < 0.5:
            draft = self._on_a_branch(draft, chance)
        if self._study.asks_changes and not draft.staged and chance.random() < 0.5:
            draft = self._with_staged_file(draft, chance)
        # The same goes for a hook that misses a file.
        if self.files and chance.random() < 0.4:
            draft = draft.among(chance.choice(chance.choice(list(self.files.values()))))
        return draft

    def repeated(self, drafts: Sequence[Draft]) -> Trial:
        """Often enough to pass the limits that the code may count to."""
        limits = [number + 1 for number in self._numbers if number < _MOST_REPEATS]
        repeats = tuple(drafts) * max([_USUAL_REPEATS, *limits[:6]])
        # What a hook keeps must not reach into the next session, or else must last until then.
        return (*repeats, *(draft.among(NEXT_SESSION) for draft in drafts))

    def _work_in_progress(self) -> Iterator[Surrounding]:
        """Yields changed files of the kinds that the hooks name, each of which holds all that they may look for."""
        state = IS_STAGED if _ASKS_FOR_STAGED.search(self._study.code) else IS_MODIFIED
        for ending in endings_in(self._study)[:_KINDS_OF_CHANGED_FILE] or ["py"]:
            yield Surrounding("git", f"src/example.{ending}", state, self._vocabulary.every_phrase)

    def _values(self, usual: Sequence[Any]) -> list[Any]:
        is_number = all(type(value) is int for value in usual)
        return [*self._numbers, *usual] if is_number else list(usual)

    def _on_a_branch(self, draft: Draft, chance: random.Random) -> Draft:
        branches = (chance.choice(everyday().branches), self._vocabulary.branches.draw(chance))
        if chance.random() < 0.15:
            return _in_a_worktree(draft, *chance.sample((chance.choice(branches), "feature/login"), 2))
        return replace(draft, branch=chance.choice(branches))

    def _with_staged_file(self, draft: Draft, chance: random.Random) -> Draft:
        file = as_file(self._vocabulary.paths.draw(chance))
        if chance.random() < 0.3:
            file = f"{chance.choice(everyday().folders)}/{file}"
        kept = draft.staged[:1] if chance.random() < 0.3 else ()
        return replace(draft, staged=tuple(dict.fromkeys((*kept, file))))

    def _in_a_dirty_tree(self, draft: Draft, chance: random.Random) -> Draft:
        file = chance.choice((chance.choice(everyday().files), as_file(self._vocabulary.paths.draw(chance))))
        return draft.among(CLEAN_TREE, Surrounding("git", file, chance.choice((IS_UNTRACKED, IS_MODIFIED))))

    def _with_own_file(self, draft: Draft, chance: random.Random) -> Draft:
        return replace(draft, present=(draft.action.path,))

    def _with_variable(self, draft: Draft, chance: random.Random) -> Draft:
        return draft.among(chance.choice(self._variables))

    def _with_field(self, draft: Draft, chance: random.Random) -> Draft:
        holder, key, values = chance.choice(self._keys)
        value = chance.choice(values)
        if isinstance(value, str) and chance.random() < 0.5:
            value = self._vocabulary.words.draw(chance)
        return _with_key(draft, holder, key, value)

    def _with_long_text(self, draft: Draft, chance: random.Random) -> Draft:
        piece, number = chance.choice(("x", "x\n")), chance.choice(self._numbers)
        return _grown(draft, piece, number) if _can_grow(draft, piece, number) else draft

    def _in_a_folder(self, draft: Draft, chance: random.Random) -> Draft:
        return draft.with_action(cwd=chance.choice((*everyday().folders, _WORKTREE)))


def _with_long_changed_files(draft: Draft, line_counts: Sequence[int]) -> Iterator[Draft]:
    for file in draft.surroundings:
        if file.state in (IS_UNTRACKED, IS_MODIFIED, IS_STAGED):
            counts = [count for count in line_counts if 2 < count < _LONGEST_TEXT // 10]
            yield from (draft.among(replace(file, text="x\n" * count)) for count in counts)


def _with_key(draft: Draft, holder: str, key: str, value: Any) -> Draft:
    return draft.with_action(**{holder: {**getattr(draft.action, holder), key: value}})


def _in_a_worktree(draft: Draft, branch: str, beside: str) -> Draft:
    """The project itself stays on the branch `beside`."""
    if branch == beside or draft.action.cwd == _WORKTREE:
        return draft
    path = draft.action.path
    if path and not path.startswith(("/", "~")):
        path = f"{_WORKTREE}/{path}"
    moved = replace(draft.with_action(cwd=_WORKTREE, path=path), branch=beside)
    return moved.among(Surrounding("git", branch, IN_A_WORKTREE))


def _can_grow(draft: Draft, piece: str, number: int) -> bool:
    return draft.action.kind != "read" and len(draft.action.text) < number * len(piece) <= _LONGEST_TEXT


def _grown(draft: Draft, piece: str, number: int) -> Draft:
    """To just that many characters or lines."""
    text = draft.action.text.rstrip("\n")
    if piece.endswith("\n"):
        return draft.with_action(text=f"{text}\n" + piece * (number - 1 - text.count("\n")))
    return draft.with_action(text=f"{text} ".ljust(number, piece))
