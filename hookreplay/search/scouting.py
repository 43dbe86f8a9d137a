"""Watching which files the edited hooks look for and miss, so that the search can make them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from hookreplay.corpus.surroundings import IS_A_FOLDER, Surrounding
from hookreplay.run.pool import Pool
from hookreplay.run.worker import Look, Worker
from hookreplay.search.drafts import Draft, identity
from hookreplay.search.preludes import Preludes
from hookreplay.search.probing import PATIENCE, Prober
from hookreplay.search.study import Study
from hookreplay.search.targets import Target
from hookreplay.search.writing.agenda import Attempt
from hookreplay.search.writing.file_contents import files_sought_in, spelling_of, ways_to_make
from hookreplay.search.writing.uses import Uses
from hookreplay.search.writing.variables import variables_to_try
from hookreplay.search.writing.writer import Writer
from hookreplay.world.made_up import files

# A look costs as much as some five events. These are for the hooks of one study.
_LEAST_LOOKS = 8
_EVENTS_FOR_A_LOOK = 25
# A hook that stays silent may still have taken a new way, so the first few events get a look in any case.
_FIRST_LOOKS = 5
# How many files in a row may be needed to let a hook go on, between two rounds.
_DEEPEST = 3
_MOST_FILES = 12
_ROUNDS_UNTIL_STUCK = 2
# A switch that turns a hook on is among the first variables that it reads.
_VARIABLES_LOOKED_AT = 2
# The other ways to make a file are tried at random.
_WAYS_ALWAYS_TRIED = 8
_UNSPELT_FOLDERS = ("~", "$TMPDIR", ".cache", ".config", ".local", "share", "state")
# A file with such a name is likely to be a hook's own state.
_LOOKS_PRIVATE = re.compile(r"(?i)cache|state|lock|\{session\}|^\$TMPDIR")
# It splits a text such as `$HOME/.notes/todo.md` into where it starts and the rest.
_PATH_IN_CODE = re.compile(r"(~/|\$HOME/|/tmp/)?/?([\w.-]+(?:/[\w.-]+)*)")
_STARTS = {"": "", "/tmp/": files.IN_TEMP, "~/": files.IN_HOME, "$HOME/": files.IN_HOME}
# A hidden file such as `.gated`, or one with an ending.
_LOOKS_LIKE_A_FILE = re.compile(r"(?:^|/)\.[\w-]{4,}$|\w\.\w+$")


@dataclass
class _Notes:
    """What is known so far of the hooks of one study."""

    uses: Uses
    looks: int = 0
    missed: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each role, these files are named by its code and were not there."""
    touched: set[str] = field(default_factory=set)
    """These files were missed or written, by the hooks or by the programs that they start."""
    made: dict[str, list[Surrounding]] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    """These folders were made for the hooks to write in."""
    is_stuck: bool = False
    """Whether many events have passed without any effect. The hooks may then wait for a file that they only update."""


