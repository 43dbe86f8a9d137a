"""Which statements count as changed, and what marks show of them, on real interpreters."""

import shutil
import subprocess
import sys

import pytest

from hookreplay.lines.changes import changed_statements
from hookreplay.lines.definitions import loads_the_same
from hookreplay.lines.excuses import FOR_ANOTHER_SYSTEM, IN_A_HANDLER, NOT_USED, excuse_within, is_in_a_handler
from hookreplay.lines.marking import marked
from hookreplay.lines.reasons import Coverage
from hookreplay.lines.statements import parse

RULES = 'if [ "$1" = a ]; then\n  exit 2\nfi\nif [ "$1" = b ]; then\n  exit 2\nfi\n'
PYTHON = "import sys\ndef check(word):\n    if word == 'a':\n        sys.exit(2)\ncheck(sys.argv[1])\n"


def changed_lines(language, old, new):
    """Each version is a text, or texts by name."""
    versions = [files if isinstance(files, dict) else {"hook": files} for files in (old, new)]
    versions = [{name: parse(language, text) for name, text in files.items()} for files in versions]
    changed = changed_statements(*versions)
    return [
        sorted(
            {statement.line for script in scripts.values() for statement in script.statements if statement in changed}
        )
        for scripts in versions
    ]


@pytest.mark.parametrize(
    ("language", "old", "new", "lines"),
    [
        ("shell", RULES, RULES.replace("= b", "= c"), [[4], [4]]),
        ("shell", RULES, RULES.partition("fi\n")[2], [[1, 2], []]),
        ("shell", "a || exit 2\n", "a ||\n  exit 0\n", [[1], [2]]),
        ("shell", "x=1\necho $x\n", "y=1 # one\n\necho $y\n", [[], []]),
        ("shell", "echo $x\n", "echo ${x}\n", [[], []]),
        ("shell", "export ONE=1\n", "export TWO=1\n", [[1], [1]]),
        ("shell", "echo $ONE $ONE\n", "echo $TWO $TWO\n", [[1], [1]]),
        ("python", PYTHON, PYTHON.replace("word", "text").replace("'", '"'), [[], []]),
        ("python", PYTHON, PYTHON.replace("(word)", "(word: str) -> None"), [[], []]),
        ("python", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", [[3], [3]]),
        (
            "python",
            PYTHON,
            {"hook": "import sys\ncheck(sys.argv[1])\n", "rules": PYTHON.rpartition("check(s")[0]},
            [[], []],
        ),
        ("python", "x = (a or b) and c\n", "x = a or b and c\n", [[1], [1]]),
        ("python", {"a": "def f(): g()", "main": "a.f()"}, {"b": "def f(): g()", "main": "b.f()"}, [[], []]),
        (
            "python",
            {"a": "def f(): g()", "b": "def f(): h()", "main": "a.f()"},
            {"a": "def f(): g()", "b": "def f(): h()", "main": "b.f()"},
            [[1], [1]],
        ),
        ("javascript", "if (a) b()\n", "if (a) {\n  b();\n}\n", [[], []]),
        ("typescript", "f(a as any, b);\n", "f(a as {c: string}, b!);\n", [[], []]),
        ("python", "WHY = 'a'\nif x:\n    say(WHY)\n", "TEXT = 'b'\nif x:\n    say(TEXT)\n", [[1], [1, 3]]),
        ("shell", "most=5\ntrue\n[ $1 -gt $most ]\n", "most=6\ntrue\n[ $1 -gt $most ]\n", [[1], [1, 3]]),
        ("shell", "why=no\necho $why\n", "why='no'\necho $why\n", [[1], [1]]),
        ("python", "A = {'x': 1, 'y': 0}\nf(A)\n", "A = {'x': 0, 'y': 1}\nf(A)\n", [[1], [1, 2]]),
        ("python", "import json, re\njson.load('a.json')\n", "import re\njson.load('a.json')\n", [[1], [1, 2]]),
        ("python", "import os, re\nos.sync()\n", "import re\nos.sync()\n", [[1], [1, 2]]),
        ("python", "import os, re\nos.sync()\n", "import os\nos.sync()\n", [[1], [1]]),
    ],
    ids=[
        *(
            "a condition",
            "a lost rule",
            "an operand",
            "a rename",
            "braces around a name",
            "an exported name",
            "another variable of the environment",
        ),
        *("other names and quotes", "types", "a dedent", "a moved function", "brackets"),
        *("a call of a moved function", "a call of a namesake", "braces", "casts"),
        *("a constant's text", "a constant's number", "a constant's quotes"),
        *("swapped values", "a lost import that is an ending too", "a lost import", "an unused import"),
    ],
)
def test_only_what_can_act_otherwise_is_changed(language, old, new, lines):
    assert changed_lines(language, old, new) == lines


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("python", r'print("Blocked\n")', r'print("Allowed\n")'),
        ("python", 'x = f"{{a}} b"', 'x = f"{{a}} c"'),
        ("python", 'x = f"{b:>10}"', 'x = f"{b:>20}"'),
        ("python", 'x = ["a", "b"]', 'x = ["a" "b"]'),
        ("python", 'y in ("a",)', 'y in ("a")'),
        ("python", "f(g(a), b)", "f(g(a, b))"),
        ("python", "y = (a + b).lower()", "y = a + b.lower()"),
        ("python", 'deploy = "deploy" in c\nf(deploy)', 'release = "release" in c\nf(release)'),
        ("python", "def a(): b()\ndef b(): c()\na()", "def a(): b()\na()\ndef b(): c()"),
        ("shell", "deny() { x; }\na && deny", "a && deny\ndeny() { x; }"),
        ("shell", "lint &\nx", "lint\nx"),
        ("shell", 'A="${A:-1}"; echo $A', 'B="${B:-1}"; echo $B'),
        ("shell", "export A=1; echo $A", "export B=1; echo $B"),
        ("shell", {"a": "x || exit 2\ny", "b": "x || exit 2"}, {"a": "y", "b": "x || exit 2"}),
        ("javascript", "const {a} = b", "const a = b"),
        ("javascript", "x = (await a).b", "x = await a.b"),
    ],
)
def test_an_edit_that_looks_like_layout_a_rename_or_a_move_is_a_change(language, old, new):
    assert any(changed_lines(language, old, new))


