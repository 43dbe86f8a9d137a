"""What the hooks that one kind of event selects have in their sources, and where the sides' sources differ."""

import difflib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import xxhash

from hookreplay.agents.model import Hook
from hookreplay.edits.footprints import WRITES_FILES
from hookreplay.search.clues import Clue
from hookreplay.search.mining.miner import mine
from hookreplay.search.patterns.compiled import read_pattern
from hookreplay.search.word_overlap import words_of, words_of_pattern
from hookreplay.world.contents.reach import Reach

# How much more a clue is used than an untouched one. A change in logic has no clue of its own, but some near it.
_CHANGED_WEIGHT = 16
# A file with more has the weight of this many among them all, or a lock file that a hook names would drown its rules.
_CHANGED_CLUES_OF_A_FILE = 200
_WEIGHTS_BY_DISTANCE = ((2, 8), (12, 3))
"""By lines from the nearest changed line."""
# A new `if` can keep any of a hook's rules from its events, though no line of them has changed.
_WEIGHT_UNDER_A_NEW_CONDITION = 12
# Pairing patterns takes time by the square. Past this, a side was rewritten and pairs mean little.
_MOST_PAIRED = 60
_LEAST_LIKENESS = 0.5
# Shorter strings are names and keys, and do not tell one answer from another.
_SHORTEST_MESSAGE = 10
_RULE = re.compile(r"\w+\((.+)\)", re.DOTALL)

_ASKS_BRANCH = re.compile(
    r"show-current|abbrev-ref|symbolic-ref|\.git/HEAD|git\W+branch\W*(?:\||2>|\)|$)", re.MULTILINE
)
_ASKS_CHANGES = re.compile(
    r"--cached|--staged|--porcelain|--name-only|diff-index|ls-files|\bgit\b.{0,40}\b(?:status|diff)\b"
)


@dataclass(frozen=True)
class Lead:
    """A clue, and what the other side makes of it."""

    clue: Clue
    role: str
    weight: float
    is_changed: bool
    """Whether the other side lacks it."""
    counterpart: Clue | None = None
    """The other side's version of a changed pattern."""
    source_line: str = ""

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(self.clue)

    @cached_property
    def changed_words(self) -> frozenset[str]:
        return self.words ^ _words(self.counterpart) if self.counterpart else self.words

    def tells_apart(self, text: str) -> bool:
        """Whether just one version of a changed pattern finds the text."""
        return _finds(self.clue, text) != bool(self.counterpart and _finds(self.counterpart, text))

    def fits(self, text: str) -> bool:
        if self.clue.kind == "pattern":
            return _finds(self.clue, text)
        return self.clue.text.lower() in text.lower()


