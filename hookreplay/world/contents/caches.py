"""Copies of what uv, npx, bun and deno have downloaded, so that a hook finds its dependencies without the network.

Each of them writes to its cache on every run, so a world gets a copy and never a link.
"""

import base64
import hashlib
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hookreplay.support import jsonvalue, limits
from hookreplay.support.notices import Notice, notice
from hookreplay.world.contents.layout import FOLDER, Budget, Layout, Node, TooLarge, put

_WORD = re.compile(r"[A-Za-z0-9][\w.-]*\w")
_REQUIREMENT = re.compile(r"^Requires-Dist: ([\w.-]+)(?!.*\bextra ==)", re.MULTILINE)
_OPTIONAL_REQUIREMENT = re.compile(r"^Requires-Dist: ([\w.-]+).*\bextra == ['\"]([\w.-]+)", re.MULTILINE)
_NPM_INTEGRITY = re.compile(r'"integrity":"sha512-([\w+/=]+)"')


@dataclass(frozen=True)
class Cache:
    """One launcher's cache."""

    name: str
    call: str
    """A pattern for the code that uses the launcher."""
    variable: str
    """Moves the cache."""
    usual_folders: tuple[str, ...]
    parts: Callable[[Path, str], Iterable[Path]]
    """What to copy from the real cache, given the hooks' code."""

    @property
    def place(self) -> str:
        return f"caches/{self.name}"

    def real_folder(self, env: Mapping[str, str]) -> Path | None:
        given = env.get(self.variable) or env.get(self.variable.lower())
        xdg = env.get("XDG_CACHE_HOME") or "~/.cache"
        candidates = [given] if given else [folder.replace("~/.cache", xdg) for folder in self.usual_folders]
        for candidate in map(os.path.expanduser, candidates):
            if os.path.isdir(candidate):
                return Path(candidate).resolve()
        return None


def add_caches(layout: Layout, code: str, env: Mapping[str, str]) -> list[Notice]:
    """Adds the cache of each launcher that the code uses. `env` is the caller's."""
    notices = []
    for cache in CACHES:
        real = cache.real_folder(env)
        if real is None or not re.search(cache.call, code):
            continue
        try:
            nodes = dict(_nodes(real, cache.parts(real, code)))
        except TooLarge:
            notices.append(notice("cache-not-copied", cache.name, cache.variable))
            continue
        for inner, node in nodes.items():
            put(layout, f"{cache.place}/{inner}", node)
    return notices


def _nodes(real: Path, parts: Iterable[Path]) -> Iterator[tuple[str, Node]]:
    """By their paths within the cache. A link brings its target along, and one that leads out is left out."""
    budget = Budget(limits.CACHE_BYTES, limits.CACHE_FILES)
    pending = list(parts)
    seen = set()
    while pending:
        path = pending.pop()
        if path in seen or not os.access(path, os.R_OK):
            continue
        seen.add(path)
        inner = str(path.relative_to(real))
        status = path.lstat()
        budget.spend(status.st_size)
        if path.is_symlink():
            target = path.resolve()
            if real in target.parents:
                pending.append(target)
                yield inner, Node("link", posixpath.relpath(target, path.parent))
        elif path.is_dir():
            pending += path.iterdir()
            yield inner, FOLDER
        elif path.is_file():
            yield inner, Node("file", str(path), status.st_mode & 0o777)


def _uv_parts(real: Path, code: str) -> Iterator[Path]:
    """The packages that the code names, and those that they require. A whole cache is often gigabytes."""
    folders: dict[str, list[Path]] = {}
    for index in ("pypi", "index/*"):
        for pattern in (f"wheels-v*/{index}/*", f"sdists-v*/{index}/*", f"simple-v*/{index}/*"):
            for path in real.glob(pattern):
                folders.setdefault(path.name.removesuffix(".rkyv"), []).append(path)
    words = set(map(_normalised, _WORD.findall(code)))
    pending = list(words)
    while pending:
        for path in folders.pop(pending.pop(), ()):
            yield path
            for metadata in path.glob("*/*.dist-info/METADATA"):
                text = metadata.read_text(errors="replace")
                required = _REQUIREMENT.findall(text)
                required += [name for name, extra in _OPTIONAL_REQUIREMENT.findall(text) if extra in words]
                pending += map(_normalised, required)


def _normalised(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _npx_parts(real: Path, code: str) -> Iterator[Path]:
    """The installs of the packages that the code names, and the registry's answers about those."""
    for lock_file in real.glob("_npx/*/package-lock.json"):
        lock = jsonvalue.parse_object(lock_file.read_text(errors="replace"))
        packages = jsonvalue.object_at(lock, "packages")
        for name in jsonvalue.object_at(packages.get(""), "dependencies"):
            if name in code:
                yield lock_file.parent
                tarball = jsonvalue.text_at(packages.get(f"node_modules/{name}"), "resolved")
                registry = tarball.partition(f"/{name}/-/")[0]
                yield from _npm_response(real / "_cacache", f"{registry}/{name.replace('/', '%2f')}")


def _npm_response(store: Path, url: str) -> Iterator[Path]:
    """An index file, named by the hash of the request, lists the hashes of the bodies."""
    key = hashlib.sha256(f"make-fetch-happen:request-cache:{url}".encode(errors="replace")).hexdigest()
    index = store / "index-v5" / _fanned_out(key)
    with suppress(OSError, ValueError):
        for digest in _NPM_INTEGRITY.findall(index.read_text()):
            yield store / "content-v2/sha512" / _fanned_out(base64.b64decode(digest).hex())
        yield index


def _fanned_out(digest: str) -> str:
    return f"{digest[:2]}/{digest[2:4]}/{digest[4:]}"


def _bun_parts(real: Path, code: str) -> Iterable[Path]:
    return real.iterdir()


def _deno_parts(real: Path, code: str) -> Iterable[Path]:
    """The downloads. The rest is compiled code, which deno makes again."""
    return [real / "npm", real / "remote", real / "deps"]


CACHES = (
    Cache("uv", r"\buvx?\b", "UV_CACHE_DIR", ("~/.cache/uv", "~/Library/Caches/uv"), _uv_parts),
    Cache("npm", r"\bnpx\b|\bnpm\b.*\bexec\b", "NPM_CONFIG_CACHE", ("~/.npm",), _npx_parts),
    Cache(
        "bun",
        r"\bbunx?\b",
        "BUN_INSTALL_CACHE_DIR",
        ("~/.bun/install/cache", "~/.cache/.bun/install/cache"),
        _bun_parts,
    ),
    Cache("deno", r"\bdeno\b", "DENO_DIR", ("~/.cache/deno", "~/Library/Caches/deno"), _deno_parts),
)