class Scout:
    """Plans and takes *looks*: turns in which the sandbox notes each path that a hook looks for in vain.

    They are taken between rounds and in a fixed order, so the results do not depend on the workers.
    """

    def __init__(self, targets: Sequence[Target], prober: Prober, writer: Writer, budget: int) -> None:
        self._prober = prober
        self._writer = writer
        self._most_looks = _LEAST_LOOKS + budget // _EVENTS_FOR_A_LOOK
        self._notes = {target.study: _Notes(Uses(target.study.code)) for target in targets if target.study.differs}
        self._all_uses = Uses("\n".join(study.code for study in self._notes))
        self._any_remembers = any(study.remembers for study in self._notes)
        self.preludes = Preludes(writer.best_ideas)
        self._written: set[str] = set()
        self._considered: set[str] = set()
        self._waiting: list[Attempt] = []
        self._rounds = 0
        # Each study's target with the greatest share comes last, and so is the one that stays.
        self._greatest = {target.study: target for target in sorted(targets, key=lambda target: target.share)}
        for target in self._greatest.values():
            self.consider(Attempt.of(target.plain, target), is_new=True)
            for variable in variables_to_try(target.study)[:_VARIABLES_LOOKED_AT]:
                self.consider(Attempt.of(target.plain.among(variable), target), is_new=True)

    def consider(self, attempt: Attempt, is_new: bool) -> None:
        """Plans a look at the attempt if it took a new way through an edited hook."""
        notes = self._notes.get(attempt.target.study)
        most_looks = self._most_looks if is_new else _FIRST_LOOKS
        if notes is None or notes.looks >= most_looks:
            return
        if identity(attempt.trial) not in self._considered:
            self._considered.add(identity(attempt.trial))
            notes.looks += 1
            self._waiting.append(attempt)

    def look(self, pool: Pool) -> None:
        """Takes the planned looks, and gives the writer the files that were missed."""
        self._rounds += 1
        for study, notes in self._notes.items():
            if self._rounds == _ROUNDS_UNTIL_STUCK and self._prober.lacks_an_effect():
                notes.is_stuck = True
                self._waiting.append(Attempt.of(self._greatest[study].plain, self._greatest[study]))
        for _ in range(_DEEPEST):
            while self._writer.learnt:
                self.consider(self._writer.learnt.pop(0), is_new=True)
            attempts, self._waiting = self._waiting, []
            seen = self._looks_at(pool, attempts)
            for looks in seen:
                self._written.update(*(look.written for look in looks.values()))
            for attempt, looks in zip(attempts, seen, strict=True):
                self._follow_up(attempt, looks)
        self._writer.agenda.add_urgent(self.preludes.new_attempts(), for_any_target=True)

    def _looks_at(self, pool: Pool, attempts: Sequence[Attempt]) -> list[dict[str, Look]]:
        """Returns each attempt's looks by role. There are mostly only one or two, so the sides look in parallel."""
        roles = [role for role, side in self._prober.sides.items() if not side.baseline]
        planned = [(index, role) for role in roles for index in range(len(attempts))]
        taken = pool.map(self._look_at, [(attempts[index], role) for index, role in planned])
        seen: list[dict[str, Look]] = [{} for _ in attempts]
        for (index, role), look in zip(planned, taken, strict=True):
            if look:
                seen[index][role] = look
        return seen

    def _look_at(self, worker: Worker, planned: tuple[Attempt, str]) -> Look | None:
        attempt, role = planned
        steps = [self._prober.bystanders.narrowed(step) for _, step in self._prober.steps(attempt.trial)]
        if not (steps and steps[-1].hooks[role]):
            return None
        return worker.look(self._prober.sides[role], steps, PATIENCE) or _from_source(attempt.target.study, role)

    def _follow_up(self, attempt: Attempt, looks: dict[str, Look]) -> None:
        """Takes in what the looks at an attempt saw, and plans it again with the files that were missed."""
        draft = attempt.draft
        study = attempt.target.study
        notes = self._notes[study]
        missed: set[str] = set()
        drafts: list[Draft] = []
        touched_before = len(notes.touched)
        for role, look in looks.items():
            notes.touched.update(look.written, *look.missed.values())
            for seen_names in look.missed.values():
                names = _with_patterns_for_listings(seen_names, notes.uses)
                named = {name for name in names if _is_spelt_out(name, study.code)}
                notes.missed[role] |= named
                missed |= named
                drafts += _with_related_files(draft, sorted(names - named))
        self.preludes.note_missed(attempt, missed)
        if draft.surroundings and len(notes.touched) > touched_before:
            # The surroundings took a hook further, though it may still have nothing to say.
            self._writer.learn(attempt.target, draft)
        made = self._new_files(missed, study)
        drafts += [draft.among(folder) for folder in self._folders_to_write_in(missed, notes)]
        # The first way to make a file is its fullest. Each file is tried so alone, and then all of them together.
        fullest_files = [ways[0] for ways in made.values()]
        fullest = [draft.among(file) for file in fullest_files]
        if len(fullest_files) > 1:
            fullest.append(draft.among(*fullest_files))
        drafts += fullest
        for rank in range(1, _WAYS_ALWAYS_TRIED):
            drafts += [draft.among(ways[rank]) for ways in made.values() if rank < len(ways)]
        self._writer.furnish([attempt.ending_in(other) for other in drafts], study, made)
        # With those files a hook may go on to miss others.
        for other in fullest[-1:] + fullest[:2]:
            self.consider(attempt.ending_in(other), is_new=True)

    def _new_files(self, missed: set[str], study: Study) -> dict[str, list[Surrounding]]:
        """Returns the ways to make each missed file that was not made before, and notes them."""
        notes = self._notes[study]
        made = {}
        for name in sorted(missed - notes.made.keys(), key=lambda name: self._rank(name, notes)):
            if len(notes.made) < _MOST_FILES and not self._is_private(name, notes):
                ways = ways_to_make(name, study, notes.uses, missed)
                if ways:
                    made[name] = notes.made[name] = ways
        return made

    def _folders_to_write_in(self, missed: Iterable[str], notes: _Notes) -> Iterator[Surrounding]:
        """A file that the code writes, and that never came to be, may lack only its folder. Yields each folder once."""
        for name in sorted(missed):
            folder = posixpath.dirname(name)
            is_new = folder not in ("", *_UNSPELT_FOLDERS) and folder not in notes.folders
            if is_new and name not in self._written and _is_written(name, self._all_uses):
                notes.folders.add(folder)
                yield Surrounding("file", folder, IS_A_FOLDER)

    def _rank(self, name: str, notes: _Notes) -> tuple[bool, bool, int, str]:
        """What one side alone misses comes first. A hook that looks in each parent folder means the project's top."""
        return self._is_shared(name, notes), name.startswith((files.IN_HOME, files.IN_TEMP)), name.count("/"), name

    def _is_shared(self, name: str, notes: _Notes) -> bool:
        return all(name in notes.missed[role] for role in self._prober.sides)

    def _is_private(self, name: str, notes: _Notes) -> bool:
        """Tells whether the hooks keep the file for themselves. Only they know its form, and they may move it."""
        was_written = any(f"{written}/".startswith(f"{name}/") for written in self._written)
        may_only_be_updated = notes.is_stuck and self._is_shared(name, notes)
        if was_written or (_is_written(name, self._all_uses) and not may_only_be_updated):
            return True
        return self._any_remembers and not self._is_shared(name, notes) and bool(_LOOKS_PRIVATE.search(name))


