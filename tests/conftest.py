import gc
import os
import tempfile

import pytest

from lab import BIN, Lab


def pytest_collection():
    """Collecting makes millions of objects, and hardly any garbage."""
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda test: test.path.name not in ("test_docs.py", "test_html.py"))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    """Every test gets a HOME, a temp folder and an environment of its own."""
    made = Lab(tmp_path.resolve())
    for name in os.environ.keys() - {"PATH", "PYTEST_CURRENT_TEST", "HOOKREPLAY_TEST_CLIENT"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(made.home))
    monkeypatch.setenv("TMPDIR", str(made.tmp))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.chdir(made.project)
    return made
