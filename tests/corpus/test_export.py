import json
import os
import subprocess

import pytest

from hookreplay.corpus.reader import read_corpus
from hookreplay.support.secrets import Redactor
from lab import blocks, codes, on, pre, snapshot, wait_for

BODY = "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2"
# Each is put together here, so that no scanner takes this file for a leak.
SECRETS = [
    ("PGPASSWORD={} psql", "hunter2"),
    ("export DB_PASS={}", "swordfish"),
    ("export AWS_SECRET_ACCESS_KEY='{}'", BODY + "/+aa"),
    ("aws configure set aws_secret_access_key {}", BODY + "/+bb"),
    ("id {}", "AKIA" + "Q3EGRT5HZ7EXAMPL"),
    ("gh auth {}", "ghp_" + BODY),
    ("use {}", "github_pat_" + BODY),
    ("use {}", "glpat-" + BODY[:20]),
    ("use {}", "xoxb-" + "1234567890-" + BODY[:24]),
    ("https://hooks.slack.com/services/{}", "T0000/B0000/" + BODY[:24]),
    ("use {}", "sk_live_" + BODY[:24]),
    ("use {}", "sk-ant-" + "api03-" + BODY),
    ("use {}", "sk-" + BODY),
    ("use {}", "AIza" + BODY[:35]),
    ("use {}", "npm_" + BODY),
    ("use {}", "hf_" + BODY[:34]),
    ("use {}", "SG." + BODY[:22] + "." + BODY),
    ("line\n{}", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + BODY),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIE" + BODY),
    ("curl -H 'Authorization: Bearer {}'", "opaque" + BODY[:9]),
    ('curl -H "Authorization: Basic {}"', "dXNlcjpwYXNz"),
    ("curl -H 'X-Api-Key: {}'", "k3y" + BODY[:12]),
    ("curl -H 'Cookie: sid={}'", "c00kie" + BODY[:9]),
    ("curl -u admin:{} host", "letmein"),
    ("postgres://app:{}@db:5432/x", "p@ssw0rd!"),
    ("https://host/x?access_token={}&a=1", "abcdefgh"),
    ("mysql -u root -p{} db", "rootpw"),
    ("tool --password {}", "opensesame"),
    ("tool --api-key={}", "plainword"),
    ('password = "{}"', "correct horse"),
    ("db:\n  password: {}\n", "tiger"),
    ('{{"client_secret": "{}"}}', "shhh-quiet"),
    ("PGPASSWORD='{}'", "$uperS3cret9"),
    ("tool --password='{}'", "(k9Lm2xQ"),
    ("PGPASSWORD={}", "k9L,m2xQzz"),
    ("mysql -p'{}'", "my pass phrase"),
    ('{{"password": {}}}', "48151623"),
    ("- name: DB_PASSWORD\n  value: {}", "pod-word"),
    ('{{"name": "API_TOKEN", "value": "{}"}}', "in-a-pair"),
    ("login password={} now", "plain"),
    ("AccountKey={};x=1", BODY + "=="),
]
ORDINARY = [
    "token = get_token(user)",
    'password = os.environ["PASSWORD"]',
    "connect(password=password, max_tokens=4096)",
    "def login(password: str, token: Optional[str] = None)",
    "TOKEN=$(cat file) API_KEY=$API_KEY PWD=/srv/app TOKEN_FILE=/run/token",
    "git checkout 3fa41c09be773fa41c09be773fa41c09be773fa4 && mkdir -p build",
    "/usr/lib/task-runner-configuration-manager/secret_guard.py:12",
    "token=other\npassword = other\nget(password=other)\nPassword: enter it here\nself.password=self.given",
    "sorted(items, key=len); self.token = self.next_token",
    "http://localhost:8080/a@b git@github.com:org/repo.git",
]


def export(lab, *flags, to="corpus"):
    return lab.cli("export", to, "--payload-dir", lab.payloads, *flags)


