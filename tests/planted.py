"""A seeded generator of fleets, each with a faithful dispatcher and with dispatchers that have one fault.

The dispatcher is written from the same choices as the fleet, but shares no script with it.
"""

import json
import random
import string
from dataclasses import dataclass

import hookreplay

PRE, PROMPT, STOP = "PreToolUse", "UserPromptSubmit", "Stop"
# These change the dispatcher without changing what the agent does.
HARMLESS = ("faithful", "first_reason_only", "drops_ignored_output", "other_racing_rewrite")
# Each with what the events that show it hold: one of WORDS, or else that very text.
FAULTS = {
    "ask_becomes_allow": "ask",
    "silence_becomes_allow": '"ls"',
    "lost_context": PROMPT,
    "two_json_documents": PROMPT,
    "stops_at_failing_member": "flaky",
    "stdin_read_twice": "deny2",
    "first_answer_wins": "ask",
    "context_over_limit": "big",
    "context_at_top_level": PROMPT,
    "stop_ends_turn": STOP,
    "block_skips_state": "twice",
    "shared_timeout": "slow",
    "lost_audit_log": PROMPT,
    "invalid_entry": "ask",
    "narrower_matcher": ".env",
    "async_dispatcher": "ask",
    "timeout_in_wrong_unit": "deny1",
    "missing_script": "ask",
    "forgets_repeats": "twice",
    "misreads_transcript": STOP,
    "word_beside_noise": PROMPT,
    "true_for_one": "find",
    "hangs": "find",
    "dies_of_signal": '"ls"',
    "opens_dev_stdin": "ask",
    "hidden_missing_script": "ask",
    "same_command_other_script": "ask",
}
WORDS = ("deny1", "deny2", "ask", "twice", "flaky", "rewrite", "find", "slow", "big", "reason1", "reason2", "a", "b")