class Study:
    """For the hooks that both sides run on one target."""

    def __init__(self, hooks: Mapping[str, Sequence[tuple[Hook, Reach]]]) -> None:
        """By role. A side that stands alone has nothing in common with another, so all its clues count as changed."""
        self._clues = {role: _clues_of(pairs) for role, pairs in hooks.items()}
        self.texts_by_role = {role: _texts_of(pairs) for role, pairs in hooks.items()}
        self._under_a_new_condition = _files_under_a_new_condition(hooks)
        self.unread = [entry for pairs in hooks.values() for _, reach in pairs for entry in mine(reach).unread]
        """The name of each source that was not read in full, and why."""
        self.code = "\n".join(dict.fromkeys(reach.code for pairs in hooks.values() for _, reach in pairs))
        self.code_by_role = {role: "\n".join(reach.code for _, reach in pairs) for role, pairs in hooks.items()}
        settings = [[_settings(hook) for hook, _ in pairs] for pairs in hooks.values()]
        texts = list(self.texts_by_role.values())
        self.differs = len(hooks) == 1 or settings[0] != settings[1] or texts[0] != texts[1]
        sources = [
            [reach.command, *(source.text for source in reach.sources)]
            for pairs in hooks.values()
            for _, reach in pairs
        ]
        self.sources_id = xxhash.xxh64_hexdigest(ascii([settings, sources]).encode())
        """The same on every machine, until either side's hooks are edited."""
        self.asks_branch = bool(_ASKS_BRANCH.search(self.code))
        self.asks_changes = bool(_ASKS_CHANGES.search(self.code))
        self.remembers = bool(WRITES_FILES.search(self.code))

    @cached_property
    def leads(self) -> list[Lead]:
        """Each clue once, with its greatest weight."""
        leads: dict[tuple[str, ...], Lead] = {}
        for lead in self._all_leads:
            known = leads.get(_value(lead.clue))
            if known is None or lead.weight > known.weight:
                leads[_value(lead.clue)] = lead
        return list(leads.values())

    def leads_on(self, file: str, lines: Mapping[int, str]) -> list[Lead]:
        """`lines` are texts by their numbers, since a number alone may mean another line on the other side."""
        in_file = [lead for lead in self._all_leads if lead.clue.file == file]
        return [lead for lead in in_file if lines.get(lead.clue.line) == lead.source_line]

    @cached_property
    def _all_leads(self) -> list[Lead]:
        return [lead for role in self._clues for lead in self._leads_of(role)]

    @cached_property
    def leads_in_edited_files(self) -> list[Lead]:
        versions = list(self.texts_by_role.values())
        return [lead for lead in self.leads if len({texts.get(lead.clue.file) for texts in versions}) > 1]

    @cached_property
    def shared_helpers(self) -> dict[str, str]:
        """The text of each unedited file that both versions of an edited one name."""
        old, *others = self.texts_by_role.values()
        new = others[0] if others else old
        edited = [(text, new[name]) for name, text in old.items() if new.get(name, text) != text]
        helpers = {}
        for name, text in old.items():
            base = posixpath.basename(name)
            if new.get(name) == text and any(base in before and base in after for before, after in edited):
                helpers[name] = text
        return helpers

    @cached_property
    def changed_patterns(self) -> list[Lead]:
        return [lead for lead in self.leads if lead.is_changed and lead.clue.kind == "pattern"]

    @cached_property
    def words(self) -> frozenset[str]:
        """All of the sources."""
        texts = [self.code, *(lead.clue.text for lead in self.leads)]
        return frozenset(words_of("\n".join(texts)) + words_of_pattern("\n".join(texts)))

    @cached_property
    def messages(self) -> list[str]:
        texts = (lead.clue.text.strip() for lead in self.leads if lead.clue.kind == "literal")
        return [text for text in dict.fromkeys(texts) if len(text) >= _SHORTEST_MESSAGE and " " in text]

    def slow_patterns(self) -> Iterator[str]:
        """The place of each one that has been given up on."""
        for lead in self.leads:
            pattern = read_pattern(lead.clue) if lead.clue.kind == "pattern" else None
            if pattern and pattern.is_slow:
                yield f"{lead.clue.file}:{lead.clue.line}"

    def _leads_of(self, role: str) -> Iterator[Lead]:
        other_role = next((other for other in self._clues if other != role), "")
        others = self._clues.get(other_role, [])
        in_other = set(map(_value, others))
        in_own = set(map(_value, self._clues[role]))
        replacements = [clue for clue in others if clue.kind == "pattern" and _value(clue) not in in_own]
        lines = {name: text.split("\n") for name, text in self.texts_by_role[role].items()}
        nearness = {name: _nearness(lines[name], self.texts_by_role.get(other_role, {}).get(name)) for name in lines}
        changed_counts = Counter(clue.file for clue in self._clues[role] if _value(clue) not in in_other)
        for clue in self._clues[role]:
            file_lines = lines.get(clue.file, [clue.text])
            source_line = "".join(file_lines[clue.line - 1 : clue.line]).strip()
            if _value(clue) in in_other:
                weight = nearness.get(clue.file, {}).get(clue.line, 1)
                if clue.file in self._under_a_new_condition:
                    weight = max(weight, _WEIGHT_UNDER_A_NEW_CONDITION)
                yield Lead(clue, role, weight, is_changed=False, source_line=source_line)
            else:
                share = min(_CHANGED_CLUES_OF_A_FILE / changed_counts[clue.file], 1)
                counterpart = _counterpart(clue, replacements)
                yield Lead(clue, role, _CHANGED_WEIGHT * share, True, counterpart, source_line)


