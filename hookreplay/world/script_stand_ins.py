"""The stand-in for a hook's script, in Python, shell and JavaScript.

Started as a program, it gives its reply if it got a whole payload. In a roll call it also notes how it was started.
Imported or sourced, it is the script that it was, so that whatever uses its functions still works. Only a planted
crash reaches those of a Python module.
"""

import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from hookreplay.support.languages import is_an_es_module, language_of
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.restoring.undoable_writes import UndoableWrites

LANGUAGES = ("python", "shell", "javascript", "typescript")

_PYTHON = """
if __name__ != "__main__":
    open(FOLDER + "/imported", "w").close()
    exec(compile(ORIGINAL, __file__, "exec", dont_inherit=True))
    if __import__("os").path.exists(FOLDER + "/crash"):
        def planted_crash(*arguments, **keywords):
            raise RuntimeError("a planted crash")
        for name, value in list(globals().items()):
            if type(value) is type(planted_crash) and value.__module__ == __name__:
                globals()[name] = planted_crash
else:
    import os, sys, time
    payload = sys.stdin.read().strip()
    variables = "\\n".join(map("=".join, os.environ.items()))
    if os.path.exists(FOLDER + "/started"):
        with open(FOLDER + "/started", "w", errors="replace") as note:
            note.write("\\0".join([payload, os.getcwd(), " ".join(sys.argv[1:]), variables]))
    if not (payload.startswith("{") and payload.endswith("}") or os.path.exists(FOLDER + "/any-input")):
        sys.exit(0)
    if os.path.exists(FOLDER + "/hang"):
        time.sleep(3600)
    if os.path.exists(FOLDER + "/crash"):
        raise RuntimeError("a planted crash")
    def part(name):
        if not os.path.exists(FOLDER + "/" + name):
            return ""
        with open(FOLDER + "/" + name) as reply:
            return reply.read()
    sys.stdout.write(part("stdout"))
    sys.stderr.write(part("stderr"))
    sys.exit(int(part("exit") or 0))
"""
_SHELL = """
if [ "$0" -ef FOLDER/script ]; then
    payload=
    while IFS= read -r line || [ -n "$line" ]; do payload=$payload$line; done
    [ -e FOLDER/started ] && { printf '%s\\000' "$payload"; pwd -P; printf '\\000%s\\000' "$*"; env; } >FOLDER/started
    case $payload in "{"*"}"*) ;; *) [ -e FOLDER/any-input ] || exit 0 ;; esac
    [ -e FOLDER/hang ] && exec sleep 3600
    [ -e FOLDER/crash ] && kill -KILL $$
    [ -s FOLDER/stdout ] && cat FOLDER/stdout
    [ -s FOLDER/stderr ] && cat FOLDER/stderr >&2
    code=0
    [ -s FOLDER/exit ] && read -r code <FOLDER/exit
    exit "$code"
fi
: >FOLDER/imported
"""
_JAVASCRIPT = """
{
  const fs = standInFiles, at = (name) => FOLDER + "/" + name;
  const main = [process.argv[1], process.argv[1] + ".js"].find((path) => path && fs.existsSync(path));
  if (main && fs.statSync(main).ino === fs.statSync(at("script")).ino) {
    const payload = fs.readFileSync(0, "utf8").trim();
    const variables = Object.entries(process.env).map((pair) => pair.join("=")).join("\\n");
    const note = [payload, process.cwd(), process.argv.slice(2).join(" "), variables].join("\\0");
    if (fs.existsSync(at("started"))) fs.writeFileSync(at("started"), note);
    if (!(payload.startsWith("{") && payload.endsWith("}") || fs.existsSync(at("any-input")))) process.exit(0);
    if (fs.existsSync(at("hang"))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3600000);
    if (fs.existsSync(at("crash"))) throw new Error("a planted crash");
    const part = (name) => fs.existsSync(at(name)) ? fs.readFileSync(at(name), "utf8") : "";
    fs.writeSync(1, part("stdout"));
    fs.writeSync(2, part("stderr"));
    process.exit(Number(part("exit")));
  }
  fs.writeFileSync(at("imported"), "");
}
"""


@dataclass(frozen=True)
class Start:
    """How a stand-in was started."""

    payload: str
    cwd: str
    arguments: str
    variables: frozenset[str]
    """Each is `NAME=value`."""


def install(name: str, folder: Path, paths: WorldPaths, writes: UndoableWrites) -> None:
    """`name` is the script's as a report shows it: from the project's root, from `~`, or else from the world's."""
    in_project = Path(paths.on_disk(paths.project), name)
    in_world = Path(paths.root, re.sub("^~/", "home/", name))
    script = in_project if in_project.is_file() else in_world
    if not (script.is_file() and writes.holds(script) and writes.holds(script.parent)):
        return
    original = script.read_bytes().decode("utf-8-sig", "surrogateescape")
    language = language_of(name, original)
    if language in LANGUAGES:
        writes.write(script, _stand_in(language, script, original, str(folder)).encode(errors="surrogateescape"))
        # By this link the stand-in tells whether it is the program that was started, under whatever name.
        os.link(script, folder / "script")


def start_noted_in(folder: Path) -> Start | None:
    note = folder / "started"
    parts = note.read_text(errors="replace").split("\0") if note.is_file() else []
    if len(parts) != 4:
        return None
    payload, cwd, arguments, variables = parts
    return Start(payload, cwd.removesuffix("\n"), arguments, frozenset(variables.splitlines()))


def was_imported(folder: Path) -> bool:
    return (folder / "imported").exists()


def _stand_in(language: str, script: Path, original: str, folder: str) -> str:
    shebang = original.partition("\n")[0] if original.startswith("#!") else ""
    body = original.removeprefix(shebang)
    if language == "python":
        before, after = _PYTHON.split("ORIGINAL")
        source = ascii(original.encode(errors="surrogateescape"))
        return shebang + before.replace("FOLDER", ascii(folder)) + source + after.replace("FOLDER", ascii(folder))
    if language == "shell":
        return shebang + _SHELL.replace("FOLDER", shlex.quote(folder)) + body
    header = '\nconst standInFiles = require("node:fs");'
    if is_an_es_module(script.name, body):
        header = '\nimport * as standInFiles from "node:fs";'
    return shebang + header + _JAVASCRIPT.replace("FOLDER", json.dumps(folder)) + body
