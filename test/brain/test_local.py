"""A gbrain on this machine: locks, generations, sources, mounts and files."""

import json
import os
import subprocess
import sys
import time

import pytest

from gstack import config
from gstack.brain import detect
from gstack.brain.gbrain import lock
from gstack.text import digest
from test.fakes.brains import Real, free_port, use_postgres
from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of

LOCKED = (4, "deferred", "locked")


def ended_pid():
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as process:
        return process.pid


def test_a_save_needs_one_start(fake, save):
    brain = fake()
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    assert [(call["op"], call["GBRAIN_SWEEP"]) for call in brain.calls() if call["route"] == "cli"] == [
        ("serve", "0")
    ]
    assert lock.holder(brain.data) is None


def test_postgres_never_gets_a_server_of_ours(fake, save):
    brain = fake("cli")
    assert (state_of(save()), brain.calls("serve")) == (VERIFIED, [])


def test_beside_a_live_old_server_a_save_waits_and_context_uses_local_copies(fake, save, gstack):
    brain = fake()
    held = brain.hold_lock()
    before = held.read_bytes()
    assert state_of(save(PLAN, *NAMES)) == LOCKED
    assert gstack("context", "token", "bucket", "--json").json["status"] == "local-copies"
    assert (detect.refresh(), detect.blocks_on(), held.read_bytes()) == ("engine-locked", True, before)
    doctor = gstack("doctor")
    assert (doctor.status, "gbrain serve --http" in doctor.out, "exec gbrain serve" in doctor.out) == (
        1,
        True,
        True,
    )
    assert "gbrain init" not in doctor.out
    held.unlink()
    assert gstack("outbox", "flush").status == 0
    assert brain.backlinks("entities/acme-freight") == [SLUG]


def test_beside_a_live_new_server_a_save_goes_through(fake, save):
    brain = fake("stdio", "new")
    brain.put("notes/a", "x")
    brain.hold_lock()
    for text in (PLAN, PLAN + "More."):
        result = save(text, *NAMES, "--related", "notes/a")
        assert (state_of(result), result["source"], result["links"]["to"]) == (
            VERIFIED,
            "default",
            ["notes/a"],
        )
    assert brain.slugs() == [f"default:{SLUG}", "default:notes/a"]  # No search, so no stub on a guess
    assert detect.probe() == "engine-locked"


def test_a_fresh_lock_is_held_whatever_its_pid_says(fake, save, gstack):
    brain = fake()
    held = brain.hold_lock(ended_pid())
    assert (state_of(save()), gstack("get", SLUG).status, detect.probe()) == (LOCKED, 4, "engine-locked")
    assert (brain.calls(), held.exists()) == ([], True)
    brain.hold_lock(ended_pid(), age=lock.FRESH_SECONDS + 1)
    assert gstack("outbox", "flush").status == 0


def test_a_holder_that_was_seen_alive_and_has_gone_is_not_waited_for(fake, save, gstack):
    brain = fake()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder:
        brain.hold_lock(holder.pid)
        assert state_of(save()) == LOCKED
    assert gstack("outbox", "flush").status == 0


@pytest.mark.parametrize("route", ["stdio", "cli"])
def test_a_timeout_leaves_no_child_and_no_lock(fake, save, route):
    brain = fake(route)
    brain.fault("sources_list", sleep=60)
    assert state_of(save(PLAN, "--timeout", 2)) == (4, "deferred", "timeout")
    for call in brain.calls():
        with pytest.raises(ProcessLookupError):
            os.kill(call["pid"], 0)
    assert lock.holder(brain.data) is None


def test_a_terminated_save_ends_its_server_and_keeps_the_plan(fake, gstack, tmp_path):
    brain = fake()
    brain.fault("get_page", sleep=60)
    (tmp_path / "a.md").write_text(PLAN)
    with subprocess.Popen(["gstack", "save", tmp_path / "a.md", "--skill", "retro"]) as process:
        while not brain.calls("get_page") and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
    assert (process.returncode, lock.holder(brain.data)) == (143, None)
    assert [entry["slug"] for entry in gstack("outbox", "list", "--json").json] == ["retros/rate-limits"]


@pytest.mark.parametrize("route", ["stdio", "cli"])
def test_an_endless_reply_is_cut_off(fake, gstack, route):
    fake(route).fault("*", flood=True)
    result = gstack("get", SLUG)
    assert (result.status, "over the limit" in result.err) == (4, True)


def test_a_narrowed_server_gives_way_to_the_cli(fake, save):
    fake().set(surface="verbs")
    assert state_of(save(PLAN, *NAMES)) == VERIFIED


