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
from test.fakes.fixtures import (
    HELD_AS_EDITED,
    HELD_FOR_TRUST,
    LOCKED,
    NAMES,
    PLAN,
    REJECTED,
    SLUG,
    TIMED_OUT,
    UNAVAILABLE,
    VERIFIED,
    state_of,
)


def ended_pid():
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as process:
        return process.pid


def test_a_save_needs_one_start(fake, save):
    brain = fake()
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    (start,) = [call for call in brain.calls() if call["route"] == "cli"]
    assert start["op"] == "serve"
    assert start["GBRAIN_SWEEP"] == "0"
    assert lock.holder(brain.data) is None


def test_only_the_lock_of_our_own_server_is_relabelled(fake):
    brain = fake()
    before = json.loads(brain.hold_lock().read_text())
    assert not lock.have_others_wait(brain.data, ended_pid())
    assert lock.holder(brain.data).serving
    assert lock.have_others_wait(brain.data, os.getpid())
    assert json.loads((brain.data / ".gbrain-lock" / "lock").read_text()) == before | {"subcommand": "brief"}


def test_others_are_told_to_wait_for_our_server(fake, connected):
    brain = fake()
    with connected() as client:
        client.check()
        client._route._server._child._lock_watcher.join()
        assert not lock.holder(brain.data).serving


def test_a_mount_that_does_not_exist_is_named_before_any_hold(fake, save, monkeypatch):
    brain = fake()
    monkeypatch.setenv("GBRAIN_BRAIN_ID", "nope")
    result = save()
    assert state_of(result) == UNAVAILABLE
    assert "no mount 'nope'" in result["stderr"]
    assert brain.calls() == []


def test_postgres_never_gets_a_server_of_ours(fake, save):
    brain = fake("cli")
    assert state_of(save()) == VERIFIED
    assert brain.calls("serve") == []


def test_beside_a_live_old_server_a_save_waits_and_context_uses_local_copies(fake, save, gstack):
    brain = fake()
    held = brain.hold_lock()
    before = held.read_bytes()
    assert state_of(save(PLAN, *NAMES)) == LOCKED
    assert gstack("context", "token", "bucket", "--json").json["status"] == "local-copies"
    assert detect.refresh() == "engine-locked"
    assert detect.blocks_on()
    assert held.read_bytes() == before
    doctor = gstack("doctor")
    assert doctor.status == 1
    assert "gbrain serve --http" in doctor.out
    assert "exec gbrain serve" in doctor.out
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
        assert state_of(result) == VERIFIED
        assert result["source"] == "default"
        assert result["links"]["to"] == ["notes/a"]
    assert brain.slugs() == [f"default:{SLUG}", "default:notes/a"]  # No search, so no stub on a guess
    assert detect.probe() == "engine-locked"


def test_a_fresh_lock_is_held_whatever_its_pid_says(fake, save, gstack):
    brain = fake()
    held = brain.hold_lock(ended_pid())
    assert state_of(save()) == LOCKED
    assert gstack("get", SLUG).status == 4
    assert detect.probe() == "engine-locked"
    assert brain.calls() == []
    assert held.exists()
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
    assert state_of(save(PLAN, "--timeout", 2)) == TIMED_OUT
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
    assert process.returncode == 143
    assert lock.holder(brain.data) is None
    assert [entry["slug"] for entry in gstack("outbox", "list", "--json").json] == ["retros/rate-limits"]


@pytest.mark.parametrize("route", ["stdio", "cli"])
def test_an_endless_reply_is_cut_off(fake, gstack, route):
    fake(route).fault("*", flood=True)
    result = gstack("get", SLUG)
    assert result.status == 4
    assert "over the limit" in result.err


def test_a_narrowed_server_gives_way_to_the_cli(fake, save):
    fake().set(surface="verbs")
    assert state_of(save(PLAN, *NAMES)) == VERIFIED


@pytest.mark.parametrize("route", ["stdio", "cli", "http"])
class TestNewGeneration:
    def test_a_change_between_look_and_put_is_held_and_never_forced(self, fake, save, route):
        brain = fake(route, "new")
        save()
        brain.fault("put_page", 1, meanwhile="Their text.")
        assert state_of(save("Ours.")) == HELD_AS_EDITED
        assert brain.page(SLUG)["text"] == "Their text."
        assert not any("force" in call["arguments"] for call in brain.calls("put_page"))

    def test_a_pending_write_is_replayed_under_its_request_id(self, fake, save, route):
        brain = fake(route, "new")
        brain.fault("put_page", 2, pending={})
        assert state_of(save()) == VERIFIED
        assert len({call["arguments"]["request_id"] for call in brain.calls("put_page")}) == 1

    def test_a_stuck_write_is_unverified_and_names_its_request(self, fake, save, route):
        brain = fake(route, "new")
        brain.fault("put_page", pending={"diagnostic": {"next_action": "inspect_owner"}})
        result = save()
        (put,) = brain.calls("put_page")
        assert result["status"] == "unverified"
        assert put["arguments"]["request_id"] in result["stderr"]

    def test_a_duplicate_is_not_a_save(self, fake, save, route):
        fake(route, "new").fault(
            "put_page", receipt={"state": "committed", "status": "duplicate", "slug": "x/y"}
        )
        assert state_of(save()) == REJECTED

    def test_a_changed_file_holds(self, fake, save, route):
        fake(route, "new").fault("put_page", error="source_changed")
        assert state_of(save()) == HELD_AS_EDITED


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
    assert save()["source"] == "env"
    assert save(PLAN, "--source", "flag")["source"] == "flag"
    assert brain.slugs() == sorted(f"{name}:{SLUG}" for name in names[1:])


