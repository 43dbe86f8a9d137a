"""The reasons for which a changed statement need not run, such as that it only handles an error."""

import re

from hookreplay.lines.statements import Statement

IN_A_HANDLER = "it handles an error"
FOR_ANOTHER_SYSTEM = "it is for another system"
NOT_USED = "the hook does not use it"

_HANDLER = re.compile(r"(?:except|catch)\b")
# What stands in front of a callback, as in `promise.catch(` and `process.on("uncaughtException",`.
_TAKES_A_HANDLER = re.compile(r"(?:\.catch\(|\.on(?:ce)?\(.(?:error|un[a-z]+[A-Z]\w+|SIG\w+).,|setTimeout\()\s*$")
# These commands fail in order to say no, which is not an error.
_TEST = re.compile(r"\[|\(\(|\b(?:test|e?grep|rg|jq -e)\b|\bdiff\b.* --(?:quiet|exit-code)")
_BLOCKS = re.compile(r"exit[ (]2|deny|block", re.IGNORECASE)
# All that a shell does about an error: it says so, leaves, or goes on with an empty value.
_SHRUGS = re.compile(r"(?:exit|return|continue|break|true|echo|printf|log\w*|warn\w*|die)\b|[:{(]$|\w+=\W*$")
_ASSIGNS = re.compile(r"\w+=")
# A check that says no throws, where it is run in these ways.
_CATCHES_A_CHECK = re.compile(r"CalledProcessError|\bexec(?:File)?Sync\(")
# The name of a system alone could as well be a word that a guard looks for.
_ANOTHER_SYSTEM = re.compile(
    r"OSTYPE|\buname\b|/proc/version|WSL_\w+|(?:sys|process|os)\.(?:platform|name|version_info)\b|platform\.\w+\("
    r"|(?i:\bis_?(?:mac(?:os)?|win(?:dows|32)?|wsl|linux|darwin)\b)"
    r"|(?i:[=( ]\W?(?:darwin|win32|windows|macos|msys|cygwin|mingw)\W*$)"
)
# These hold as long as all is well: the hook's programs are installed, and its values have the right types.
_ALL_IS_WELL = r"(?:command -v|(?:shutil\.)?which\b|isinstance\(|Array\.isArray\(|typeof \S+ ===?)"
NEVER_MADE_MISSING = re.compile(r"(?:python|node|git|bash|sh)[\d.]*(?![\w-])")
"""Without its interpreter or git, a hook does not get as far as looking. A search makes any other program missing."""
_LOOKS_FOR_A_PROGRAM = re.compile(rf"command -v (?!{NEVER_MADE_MISSING.pattern})|\bwhich\(")
_HOLDS_IF_WELL = re.compile(rf"(?:(?:el)?if )?\(?{_ALL_IS_WELL}")
_HOLDS_IF_BROKEN = re.compile(rf"(?:! ?|\bnot ){_ALL_IS_WELL}|typeof \S+ !==?|which\(\S+\) is None|isatty|isTTY|-t 0")
_JOINS_CONDITIONS = re.compile(r" and | && (?=.)")
_ALTERNATIVES = re.compile(r" or | \|\| (?=.)")
_IS_NOTHING = re.compile(r"(?:(?:el)?if )?\(?(?:not |!)[\w.]+(?:\(\))?\W*|(?:if )?[\w.]+ is None:?")
# As in `sys.platform != "win32" and`, which leaves the decision to the rest.
_ON_THIS_SYSTEM = re.compile(r"(?:!==? \W?(?:win32|nt|Windows)|== \W?[Ll]inux)\W* (?:and|&&) .")
# As in `if __name__ == "__main__":`. A hook's own arguments are the same on every event.
_STARTED_OTHERWISE = re.compile(r"(?<!\.)__name__|(?:sys|process)\.argv|require\.main|import\.meta|BASH_SOURCE")
_SCRIPTS_ARGUMENTS = re.compile(r"(?<!print )\$(?:\{?1|#|\{#\})")
_SHELL_VARIABLE = r'"?\$\{?\w+\}?"?'
# As in `[ -z "$word" ] &&`, `[ -n "$word" ] ||`, `if not word:` and `if (!word)`.
_IS_EMPTY = re.compile(
    rf"(?:if )?\[+ -z {_SHELL_VARIABLE} \]+(?: &&|;? then)|\[+ -n {_SHELL_VARIABLE} \]+ \|\|"
    r"|if (?:not [\w.]+(?:strip\(\))?|[\w.]+ is None):|if ?\(![\w.]+(?:trim\(\))?\)(?: \{)?"
)
# As in `if (text.trim())`, whose `else` is for a blank input.
_IS_NOT_BLANK = re.compile(r"if \(?[\w.]+\.(?:trim|strip)\(\)\)?(?::| \{)")
_ASSIGNS_AN_EMPTY_RECORD = re.compile(r"\w+ = \{\};?")
# As in `risky = "rm" in command`. That such a variable is false is a decision, and no missing value.
_HOLDS_AN_ANSWER = re.compile(
    r"(?:const |let |var )?(\w+) = (?![\[{]).*"
    r"(?: in | [=!]==? |\b(?:any|all|search|match|test|some|every|includes|(?:starts|ends)[wW]ith)\()"
)
# A line on stderr.
_COMPLAINS = re.compile(r"(?:\w+\.stderr\.write|console\.(?:error|warn))\(|print\(.*file=sys\.stderr\)$|echo .*>&2$")
# As in `continue`, `return None` and `sys.exit(0)`.
_GIVES_UP = re.compile(r"(?:continue|break|return(?: (?:[01]|None|null|[Ff]alse|\W*))?|(?:\w+\.)?exit[ (]0\)?);?")