@dataclass
class Pair:
    seed: int
    kind: str
    in_python: bool = False
    """Whether each script is started by one in Python, which can then run warm."""
    is_brief: bool = False
    """Whether a fault has only the events that show it. A harmless kind always has all."""

    @property
    def _short_limit(self):
        """A dozen Pythons that start at once on a busy machine can take longer than shell scripts ever do."""
        return 2 if self.in_python else 0.3

    def is_judged_rightly(self, folder):
        report = self.replay(folder)
        return report.exit_code == (0 if self.kind in HARMLESS else 1)

    def is_the_same_warm(self, folder):
        warm, cold = self.replay(folder / "warm", warm=True), self.replay(folder / "cold")
        return _outline(warm) == _outline(cold)

    def replay(self, folder, warm=None):
        self.random = random.Random(self.seed)
        self.word = {name: "".join(self.random.choices(string.ascii_lowercase, k=9)) for name in WORDS}
        self.project, self.payloads = folder / "project", folder / "payloads"
        self.project.mkdir(parents=True)
        sides = self._gemini() if self.kind == "timeout_in_wrong_unit" else self._claude(folder)
        options = {"cwd": self.project, "timeout": 10, "warm": warm, "search": False}
        return hookreplay.replay(self.payloads, *sides, **options)

    def _claude(self, folder):
        self._record(folder / "transcript.jsonl")
        fleet, entry = self._fleet(), {"command": f"sh {self.project}/dispatch.sh"}
        self.random.shuffle(fleet)
        entry |= {
            "shared_timeout": {"timeout": self._short_limit},
            "invalid_entry": {"timeout": "5"},
            "async_dispatcher": {"async": True},
            "missing_script": {"command": "sh missing.sh"},
            "hangs": {"timeout": self._short_limit},
            "hidden_missing_script": {"command": "sh missing.sh 2>/dev/null || true"},
        }.get(self.kind, {})
        matcher = "Bash|Edit" if self.kind == "narrower_matcher" else self.random.choice(["", "*", "Bash|Edit|Write"])
        dispatcher = [(PRE, matcher, entry), (PROMPT, "", entry), (STOP, "", entry)]
        if self.kind == "same_command_other_script":
            # The same command on both sides, which must each run their own script.
            self._write("old/dispatch.sh", self._dispatcher("faithful"))
            self._write("new/dispatch.sh", self._dispatcher("first_answer_wins"))
            return [
                self._settings(f"{side}/.claude/settings.json", dispatcher).parent.parent for side in ("old", "new")
            ]
        self._write("dispatch.sh", self._dispatcher(self.kind))
        return self._settings("old.json", fleet), self._settings("new.json", dispatcher)

    def _gemini(self):
        self._store("s", "BeforeTool", tool_name="run_shell_command", tool_input={"command": self.word["deny1"]})
        entry = {"command": f"sleep 0.1; echo {self.word['reason1']} >&2; exit 2"}
        entries = {"old": entry, "new": entry | {"timeout": self.random.randint(5, 60)}}
        return [self._settings(f"{it}/.gemini/settings.json", [("BeforeTool", "", entries[it])]) for it in entries]

    def _record(self, transcript):
        w = self.word
        commands = [["ls"], [w["deny1"]], [w["deny2"]], [f"{w['deny1']} {w['deny2']}"], [w["ask"]], [w["rewrite"]]]
        commands += [[f"{w['ask']} {w['deny2']}"], [f"{w['flaky']} {w['deny1']}"], [w["find"]], [w["twice"]] * 2]
        commands += [[f"{w['slow']} {w['deny1']}"], [w["big"]]]
        scenes = [[(PRE, {"tool_name": "Bash", "tool_input": {"command": it}}) for it in each] for each in commands]
        scenes += [[(PRE, {"tool_name": it, "tool_input": {"file_path": "/p/.env"}})] for it in ("Edit", "Write")]
        scenes += [[(PROMPT, {"prompt": "hello"})], [(STOP, {"transcript_path": str(transcript)})]]
        self.random.shuffle(scenes)
        transcript.write_text("untested\n")
        for scene in scenes:
            session = f"session-{self.random.randrange(3)}"
            for name, fields in scene:
                self._store(session, name, **fields)
        denied = {"command": f"{w['deny1']} {w['twice']}"}
        for tool_input in (denied, {"command": w["twice"]}):
            self._store("session-state", PRE, tool_name="Bash", tool_input=tool_input)
        transcript.write_text("untested\npassed\n")

    def _store(self, session, name, **fields):
        payload = json.dumps({"session_id": session, "cwd": "/p", "hook_event_name": name, **fields})
        wanted = FAULTS.get(self.kind, "") if self.is_brief else ""
        if self.word.get(wanted, wanted) in payload:
            hookreplay.record(payload.encode(), payload_dir=self.payloads)

    def _fleet(self):
        w, choose = self.word, self.random.choice
        size = 6000 if self.kind == "context_over_limit" else 60

        def deny(reason):
            top_level = _say({"decision": "block", "reason": reason})
            return choose([f"echo {reason} >&2; exit 2", _decide("deny", reason), top_level])

        def context(text):
            return choose([f'echo "{text}"', _specific(PROMPT, additionalContext=text)])

        on_bash = {
            "deny1": deny(w["reason1"]),
            "deny2": deny(w["reason2"]),
            "ask": _decide("ask", "sure"),
            "twice": f"if [ -e ~/seen ]; then {deny('again')}; fi; : >~/seen",
            "flaky": "exit 1",
            "rewrite": _specific(PRE, updatedInput={"command": "one"}),
            "find": f"{_say([w['a'], 1])} >$CATSTACK_HOOK_FINDINGS_FILE",
            "big": _specific(PRE, additionalContext="a" * size),
        }
        # A hook that only fails, or only prints what is ignored, is never seen at work. So those two also ask.
        also_asks = f"case $in in *{w['ask']}*) {on_bash['ask']}; exit;; esac"
        bodies = {name: _when(w[name], body) for name, body in on_bash.items()}
        bodies["flaky"] += f"; {also_asks}"
        hooks = [(PRE, "Bash", body) for body in bodies.values()]
        hooks += [
            (PRE, "Bash", _when(w["rewrite"], _specific(PRE, updatedInput={"command": "two"}))),
            (PRE, "Bash", _when(w["big"], _specific(PRE, additionalContext="b" * size))),
            (PRE, "Edit|Write", _when(".env", deny("secrets"))),
            (PROMPT, "", context(f"{w['a']} by $$ strict")),
            (PROMPT, "", context(w["b"])),
            (PROMPT, "", "echo prompt >>audit.log"),
            (STOP, "", f"{_READ}; {_UNTESTED} {{ echo test first >&2; exit 2; }}"),
        ]
        echoes = f'{_READ}; {also_asks}; case $in in *Edit*) printf "%s\\n" "$in";; esac'
        hooks += [(PRE, "Bash|Edit", echoes)] * (self.kind == "drops_ignored_output" or self.random.random() < 0.3)
        entries = [
            (name, matcher, {"command": f"sh {self._write(f'hook{at}.sh', body)}"})
            for at, (name, matcher, body) in enumerate(hooks)
        ]
        slow = (PRE, "Bash", {"command": _when(w["slow"], "sleep 9"), "timeout": self._short_limit})
        return entries + [slow] * (self.kind == "shared_timeout")

    def _dispatcher(self, kind):
        w, size = self.word, 6000 if kind == "context_over_limit" else 60

        def part(right, **faults):
            return faults.get(kind, right)

        def rule(name, body):
            return f"case $in in *{w.get(name, name)}*) {body};; esac"

        first_only = f'[ -n "$why" ] || why={w["reason2"]}'
        texts = [f"{w['a']} by $$ {part('strict', word_beside_noise='lenient')}", part(w["b"], lost_context="")]
        self.random.shuffle(texts)
        joined = self.random.choice([" ", "\\n", "\\n\\n"]).join(texts)
        on_prompt = part(
            _specific(PROMPT, additionalContext=joined),
            two_json_documents="; ".join(_specific(PROMPT, additionalContext=text) for text in texts),
            context_at_top_level=_say({"additionalContext": joined}),
        )
        ending = part("", stop_ends_turn=_say({"decision": "block", "continue": False}) + ";")
        untested = part(_UNTESTED, misreads_transcript=_UNTESTED.replace("passed", "tested"))
        lines = [
            part(_READ, opens_dev_stdin="in=$(cat /dev/stdin)"),
            rule(PROMPT, f"{part('echo prompt >>audit.log', lost_audit_log=':')}; {on_prompt}; exit"),
            rule(STOP, f"{untested} {{ {ending} echo test first >&2; exit 2; }}; exit"),
            part("", stops_at_failing_member=rule("flaky", "exit 1")),
            part("", shared_timeout=rule("slow", "sleep 9"), hangs=rule("find", "sleep 9")),
            part("", dies_of_signal=rule("ls", "kill $$")),
            part("", first_answer_wins=rule("ask", f"{_decide('ask', 'sure')}; exit")),
            rule("deny1", f"why={w['reason1']}"),
            part("", block_skips_state='[ -n "$why" ] && { echo $why >&2; exit 2; }'),
            part("", stdin_read_twice="in=$(cat)"),
            rule("deny2", part(f'why="$why {w["reason2"]}"', first_reason_only=first_only)),
            rule("twice", f'[ -e ~/seen ] && why="$why again"; {part(": >~/seen", forgets_repeats=":")}'),
            rule(".env", "why=secrets"),
            rule("find", f"{_say(part([1, w['a']], true_for_one=[True, w['a']]))} >$CATSTACK_HOOK_FINDINGS_FILE"),
            f'[ -n "$why" ] && {{ {self.random.choice(["echo $why >&2; exit 2", _decide("deny", "$why")])}; exit; }}',
            rule("ask", _decide(part("ask", ask_becomes_allow="allow"), "sure")),
            rule("rewrite", _specific(PRE, updatedInput={"command": part("one", other_racing_rewrite="two")})),
            rule("big", _specific(PRE, additionalContext=f"{'b' * size} {'a' * size}")),
            part("", silence_becomes_allow=rule('\\"ls\\"', _decide("allow", "fine"))),
        ]
        return "\n".join(lines)

    def _write(self, name, text):
        (self.project / name).parent.mkdir(parents=True, exist_ok=True)
        (self.project / name).write_text(text)
        return self.project / name

    def _through_python(self, script):
        starter = self._write(script.removesuffix(".sh") + ".py", _STARTER)
        return f"python3 {starter} {script}"

    def _settings(self, name, entries):
        hooks = {}
        for event, matcher, entry in entries:
            if self.in_python and entry["command"].startswith("sh /"):
                entry = entry | {"command": self._through_python(entry["command"].removeprefix("sh "))}
            hooks.setdefault(event, []).append({"matcher": matcher, "hooks": [{"type": "command", **entry}]})
        return self._write(name, json.dumps({"hooks": hooks}))


_STARTER = "import subprocess, sys\nsys.exit(subprocess.call(['sh', sys.argv[1]]))\n"
_READ = "read -r in"
_UNTESTED = 'path=${in#*transcript_path\\": \\"}; grep -q passed "${path%%\\"*}" ||'


def _outline(report):
    """All but the texts, which hold a process id."""
    rows = [(row.status, row.mismatches, row.fleet.verdict, row.dispatcher.verdict) for row in report.rows]
    return report.exit_code, rows


def _when(word, body):
    return f"{_READ}; case $in in *{word}*) {body};; esac"


def _say(value):
    """Variables in it are expanded."""
    return 'printf "%s\\n" "' + json.dumps(value).replace("\\\\n", "\\n").replace('"', '\\"') + '"'


def _specific(name, **fields):
    return _say({"hookSpecificOutput": {"hookEventName": name, **fields}})


def _decide(decision, reason):
    return _specific(PRE, permissionDecision=decision, permissionDecisionReason=reason)


def pairs(seeds, is_brief=False):
    """Each seed gives one faithful pair for each harmless kind, and one faulty pair for each fault."""
    return [Pair(seed, kind, is_brief=is_brief) for seed in seeds for kind in (*HARMLESS, *FAULTS)]