def test_an_untrusted_dotfile_is_ignored_and_an_unknown_one_writes_nowhere(fake, save, home):
    brain = fake()
    (home / ".gbrain-source").write_text("nope\n")
    assert state_of(save()) == REJECTED
    assert brain.slugs() == []
    (home / ".gbrain-source").chmod(0o666)
    assert save()["source"] == "default"


def test_an_apps_settings_do_not_reach_gbrain(fake, save, project, monkeypatch):
    brain, folder = fake(), project("shop")
    (folder / ".env").write_text("GBRAIN_DATABASE_URL=postgres://app\n")
    monkeypatch.setenv("DATABASE_URL", "postgres://app")
    assert state_of(save()) == VERIFIED
    assert {call["DATABASE_URL"] for call in brain.calls()} == {None}
    assert {call["cwd"] for call in brain.calls()} == {str(folder / ".git")}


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
    assert state_of(held) == HELD_FOR_TRUST
    assert brain.calls() == []
    monkeypatch.setenv("GBRAIN_BRAIN_ID", "host")
    assert gstack("outbox", "approve", held["entry"]).status == 4
    assert brain.calls() == []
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
        setting = {"repo": str(tmp_path)} if kind == "repo" else {"sources": {"default": str(tmp_path)}}
        fake(route).set(**setting)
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
    assert state_of(save(PLAN, feature="auth")) == HELD_AS_EDITED
    assert "Edited in the file." in file.read_text()
    assert not (mirrored / "gstack").exists()


def test_an_entry_does_not_follow_to_another_database_user(fake, save, gstack, home):
    brain = fake("cli")
    brain.fault("*", 1, stderr="Cannot connect to database")
    save()
    use_postgres(home, "postgresql://other:pw@127.0.0.1:1/brain")
    (result,) = gstack("outbox", "flush", "--wait", "--json").json
    assert result["reason"] == "rejected"
    assert brain.slugs() == []
    assert "outbox drop" in gstack("doctor").out


def test_without_the_program_skills_get_no_blocks(home):
    assert detect.refresh() == "no-cli"
    assert not detect.blocks_on()


@pytest.mark.parametrize(
    ("fault", "state", "blocks"),
    [
        ({}, "ok", True),
        ({"stderr": "Cannot connect to database: refused"}, "broken-db", False),
        ({"stderr": "", "stdout": '{"error": "pglite_busy", "reason": "live_serve"}'}, "engine-locked", True),
        ({"sleep": 60}, "timeout", True),
    ],
)
def test_the_state_that_gbrains_answer_gives(fake, fault, state, blocks):
    fake().fault("*", **fault)
    assert detect.refresh(timeout=1 if "sleep" in fault else 30) == state
    assert detect.blocks_on() == blocks


THIN_CLIENT = {"issuer_url": "https://b.invalid", "mcp_url": "https://b.invalid/mcp", "oauth_client_id": "a"}


@pytest.mark.parametrize(
    ("settings", "state", "blocks"),
    [
        ("{broken", "broken-config", False),
        (json.dumps({"remote_mcp": THIN_CLIENT}), "thin-client", True),
        (None, "missing-config", False),
    ],
)
def test_the_state_that_gbrains_settings_give(fake, home, settings, state, blocks):
    fake()
    file = home / ".gbrain" / "config.json"
    file.unlink()
    if settings:
        file.write_text(settings)
    assert detect.refresh() == state
    assert detect.blocks_on() == blocks


def test_the_typescript_gstacks_keys_stay_in_the_detection_file(home):
    file = home / ".gstack" / "gbrain-detection.json"
    file.parent.mkdir()
    file.write_text('{"theirs": 1}')
    detect.refresh()
    assert json.loads(file.read_text())["theirs"] == 1


@pytest.mark.parametrize("trace", [".gbrain/config.json", ".claude.json", ".codex/config.toml"])
def test_any_trace_of_gbrain_defers_and_never_sends_elsewhere(save, gstack, home, trace):
    (home / trace).parent.mkdir(exist_ok=True)
    toml = '[mcp_servers.gbrain]\ncommand = "gbrain"\n'
    (home / trace).write_text(
        toml if "toml" in trace else '{"mcpServers": {"gbrain": {"command": "gbrain"}}}'
    )
    result = save()
    assert state_of(result) == UNAVAILABLE
    assert result["brain"] == "gbrain"
    config.put("brain", "builtin")
    assert gstack("outbox", "flush").status == 4
    assert gstack("get", SLUG).status == 1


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
        assert gstack("outbox", "flush").status == 4
        assert file.exists()
        assert server.poll() is None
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
    assert state_of(result) == VERIFIED
    assert result["source"] == "team"
    assert result["links"]["created"] == 2
    assert brain.page(SLUG, source="team")["source_id"] == "team"
    assert brain.page(SLUG, source_id="default") is None
    (folder / ".gbrain-source").unlink()
    assert save()["source"] == "default"
