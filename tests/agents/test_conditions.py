"""`if` rules on commands and paths beyond the observed cases."""

import pytest

from hookreplay.agents.claude.conditions import fires


def command_fires(command):
    return fires("Bash(git push *)", ["Bash"], {"tool_input": {"command": command}}, "/project")


def path_fires(pattern, path):
    return fires(f"Edit({pattern})", ["Edit"], {"tool_input": {"file_path": path}}, "/project")


@pytest.mark.parametrize(
    "command",
    [
        "git 2>/dev/null push -f",
        "ls | sort | head\ngit push 2>&1 | tail",
        "cat <>file; git push",
        'NAME="a b" git push',
        "git \\\npush",
        "echo a\\\\\ngit push",
        "echo $'a\\'b'; git push",
        "sudo git 'push'",
    ],
)
def test_a_subcommand_is_found_among_redirections_pipelines_and_assignments(command):
    assert command_fires(command) is True
    assert command_fires(command.replace("push", "pull")) is False


@pytest.mark.parametrize("command", ['echo "$(date)"', "if true; then ls; fi", "nohup ls", "git $WHAT"])
def test_a_command_of_a_kind_that_was_never_observed_is_not_judged(command):
    assert command_fires(command) is None


def test_a_pattern_that_ends_in_a_slash_covers_a_folder_and_not_a_file():
    assert path_fires("build/", "src/build/out.js") is True
    assert path_fires("build/", "src/build") is False


def test_a_backslash_makes_a_character_plain_and_no_set_is_negated():
    assert [path_fires(r"\*.txt", name) for name in ("*.txt", "a.txt")] == [True, False]
    assert [path_fires("[!a].txt", name) for name in ("a.txt", "b.txt")] == [True, False]


def test_an_odd_path_pattern_still_gets_an_answer():
    assert path_fires("#*#", "#notes#") is True
    assert path_fires("[z-a]", "b") is False
    assert path_fires("*a" * 20 + "*b", "a" * 200) is False
