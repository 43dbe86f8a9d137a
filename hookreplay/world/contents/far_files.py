"""Telling a hook's own files from the far reaches of the application whose files it happens to name."""

import posixpath
from collections.abc import Collection

from hookreplay.support.paths import is_within
from hookreplay.world.contents.blueprint import Blueprint
from hookreplay.world.contents.reach import Source

# Hooks that keep their rules elsewhere in the project have them among so many of their nearest files.
_NEAREST = 10


def far_files(blueprints: Collection[Blueprint]) -> frozenset[Source]:
    """Returns the unedited scripts that are neither near a hook's command nor beside its script.

    A reminder that names `app/models.py` reaches all that the module imports, which can be hundreds of files. An
    edit to one of them still counts, but the others are not worth mining or tracing.
    """
    reaches = [reach for blueprint in blueprints for reach in blueprint.reaches]
    near = {source.name for reach in reaches for source in reach.sources[:_NEAREST]}
    folders = {posixpath.dirname(reach.sources[0].name) for reach in reaches if reach.sources} - {""}
    far = set()
    for source in {source for reach in reaches for source in reach.sources}:
        is_at_home = source.name in near or any(is_within(source.name, folder) for folder in folders)
        if source.is_code and not is_at_home and not _is_edited(source, blueprints):
            far.add(source)
    return frozenset(far)


def _is_edited(source: Source, blueprints: Collection[Blueprint]) -> bool:
    if not source.place:
        return False
    for blueprint in blueprints:
        if source.place not in blueprint.layout or blueprint.tracer.source_at(source.place).text != source.text:
            return True
    return False
