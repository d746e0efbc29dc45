import contextlib
import sqlite3

import pytest

from gstack.store import db, schema
from test.fakes.fixtures import NAMES, PLAN, SLUG


def test_a_newer_format_is_refused_untouched(save, gstack):
    save()
    with contextlib.closing(sqlite3.connect(db.path())) as raw:
        raw.execute("PRAGMA user_version = 99")
    before = db.path().read_bytes()
    assert "format 99" in save()["stderr"]
    assert [
        gstack(*words).status for words in (["list"], ["outbox", "flush"], ["doctor"], ["context", "a"])
    ] == [1, 1, 1, 0]
    assert db.path().read_bytes() == before


def test_a_later_step_migrates_a_writer_and_not_a_reader(save, gstack, monkeypatch):
    save()
    before = db.path().read_bytes()
    monkeypatch.setattr(db, "STEPS", [*schema.STEPS, lambda raw: raw.execute("CREATE TABLE later (a)")])
    assert len(gstack("list", "--json").json) == 1
    assert db.path().read_bytes() == before
    with db.opened() as store:
        assert store.db.execute("SELECT count(*) FROM later, pages").fetchone()[0] == 0


def test_a_damaged_store_gets_one_line(gstack, save):
    save()
    db.path().write_bytes(b"not a database" * 100)
    result = gstack("list")
    assert result.status == 1
    assert result.err.count("\n") == 1
    assert "move it aside" in result.err


def test_forget_leaves_no_trace(save, gstack):
    for text in ("quixotic" + " filler" * 5000, f"{PLAN}\nzanzibar"):
        slug = save(text, *NAMES, feature="Wombat merger")["slug"]
    save()
    assert gstack("forget", slug).status == 2
    assert gstack("get", slug).status == 0
    assert gstack("forget", slug, "--yes", "--json").json["versions"] == 2
    left = b"".join(file.read_bytes() for file in db.path().parent.iterdir()).lower()
    assert [word for word in (b"quixot", b"zanzibar", b"wombat") if word in left] == []
    assert [gstack("get", slug, "--history").status, gstack("get", SLUG).status] == [1, 0]


def test_forget_prints_the_command_for_gbrain_and_spares_another_projects_entry(fake, save, gstack, project):
    brain = fake("http")
    project("shop")
    save()
    project("blog")
    brain.fault("*", http=503)
    save("The blog's own.")
    project("shop")
    assert f"gbrain delete {SLUG} --source default" in gstack("forget", SLUG, "-y").out
    assert len(gstack("outbox", "list", "--all-projects", "--json").json) == 1


def test_an_optional_write_hides_no_mistake_in_its_sql():
    with db.opened() as store, pytest.raises(sqlite3.OperationalError), db.if_writable():
        store.db.execute("INSERT INTO nowhere VALUES (1)")


def test_an_optional_write_is_skipped_where_nothing_can_be_written(save):
    save()
    with db.opened("read") as store:
        store.remember("key", "value")
        assert store.recall("key") is None
