"""Moving an event into a world: its folder, its edit, its transcript and its payload."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hookreplay.model.step import Step
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import is_within
from hookreplay.world.applied_edits import AppliedEdits
from hookreplay.world.event_state import EventState
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.restoring.shortfalls import Shortfalls
from hookreplay.world.stage import Stage
from hookreplay.world.transcript_files import Transcripts
from hookreplay.world.written_transcripts import WrittenTranscripts


@dataclass(frozen=True)
class Scene:
    """One event as hooks meet it."""

    payload: bytes
    cwd: str
    transcript: str


class SceneSetter:
    """For one side's turn in a world."""

    def __init__(self, stage: Stage, paths: WorldPaths) -> None:
        self._stage = stage
        self._paths = paths
        self._transcripts = Transcripts(f"{paths.root}/transcripts")
        self._written_transcripts = WrittenTranscripts(paths)
        self._edits = AppliedEdits(stage, paths)
        self._state = EventState(paths.root, paths.project, paths.on_disk, self._edits.is_only_data)

    def pass_over(self, step: Step) -> None:
        """No hook runs on the step, but later ones find its edit, and find it in their transcript."""
        if self._stage.may_read_transcripts:
            self._written_transcripts.hear(step)
        self._edits.make_way_for(step)
        self._edits.apply(step)

    def set(self, step: Step) -> Scene:
        paths = self._paths
        self._edits.make_way_for(step)
        self._state.restore(step.delivery, paths.cwd(step))
        self._edits.apply(step)
        copies = self._show_transcripts(step)
        transcript = copies.get(step.event.transcript_path, "")
        return Scene(paths.in_payload(step, copies), _ready_cwd(step, paths), transcript)

    def _show_transcripts(self, step: Step) -> dict[str, str]:
        """Returns the path of each copy, by the path in the payload."""
        event, finder = step.event, self._stage.transcripts
        subagents, main = event.agent_transcript_path, event.transcript_path
        if event.is_written and not self._stage.may_read_transcripts:
            # To write one for each event takes a fifth of our own time in a search.
            return {path: self._transcripts.path_of(path) for path in (subagents, main) if path}
        self._written_transcripts.hear(step)
        copies = {}
        if subagents:
            copies[subagents] = self._transcripts.show(subagents, finder.agent_extent(event, step.delivery))
        if main:
            copies[main] = self._transcripts.show(main, finder.extent(event, step.delivery))
        if event.is_written and step.delivery.transcript_bytes == 0:
            self._written_transcripts.write(step, copies.get(main, ""), copies.get(subagents, ""))
        return copies

    def leave(self) -> None:
        """Ends the turn, so that what then differs in the world is a hook's doing."""
        self._edits.take_back()
        self._state.leave()


def scene_notices(stage: Stage, steps: Iterable[Step]) -> Iterator[Notice]:
    """Warnings where a scene differs from the recording."""
    shortfalls = Shortfalls(stage)
    for step in steps:
        yield from shortfalls.of(step)
        for mark in ("rebuilt", "redacted"):
            if mark in step.event.marks:
                yield notice(mark)


def _ready_cwd(step: Step, paths: WorldPaths) -> str:
    """The folder was there at the event, so it is made if the project no longer has it."""
    cwd = paths.cwd(step)
    if not paths.holds(cwd):
        return paths.project
    on_disk = paths.on_disk(cwd)
    if os.path.isdir(on_disk):
        return cwd
    if not is_within(os.path.normpath(on_disk), paths.root):
        # With --in-place, it would be made in the real project.
        return paths.project
    try:
        os.makedirs(on_disk)
    except (OSError, ValueError):
        return paths.project
    return cwd
