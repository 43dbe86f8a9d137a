"""The files through which one hook could affect another: those that it writes, and those that it may read.

A run shows what a hook does on an ordinary event, however it spells its paths. Its code shows what it may do on a
rare one. Both count, and a doubt counts as a shared file, which costs only time.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from hookreplay.model.file_kinds import is_log

# As in `path.write_text(`, `fs.appendFileSync(`, `json.dump(` and `open(path, "w")`.
_WRITING_CALL = r"""write_?(?:file|text|bytes)|appendFile|\bdump\(|,\s*["'][wax]b?\+?["']"""
WRITES_FILES = re.compile(rf""">>|>\s*["']?[$~/](?!dev/)|\btouch\b|mkdir|{_WRITING_CALL}""", re.IGNORECASE)
_WRITES_BY_A_CALL = re.compile(rf"{_WRITING_CALL}|\.touch\(|(?:mkdir|makedirs|unlink|rename|copy)\w*\(", re.IGNORECASE)

# One word of a shell, which may hold quoted parts and `$(...)`.
_SHELL_WORD = r"""(?:\$\([^()\n]*\)|"[^"\n]*"|[^\s;&|<>()"])+"""
_COMMENT = re.compile(r"^[ \t]*(?:#|//|/\*\*|\* ).*", re.MULTILINE)
_ASSIGNMENT = re.compile(rf"(?<![\w$-])(\w+)=({_SHELL_WORD})")
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)")
# The `TMPDIR` of `"${TMPDIR}"/mark`.
_FOLDER_VARIABLE = re.compile(r'\$\{?(\w+)[}"]*/')
# The target of `>` or `>>`, but not what follows an arrow such as `=>`.
_REDIRECTION = re.compile(rf"(?<![=<-])>[>|]?[ \t]*({_SHELL_WORD})")
# The arguments of a command such as `touch` or `mv`, where a command can start.
_WRITING_COMMAND = re.compile(
    r"(?:^|[;&|({!]|\b(?:then|do|else|if))[ \t]*(?:touch|tee|cp|mv|ln|rm|mkdir(?! -p)|sed -i)[ \t]([^;&|<>\n]*)",
    re.MULTILINE,
)
# To add to a log, or to make sure of its folder, tells a hook nothing.
_BLIND_WRITE = re.compile(rf">>[ \t]*{_SHELL_WORD}|\bmkdir -p[ \t]+{_SHELL_WORD}")
# The `state/` of `state/armed.json`. Two hooks that name different files in one folder share nothing.
_FOLDER_OF_A_NAMED_FILE = re.compile(r"""[\w.-]+[}"]*/(?=[\w.-]*\w[\w.-]*(?![\w.*?\[-]))""")
# The `state` of `state/*` and of `state/$name`.
_FOLDER_OF_ANY_FILE = re.compile(r"""([\w.-]+)[}"]*/[${*?]""")
# The arguments of a command that goes through a whole folder.
_LISTING_COMMAND = re.compile(r"\b(?:ls|find(?!.* -name )|grep -\w*[rR]\w*|rm -\w*r\w*)[ \t]([^;&|\n]*)")
_LISTING_CALL = re.compile(r"(?:readdir|listdir|iterdir|scandir|glob|walk)\w*\(")
_WORD = re.compile(r"\w(?:[\w.-]*\w)?")
# A piece of a path, a quoted name with a dot or a dash in it, or a quoted word that is joined to a path.
_NAME = re.compile(
    r"""/([\w.-]+)|["'`](\w*[._-][\w.-]*)(?:["'/]|\$?\{)|(?:/|open\(|Path\(|Sync\(|join\(.*,) *f?["'](\w+)["']"""
)
_HAS_AN_ENDING = re.compile(r"\w\.\w")
_EXPORTED = re.compile(r"\b([A-Z_]{3,})=")
# Hooks that have nothing to do with each other share these.
_COMMON = re.compile(
    r"dev|null|std(?:in|out|err)|usr|bin|env|(?:ba)?sh|hooks|utf-?8|claude|codex|cursor|gemini|cwd|session_id"
    r"|tool_(?:name|input)(?:\..*)?|hook_event_name|command|file_path|\w*PROJECT_DIR|HOME|\w|[\W\d]*"
)
_DEEPEST_VARIABLE = 4
_LONGEST_VALUE = 500


@dataclass(frozen=True)
class Footprint:
    """A footprint holds names: of a hook's files, of the folders that they are in, and of variables that it exports."""

    writes: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    writes_in: frozenset[str] = frozenset()
    """The folders of the files that it writes."""
    looks_through: frozenset[str] = frozenset()
    """The folders in which it may read any file."""
    names: frozenset[str] = frozenset()
    """These words look like the names of files, or the hook was seen to look for them."""
    writes_unseen: bool = False
    """Whether its code writes to a path that cannot be worked out, and so to any of its `names`."""

    def __or__(self, other: "Footprint") -> "Footprint":
        """Joins the two field by field."""
        return Footprint(**{field: value | getattr(other, field) for field, value in vars(self).items()})

    def leaves_a_file_for(self, other: "Footprint") -> bool:
        if self.writes_unseen and self.names & other.names:
            return True
        return bool(self.writes & other.reads or self.writes_in & other.looks_through)

    def meets(self, other: "Footprint") -> bool:
        return self.leaves_a_file_for(other) or other.leaves_a_file_for(self)


def of_a_run(written: Collection[str], missed: Collection[str]) -> Footprint:
    """`missed` are the paths that the hook looked for in vain."""
    missed_names = _telling_words(map(posixpath.basename, missed))
    return Footprint(
        writes=_telling_words(map(posixpath.basename, written)),
        reads=missed_names,
        writes_in=_folders_of(written),
        names=missed_names,
    )


@lru_cache(maxsize=256)
def of_code(code: str) -> Footprint:
    code = _COMMENT.sub("", code)
    spelt_out = _with_paths_spelt_out(code)
    paths = _written_paths(code, spelt_out)
    written = [_FOLDER_OF_A_NAMED_FILE.sub(" ", path) for path in paths]
    if "ENV_FILE" in code:
        written += _EXPORTED.findall(code)
    reading = _BLIND_WRITE.sub(" ", spelt_out)
    listed = [*_FOLDER_OF_ANY_FILE.findall(reading), *_LISTING_COMMAND.findall(reading)]
    names = list(map("".join, _NAME.findall(_FOLDER_OF_A_NAMED_FILE.sub("/", reading))))
    if _LISTING_CALL.search(code):
        listed += names
    # A function's argument, for one, can be any path that the code names.
    has_unknown_path = any("$" in path and not _WORD.search(path) for path in paths)
    writes_unseen = has_unknown_path or bool(_WRITES_BY_A_CALL.search(code))
    if writes_unseen:
        paths += map("".join, _NAME.findall(spelt_out))
        written += filter(_HAS_AN_ENDING.search, names)
    return Footprint(
        writes=_telling_words(written),
        reads=_telling_words([_FOLDER_OF_A_NAMED_FILE.sub(" ", reading)]),
        writes_in=_folders_of(paths),
        looks_through=_telling_words(_FOLDER_OF_A_NAMED_FILE.sub(" ", path) for path in listed),
        names=_telling_words(names),
        writes_unseen=writes_unseen,
    )


def tied_to(edited: Collection[str], footprints: Mapping[str, Footprint]) -> set[str]:
    """Returns the hooks that share a file with an edited one, or with one that does, and the edited ones too."""
    tied, waiting = set(edited), list(edited)
    while waiting:
        footprint = footprints[waiting.pop()]
        newly_tied = [hook for hook, other in footprints.items() if hook not in tied and footprint.meets(other)]
        tied.update(newly_tied)
        waiting += newly_tied
    return tied


def _written_paths(code: str, spelt_out: str) -> list[str]:
    """Of the variables in them, only those stay that the environment gives for a folder, such as TMPDIR."""
    targets = [*_REDIRECTION.findall(spelt_out), *_WRITING_COMMAND.findall(spelt_out)]
    given_folders = {name for name in _FOLDER_VARIABLE.findall(" ".join(targets)) if f"{name}=" not in code}

    def blanked(use: re.Match[str]) -> str:
        name = use[1] or use[2]
        return name if name in given_folders else "$"

    return [_VARIABLE.sub(blanked, target) for target in targets]


def _folders_of(paths: Iterable[str]) -> frozenset[str]:
    """A hook that acts on a log asks for it by name."""
    return _telling_words(path for path in paths if not is_log(posixpath.basename(path)))


def _with_paths_spelt_out(code: str) -> str:
    """Puts in each shell variable that is set once, to a plain path. Only its uses then name that path."""
    values: dict[str, list[str]] = {}
    for name, value in _ASSIGNMENT.findall(code):
        values.setdefault(name, []).append(value.replace('"', ""))
    paths = {}
    for name, (value, *others) in values.items():
        is_used = re.search(rf"\$\{{?{name}\b", code)
        # After `${name%.*}` or `export name`, it can stand for more than its own uses show.
        has_other_uses = re.search(rf"\$\{{{name}[^\w}}]|export {name}\b", code)
        is_a_plain_path = "/" in value and not re.search(r"[\s`(]", value)
        if is_used and is_a_plain_path and not (others or has_other_uses):
            paths[name] = value

    def put_in(text: str) -> str:
        return _VARIABLE.sub(lambda use: paths.get(use[1] or use[2], use[0]), text)

    for _ in range(_DEEPEST_VARIABLE):
        paths = {name: put_in(path)[-_LONGEST_VALUE:] for name, path in paths.items()}
    return put_in(_ASSIGNMENT.sub(lambda assignment: "" if assignment[1] in paths else assignment[0], code))


def _telling_words(texts: Iterable[str]) -> frozenset[str]:
    """Leaves out a file's ending and the ids in its name, which another hook may add as it runs."""
    words = set()
    for word in _WORD.findall(" ".join(texts)):
        stem = re.split(r"\.|[-_]\d", word)[0]
        if not _COMMON.fullmatch(stem):
            words.add(stem.rstrip("-_"))
    return frozenset(words)
