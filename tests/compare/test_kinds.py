"""Noise covers only values of the kind that was seen to vary."""

import time

import pytest

from hookreplay.agents.model import Answer, Run
from hookreplay.compare import noise, values
from hookreplay.compare.placeholders import same_text, same_value
from hookreplay.model.result import Result
from lab import statuses


def merged(*contexts):
    run = Run("guard", "true", exit_code=0)
    return noise.template([Result((run,), (Answer("guard", context=text),)) for text in contexts], False)


@pytest.mark.parametrize(
    ("samples", "fitting", "others"),
    [
        (["a b/c dev", "dev a b/c"], ["b/c dev a"], ["x y/z w", "a a dev"]),
        (["2026-01-01 10:00:06", "2026-01-01 10:00:08"], ["2026-01-01 10:00:07"], ["1970-01-01 10:00:07", "5"]),
        (["10:00:06", "10:00:08"], ["10:00:07"], ["17:00:07", "7"]),
        (["1767261606123", "1767261607456"], ["1767261606999"], ["1167261606999", "0"]),
        (["48211", "48230"], ["48219"], ["0", "8080", "4.5", "10:00:07"]),
        (["12", "7"], ["0", "950"], ["1767261606", "1.5"]),
        (["accepted", "rejected"], ["rejected"], ["deferred"]),
        (["fix/a-b", "main"], ["main"], ["master"]),
        (["python2", "python3"], ["python3"], ["ruby321"]),
        (["tmp.Xk3PqZ0aLm", "tmp.b7TTyuWe1c"], ["tmp.qqRw81MnbV"], ["tmp.none"]),
        (["9f3c01ab77de", "0c4411e2f9a0"], ["123456789012"], ["unknownvalue"]),
        (["7c607e41-9e1e-4b29-b3a7-8950d3a1f64b", "0c607e41-9e1e-4b29-b3a7-8950d3a1f640"], [], ["None"]),
    ],
)
def test_a_value_of_another_kind_does_not_fit(samples, fitting, others):
    template = merged(*(f"saw {sample} here" for sample in samples)).answers[0].context
    assert [value for value in (*samples, *fitting) if not same_text(template, f"saw {value} here")] == []
    assert [value for value in others if same_text(template, f"saw {value} here")] == []


def test_a_saved_time_follows_the_calendar_and_a_saved_pid_fits_another_machine(monkeypatch):
    now = int(time.time())
    live = merged(f"at {now} by 48211", f"at {now + 1} by 48230")
    saved = noise.for_a_baseline(live, clock_moves=True).answers[0].context
    next_month = now + 30 * 86_400
    monkeypatch.setattr(time, "time", lambda: next_month)
    assert same_text(saved, f"at {next_month} by 23") and not same_text(saved, f"at {now} by 23")


def test_the_wide_placeholders_of_older_baselines_keep_their_meaning():
    assert same_text("<noise:number> <noise:word> <noise:text>", "1999-01-01T00:00 anything a/b")
    assert same_value({"n": "<noise:value>"}, {"n": -1.5})


def test_a_shuffle_matches_another_order_and_never_other_words(lab):
    orders = "1) echo a b c d e;; 2) echo b c d e a;; *) echo c d e a b;;"
    fleet = f"echo >>{lab.root}/count; printf 'branches: '; case $(($(wc -l <{lab.root}/count))) in {orders} esac"
    for names, status in (("e d c b a", "match"), ("v w x y z", "mismatch")):
        (lab.root / "count").write_text("")
        assert statuses(lab.pair(fleet, f"echo branches: {names}")) == [status]


def test_one_changed_word_shows_among_thousands_of_noisy_ones():
    def log(took):
        return [f"step {number} took {took} ms" for number in range(2000)]

    template = merged("\n".join(log(1)), "\n".join(log(2))).answers[0].context
    changed = [*log(3)[:-1], "step 1999 took 3 s"]
    assert same_text(template, "\n".join(log(3))) and not same_text(template, "\n".join(changed))
    for lines, differences in ((log(3), 0), (changed, 1)):
        in_another_order = {"log": "\n".join(reversed(lines))}
        assert len(list(values.in_files({"log": template}, in_another_order, in_any_order=True))) == differences