@pytest.mark.parametrize("route", ["stdio", "cli", "http"])
class TestNewGeneration:
    def test_a_change_between_look_and_put_is_held_and_never_forced(self, fake, save, route):
        brain = fake(route, "new")
        save()
        brain.fault("put_page", 1, meanwhile="Their text.")
        assert (state_of(save("Ours.")), brain.page(SLUG)["text"]) == ((3, "held", "edited"), "Their text.")
        assert not any("force" in call["arguments"] for call in brain.calls("put_page"))

    def test_a_pending_write_is_replayed_under_its_request_id(self, fake, save, route):
        brain = fake(route, "new")
        brain.fault("put_page", 2, pending={})
        assert state_of(save()) == VERIFIED
        assert [
            len({call["arguments"]["request_id"] for call in puts}) for puts in [brain.calls("put_page")]
        ] == [1]

    def test_a_stuck_write_is_unverified_and_names_its_request(self, fake, save, route):
        brain = fake(route, "new")
        brain.fault("put_page", pending={"diagnostic": {"next_action": "inspect_owner"}})
        result = save()
        (put,) = brain.calls("put_page")
        assert (result["status"], put["arguments"]["request_id"] in result["stderr"]) == ("unverified", True)

    def test_a_duplicate_is_not_a_save(self, fake, save, route):
        fake(route, "new").fault(
            "put_page", receipt={"state": "committed", "status": "duplicate", "slug": "x/y"}
        )
        assert state_of(save()) == (4, "deferred", "rejected")

    def test_a_changed_file_holds(self, fake, save, route):
        fake(route, "new").fault("put_page", error="source_changed")
        assert state_of(save()) == (3, "held", "edited")


def test_the_order_of_sources(fake, save, home, monkeypatch):
    brain = fake()
    names = ("default", "setting", "folder", "dotfile", "env", "flag")
    brain.set(sources=dict.fromkeys(names), default_source="setting")
    assert save()["source"] == "setting"
    brain.set(sources=dict.fromkeys(names) | {"folder": str(home / "project")})
    assert save()["source"] == "folder"
    (home / ".gbrain-source").write_text("dotfile\r\n")
    assert save()["source"] == "dotfile"
    monkeypatch.setenv("GBRAIN_SOURCE", "env")
    assert [save()["source"], save(PLAN, "--source", "flag")["source"]] == ["env", "flag"]
    assert brain.slugs() == sorted(f"{name}:{SLUG}" for name in names[1:])


def test_an_untrusted_dotfile_is_ignored_and_an_unknown_one_writes_nowhere(fake, save, home):
    brain = fake()
    (home / ".gbrain-source").write_text("nope\n")
    assert (state_of(save()), brain.slugs()) == ((4, "deferred", "rejected"), [])
    (home / ".gbrain-source").chmod(0o666)
    assert save()["source"] == "default"


def test_an_apps_settings_do_not_reach_gbrain(fake, save, project, monkeypatch):
    brain, folder = fake(), project("shop")
    (folder / ".env").write_text("GBRAIN_DATABASE_URL=postgres://app\n")
    monkeypatch.setenv("DATABASE_URL", "postgres://app")
    assert state_of(save()) == VERIFIED
    assert {(call["DATABASE_URL"], call["cwd"]) for call in brain.calls()} == {(None, str(folder / ".git"))}


def test_a_mount_is_another_brain_with_its_own_trust(fake, save, gstack, home, monkeypatch):
    brain = fake()
    mount = {
        "id": "team",
        "path": str(home / "bin"),
        "engine": "postgres",
        "database_url": "postgres://a:b@db/t",
    }
    (home / ".gbrain" / "mounts.json").write_text(json.dumps({"version": 1, "mounts": [mount]}))
    (home / "project" / ".gbrain-mount").write_text("team\n")
    assert gstack("config", "endpoint-hash").out.strip() == digest("postgres://db/t", 8)
    held = save()
    assert (state_of(held), brain.calls()) == ((3, "held", "trust"), [])
    monkeypatch.setenv("GBRAIN_BRAIN_ID", "host")
    assert (gstack("outbox", "approve", held["entry"]).status, brain.calls()) == (4, [])
    monkeypatch.delenv("GBRAIN_BRAIN_ID")
    assert gstack("outbox", "flush").status == 0
    assert {call["GBRAIN_BRAIN_ID"] for call in brain.calls()} == {"team"}


REAL = [pytest.param(f"real {kind}", marks=pytest.mark.periodic) for kind in ("pglite", "postgres", "http")]


@pytest.fixture(params=["source stdio", "repo stdio", "repo cli", "source http", "repo http", *REAL])
def mirrored(request, fake, real, tmp_path):
    """A brain that mirrors its pages into tmp_path."""
    kind, route = request.param.split()
    if kind == "real":
        real(route).run("config", "set", "sync.repo_path", str(tmp_path))
    else:
        fake(route).set(
            **{"repo": str(tmp_path)} if kind == "repo" else {"sources": {"default": str(tmp_path)}}
        )
    return tmp_path


