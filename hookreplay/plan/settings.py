"""Finding and parsing settings files."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hookreplay.agents import AGENTS, agent_of_file
from hookreplay.agents.base import Agent
from hookreplay.agents.model import Config
from hookreplay.errors import HookreplayError
from hookreplay.support import files, jsonvalue
from hookreplay.support.jsonvalue import Object

_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*+"?|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


@dataclass(frozen=True)
class Source:
    """A settings file, and whose it is."""

    config: Config
    owner: Agent | None = None
    """None if its location does not tell."""
    borrowers: tuple[Agent, ...] = ()

    def serves(self, agent: Agent) -> bool:
        return self.owner in (None, agent) or agent in self.borrowers


def parse(text: str, name: str, agent: Agent | None) -> Object:
    try:
        if name.lower().endswith(".toml"):
            # Dates, which JSON lacks, become text.
            text = json.dumps(tomllib.loads(text), default=str)
        elif agent and agent.allows_comments:
            text = _STRING_OR_COMMENT.sub(lambda it: it[0] if it[0][0] == '"' else "\n" * it[0].count("\n"), text)
        data = jsonvalue.parse(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise HookreplayError(f"{name}:{error.lineno}:{error.colno}: {_json_cause(error)}") from None
    except (ValueError, RecursionError) as error:
        raise HookreplayError(f"{name}: {error}") from None
    if not isinstance(data, dict):
        raise HookreplayError(f"{name}:1: settings must be a JSON object")
    return data


def read_file(path: Path, name: str, forced: Agent | None, plugin: str = "") -> Source:
    owner = forced or (None if plugin else agent_of_file(path.absolute()))
    data = parse(files.read_text(path, name), name, owner)
    is_users = path.absolute().parent.parent == Path.home()
    return Source(Config(name, data, plugin, is_users), owner, () if forced else _borrowers(path))


def read_project(folder: Path, name: str, forced: Agent | None, spare: Sequence[Path] = ()) -> Iterator[Source]:
    """`spare` are the project's own ignored files, which stand in for those that `folder` lacks."""
    for agent in [forced] if forced else AGENTS.values():
        for pattern in (*agent.project_files, *(agent.borrowed_files if forced else ())):
            found = {path.name: path for path in spare if path.match(pattern)}
            found |= {path.name: path for path in folder.glob(pattern)}
            for file, path in sorted(found.items()):
                yield read_file(path, f"{name}{Path(pattern).with_name(file)}", forced)


def read_plugin(folder: Path, name: str, place: str) -> Iterator[Source]:
    wanted = [agent.plugin_file for agent in AGENTS.values() if agent.plugin_file]
    for manifest in (agent.plugin_manifest for agent in AGENTS.values() if agent.plugin_manifest):
        if not (folder / manifest).is_file():
            continue
        hooks = read_file(folder / manifest, name + manifest, None).config.data.get("hooks")
        if isinstance(hooks, dict):
            yield Source(Config(name + manifest, hooks if "hooks" in hooks else {"hooks": hooks}, place))
        else:
            wanted += jsonvalue.strings(hooks)
    for file in dict.fromkeys(map(Path, wanted)):
        if (folder / file).exists():
            yield read_file(folder / file, f"{name}{file}", None, place)


def plugin_of(path: Path) -> Path | None:
    """The plugin whose hooks a file holds, if its location shows one."""
    is_plugins = any(agent.plugin_file and path.absolute().match(agent.plugin_file) for agent in AGENTS.values())
    return path.resolve().parent.parent if is_plugins and not agent_of_file(path.absolute()) else None


def _borrowers(path: Path) -> tuple[Agent, ...]:
    return tuple(agent for agent in AGENTS.values() if any(map(path.absolute().match, agent.borrowed_files)))


def _json_cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*")):
        return "not valid JSON: comments are not allowed"
    if before.endswith(",") and after.startswith(("}", "]")):
        return "not valid JSON: a comma comes before the closing bracket"
    return f"not valid JSON: {error.msg}"