def everything(folder):
    return "\n".join(f"{path.name} {data.decode(errors='replace')}" for path, data in snapshot(folder).items())


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_found_bare_and_within_json(template, secret):
    for text in (template.format(secret), json.dumps({"command": template.format(secret)})):
        assert secret[-5:] not in Redactor().text(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_code_hashes_and_paths_stay_readable(text):
    assert Redactor().text(text) == text


def test_json_keeps_its_bytes_unless_it_holds_a_secret_and_a_known_value_is_found_anywhere():
    redactor = Redactor(["sesame"])
    assert redactor.output('{"a":"b" }') == '{"a":"b" }'
    assert (
        redactor.output('{"a":"sesame","password":"x"}')
        == '{"a": "[REDACTED:secret]", "password": "[REDACTED:secret]"}'
    )
    assert redactor.text("sesamesesame") == "[REDACTED:secret]" * 2


def test_s8_no_secret_survives_an_export_not_even_nested_or_in_a_transcript(lab):
    texts = [template.format(secret) for template, secret in SECRETS]
    transcript = lab.write(lab.root / "t.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    for text in texts:
        lab.record(pre(text, toolArgs=json.dumps({"nested": [text]}), transcript_path=transcript), text.encode())
    lab.record(pre("echo hunter2x9", api_key="by-its-key"), pre("PASSWORD=hunter2x9"), pre("ACME-1234"))
    lab.record("PASSWORD=in-utf-16".encode("utf-16"))
    assert "left out" in export(lab, "--redact", r"ACME-\d+").stderr
    exported = everything(lab.project / "corpus")
    assert not [secret for _, secret in SECRETS if secret in exported]
    assert not any(it in exported for it in ("hunter2x9", "by-its-key", "ACME", "\0"))
    assert all(event.marks == ("redacted",) for event in read_corpus(lab.project / "corpus").events)


def test_names_and_ids_get_stable_pseudonyms(lab):
    session, home = "7c607e41-9e1e-4b29-b3a7-8950d3a1f64b", "/Users/some.one"
    transcript = f"{home}/.claude/projects/-Users-some-one-app/{session}.jsonl"
    event = pre("mail some@corp.test; chown some.one x", session, cwd=f"{home}/app", transcript_path=transcript)
    lab.record(event, event | {"tool_use_id": "toolu_01A09q90qw90lq917835lq9"}, pre(session="private-session"))
    export(lab), export(lab, to="again")
    exported = everything(lab.project / "corpus")
    assert not any(it in exported for it in ("some", "corp.test", "7c607e41", "01A09q", "private-session"))
    assert sorted(exported.splitlines()) == sorted(everything(lab.project / "again").splitlines())
    first, second, _ = read_corpus(lab.project / "corpus").events
    assert first.conversation == second.conversation and first.cwd.endswith("/app") and first.marks == ()


def test_an_export_replays_the_same_after_a_clone(lab):
    transcript = lab.root / "t.jsonl"
    for command in ("z", "a", "z"):
        with transcript.open("a") as file:
            file.write(json.dumps({"said": f"PASSWORD=long{command * 30}1"}) + "\n")
        lab.record(pre(command, transcript_path=str(transcript)), hook="guard")
    export(lab)
    lab.commit()
    lab.git("-c", "core.autocrlf=true", "clone", "-q", ".", lab.root / "clone")
    transcript.unlink()
    lab.payloads = lab.root / "clone/corpus"
    count = {"guard": """wc -l <"$(sed 's/.*"transcript_path": *"//; s/".*//')" """}
    report = lab.replay(count, count)
    assert [(row.about, int(row.fleet.runs[0].stdout_text)) for row in report.rows] == [("z", 1), ("a", 2), ("z", 3)]
    assert not codes(report) & {"no-journal", "transcript-gone", "transcript-length"}


def test_with_a_fleet_it_says_which_verdicts_redaction_changed(lab):
    lab.record(pre("ls"), pre("use ghp_" + BODY))
    shown = export(lab, "--fleet", on("ghp_", blocks())).stdout
    assert "block → none" in shown and "1 of 2 verdicts" in shown and BODY not in shown


def test_only_an_earlier_export_is_replaced_and_the_users_files_in_it_stay(lab):
    lab.record(pre("old"))
    export(lab)
    lab.write("corpus/README.md", "mine")
    lab.write("corpus/notes/file", "mine")
    links = [lab.project / "corpus" / name for name in ("link", "notes/link")]
    for link in links:
        link.symlink_to(lab.home)
    lab.cli("prune", "--payload-dir", lab.payloads, "--keep", "0")
    lab.record(pre("new"))
    assert export(lab).returncode == 0
    assert (lab.project / "corpus/README.md").exists() and '"old"' not in everything(lab.project / "corpus")
    assert all(link.is_symlink() for link in links)
    assert lab.cli("export", "corpus", "--payload-dir", "corpus").returncode == 2
    lab.write("mine/file", "mine")
    export(lab, to="added")
    lab.cli("import", lab.write("log.json", pre("imported")), "--payload-dir", "added")
    before = snapshot(lab.root / "project") | snapshot(lab.payloads)
    assert [export(lab, to=it).returncode for it in ("mine", ".", lab.payloads, "added")] == [2] * 4
    assert snapshot(lab.root / "project") | snapshot(lab.payloads) == before


def test_an_export_that_was_cut_off_between_its_two_renames_loses_no_file_of_the_users(lab):
    lab.record(pre())
    export(lab)
    lab.write("corpus/README.md", "mine")
    os.rename("corpus", ".corpus.hookreplay-old")
    assert export(lab).returncode == 0 and (lab.project / "corpus/README.md").exists()


def test_prune_takes_an_exported_transcript_with_its_last_event(lab):
    for name in ("one", "two"):
        lab.record(pre(session=name, transcript_path=lab.write(lab.root / f"{name}.jsonl", f"said-{name}\n")))
    export(lab)
    lab.cli("prune", "--payload-dir", "corpus", "--conversation", "one")
    assert ["said-one" in (left := everything(lab.project / "corpus")), "said-two" in left] == [False, True]


def test_a_file_that_a_payload_calls_its_transcript_is_not_exported(lab):
    lab.record(pre(transcript_path=lab.write(lab.root / "diary.txt", "dear diary")))
    assert "left out" in export(lab).stderr and "dear" not in everything(lab.project / "corpus")


def test_an_export_that_is_killed_leaves_the_earlier_one_whole(lab):
    lab.record(pre("old"))
    export(lab)
    before = snapshot(lab.project / "corpus")
    lab.record(*(pre(str(number)) for number in range(1500)))
    with subprocess.Popen(lab.argv("export", "corpus", "--payload-dir", lab.payloads)) as child:
        wait_for(lambda: any(lab.project.glob(".corpus*/*.json")))
        child.kill()
    assert snapshot(lab.project / "corpus") == before
    assert export(lab).returncode == 0 and os.listdir(lab.project) == ["corpus"]