SHELL = """#!/bin/sh
set -eu
false || echo >&2 "status $?"
case ${1-} in
  a) echo a ;;
  b) echo never ;;
esac
cat <<EOF | while read -r line; do echo "$line"; done
text
EOF
if false; then echo never; elif true && true; then true; else echo never; fi
[ "$1" = b ] && echo never
echo "status $?"
"""
PYTHON_FORMS = """"Its docstring."
from __future__ import annotations
class Rule:
    @staticmethod
    def check(): return __doc__
    def other(self):
        print("never")
if len(__doc__) < 3: print("never")
elif Rule.check():
    print(Rule.check()); print(2)
try:
    pass
except OSError:
    print("never")
"""
JAVASCRIPT = """"use strict"
const twice = (number) => { return number * 2 }
if (twice(1) > 5) console.log("never"); else if (twice(1)) console.log(1)
switch (twice(1)) { case 1: console.log("never"); case 2: console.log(2) }
function unused() { console.log("never") }
"""
NODE = shutil.which("node")


def run_marked(tmp_path, language, name, text, *command):
    """Returns the script and its coverage, having checked that marks change nothing of what it does."""
    script = parse(language, text)
    endings = []
    for version in (text, marked(script, name, 0, str(tmp_path / "notes"))):
        (tmp_path / name).write_text(version)
        done = subprocess.run([*command, name, "a"], cwd=tmp_path, capture_output=True, text=True, check=False)
        endings.append((done.returncode, done.stdout, done.stderr))
    assert endings[0] == endings[1]
    seen = [script.statements[int(number)] for number in (tmp_path / "notes").read_text().split()]
    return script, Coverage({name: script}, seen, [name])


@pytest.mark.parametrize(
    ("language", "name", "text", "program"),
    [
        ("shell", "hook.sh", SHELL, "sh"),
        ("shell", "hook.sh", SHELL, "bash"),
        ("python", "hook.py", PYTHON_FORMS, sys.executable),
        ("python", "hook.py", PYTHON_FORMS.replace("\n", "\r\n"), sys.executable),
        ("javascript", "hook.js", JAVASCRIPT, NODE),
        ("typescript", "hook.mjs", JAVASCRIPT, NODE),
    ],
    ids=["sh", "bash", "python", "python with CRLF", "node", "a module"],
)
def test_marks_show_just_the_statements_that_ran(tmp_path, language, name, text, program):
    if not program:
        pytest.skip("there is no node on PATH")
    script, coverage = run_marked(tmp_path, language, name, text, program)
    simple = [statement for statement in script.statements if not statement.children]
    assert [coverage.has_run(statement) for statement in simple] == ["never" not in each.head for each in simple]