def test_files_in_a_sources_folder_are_not_overwritten(mirrored, save, project):
    project("shop")
    for name in ("eng-reviews/auth.md", "entities/acme-freight.md"):
        (mirrored / name).parent.mkdir()
        (mirrored / name).write_text("Written by hand.")
    assert save(PLAN, *NAMES, feature="auth")["slug"] == "eng-reviews/auth-shop"
    assert {
        (mirrored / name).read_text() for name in ("eng-reviews/auth.md", "entities/acme-freight.md")
    } == {"Written by hand."}
    assert state_of(save(PLAN + "Again.", feature="auth")) == VERIFIED
    file = mirrored / "eng-reviews/auth-shop.md"
    file.write_text(file.read_text().replace("Again.", "Edited in the file."))
    assert state_of(save(PLAN, feature="auth")) == (3, "held", "edited")
    assert ("Edited in the file." in file.read_text(), (mirrored / "gstack").exists()) == (True, False)


def test_an_entry_does_not_follow_to_another_database_user(fake, save, gstack, home):
    brain = fake("cli")
    brain.fault("*", 1, stderr="Cannot connect to database")
    save()
    use_postgres(home, "postgresql://other:pw@127.0.0.1:1/brain")
    (result,) = gstack("outbox", "flush", "--wait", "--json").json
    assert (result["reason"], brain.slugs(), "outbox drop" in gstack("doctor").out) == ("rejected", [], True)


def test_the_eight_states(fake, home):
    (home / ".gstack").mkdir()
    (home / ".gstack" / "gbrain-detection.json").write_text('{"theirs": 1}')
    states = {}

    def note():
        state = detect.refresh(timeout=30 if len(states) != 4 else 1)
        states[state] = detect.blocks_on()

    note()
    brain, settings = fake(), home / ".gbrain" / "config.json"
    note()
    brain.fault("*", 1, stderr="Cannot connect to database: refused")
    note()
    brain.fault("*", 1, stderr="", stdout='{"error": "pglite_busy", "reason": "live_serve"}')
    note()
    brain.fault("*", sleep=60)
    note()
    settings.write_text("{broken")
    note()
    remote = {"issuer_url": "https://b.invalid", "mcp_url": "https://b.invalid/mcp", "oauth_client_id": "a"}
    settings.write_text(json.dumps({"remote_mcp": remote}))
    note()
    settings.unlink()
    note()
    assert list(states.items()) == [
        ("no-cli", False),
        ("ok", True),
        ("broken-db", False),
        ("engine-locked", True),
        ("timeout", True),
        ("broken-config", False),
        ("thin-client", True),
        ("missing-config", False),
    ]
    assert json.loads((home / ".gstack" / "gbrain-detection.json").read_text())["theirs"] == 1


@pytest.mark.parametrize("trace", [".gbrain/config.json", ".claude.json", ".codex/config.toml"])
def test_any_trace_of_gbrain_defers_and_never_sends_elsewhere(save, gstack, home, trace):
    (home / trace).parent.mkdir(exist_ok=True)
    toml = '[mcp_servers.gbrain]\ncommand = "gbrain"\n'
    (home / trace).write_text(
        toml if "toml" in trace else '{"mcpServers": {"gbrain": {"command": "gbrain"}}}'
    )
    result = save()
    assert (state_of(result), result["brain"]) == ((4, "deferred", "unavailable"), "gbrain")
    config.put("brain", "builtin")
    assert (gstack("outbox", "flush").status, gstack("get", SLUG).status) == (4, 1)


@pytest.mark.periodic
def test_a_real_live_server_keeps_its_lock(real, save, gstack, home):
    brain = real()
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL, "env": Real.environment()}
    with subprocess.Popen(["gbrain", "serve"], **pipes) as server:
        while not (brain.data / ".gbrain-resolve.sock").exists() and server.poll() is None:
            time.sleep(0.1)
        assert state_of(save(PLAN, *NAMES)) == LOCKED
        assert gstack("context", "bucket", "--json").json["status"] == "local-copies"
        # As it looks from another PID namespace, and with a stalled heartbeat.
        file = brain.data / ".gbrain-lock" / "lock"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"pid": ended_pid(), "refreshed_at": 0}))
        assert (gstack("outbox", "flush").status, file.exists(), server.poll()) == (4, True, None)
        server.kill()
    assert gstack("outbox", "flush").status == 0
    brain.run("config", "get", "unset.key", check=False)  # Leaves a fresh lock behind
    assert state_of(save("Second.")) == VERIFIED


@pytest.mark.periodic
def test_a_real_pinned_source_and_an_apps_database(real, save, project, home, monkeypatch):
    brain, folder = real(), project("shop")
    brain.run("sources", "add", "team")
    app = f"postgres://app@127.0.0.1:{free_port()}/app"
    (folder / ".gbrain-source").write_text("team\n")
    (folder / ".env").write_text(f"GBRAIN_DATABASE_URL={app}\nGBRAIN_SOURCE=default\n")
    with monkeypatch.context() as exported:
        exported.setenv("DATABASE_URL", app)
        result = save(PLAN, *NAMES)
    assert (state_of(result), result["source"], result["links"]["created"]) == (VERIFIED, "team", 2)
    assert (brain.page(SLUG, source="team")["source_id"], brain.page(SLUG, source_id="default")) == (
        "team",
        None,
    )
    (folder / ".gbrain-source").unlink()
    assert save()["source"] == "default"
