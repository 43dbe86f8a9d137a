"""The words of every warning and obstacle. Nothing reads them back, so any can be reworded. The codes are public."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

OLD_OR_NEW = {"fleet": "old", "dispatcher": "new"}
"""What sentences call each side, since a reader may never have typed --fleet or --dispatcher."""

_TEXTS = {
    "agent-assumed": "events were read as {0}'s; --agent changes that",
    "agent-not-compared": "the hooks for {0} were not compared, since the corpus has none of its events",
    "agent-unverified": "{0} is unverified: its rules come from its documentation, and no client was run",
    "baseline-lacks-fields": (
        "{0} does not hold {1}, so these were not compared, and unchanged hooks may differ from it; "
        "check any differences, then run again with --update-baseline"
    ),
    "baseline-answers-unused": (
        "{0} has a hook's answer to {1} that the corpus lacks, so its loss would go unnoticed; "
        "bring the events back, or delete their lines. The first is {2}"
    ),
    "payload-gone": "the export's journal names {0}, which is gone; bring it back, or delete its line",
    "search-left-out": "the search was left out, since {0} holds no answers to new events",
    "baseline-unused": "{0} has results for events that the corpus lacks, so they were not checked: {1}",
    "cache-not-copied": "{0}'s cache is too large to copy, so hooks began with none; set {1} to a smaller one",
    "cannot-start-elsewhere": "{hook} cannot start in a sub-folder; is its script named by a relative path?",
    "chosen": "{0}",
    "config-rejected": "{0}, on the {side}: {1}",
    "cwd-gone": "{0} is no longer in the project, so hooks ran in an empty folder; --map RECORDED=DIR supplies one",
    "edit-hidden": "one side lacks {0}, so git did not show {hook} your unstaged change to it; stage or commit it",
    "crashed": "{hook} crashed on events that were written and not recorded, so agreement there proves little",
    "evicted": "recordings were removed while the folder was being read, and are left out",
    "filtered": "only some events were replayed, so hooks lack the state that the others would have left",
    "folder-needed": "{hook} looks at its folder, and got an empty one for {0}; --map RECORDED=DIR supplies one",
    "home-file-absent": "{hook} seems to read ~/{0}, which the scratch HOME lacks; --home DIR supplies it",
    "identical-sides": "the sides run the same commands from the same scripts, so they can hardly differ",
    "if-not-judged": "the `if` rule {0!r} could not be judged on some events, so its hook was run",
    "in-place": "hooks ran in the real project, where each side saw what the other had written",
    "journal-damaged": "{0}: damaged line {1} was skipped",
    "link-not-copied": "{0} leads to {1}, which is private or too large to copy; hooks found it dangling",
    "network-refused": "{hook} waits for a server, which the sandbox kept from it; --no-sandbox lets it through",
    "never-spoke": "{hook} never spoke on this corpus, so its loss would go unnoticed",
    "no-config": "neither side has hooks for {0}, so its events ran nothing; --agent reads them as another agent's",
    "no-journal": "order and repeats are unknown for recordings that have no journal entry; file times were used",
    "no-recordings": "{hook} ran on no event, so its loss would go unnoticed",
    "noise": "the {side} differs from itself between runs in its {0}; just those words were masked",
    "not-compared": "{0} is not compared; try it by hand if you change what it does",
    "not-compared-differs": "the sides differ in {0}, which is not compared; try it by hand, or change it on its own",
    "not-guarded": "{hook} spoke, but never decided a result, so its loss would go unnoticed",
    "not-replayable": "a hook on {0} of the {side} is of type {1}, which cannot be replayed",
    "only-prints": "the agent ignores all that the edited hooks printed; since they do nothing else, that was compared",
    "other-cwd": "{0} is outside the recorded project and became an empty folder; --map RECORDED=DIR supplies one",
    "pattern-slow": "the pattern at {0} is too large or backtracks too long, so the search made little use of it",
    "project-changed": "the real project changed while hooks ran ({0}); if a hook did that, drop --no-sandbox",
    "project-empty": "{0}, so hooks ran in an empty project; --cwd names another",
    "race": "the result on {0} depends on which hook finishes first",
    "ran-cold": "{hook} did not give the same results warm and cold, so it ran cold throughout",
    "rebuilt": "some payloads were rebuilt from transcripts, and lack fields that the agent sends",
    "redacted": "some payloads are redacted, which can change a secret guard's verdict",
    "registration-not-guarded": "{hook} guarded nothing on {0}, so the loss of that registration would go unnoticed",
    "search-interrupted": "the search was interrupted, so what it found is neither confirmed nor shortened",
    "search-more": "{0} more events differed and were not examined; fix or accept the others, and search again",
    "rule-dropped": "the {side} lacks the rule {0}, and no event meets it; record one, or use --search",
    "rules-left-out": "the {side} has no settings file, so the permission rules of the {0} were not compared",
    "rules-unmet": "no event meets these permission rules, which both sides have: {0}",
    "same-build": (
        "{hook} runs the git-ignored {0} on both sides, so your edit of {1} cannot show; "
        "build a checkout of the old version, and give that folder as --fleet"
    ),
    "same-copy": (
        "both sides ran your edited {0} for {hook}, so that edit cannot show; commit it, or give --fleet git:HEAD"
    ),
    "secret-needed": "{hook} looks for secrets, and those of some events were masked; replay the raw recordings",
    "shard": "this is one shard; coverage is judged by `hookreplay merge`",
    "shared-scripts": "both sides run {0}, so a change there cannot show",
    "skipped-file": "{0} is not a payload, and was skipped",
    "source-unread": "the search could not read all of {0} ({1}), so it may miss rules there",
    "state-not-restored": "{hook} may ask git, but ran without the branch or the staged files of some events",
    "stalled": "{hook} of the {side} timed out, but not when it was run again; the second run counts",
    "transcript-gone": "the transcript of some events is gone or shorter than recorded; hooks saw what is left of it",
    "transcript-length": "the transcript's length at some events is unknown; hooks saw all of it",
    "transcript-needed": "{hook} reads a transcript that is gone or cut short; `hookreplay export` keeps transcripts",
    "uncommitted-left-out": "the {side} ran without {0}, which is not committed and which a hook names",
    "uncommitted-shared": (
        "a hook seems to list changes through git, so the {side} too got your uncommitted {0}; "
        "a rule that changed there cannot show until it is committed"
    ),
    "unedited-differs": "{hook} is not edited, and answered differently only because {0}",
    "unedited-failed": "{hook} {0}; it is not edited, so that does not count",
    "unedited-writes": "a hook that is not edited wrote {0} differently, only because {1}",
    "unknown-event": "{0} is not a known event of {1}, and was read by the generic rules",
    "unknown-output": (
        "the sides differ in the output key `{0}` on {1}, which hookreplay does not know; "
        "if the agent ignores it, pass --ignore unknown_output:{0}"
    ),
    "unknown-setting": (
        "the sides differ in {0}, which hookreplay does not know as a setting of {1}; check its spelling, "
        "give both sides the same, or upgrade hookreplay"
    ),
    "wide-acceptance": (
        "the acceptance of {0} ({1}) does not list what was seen, so it covers any numbers in a text, and no change "
        "of verdict; accept again with `hookreplay accept {0} --why ...`, and delete the older entry"
    ),
    "spent-acceptance": (
        "the acceptance of {0} ({1}) is spent, since the old side's commit holds it; "
        "if the change is meant this time too, accept it again"
    ),
    "wrote-outside": "hooks wrote {0}, outside their worlds; drop --no-sandbox to prevent that",
    "unused-acceptance": "the acceptance of {0} ({1}) no longer matches anything",
    "variable-removed": "{0} is read by {hook}, but was removed from its environment; --env {0} passes it",
}

_UNJUDGED_SETTINGS = "the sides differ in {0}, which {1} acts on and hookreplay cannot judge"
_MATCH_OR_ACCEPT = "give both sides the same, or accept the change with `hookreplay accept`"
# By an obstacle's case, or else by its code.
_REASONS = {
    "both-stopped": "{hook} {0}, and the {1} {2}",
    "cannot-start": "{hook} {0}",
    "crash": "{hook} {0}; if it lacks a file or variable, see --home and --env",
    "dead-hook": "{hook} failed on every payload it got: it {0}",
    "disk-full": "the temp disk was full while hooks ran; make room, or set TMPDIR to another disk",
    "fields-vary": "the {side}'s {0} changes between two runs of itself, by more than a word",
    "findings": "the findings file of {hook} does not hold a JSON array",
    "flooded": "{hook} {0}",
    "leak": "a hook keeps state in {0}, where one side finds what the other left; drop --no-sandbox",
    "never-acted": "{hook} was {0}, and had no effect on the {1} that it got; record one on which it acts{2}",
    "never-selected": "{hook} was {0}, and never ran",
    "never-ran": "{hook} was {0}, and never ran; record {1} that selects it{2}",
    "only-failed": "{hook} was {0}, and failed on every event that it got: it {1}",
    "rule-not-met": "the rule {0} was {1}, and no event met it; record one that does{2}",
    "setting-not-judged": "the sides differ in {0}, whose effect no event can show; check it yourself, and accept it",
    "tool-not-seen": "only one side asks {hook} about {0}, and it was never seen to act there; record such an event",
    "line-not-run": "{hook} was edited, and {0}",
    "no-command": "the recordings' label {0} has no command",
    "no-event-name": "the payload names no event, so no hook can be selected for it",
    "noise-in-place": "with --in-place, noise cannot be told from state that an earlier turn left; use --mask",
    "not-in-baseline": "the baseline lacks this event; save it again",
    "not-judged": f"{_UNJUDGED_SETTINGS}; {_MATCH_OR_ACCEPT}",
    "not-judged-baseline": f"{_UNJUDGED_SETTINGS}; if the change is meant, save the baseline again",
    "not-judged-plugin": (
        f"{_UNJUDGED_SETTINGS}; to compare a plugin's hooks, add its folder to the side that enables it; "
        f"else {_MATCH_OR_ACCEPT}"
    ),
    "other-hook-types": "the sides differ in hooks that cannot be replayed: {0}",
    "refused-write": (
        "the sandbox kept {hook} from writing {0}; "
        "have it write in the project, HOME or $TMPDIR, or give it a copy of the folder with --map"
    ),
    "rule-not-judged": (
        "the sides differ in {0}, which cannot be judged for this call; "
        "check it yourself and run `hookreplay accept`, or give both sides the same rule"
    ),
    "stopped": "{hook} {0}; --timeout raises the limit",
    "too-many-orders": (
        "the result depends on which hook finishes first, in more ways than can be tried; let fewer hooks decide"
    ),
    "unjudged-output": (
        "the sides differ in output that {0} acts on, and whose effect cannot be judged; "
        "make it the same on both, or check it yourself and run `hookreplay accept`"
    ),
    "unstable": "the {side}'s verdict changes between two runs of itself",
}

LOST_EVENTS = ("baseline-answers-unused", "payload-gone")
"""With one of these, a run has checked less than it was meant to, and cannot pass."""
GAPS = (
    "cwd-gone",
    "edit-hidden",
    "folder-needed",
    "home-file-absent",
    "network-refused",
    "not-compared-differs",
    "other-cwd",
    "project-empty",
    "secret-needed",
    "state-not-restored",
    "transcript-needed",
    "uncommitted-shared",
    "unknown-output",
    "unknown-setting",
    "variable-removed",
)
"""The warnings which say that hooks ran without something that they look at, or that a difference could not
be judged. One that names an edited hook leaves that edit unchecked, and --require-coverage fails on each."""


@dataclass(frozen=True)
class Notice:
    """A message, and what it was made from. Reports of 96c3ea1 and before hold only the first two fields."""

    code: str
    message: str
    subjects: tuple[str, ...] = field(default=(), compare=False)
    hook: str = ""
    """The name of the hook that it concerns, if that is one hook."""
    side: str = ""
    """The role of the side that it concerns, if that is one side."""
    advice: str = field(default="", compare=False)

    def worded(self, title: str) -> str:
        """The message, with this title for its hook."""
        text = _TEXTS.get(self.code) or _REASONS[self.code]
        words = text.format(*self.subjects, hook=title, side=side_in_words(self.side))
        return f"{words}: {self.advice}" if self.advice else words

    def edited(self, change: Callable[[str], str]) -> "Notice":
        """With a change made to every text that can hold a secret."""
        subjects = tuple(map(change, self.subjects))
        return replace(self, message=change(self.message), subjects=subjects, advice=change(self.advice))


def side_in_words(role: str) -> str:
    return f"{OLD_OR_NEW.get(role, role)} side"


def notice(code: str, *subjects: object, hook: str = "", side: str = "", advice: str = "") -> Notice:
    unworded = Notice(code, "", tuple(map(str, subjects)), hook, side, advice)
    return replace(unworded, message=unworded.worded(hook))