@pytest.mark.parametrize(
    ("text", "words", "excuse"),
    [
        ('if [ "$x" = b ]; then\n  never\nfi', 'it needs `if [ "$x" = b ]`', ""),
        ('[ "$1" = a ] && exit 0\nnever', 'no event got past `[ "$1" = a ]`, line 1', ""),
        ("true || { never; exit 2; }", "it needs `true` to fail", ""),
        ("deny() { never; }\ncase $x in b) deny ;; esac", "it needs `b)`", ""),
        ('for x in a; do [ -z "$x" ] && continue; done', 'it needs `[ -z "$x" ]` to succeed', IN_A_HANDLER),
        ("cd . || continue", "it needs `cd .` to fail", IN_A_HANDLER),
        ('if [ "$(uname)" = Plan9 ]; then never; fi', 'it needs `if [ "$(uname)" = Plan9 ]`', FOR_ANOTHER_SYSTEM),
        ("true\nunused() { never; }", "no event led there", NOT_USED),
    ],
)
def test_a_line_that_did_not_run_has_its_condition(tmp_path, text, words, excuse):
    script, coverage = run_marked(tmp_path, "shell", "hook.sh", text, "sh")
    [statement] = [each for each in script.statements if each.head in ("never", "continue")]
    [(barrier, given)] = coverage.barriers("hook.sh", statement)
    assert (barrier.in_words(), given) == (words, excuse)


def test_a_bundle_cannot_be_traced():
    assert parse("javascript", "a();" * 2000) is None


@pytest.mark.parametrize(("file", "is_excused"), [("guard.sh", False), ("rules.sh", False), ("tool.sh", True)])
def test_a_script_that_no_event_started_is_excused_only_if_no_hook_could_start_it(file, is_excused):
    texts = {"log.sh": "echo run tool.sh", "guard.sh": ". ./rules.sh", "rules.sh": "x=1", "tool.sh": "y=1"}
    scripts = {name: parse("shell", text) for name, text in texts.items()}
    coverage = Coverage(scripts, scripts["log.sh"].statements, ["sh log.sh", "sh guard.sh"])
    [(_, excuse)] = coverage.barriers(file, scripts[file].statements[0])
    assert bool(excuse) == is_excused


@pytest.mark.parametrize(
    ("language", "text", "excuse"),
    [
        ("python", "if not isinstance(data, dict): never()", IN_A_HANDLER),
        ("python", "if isinstance(word, str) and 'rm' in word: never()", ""),
        ("python", "if isinstance(word, list): never()", ""),
        ("python", "if sys.platform == 'win32': never()", FOR_ANOTHER_SYSTEM),
        ("python", "if system == 'Darwin': never()", FOR_ANOTHER_SYSTEM),
        ("python", "if 'platform' in command or 'wsl' in command: never()", ""),
        ("python", "if '--test' in sys.argv: never()", NOT_USED),
        ("python", "if argv[0] == 'rm': never()", ""),
        ("shell", "if ! command -v jq; then never; fi", IN_A_HANDLER),
        ("shell", "if command -v ruff; then a; else never; fi", IN_A_HANDLER),
        ("shell", "if command -v ruff; then never; fi", ""),
        ("shell", "case $1 in --test) never ;; esac", NOT_USED),
        ("shell", "case $word in --force) never ;; esac", ""),
        ("shell", "check() { case $1 in --force) never ;; esac; }", ""),
        ("shell", "if [ $# -gt 0 ]; then never; fi", NOT_USED),
        ("shell", "if [ ${#errors[@]} -gt 0 ]; then never; fi", ""),
        ("shell", "if [ $(echo $x | awk '{print $1}') = rm ]; then never; fi", ""),
        ("shell", "if ! command -v jq || ! command -v git; then never; fi", IN_A_HANDLER),
        ("shell", "if ! command -v jq || [ $x = rm ]; then never; fi", ""),
        ("python", "if not isinstance(word, str) or not word: never()", IN_A_HANDLER),
        ("python", "if not isinstance(word, str) or 'rm' in word: never()", ""),
        ("python", "if sys.platform == 'win32' and 'del' in word: never()", FOR_ANOTHER_SYSTEM),
        ("python", "if sys.platform == 'win32' or 'del' in word: never()", ""),
        ("python", "if sys.platform != 'win32' and 'rm' in word: never()", ""),
        ("python", "if type(node).__name__ == 'Call': never()", ""),
    ],
)
def test_no_branch_that_an_event_could_take_is_excused(language, text, excuse):
    [statement] = [each for each in parse(language, text).statements if each.head.startswith("never")]
    assert excuse_within(statement.parent) == excuse