def rule_clue(rule: str, file: str) -> Clue | None:
    """Of a rule in the settings, such as `Bash(git push:*)`."""
    found = _RULE.fullmatch(rule)
    if found is None:
        return None
    glob = re.sub(r":\*$", " *", found[1]).removeprefix("./").removeprefix("domain:")
    return Clue(re.sub("^//", "/", glob), "pattern", file, 1, "glob")


def _clues_of(hooks: Sequence[tuple[Hook, Reach]]) -> list[Clue]:
    clues: list[Clue] = []
    for hook, reach in hooks:
        clues += mine(reach).clues
        clues += filter(None, [rule_clue(hook.condition, "settings")])
    return list(dict.fromkeys(clues))


def _texts_of(hooks: Sequence[tuple[Hook, Reach]]) -> dict[str, str]:
    return {source.name: source.text or source.real for _, reach in hooks for source in reach.sources}


def _files_under_a_new_condition(hooks: Mapping[str, Sequence[tuple[Hook, Reach]]]) -> set[str]:
    """The sources of each command that both sides run, but not under the same `if` rules."""
    conditions: dict[str, dict[str, set[str]]] = {}
    files: dict[str, list[str]] = {}
    for role, pairs in hooks.items():
        for hook, reach in pairs:
            conditions.setdefault(hook.command, {}).setdefault(role, set()).add(hook.condition)
            files[hook.command] = [source.name for source in reach.sources]
    concerned: set[str] = set()
    for command, by_role in conditions.items():
        first, *others = by_role.values()
        if others and others[0] != first:
            concerned.update(files[command])
    return concerned


def _settings(hook: Hook) -> tuple[object, ...]:
    """All of an entry that can matter once it is selected."""
    return hook.command, hook.args, hook.condition, hook.timeout, hook.is_async, hook.fails_closed, hook.env, hook.cwd


def _value(clue: Clue) -> tuple[str, ...]:
    return clue.text, clue.kind, clue.dialect, clue.flags


def _nearness(lines: Sequence[str], other_text: str | None) -> dict[int, int]:
    """By line number: the weight of the lines that are near one which the other version of the file lacks."""
    if other_text is None:
        return {}
    in_other = {line.strip() for line in other_text.split("\n")}
    changed = [number for number, line in enumerate(lines, 1) if line.strip() not in in_other]
    weights: dict[int, int] = {}
    for distance, weight in reversed(_WEIGHTS_BY_DISTANCE):
        for number in changed:
            weights |= dict.fromkeys(range(number - distance, number + distance + 1), weight)
    return weights


def _counterpart(clue: Clue, replacements: Sequence[Clue]) -> Clue | None:
    if clue.kind != "pattern" or len(replacements) > _MOST_PAIRED:
        return None
    best, best_likeness = None, _LEAST_LIKENESS
    for other in replacements:
        # The start is enough to know a pattern by, and bounds the time.
        matcher = difflib.SequenceMatcher(None, clue.text[:200], other.text[:200], autojunk=False)
        if matcher.quick_ratio() > best_likeness and matcher.ratio() > best_likeness:
            best, best_likeness = other, matcher.ratio()
    return best


def _words(clue: Clue) -> frozenset[str]:
    return frozenset(words_of_pattern(clue.text) if clue.kind == "pattern" else words_of(clue.text))


def _finds(clue: Clue, text: str) -> bool:
    pattern = read_pattern(clue)
    return pattern is not None and pattern.finds(text)
