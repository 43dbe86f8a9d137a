"""The JSON values in a file: one to a line, or spread over lines as `jq` and `json.dump` leave them."""

import codecs
import itertools
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hookreplay.errors import HookreplayError
from hookreplay.support import files, jsonvalue, limits

Complain = Callable[[str], None]
_NEXT_VALUE = re.compile(r"\S")
_NEXT_DOCUMENT = re.compile(r"^[{\[]", re.MULTILINE)


@dataclass(frozen=True)
class Record:
    line: int
    value: Any
    text: str
    start: int = 0
    end: int = 0
    """In bytes, for a file with one value to a line."""


def records(path: Path, complain: Complain) -> Iterator[Record]:
    with path.open("rb") as file:
        first = [line for _, line in itertools.islice(files.lines(file, 4096), 50) if line is None or line.strip()]
    if first and (first[0] or b"").startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise HookreplayError(f"{path}:1: not UTF-8 text; save the file as UTF-8")
    is_spread = first[1:] and (first[0] or b"").removeprefix(codecs.BOM_UTF8).strip() in (b"{", b"[", b"[{")
    return _documents(path, complain) if is_spread else _lines(path, complain)


def _lines(path: Path, complain: Complain) -> Iterator[Record]:
    with path.open("rb") as file:
        for number, line in files.lines(file, limits.PAYLOAD_BYTES):
            if line is None:
                complain(f"{path}:{number}: longer than {limits.PAYLOAD_BYTES // limits.MIB} MiB")
            elif text := line.decode("utf-8-sig", "surrogateescape").strip():
                try:
                    yield Record(number, jsonvalue.parse(text), text, file.tell() - len(line), file.tell())
                except ValueError as error:
                    complain(f"{path}:{number}: not valid JSON: {getattr(error, 'msg', error)}")


def _documents(path: Path, complain: Complain) -> Iterator[Record]:
    data = files.read_limited(path, limits.PAYLOAD_BYTES)
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    line, counted, found = 1, 0, _NEXT_VALUE.search(text)
    while found:
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            end = json.JSONDecoder().raw_decode(text, start)[1]
            yield Record(line, jsonvalue.parse(text[start:end]), text[start:end])
            found = _NEXT_VALUE.search(text, end)
        except (ValueError, RecursionError) as error:
            complain(f"{path}:{getattr(error, 'lineno', line)}: not valid JSON: {getattr(error, 'msg', error)}")
            found = _NEXT_DOCUMENT.search(text, start + 1)
