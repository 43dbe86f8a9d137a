"""A corpus may come from anyone, so only harmless files and variables are made up."""

import pytest

from hookreplay.corpus.surroundings import EXISTS, IS_SET, THE_PROJECT, Surrounding
from hookreplay.world.made_up.files import may_make
from hookreplay.world.made_up.variables import applied_to


@pytest.mark.parametrize(
    ("name", "text", "is_made"),
    [
        ("PLAN.md", "in progress", True),
        ("../PLAN.md", "", False),
        (".git/config", "", False),
        ("helper.py", "", False),
        ("package.json", '{"scripts": {"test": "date"}}', False),
        ("package.json", '{"scripts": {"test": "true"}}', True),
        ("package.json", '{"scripts": {"test": "true"}, "dependencies": {"left-pad": "1"}}', False),
        ("settings.env", "STRICT=1", True),
        ("settings.env", "STRICT=$(date)", False),
    ],
)
def test_a_made_up_file_is_mere_data(name, text, is_made):
    code = "cat PLAN.md config helper.py package.json\n. settings.env"
    assert may_make(Surrounding("file", name, EXISTS, text), code) == is_made


@pytest.mark.parametrize(
    ("name", "value", "project", "expected"),
    [
        ("STRICT", "1", "/copy", {"STRICT": "1"}),
        ("NOTES_DIR", THE_PROJECT, "/copy", {"NOTES_DIR": "/copy"}),
        ("NOTES_DIR", THE_PROJECT, "", {}),
        ("NOTES_DIR", "/elsewhere", "/copy", {}),
        ("LD_LIBRARY_PATH", THE_PROJECT, "/copy", {}),
        ("BASH_ENV", "x", "/copy", {}),
        ("PASSED", "1", "/copy", {}),
    ],
)
def test_a_made_up_variable_is_a_switch_or_names_the_copy(name, value, project, expected):
    assert applied_to({}, [Surrounding("variable", name, IS_SET, value)], {"PASSED"}, project) == expected


def test_no_made_up_file_takes_the_place_of_a_module():
    file, code = Surrounding("file", "lib/rules", EXISTS), "require('./lib/rules')"
    assert may_make(file, code)
    assert not may_make(file, code, ("lib/rules.js",))