def _with_patterns_for_listings(names: Iterable[str], uses: Uses) -> set[str]:
    """A look gives `*` for all that a hook may have wanted from a folder. Its code tells which files those are."""
    wanted = set()
    for name in names:
        folder, last = posixpath.split(name)
        wanted.update(files_sought_in(folder, uses) if last == "*" else [name])
    return wanted


def _is_spelt_out(name: str, code: str) -> bool:
    """Tells the hook's own files from those that its interpreter and its programs look for."""
    return all(part in _UNSPELT_FOLDERS or files.is_named(part, code) for part in name.split("/"))


# Every look asks about the same few files.
@lru_cache(maxsize=256)
def _is_written(name: str, uses: Uses) -> bool:
    """Tells whether the code writes the file, perhaps on an event that has not been tried."""
    spelling = spelling_of(name, uses)
    target = "|".join([re.escape(spelling), *(rf"\b{alias}\b" for alias in uses.aliases(spelling))])
    # As in `>"$mark"` and `writeFileSync(mark`.
    after_a_verb = rf"(?:>|\btouch |\btee (?:-a )?|\bmv \S+ |(?:write|append)File\w*\()\s*[^\s,]*(?:{target})(?!/)"
    # As in `mark.write_text(` and `open(mark, "w")`.
    before_a_verb = rf"""(?:{target})["')]*(?:\.(?:write_|touch)|(?:, *|\.open\()["'][wax]b?\+?["'])"""
    return bool(re.search(f"{after_a_verb}|{before_a_verb}", "\n".join(uses.lines)))


def _with_related_files(draft: Draft, missed: Sequence[str]) -> Iterator[Draft]:
    """Yields the draft with each missed file that is named after the event's own, such as that file or its test."""
    stem = posixpath.splitext(posixpath.basename(draft.action.path))[0]
    if not stem:
        return
    for name in missed:
        if stem in posixpath.basename(name) and not name.startswith((files.IN_HOME, files.IN_TEMP)):
            yield replace(draft, present=(*draft.present, name))


def _from_source(study: Study, role: str) -> Look:
    """Where nothing can watch, each string that looks like a file's name counts as missed."""
    names = set()
    for lead in study.leads:
        found = _PATH_IN_CODE.fullmatch(lead.clue.text)
        if lead.clue.kind != "literal" or not found:
            continue
        start, rest = found.groups("")
        if _LOOKS_LIKE_A_FILE.search(rest) and rest in study.code_by_role[role]:
            names.add(_STARTS[start] + rest)
    return Look({"": frozenset(names)}, frozenset())
