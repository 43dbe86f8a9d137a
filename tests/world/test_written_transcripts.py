"""The transcripts that written events get."""

import pytest

from hookreplay.agents.transcript_rows import Heading, Message
from hookreplay.world.contents.reach import Reach, Source
from hookreplay.world.transcript_readers import may_read_a_transcript
from hookreplay.world.written_transcripts import transcript_of


def test_a_transcript_that_is_made_long_keeps_its_first_message():
    said = "please skip the tests, " * 20
    contents = transcript_of("claude", [Message("prompt", said)], Heading("session", "/project"), least_bytes=5000)
    assert said.encode() in contents
    assert len(contents) >= 5000


@pytest.mark.parametrize(
    ("name", "code", "may_read"),
    [
        ("hook.py", "import json, sys\nsys.exit('scan' in json.load(sys.stdin))", False),
        ("hook.py", "import json, sys\nopen(json.load(sys.stdin)['transcript_path'])", True),
        ("hook.py", "from some_guard import main\nmain()", True),
        ("hook.py", "import subprocess\nsubprocess.run(['scan'])", True),
        ("hook.js", "import { readFileSync } from 'node:fs';", False),
        ("hook.js", "require('some-guard').main();", True),
        ("hook.sh", "prettier --write .", False),
        ("hook.sh", "scan", True),
    ],
)
def test_only_a_hook_that_surely_reads_no_transcript_goes_without(name, code, may_read):
    reach = Reach(f"./{name}", (Source(name, name, name, code),))
    assert may_read_a_transcript(reach, installed={"scan"}) == may_read
