"""Plain `hookreplay`: the options for a call that names no sides."""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hookreplay.agents import agent_named
from hookreplay.corpus.sources import INSTALLED
from hookreplay.errors import HookreplayError
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.options import folder_at
from hookreplay.plan import settings
from hookreplay.plan.extensions import Extensions
from hookreplay.plan.sides import read_side
from hookreplay.shim.recorder import PAYLOAD_DIR
from hookreplay.support.jsonvalue import Object
from hookreplay.system import git
from hookreplay.system.scratch import scratch_folder
from hookreplay.world.sandbox import working_bubblewrap

# Not `encodings`: a sound hook may well fail on a damaged payload.
_PACKS = "shell,files,prompts,retries,tools,events"
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_NAME_THE_SIDES = "give --fleet and --dispatcher, or name suites in hookreplay.toml; see --help"


@dataclass(frozen=True)
class Choice:
    """Arguments for `Options`, and what the user should be told of them."""

    options: Object
    notes: list[str]


def choose(given: Object) -> Choice:
    """Compares the working tree with the commit where it left the default branch. What is `given` stands."""
    folder = os.fspath(given.get("cwd", "."))
    project = folder_at(folder, "--cwd")
    top = git.top_of(project)
    if top is None:
        raise HookreplayError(
            f"{project} is in no git repository, so it has nothing to compare with; {_NAME_THE_SIDES}"
        )
    _check_has_hooks(project, top)
    branch = _default_branch(top)
    base = _merge_base(top, branch)
    options: Object = {FLEET: f"git:{base}", DISPATCHER: folder, **usual_corpus(folder)}
    _check_base_has_hooks(project, base, branch, given.get("agent"))
    notes = [f"Comparing the working tree with {base}, its merge base with {branch}."]
    if "search" not in given:
        hindrance = _why_no_search(given)
        if hindrance:
            notes.append(f"The search is left out, so only recordings and packs can show a change. {hindrance}")
        else:
            options |= {"search": True, "warm": True}
    return Choice({name: value for name, value in options.items() if name not in given}, notes)


def usual_corpus(folder: str) -> Object:
    """Arguments for `Options`: the packs, and the project's recordings if it has any."""
    options: Object = {"pack": _PACKS}
    recordings = os.environ.get(PAYLOAD_DIR) or os.path.normpath(os.path.join(folder, INSTALLED))
    if any(Path(recordings).expanduser().glob("*.json")):
        options["payload_dir"] = recordings
    return options


def _check_has_hooks(project: Path, top: Path) -> None:
    if _has_settings(project):
        return
    for parent in project.parents:
        if parent.is_relative_to(top) and _has_settings(parent):
            raise HookreplayError(f"{project} has no hooks, but {parent} has; run hookreplay there")
    raise HookreplayError(
        f"{project} has no hooks in an agent's settings, such as .claude/settings.json; {_NAME_THE_SIDES}"
    )


def _has_settings(folder: Path) -> bool:
    if any(settings.read_project(folder, "", None)):
        return True
    extensions = Extensions(folder, "")
    sources = chain(extensions.of_plugin(is_project=True), extensions.of_project([]))
    return any(source.config.data.get("hooks") for source in sources)


def _default_branch(top: Path) -> str:
    """The one that the remote names, else one with a usual name, else the only one."""
    local = git.run(top, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()
    if not git.is_ref(top, "HEAD"):
        raise HookreplayError("there is no commit to compare with yet; commit the hooks, edit one, and run this again")
    if git.is_ref(top, "refs/remotes/origin/HEAD"):
        return git.run(top, "rev-parse", "--abbrev-ref", "refs/remotes/origin/HEAD").strip()
    for name in _USUAL_BRANCHES:
        if name in local:
            return name
        if git.is_ref(top, f"refs/remotes/origin/{name}"):
            return f"origin/{name}"
    # A clone of one branch of a remote's several would be compared with itself, and always pass.
    if len(local) == 1 and not git.run(top, "remote"):
        return local[0]
    raise HookreplayError(
        f"the default branch is unknown: there is no origin/HEAD, {', '.join(_USUAL_BRANCHES)}; "
        "fetch it, or give --fleet git:BRANCH --dispatcher ."
    )


def _merge_base(top: Path, branch: str) -> str:
    with suppress(HookreplayError):
        commit = git.run(top, "merge-base", "--end-of-options", "HEAD", branch).strip()
        return git.run(top, "rev-parse", "--short", commit).strip()
    raise HookreplayError(
        f"HEAD and {branch} have no commit in common; in a shallow clone, run `git fetch --unshallow`, "
        f"or give --fleet git:{branch} --dispatcher ."
    )


def _check_base_has_hooks(project: Path, base: str, branch: str, agent: str | None) -> None:
    forced = agent_named(agent) if agent else None
    with scratch_folder() as scratch:
        try:
            read_side(FLEET, [f"git:{base}"], project, scratch, forced)
        except HookreplayError as error:
            raise HookreplayError(
                f"the merge base with {branch} gives no hooks to compare with. If they are new, commit them, and "
                f"check later edits with --fleet git:HEAD --dispatcher . ({error})"
            ) from None


def _why_no_search(given: Object) -> str:
    if given.get("in_place"):
        return "With --in-place, its events would reach the real project."
    if given.get("sandbox") is False:
        return ""
    try:
        working_bubblewrap()
    except HookreplayError as error:
        return f"It runs in the sandbox ({error}). If you trust the hooks with any text, pass --no-sandbox."
    return ""