def is_in_a_handler(statement: Statement) -> bool:
    """Tells whether the statement lies in code for errors, which excuses it however far runs got."""
    for outer in statement.with_ancestors():
        if outer.kind == "clause" and _HANDLER.match(outer.head) and not _blocks_on_a_check(outer):
            return True
        if outer.kind == "function" and _TAKES_A_HANDLER.search(outer.lead_in):
            return True
    return False


def _blocks_on_a_check(handler: Statement) -> bool:
    """Recognises `try { execSync("npm test") } catch { process.exit(2) }`, which is what a gate is for."""
    tried = handler.parent.body if handler.parent else []
    code = " ".join([handler.head, *map(_code_of, tried)])
    return bool(_CATCHES_A_CHECK.search(code) and _BLOCKS.search(_code_of(handler)))


def _code_of(statement: Statement) -> str:
    return " ".join(inner.head for inner in statement.with_descendants())


def excuse_after(statement: Statement) -> str:
    """Returns why no run need get past the statement. It is empty if one must."""
    return FOR_ANOTHER_SYSTEM if _ANOTHER_SYSTEM.search(statement.head) else ""


def excuse_within(statement: Statement) -> str:
    """Returns why no run need get into the statement. It is empty if one must."""
    parent = statement.parent if statement.kind in ("clause", "operand") else None
    heads = [part.head for part in (parent, statement) if part]
    # In `if not is_allowed or ...: exit(2)`, that first part is the rule itself.
    if _BLOCKS.search(_code_of(statement)) and _may_hold_for_a_false_value(statement.head):
        return ""
    if any(_only_holds_if(_ANOTHER_SYSTEM, head) and not _ON_THIS_SYSTEM.search(head) for head in heads):
        return FOR_ANOTHER_SYSTEM
    # A hook that blocks when a program is missing means that as a rule, and the search can take the program away.
    blocks_without_a_program = _LOOKS_FOR_A_PROGRAM.search(" ".join(heads)) and _BLOCKS.search(_code_of(statement))
    if blocks_without_a_program:
        return ""
    if _is_for_a_broken_setup(statement) or _gives_up_on_nothing(statement) or _handles_a_failure(statement):
        return IN_A_HANDLER
    # Within a function, `$1` is that function's own.
    is_in_a_function = any(outer.kind == "function" for outer in statement.with_ancestors())
    for head in heads:
        asks_for_arguments = _STARTED_OTHERWISE.search(head) or (
            _SCRIPTS_ARGUMENTS.search(head) and not is_in_a_function
        )
        if asks_for_arguments and not _JOINS_CONDITIONS.search(head):
            return NOT_USED
    return ""


def _may_hold_for_a_false_value(head: str) -> bool:
    return any(map(_IS_NOTHING.fullmatch, _ALTERNATIVES.split(head)))


def _is_for_a_broken_setup(statement: Statement) -> bool:
    """Recognises the branch for a missing program or a value of the wrong type, unless more is asked besides."""
    parent = statement.parent
    if parent and (statement.lead_in == "||" or statement.head.startswith("else")):
        return bool(_HOLDS_IF_WELL.match(parent.head)) and not _JOINS_CONDITIONS.search(parent.head)
    head = parent.head if parent and statement.kind == "operand" else statement.head
    return _only_holds_if(_HOLDS_IF_BROKEN, head) and not _JOINS_CONDITIONS.search(head)


def _only_holds_if(pattern: re.Pattern[str], head: str) -> bool:
    """Tells whether each alternative of the condition is of that kind, apart from those for an empty value."""
    alternatives = [
        part for part in _ALTERNATIVES.split(head) if pattern.search(part) or not _IS_NOTHING.fullmatch(part)
    ]
    return bool(alternatives) and all(map(pattern.search, alternatives))


def _gives_up_on_nothing(statement: Statement) -> bool:
    """Recognises a line such as `[ -z "$word" ] && continue`, for a value that no event left empty."""
    condition, steps = statement.head, statement.body
    if statement.parent and statement.kind == "operand":
        condition, steps = statement.parent.head, [statement]
    if statement.parent and statement.head.rstrip(" :{") == "else" and _IS_NOT_BLANK.fullmatch(statement.parent.head):
        return all(_ASSIGNS_AN_EMPTY_RECORD.fullmatch(step.head) for step in steps)
    only_gives_up = all(_GIVES_UP.fullmatch(step.head) or _COMPLAINS.match(step.head) for step in steps)
    if not (_IS_EMPTY.fullmatch(condition) and only_gives_up):
        return False
    answers = (_HOLDS_AN_ANSWER.match(other.head) for other in statement.script.statements)
    return not any(answer and answer[1] in statement.tokens for answer in answers)


def _handles_a_failure(statement: Statement) -> bool:
    """Recognises the end of `cd "$folder" || exit 1`. A failure that blocks is what a gate is for, and is not one."""
    if statement.lead_in != "||" or statement.parent is None:
        return False
    tried = statement.parent
    functions = {other.name for other in statement.script.statements if other.name}
    is_a_test = _TEST.search(tried.head) or not functions.isdisjoint(tried.tokens[:1])
    if is_a_test or _BLOCKS.search(_code_of(statement)):
        return False
    sets_a_default = _ASSIGNS.match(tried.head) and statement.tokens[:1] == tried.tokens[:1]
    return bool(sets_a_default) or all(_SHRUGS.match(inner.head) for inner in statement.with_descendants())
