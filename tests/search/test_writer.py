"""What the writer tries, given two versions of a guard."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookreplay.agents import CLAUDE
from hookreplay.agents.actions import Action, Choices
from hookreplay.agents.model import Hook
from hookreplay.model.result import ROLES
from hookreplay.search.drafts import Draft, deliveries_of, identity
from hookreplay.search.stopping import Stopping
from hookreplay.search.study import Study
from hookreplay.search.targets import Target
from hookreplay.search.writing.agenda import Attempt
from hookreplay.search.writing.exceptions import Exceptions
from hookreplay.search.writing.writer import Writer
from hookreplay.world.contents.reach import Reach, Source

OLD, NEW = "git (push|rebase) --force", "git push --force"
seeds = st.integers(0, 1000)
few_examples = settings(max_examples=5)


def target(then="exit 2", share=1.0):
    hooks = {}
    for role, pattern in zip(ROLES, (OLD, NEW), strict=True):
        command = f"if grep -Eq '{pattern}'; then {then}; fi"
        hooks[role] = [(Hook(command), Reach(command, ()))]
    plain = Draft(CLAUDE, "PreToolUse", Action("shell", "ls"))
    return Target(plain, Choices(), Study(hooks), frozenset({"guard"}), share)


def writer(*targets, seed=0, shard=(1, 1)):
    return Writer(targets, [], 40, seed, shard)


def trials(a_writer, *rounds):
    return [attempt.trial for events in rounds for attempt in a_writer.attempts(events)]


@few_examples
@given(seeds)
def test_a_seed_gives_the_same_trials_each_time(seed):
    assert trials(writer(target(), seed=seed), 10, 30) == trials(writer(target(), seed=seed), 10, 30)


def edit_of(plain, old, new):
    hooks = {role: [(Hook(code), Reach(code, ()))] for role, code in zip(ROLES, (old, new), strict=True)}
    return Target(plain, Choices(), Study(hooks), frozenset({"guard"}), 1.0)


@pytest.mark.parametrize("seed", range(3))
def test_a_narrowed_pattern_is_soon_met(seed):
    old = 'case $(cat) in *"git push"*) exit 2;; esac'
    narrowed = edit_of(target().plain, old, old.replace('"*)', '"*--force*)'))
    first = trials(Writer([narrowed], [], 15, seed, (1, 1)), 8)
    assert "git push --force" in [trial[-1].action.text for trial in first]


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_that_reads_a_field_does_not_crowd_out_what_a_transcript_is_searched_for(seed):
    old = """grep -q 'git stash' "$(sed -n 's/.*"agent_transcript_path": *"\\([^"]*\\)".*/\\1/p')" && exit 2"""
    edited = edit_of(Draft(CLAUDE, "SubagentStop", Action("stop", "Done.")), old, old.replace("agent_", ""))
    drafts = [trial[-1] for trial in trials(writer(edited, seed=seed), 40)]
    assert not [draft for draft in drafts if "transcript_path" in draft.action.text]
    assert any(entry.text == "Bash git stash" for draft in drafts for entry in draft.surroundings)


def test_another_seed_gives_other_trials():
    assert trials(writer(target(), seed=1), 10, 30) != trials(writer(target(), seed=2), 10, 30)


@few_examples
@given(seeds)
def test_no_trial_is_written_twice(seed):
    written = trials(writer(target(), seed=seed), 20, 40, 40)
    assert len(set(map(identity, written))) == len(written)


@few_examples
@given(seeds, st.integers(1, 60))
def test_the_budget_is_spent_exactly_on_events_that_the_agent_can_send(seed, events):
    written = trials(writer(target("touch seen"), seed=seed), events)
    assert sum(len(deliveries_of(trial)) for trial in written) == events


@few_examples
@given(seeds)
def test_a_text_that_only_one_pattern_finds_is_among_the_first(seed):
    texts = [trial[-1].action.text for trial in trials(writer(target(), seed=seed), 10)]
    assert any(re.search(OLD, text) and not re.search(NEW, text) for text in texts)


def test_shards_share_out_the_plan():
    first, second = (trials(writer(target(), shard=(number, 2)), 3) for number in (1, 2))
    assert set(map(identity, first + second)) >= set(map(identity, trials(writer(target()), 4)))
    assert first != second


@pytest.mark.parametrize(("then", "expected"), [("touch seen", True), ("exit 2", False)])
def test_histories_are_written_only_for_a_hook_that_remembers(then, expected):
    assert any(len(trial) > 1 for trial in trials(writer(target(then)), 40, 60)) == expected


def test_an_event_that_got_a_new_answer_is_built_upon():
    aim = target()
    taught = writer(aim)
    taught.learn(aim, aim.plain.with_action(text="frobnicate now"))
    assert sum("frobnicate" in trial[-1].action.text for trial in trials(taught, 10, 50)) >= 10


def test_a_target_with_a_greater_share_gets_more_trials():
    minor, major = target(share=0.05), target()
    a_writer = writer(minor, major)
    aims = [attempt.targets[-1] for events in (20, 60) for attempt in a_writer.attempts(events)]
    assert aims.count(major) > 2 * aims.count(minor)


def test_nothing_is_written_without_a_target():
    assert trials(writer(), 10) == []


def edited_script(plain, old, new, unedited=""):
    hooks = {}
    for role, text in zip(ROLES, (old, new), strict=True):
        sources = tuple(Source(name, name, name, code) for name, code in (("guard.sh", text), ("other.sh", unedited)))
        hooks[role] = [(Hook("sh guard.sh"), Reach("sh guard.sh", sources))]
    return Target(plain, Choices(), Study(hooks), frozenset({"guard"}), 1.0)


def test_a_lost_word_goes_into_the_commands_that_the_edited_file_names():
    guard = "grep -Eq 'git +push' || exit 0\n" + "\n" * 20 + "grep -Eq '^(develop|main)$' && exit 2\n"
    others = "".join(f"grep -q 'git {word} {n}'\n" for word in ("status", "branch", "add") for n in range(9))
    plain = Draft(CLAUDE, "PreToolUse", Action("shell", "ls"))
    written = trials(writer(edited_script(plain, guard, guard.replace("develop|", ""), others)), 20)
    assert "git push origin develop" in [trial[-1].action.text for trial in written]


def test_a_text_that_a_hook_looks_for_is_written_to_a_file_that_it_looks_at():
    guard = "grep -Eq 'migrations/.*[.]sql' || exit 0\ngrep -Eq 'DROP +TABLE' && exit 2\n"
    plain = Draft(CLAUDE, "PreToolUse", Action("write", "hello", "src/app.py"))
    written = trials(writer(edited_script(plain, guard, guard.replace("exit 2", "exit 0"))), 10)
    actions = [trial[-1].action for trial in written]
    assert any(action.path.endswith(".sql") and "DROP TABLE" in action.text for action in actions)


def test_a_long_list_of_words_is_tried_in_one_event():
    words = [f"{first}{second}ish" for first in "abcdefgh" for second in "aeiou"]
    code = f"import sys\nBANNED = {words}\n"
    plain = Draft(CLAUDE, "UserPromptSubmit", Action("prompt", "Hello."))
    hooks = {role: [(Hook("hook.py"), Reach("hook.py", (Source("hook.py", "", "", code),)))] for role in ROLES}
    first = trials(writer(Target(plain, Choices(), Study(hooks), frozenset({"hook"}), 1)), 5)
    assert any(trial[-1].action.text.split() == words for trial in first)


def test_only_a_new_answer_calls_for_follow_ups():
    a_target = target()
    a_writer = writer(a_target)
    waiting = a_writer.agenda.follow_ups_left
    for number in range(5):
        a_writer.learn(a_target, a_target.plain.with_action(text=f"ls {number}"), is_an_answer=False)
    assert a_writer.agenda.follow_ups_left == waiting
    a_writer.learn(a_target, a_target.plain.with_action(text="git push --force"))
    assert a_writer.agenda.follow_ups_left > waiting


@pytest.mark.parametrize(
    ("texts", "is_owed", "differs", "end"),
    [
        (["git push --force", "ls"], False, False, 2 + 110),
        (["git rebase --force", "ls"], False, False, 2 + 400),
        (["git push --force", "ls"], True, False, 2 + 400),
        (["ls", "ls"], True, True, 50 + 110),
    ],
    ids=["all was seen", "a pattern never found a text", "a line is owed", "the run fails anyway"],
)
def test_a_search_waits_longer_for_news_while_a_part_of_the_edit_was_not_seen(texts, is_owed, differs, end):
    study = target().study
    stopping = Stopping(1000, [study], 1, lambda: is_owed)
    for tried, text in enumerate(texts, 1):
        stopping.note(tried, study, [text], is_new=True)
    stopping.note(50, study, ["pwd"], is_new=False)
    if differs:
        stopping.note_a_difference("a kind")
    assert stopping.end() == end


def test_a_search_that_only_meets_a_known_difference_again_ends_with_trials_waiting():
    study = target().study
    stopping = Stopping(1000, [study], 50, lambda: True)
    for tried in range(1, 52):
        assert stopping.end(500, 500) > tried
        stopping.note(tried, study, ["ls"], is_new=True)
        stopping.note_a_difference("a kind")
    assert stopping.end(500, 500) == 51
    assert stopping.forget_differences()
    stopping.note_a_difference("a kind")
    assert stopping.end(500, 500) == 1051


def test_follow_ups_do_not_keep_the_plan_waiting():
    edited, minor = target(), target(share=0.03)
    a_writer = writer(edited, minor)
    for a_target in (edited, minor):
        drafts = [a_target.plain.with_action(text=f"echo {a_target.share} {number}") for number in range(100)]
        a_writer.agenda.add([Attempt((draft,), (a_target,)) for draft in drafts])
    texts = [trial[-1].action.text for trial in trials(a_writer, 10)]
    assert "git rebase --force" in texts and not any("0.03" in text for text in texts)


def test_a_history_that_a_round_has_no_room_for_is_tried_whole_in_the_next():
    a_target = target()
    a_writer = writer(a_target)
    single = Attempt.of(a_target.plain.with_action(text="echo once"), a_target)
    repeated = Attempt((a_target.plain.with_action(text="echo again"),) * 6, (a_target,) * 6)
    a_writer.agenda.add_urgent([single, repeated])
    assert sum(map(len, trials(a_writer, 4))) == 4
    assert trials(a_writer, 10)[0] == repeated.trial


def test_an_exception_in_front_of_a_stopped_command_is_tried_with_each_way_to_join_them():
    guard = "grep -Eq '^tmux new' && exit 0\ngrep -Eq 'run dev' && exit 2\n"
    plain = Draft(CLAUDE, "PreToolUse", Action("shell", "ls"))
    exceptions = Exceptions(edited_script(plain, guard, guard).study)
    [excepted] = exceptions.after_an_answer(plain.with_action(text="npm run dev"))
    assert not list(exceptions.after_silence(plain))
    texts = {draft.action.text for draft in exceptions.after_silence(excepted)}
    assert texts >= {"tmux new; npm run dev", "tmux new &>log npm run dev"}
