"""Taking over an interpreter that the hook's own command has started, just before it would run the script.

`sitecustomize` runs too early for that, while `site` is still being imported. But once Python has started, it looks for
the script's path in `sys.path_importer_cache`, as it might be a zip file, and on finding it there calls
`runpy._run_module_as_main`. So we put the path there, and a stand-in for `runpy` into `sys.modules`.
"""

from __future__ import annotations

import os
import sys

from .standard_library import standard_path


class _Runpy:
    """Stands in for the module `runpy`, and serves forks where that would run the script."""

    def __init__(self, modules_at_start: set[str]) -> None:
        # Ours must come from the standard library, whatever PYTHONPATH has.
        path = sys.path[:]
        sys.path[:] = standard_path()
        from .script import Script
        from .serving import ForkServer

        sys.path[:] = path
        for name in set(sys.modules) - modules_at_start:
            del sys.modules[name]
        self._make_script = Script
        self._make_server = ForkServer

    def _run_module_as_main(self, *_: object) -> None:
        del sys.modules["runpy"]
        script = self._make_script(sys.path.pop(0))
        server = self._make_server(script)
        server.serve()
        # Only a fork gets here.
        script.run(server)


def take_over(folder: str, modules_at_start: set[str]) -> None:
    """Called by the `sitecustomize` in `folder`, which is first in PYTHONPATH. Leaves no trace of either."""
    sys.path.remove(folder)
    runpy = _Runpy(modules_at_start)
    for path in list(sys.path_importer_cache):
        if path.startswith(folder):
            del sys.path_importer_cache[path]
    sys.modules["runpy"] = runpy  # type: ignore[assignment]
    sys.path_importer_cache[os.path.join(os.getcwd(), sys.argv[0])] = runpy  # type: ignore[assignment]
    # Now for the `sitecustomize` that ours hid. If there is none, `site` expects the ImportError.
    del sys.modules["sitecustomize"]
    __import__("sitecustomize")
