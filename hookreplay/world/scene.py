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
        self._written_transcripts.hear(step)
        self._edits.make_way_for(step)
        self._edits.apply(step)

    def set(self, step: Step) -> Scene:
        paths, event, finder = self._paths, step.event, self._stage.transcripts
        self._written_transcripts.hear(step)
        self._edits.make_way_for(step)
        self._state.restore(step.delivery, paths.cwd(step))
        self._edits.apply(step)
        copies = {}
        subagents = event.agent_transcript_path
        if subagents:
            copies[subagents] = self._transcripts.show(subagents, finder.agent_extent(event, step.delivery))
        recorded = event.transcript_path
        if recorded:
            copies[recorded] = self._transcripts.show(recorded, finder.extent(event, step.delivery))
        if event.is_written and step.delivery.transcript_bytes == 0:
            self._written_transcripts.write(step, copies.get(recorded, ""), copies.get(subagents, ""))
        return Scene(paths.in_payload(step, copies), _ready_cwd(step, paths), copies.get(recorded, ""))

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
