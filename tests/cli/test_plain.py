"""`hookreplay` with no sides."""

import json
import os

import pytest

from hookreplay.errors import HookreplayError
from hookreplay.gate.choosing import choose
from lab import blocks, needs_sandbox, on, pre

SETTINGS = ".claude/settings.json"


def guard(lab, word):
    lab.settings(SETTINGS, "sh guard.sh", matcher="Bash")
    lab.write("guard.sh", on(word, blocks()))


def head(lab):
    return f"git:{lab.git('rev-parse', '--short', 'HEAD').strip()}"


def test_without_a_sandbox_the_packs_show_an_edit_and_the_search_is_said_to_be_left_out(lab):
    guard(lab, "push")
    lab.commit()
    lab.write("broken/bwrap", "#!/bin/sh\nexit 1")
    env = {"PATH": f"{lab.project / 'broken'}:{os.environ['PATH']}"}
    guard(lab, "shove")
    done = lab.cli("--json-out", "-", "--budget", "20", "--only", "shell", env=env)
    assert done.returncode == 1 and json.loads(done.stdout)["search"] is None
    assert "The search is left out" in done.stderr and f"--fleet {head(lab)} --dispatcher ." in done.stderr


@needs_sandbox
def test_it_searches_where_the_sandbox_works_unless_told_not_to(lab):
    guard(lab, "push")
    lab.commit()
    assert choose({}).options["search"]
    assert "search" not in choose({"search": False}).options
    assert "search" not in choose({"in_place": True}).options


def test_the_fleet_is_the_merge_base_with_the_branch_that_the_remote_names(lab):
    guard(lab, "first")
    lab.commit()
    first = head(lab)
    lab.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    guard(lab, "second")
    lab.commit()
    second = head(lab)
    lab.git("branch", "topic")
    guard(lab, "third")
    lab.commit()
    lab.git("checkout", "topic")
    guard(lab, "fourth")
    lab.commit()
    assert choose({}).options["fleet"] == second

    lab.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    assert choose({}).options["fleet"] == first


def test_recordings_are_used_once_there_are_any(lab):
    guard(lab, "push")
    lab.commit()
    lab.payloads = lab.project / ".hookreplay/payloads"
    lab.payloads.mkdir(parents=True)
    assert "payload_dir" not in choose({}).options
    lab.record(pre())
    assert choose({}).options["payload_dir"] == ".hookreplay/payloads"


def test_each_thing_that_is_missing_has_a_message_of_its_own(lab):
    def refusal(**given):
        with pytest.raises(HookreplayError) as raised:
            choose(given)
        return str(raised.value)

    assert "no git repository" in refusal()
    lab.git("init", "-q", "-b", "main")
    assert "has no hooks" in refusal()
    guard(lab, "push")
    assert "no commit" in refusal()
    assert "run hookreplay there" in refusal(cwd=".claude")
    lab.git("commit", "--allow-empty", "-m", "nothing")
    assert "gives no hooks to compare with" in refusal()
    lab.git("checkout", "--orphan", "topic")
    lab.commit()
    assert "no commit in common" in refusal()
    lab.git("branch", "-D", "main")
    assert choose({}).options["fleet"] == head(lab)
    lab.git("remote", "add", "origin", lab.root)
    assert "default branch is unknown" in refusal()


def test_a_call_that_names_a_corpus_or_one_side_is_not_completed(lab):
    guard(lab, "push")
    lab.commit()
    for flags in (("--pack", "shell"), ("--fleet", ".", "--pack", "shell")):
        done = lab.cli(*flags)
        assert done.returncode == 2 and "is missing" in done.stderr
