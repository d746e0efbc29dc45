"""What an import takes from a folder, and what it says of the rest."""

import itertools
import time
from pathlib import Path

import pytest

from gstack.brain.errors import TimedOut
from gstack.delivery import dispatcher, placement
from gstack.store.entries import Entries
from test.conftest import git


def write(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"A note on quotas, {name}.")


def taken(result):
    return sorted(page["slug"] for page in result.json["pages"])


def left_out(result):
    return {Path(item["path"]).name: item["why"] for item in result.json["left_out"]}


def test_ignored_files_and_other_repositories_come_in_only_by_name(gstack, project):
    project("shop")
    write("notes/a.md", "notes/local.md", "notes/scratch/b.md", "notes/vendor/c.md")
    Path(".gitignore").write_text("local.md\nscratch/\n")
    git("init", "-q", "notes/vendor")
    for folder in ("notes", "."):
        result = gstack("import", folder, "--json")
        assert taken(result) == ["imported/a"]
        assert set(left_out(result)) == {"local.md", "scratch", "vendor"}
    named = gstack("import", "notes/local.md", "notes/scratch", "notes/vendor", "--json")
    assert taken(named) == ["imported/b", "imported/c", "imported/local"]


def test_what_is_left_out_is_named_with_its_cause(gstack, home, monkeypatch):
    write("notes/a.md", "notes/b.rst", "notes/c.html", "notes/locked/d.md", "elsewhere/e.md")
    Path("notes/linked").symlink_to("../elsewhere")
    Path("notes/out.md").symlink_to("../elsewhere/e.md")
    Path("notes/loop.md").symlink_to("loop.md")
    iterdir = Path.iterdir

    def locked(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", locked)
    causes = left_out(gstack("import", "notes", "--json"))
    assert set(causes) == {"b.rst", "c.html", "locked", "linked", "out.md", "loop.md"}
    assert "Permission denied" in causes["locked"]
    assert "Left out notes/b.rst: it is not Markdown" in gstack("import", "notes").out
    assert "symbolic links" in gstack("import", "notes/loop.md").err


@pytest.mark.parametrize(
    "arguments",
    [
        ["notes", "--prefix", "notes"],
        ["notes/journal", "--prefix", "notes"],
        ["notes/journal/2026"],
        ["notes/journal/2026/a.md"],
        ["."],
    ],
    ids=" ".join,
)
def test_a_private_folder_stays_private_however_it_is_imported(gstack, arguments):
    write("notes/journal/2026/a.md")
    assert "under a private prefix" in gstack("import", *arguments).out
    assert gstack("search", "quotas", "--json").json["pages"] == []


def test_a_public_page_is_not_passed_off_as_private(gstack):
    write("a.md")
    gstack("import", "a.md")
    assert "gstack forget imported/a" in gstack("import", "a.md", "--prefix", "journal").err


@pytest.mark.parametrize("seconds", [5, 45])
def test_a_timeout_stops_an_import_into_the_built_in_brain_and_loses_nothing(gstack, monkeypatch, seconds):
    write(*(f"notes/{number}.md" for number in range(30)))
    with monkeypatch.context() as slow:
        slow.setattr(time, "monotonic", itertools.count().__next__)
        result = gstack("import", "notes", "--timeout", seconds, "--json")
    assert result.status == 4
    assert result.json["counts"]["deferred"] > 0
    assert gstack("outbox", "flush").status == 0
    assert len(gstack("list", "--json").json) == 30


@pytest.mark.parametrize("prefix", ["entities", "bets/2026"])
def test_a_prefix_that_gstack_uses_itself_hides_nothing(project, gstack, prefix):
    project("shop")
    write("acme.md")
    assert taken(gstack("import", "acme.md", "--prefix", prefix, "--json")) == [f"imported/{prefix}/acme"]
    assert f"imported/{prefix}/acme" in gstack("list").out
    assert f"imported/{prefix}/acme" in gstack("search", "quotas").out


def test_once_gbrain_has_failed_the_files_that_wait_are_recorded_in_groups(gstack, fake, monkeypatch):
    write(*(f"notes/{number}.md" for number in range(6)))
    fake("http", "new")
    grouped = []
    record = Entries.record_delivery

    def time_out(*_):
        raise TimedOut("gbrain did not answer in time.")

    def note(entries, entry):
        grouped.append(entries.store.db.in_transaction)
        record(entries, entry)

    monkeypatch.setattr(dispatcher, "BATCH", 2)
    monkeypatch.setattr(placement, "find", time_out)
    monkeypatch.setattr(Entries, "record_delivery", note)
    assert gstack("import", "notes", "--json").json["counts"] == {"deferred": 6}
    assert grouped == [False] * 2 + [True] * 4
    assert [entry["reason"] for entry in gstack("outbox", "list", "--json").json] == ["timeout"] * 6
