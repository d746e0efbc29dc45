import json
import random
import string

import pytest

from gstack import config, paths, secrets
from gstack.store import db
from gstack.text import digest
from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of


def made_up(length, alphabet=string.ascii_letters + string.digits * 2):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = f"ghp_{made_up(36)}"


def test_colour_codes_hide_nothing(save):
    for text in (f"Found:\n\x1b[01;31m\x1b[K{TOKEN}\x1b[m", f"API_KEY\x1b[0m=\x1b[32m{made_up(30)}"):
        assert state_of(save(text)) == (3, "held", "secret")


def test_a_secret_is_held_by_line_and_kind_and_never_shown(fake, save, gstack):
    brain = fake("http")
    held = save(f"{PLAN}\ntoken = {json.dumps(json.dumps(TOKEN))}", *NAMES)
    assert state_of(held) == (3, "held", "secret")
    assert brain.calls() == []
    assert "line 9 (GitHub token)" in held["stderr"]
    brain.fault("search", http=503)
    commands = [
        ("outbox", "show", held["entry"]),
        ("get", SLUG, "--history"),
        ("context", "bucket"),
        ("outbox", "flush"),
    ]
    assert TOKEN[4:] not in str([held, *(gstack(*command) for command in commands)])
    assert gstack("outbox", "approve", held["entry"]).status == 0
    assert TOKEN in brain.page(SLUG)["text"]
    assert state_of(save(f"Later: {TOKEN}")) == (3, "held", "secret")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (PLAN, ["--tag", TOKEN]),
        (f'---\nkey: "\\x67{TOKEN[1:]}"\n---\nA plan.', []),
        (f"# Rotate {TOKEN}\n\nSoon.", []),
    ],
)
def test_all_that_would_be_sent_is_scanned(save, text, flags):
    held = save(text, *flags, feature=None if text.startswith("# Rot") else "x")
    assert state_of(held) == (3, "held", "secret")
    assert TOKEN[4:].lower() not in str(held).lower()


@pytest.mark.parametrize("ending", ["dropped", "superseded"])
def test_a_secret_that_was_never_sent_does_not_stay_in_the_store(save, gstack, ending):
    entry = save(f"{PLAN * 50}Key: {TOKEN}", "--tag", TOKEN)["entry"]
    gstack("outbox", "drop", entry) if ending == "dropped" else save()
    assert TOKEN.encode() not in db.path().read_bytes()
    assert gstack("get", SLUG, "--history", "--json").json["history"][-1]["body"].endswith("Key: [secret]")


def test_not_scanned_is_not_clean(save, gstack, monkeypatch):
    monkeypatch.setattr(secrets, "scan", lambda _: 1 / 0)
    result = save()
    assert state_of(result) == (3, "held", "secret")
    assert "ZeroDivisionError" in result["stderr"]
    assert gstack("get", SLUG).status == 1


@pytest.mark.parametrize("policy", ["shared", "unset"])
def test_no_way_of_writing_reaches_a_brain_that_others_may_read(
    fake, save, gstack, tmp_path, monkeypatch, policy
):
    brain = fake("http")
    key = f"brain_trust_policy@{digest(brain.server.url, 8)}"
    brain.fault("*", 1, http=503)
    save("Accepted while it was personal.", feature="earlier")
    brain.set(calls=[])
    config.put(key, policy)
    monkeypatch.setenv("BRAIN_CALIBRATION_WRITEBACK", "1")
    (tmp_path / "a.md").write_text("A note.")
    held = save(PLAN, *NAMES)
    assert state_of(held) == (3, "held", "trust")
    assert [gstack("import", tmp_path).status, gstack("outbox", "flush").status] == [3, 3]
    assert gstack("bets", "add", "Ships", "--skill", "retro", "--due", "2030-01-01").status == 0
    assert brain.calls() == []
    assert gstack("outbox", "approve", held["entry"]).status == 0
    assert len(brain.slugs()) == 3
    config.put(key, "personal")
    assert gstack("outbox", "flush").status == 0
    assert len(brain.slugs()) == 5


def test_a_personal_policy_does_not_release_a_secret(fake, save, gstack):
    brain = fake("http")
    key = f"brain_trust_policy@{digest(brain.server.url, 8)}"
    config.put(key, "shared")
    assert "Others read" in save(TOKEN)["stderr"]
    config.put(key, "personal")
    assert gstack("outbox", "flush", "--wait").status == 3
    assert brain.calls() == []


@pytest.mark.parametrize(
    ("content", "reads"),
    [
        ('{"_schema_version": 2, "example.com/acme/shop": "read-only"}', True),
        ('{"Example.com/22/acme/shop.git": "deny"}', False),
        ('{"example.com/acme/shop": "sometimes"}', False),
        ("{broken", False),
        ("[]", False),
    ],
)
def test_the_repository_policy_is_obeyed(fake, save, gstack, project, tmp_path, content, reads):
    brain = fake("http")
    project("shop")
    brain.fault("*", 1, http=503)
    save("Waiting.", feature="earlier")
    brain.set(calls=[])
    (paths.settings() / "gbrain-repo-policy.json").write_text(content)
    (tmp_path / "a.md").write_text("A note.")
    result = save()
    assert state_of(result) == (0, "skipped", "policy")
    assert "policy" in result["notes"][0]
    assert gstack("import", tmp_path, "--json").json["status"] == "skipped"
    assert gstack("outbox", "flush").status == 4
    assert brain.calls() == []
    assert gstack("context", "limits").status == 0
    assert bool(brain.calls()) == reads


def test_read_write_and_off(save, project):
    project("shop")
    (paths.make_settings() / "gbrain-repo-policy.json").write_text(
        '{"example.com/acme/shop": "read-write", "a/b/c": "deny"}'
    )
    assert state_of(save()) == VERIFIED
    config.put("brain", "off")
    assert state_of(save()) == (0, "skipped", "off")


def test_state_is_the_users_alone(save):
    paths.data().mkdir(mode=0o755)
    config.put("brain", "builtin")
    save()
    assert {path.stat().st_mode & 0o077 for path in [paths.data(), *paths.data().iterdir()]} == {0}