@pytest.mark.parametrize(
    ("language", "text", "is_excused"),
    [
        ("shell", "cd $folder || exit 1", True),
        ("shell", "x=$(git branch) || x=none", True),
        ("shell", "ruff format || true", True),
        ("shell", "cd $folder || { echo gone >&2; exit 0; }", True),
        ("shell", "mypy . || failed=1", False),
        ("shell", "mypy . || reject types", False),
        ("shell", "git diff --quiet || exit 0", False),
        ("shell", "is_risky() { a; }\nis_risky $x || exit 0", False),
        ("python", "word = data.get('word')\nif not word: return", True),
        ("python", "risky = 'rm' in word\nif not risky: return", False),
        ("javascript", "const risky = RM.test(word)\nif (!risky) return", False),
        ("python", "try: json.load(x)\nexcept ValueError: sys.exit(2)", True),
        ("python", "try: subprocess.run(x)\nexcept OSError: sys.exit(2)", True),
        ("python", "try: subprocess.check_call(x)\nexcept CalledProcessError: pass", True),
        ("python", "try: subprocess.check_call(x)\nexcept CalledProcessError: sys.exit(2)", False),
        ("javascript", "try { execSync(x) } catch { process.exit(2) }", False),
    ],
)
def test_a_check_that_says_no_is_not_an_error(language, text, is_excused):
    statement = parse(language, text).statements[-1]
    operand = next((outer for outer in statement.with_ancestors() if outer.kind == "operand"), statement.parent)
    assert (is_in_a_handler(statement) or bool(excuse_within(operand))) == is_excused


@pytest.mark.parametrize(
    ("old", "new"),
    [("x = a, b", "x = (a, b)"), ("x = a or \\\n  b", "x = (a\n  or b)"), (r"""x = 'it\'s'""", '''x = "it's"''')],
)
def test_what_a_formatter_does_is_no_change(old, new):
    assert changed_lines("python", old, new) == [[], []]


@pytest.mark.parametrize(("use", "excuse"), [("pass", NOT_USED), ("if 0: Rule()", "")])
def test_a_constructor_is_reached_through_its_class(tmp_path, use, excuse):
    text = f"class Rule:\n    def __init__(self): never\n{use}\n"
    script, coverage = run_marked(tmp_path, "python", "hook.py", text, sys.executable)
    [statement] = [each for each in script.statements if each.head == "never"]
    assert [given for _, given in coverage.barriers("hook.py", statement)] == [excuse]


@pytest.mark.parametrize(
    ("new", "is_same"),
    [
        ("#!/bin/python3\nfrom rules import strict as check\n", True),
        ("#!/bin/python3\nfrom rules import lax as check\n", False),
        ("#!/bin/python3\nimport rules\n", False),
        ("#!/bin/python3\ndef main():\n    import os\n", False),
        ("#!/bin/python2\nimport os\nfrom rules import strict as check\n", False),
    ],
)
def test_a_hook_loads_the_same_only_with_its_interpreter_and_no_new_import(new, is_same):
    old = parse("python", "#!/bin/python3\nimport os\nfrom rules import strict as check\n")
    assert loads_the_same({"hook": old}, {"hook": parse("python", new)}) == is_same


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("python", 'f(r"\\bword")', 'f("\\bword")'),
        ("python", "parts = path.parts\nf(parts)", "pieces = path.pieces\nf(pieces)"),
        ("shell", "[ -f go.mod ]", "[ -f go.mod]"),
        ("shell", 'tool="$(pick)"', 'tool= "$(pick)"'),
    ],
)
def test_a_slip_that_looks_like_layout_or_a_rename_is_a_change(language, old, new):
    assert changed_lines(language, old, new)[1]


@pytest.mark.parametrize("condition", ["not is_allowed or not isinstance(text, str)", "is_machine_made(path)"])
def test_a_rule_that_only_resembles_an_excuse_must_run(condition):
    assert excuse_within(parse("python", f"if {condition}:\n    sys.exit(2)\n").statements[0]) == ""


@pytest.mark.parametrize(("exit_code", "excuse"), [(0, IN_A_HANDLER), (2, "")])
def test_to_complain_of_a_blank_input_and_let_it_pass_is_to_handle_an_error(exit_code, excuse):
    code = f"if (!raw.trim()) {{\n  console.error('no input');\n  process.exit({exit_code});\n}}\n"
    assert excuse_within(parse("javascript", code).statements[0]) == excuse
