"""Finding just the words and JSON values in which a side differs from itself."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hookreplay.agents.model import Answer, Run
from hookreplay.compare.placeholders import NUMBER, NUMBER_LIKE, TEXT, UUID, VALUE, WORD, has_noise
from hookreplay.model.result import ANSWER_FIELDS, Result
from hookreplay.support import jsonvalue
from hookreplay.support.jsonvalue import strings

_IS_NUMBER = re.compile(NUMBER_LIKE).fullmatch
_IS_WORD = re.compile(rf"{UUID}|\w+").fullmatch
# A time or a fraction can have a unit after it, but digits and then letters are one word, such as a hash.
_PIECE = re.compile(rf"{UUID}|(?!\d+[^\W\d])(?>{NUMBER_LIKE})(?=[^\W\d_]{{0,3}}(?!\w))|\w+|\s+|.", re.DOTALL)
_LONGEST = 1_000_000


class _Unstable(Exception):
    """The samples differ by more than a word here and there."""


def template(samples: Sequence[Result], exact_stdout: bool) -> Result:
    """The first sample, with placeholders where the others differ from it."""
    first = samples[0]
    unstable = {name for each in samples for name in each.unstable}
    if any(_decisions(each) != _decisions(first) for each in samples):
        return replace(first, unstable=frozenset({"verdict", *unstable}))

    def settle(field: str, values: Sequence[Any], merge: Any = _value) -> Any:
        try:
            return values[0] if all(repr(each) == repr(values[0]) for each in values) else merge(values)
        except _Unstable:
            unstable.add(field)
            return values[0]

    runs: list[Run] = []
    for same in zip(*(each.runs for each in samples), strict=True):
        if any((run.exit_code, run.failed) != (same[0].exit_code, same[0].failed) for run in same):
            unstable |= {"exit_code", "failure"}
        stdout = settle("stdout", [run.stdout for run in same], _whole_text if exact_stdout else _stdout)
        stderr = settle("stderr", [run.stderr for run in same], _whole_text)
        findings = settle("findings", [run.findings for run in same])
        runs.append(replace(same[0], stdout=stdout, stderr=stderr, findings=findings))
    answers: list[Answer] = []
    for given in zip(*(each.answers for each in samples), strict=True):
        values = {name: [getattr(answer, name) for answer in given] for name in ANSWER_FIELDS}
        settled = {name: settle(ANSWER_FIELDS[name], each, _answer_value) for name, each in values.items()}
        answers.append(replace(given[0], **settled))
    files = settle("files", [each.files for each in samples], lambda it: _files(it, first.in_any_order))
    return replace(first, runs=tuple(runs), answers=tuple(answers), files=files, unstable=frozenset(unstable))


def may_be_noise(expected: Any, actual: Any) -> bool:
    """Two runs can happen to show the same number, or only one of the shapes that a random word has."""
    texts = [each if isinstance(each, str) else jsonvalue.canonical(each) for each in (expected, actual)]
    old, new = (text[:_LONGEST].split() for text in texts)
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(has_noise(it) or _shape(it)[0] == _shape(other)[0] for it, other in pairs)


def fields_in(result: Result) -> tuple[str, ...]:
    """Those in which a saved result has placeholders."""
    held = [(field, getattr(run, field)) for run in result.runs for field in ("stdout", "stderr", "findings")]
    held += [(field, getattr(it, name)) for it in result.answers for name, field in ANSWER_FIELDS.items()]
    return tuple(dict.fromkeys(field for field, value in held if value and any(map(has_noise, strings(value)))))


def _decisions(result: Result) -> list[tuple[str, str, bool]]:
    return [(answer.hook, answer.verdict, answer.halt) for answer in result.answers]


def _stdout(texts: Sequence[str]) -> str:
    values = [jsonvalue.parse_structure(text) for text in texts]
    return _whole_text(texts) if None in values else jsonvalue.as_output(_value(values))


def _answer_value(values: Sequence[Any]) -> Any:
    return _whole_text(values) if isinstance(values[0], str) else _value(values)


def _value(values: Sequence[Any]) -> Any:
    first = values[0]
    if all(map(jsonvalue.is_number, values)):
        return first if len(set(values)) == 1 else VALUE
    if any(type(each) is not type(first) for each in values):
        raise _Unstable
    if isinstance(first, str):
        return _text(values)
    if isinstance(first, dict) and all(each.keys() == first.keys() for each in values):
        return {key: _value([each[key] for each in values]) for key in first}
    if isinstance(first, list | tuple) and all(len(each) == len(first) for each in values):
        return type(first)(map(_value, zip(*values, strict=True)))
    if any(each != first for each in values):
        raise _Unstable
    return first


def _whole_text(texts: Sequence[str]) -> str:
    merged = _text(texts)
    if merged != texts[0] and not re.search(r"\w", merged.replace(WORD, "").replace(TEXT, "")):
        raise _Unstable
    return merged


def _text(texts: Sequence[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    lines = [text.split("\n") for text in texts]
    if len(texts[0]) > _LONGEST or len(set(map(len, lines))) > 1:
        raise _Unstable
    return "\n".join(map(_line, zip(*lines, strict=True)))


def _line(lines: Sequence[str]) -> str:
    if (merged := _by_piece(lines)) is not None:
        return merged
    words = [re.split(r"(\s+)", line) for line in lines]
    if len(set(map(len, words))) > 1:
        raise _Unstable
    return "".join(map(_word, zip(*words, strict=True)))


def _by_piece(texts: Sequence[str]) -> str | None:
    if len(set(texts)) == 1:
        return texts[0]
    pieces = [_PIECE.findall(text) for text in texts]
    if len(set(map(len, pieces))) > 1:
        return None
    merged = []
    for same in zip(*pieces, strict=True):
        kind = NUMBER if all(map(_IS_NUMBER, same)) else WORD if all(map(_IS_WORD, same)) else None
        if len(set(same)) > 1 and kind is None:
            return None
        merged.append(same[0] if len(set(same)) == 1 else str(kind))
    return "".join(merged)


def _word(words: Sequence[str]) -> str:
    """For words with punctuation of their own, such as base64."""
    if (merged := _by_piece(words)) is not None:
        return merged
    pieces = [_PIECE.findall(word) for word in words]
    start = _shared_start(pieces)
    end = _shared_start([each[start:][::-1] for each in pieces])
    if any(len(each) <= start + end or each[start].isspace() for each in pieces):
        raise _Unstable
    return "".join([*pieces[0][:start], TEXT, *pieces[0][len(pieces[0]) - end :]])


def _shared_start(lists: Sequence[Sequence[str]]) -> int:
    differing = (at for at, same in enumerate(zip(*lists, strict=False)) if len(set(same)) > 1)
    return next(differing, min(map(len, lists)))


def _files(samples: Sequence[dict[str, str | None] | None], in_any_order: bool) -> dict[str, str | None]:
    def lined_up(text: str | None) -> str | None:
        return "\n".join(sorted(text.split("\n"), key=_shape)) if text and in_any_order else text

    listed = [[[path, lined_up(each[path])] for path in sorted(each, key=_shape)] for each in samples if each]
    if len(listed) < len(samples):
        raise _Unstable
    merged = dict(_value(listed))
    if len(merged) < len(listed[0]):
        raise _Unstable
    return merged


def _shape(text: str) -> tuple[str, str]:
    return re.sub(r"\w+", lambda word: "0" if re.search(r"\d", word[0]) else word[0], text), text
