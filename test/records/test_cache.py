"""The index is right at once, and nothing depends on its being there."""

import contextlib
import os
import sqlite3
import subprocess
import sys

import pytest

from gstack.records import cache, index, reading, sources
from gstack.records.record import Status

QUEUE = "docs/adr/0001-queue.md"
LIST = """
import sys, pathlib
from gstack.records import sources
from gstack.records.library import open_library
sources.SETTLING_SECONDS = 0
with open_library(pathlib.Path.cwd()) as library:
    print(len(library.search("queue", 1000)))
print(*sys.modules)
"""


@pytest.fixture(params=["just written", "settled"])
def age(request, monkeypatch):
    """Both ways of telling a change: by the bytes of a new file, and by the times of an older one."""
    if request.param == "settled":
        monkeypatch.setattr(sources, "SETTLING_SECONDS", -1)


def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    file = repo.root / repo.adr(QUEUE, "Accepted")
    before = file.stat()
    repo.records()
    repo.adr(QUEUE, "Rejected")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.records()[QUEUE].status is Status.REJECTED


def test_a_checkout_is_seen(repo, age):
    repo.adr(QUEUE)
    repo.commit()
    repo.git("checkout", "-qb", "other")
    repo.adr("docs/adr/0002-log.md", "Accepted\n\nSupersedes ADR-0001")
    repo.commit()
    assert repo.records()[QUEUE].status is Status.SUPERSEDED
    repo.git("checkout", "-q", "main")
    assert repo.records()[QUEUE].status is Status.ACCEPTED


def test_a_rename_and_a_deletion_are_seen_before_git_is_told(repo, age):
    repo.adr(QUEUE)
    repo.commit()
    repo.records()
    moved = (repo.root / QUEUE).rename(repo.root / "docs/adr/0001-moved.md")
    assert repo.found("queue") == ["docs/adr/0001-moved.md"]
    moved.unlink()
    assert repo.found("queue") == []


def test_an_edit_to_a_part_is_searched(repo, age):
    lead = repo.write("openspec/changes/add-queue/proposal.md", "## Why\n\nOrders are lost.\n")
    repo.write("openspec/changes/add-queue/design.md", "Use pigeons.\n")
    assert repo.found("pigeons") == [lead]
    repo.write("openspec/changes/add-queue/design.md", "Use couriers instead.\n")
    assert repo.found("pigeons") == []
    assert repo.found("couriers") == [lead]


def test_changed_config_files_are_seen(repo, age):
    repo.write("choices/0001-queue.md", "# Use a queue\n")
    assert repo.found("queue") == []
    repo.write(".adr-dir", "choices\n")
    assert repo.found("queue") == ["choices/0001-queue.md"]
    repo.write(".gstack.yaml", "records_exclude: [choices/]\n")
    assert repo.found("queue") == []


def test_each_worktree_has_its_own_records(repo, home, at):
    repo.adr(QUEUE)
    repo.commit()
    repo.git("worktree", "add", "-q", home / "second")
    second = at(home / "second")
    second.adr(QUEUE, "Deprecated")
    assert second.records()[QUEUE].status is Status.RETIRED
    assert repo.records()[QUEUE].status is Status.ACCEPTED


def test_only_its_owner_can_read_the_cache(repo):
    repo.adr(QUEUE)
    repo.records()
    assert cache.file_for(repo.root).stat().st_mode & 0o777 == 0o600


def test_a_repository_without_records_writes_nothing(repo, home):
    assert repo.records() == {}
    assert not (home / ".gstack").exists()


def test_damage_to_any_page_costs_nothing(repo):
    repo.adr(QUEUE)
    repo.records()
    file = cache.file_for(repo.root)
    whole = file.read_bytes()
    for start in range(0, len(whole), 4096):
        file.write_bytes(whole[:start] + b"\xff" * 4096 + whole[start + 4096 :])
        assert repo.found("queue") == [QUEUE], f"page at {start}"


@pytest.mark.parametrize(
    "change", ["UPDATE reader SET digest = 'older'", "UPDATE readings SET facts = '[1'", "DROP TABLE days"]
)
def test_a_cache_that_makes_no_sense_is_made_anew(repo, change):
    repo.adr(QUEUE)
    repo.records()
    with contextlib.closing(sqlite3.connect(cache.file_for(repo.root), isolation_level=None)) as db:
        db.execute("DELETE FROM words")
        db.execute(change)
    assert repo.found("queue") == [QUEUE]


def test_it_is_built_in_memory_where_nothing_can_be_written(repo, home):
    repo.adr(QUEUE)
    (home / ".gstack").write_text("a file in the folder's place")
    assert repo.found("queue") == [QUEUE]


def test_a_locked_cache_is_not_waited_for_or_harmed(repo, monkeypatch):
    monkeypatch.setattr(cache, "BUSY_SECONDS", 0)
    repo.adr(QUEUE)
    repo.records()
    repo.adr(QUEUE, body="We will use pigeons.")
    file = cache.file_for(repo.root)
    before = file.read_bytes()
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert repo.found("pigeons") == [QUEUE]
    assert file.read_bytes() == before


def test_commands_at_once_each_see_every_record(repo):
    for number in range(1, 41):
        repo.adr(f"docs/adr/{number:04}-queue.md")
    children = [subprocess.Popen([sys.executable, "-c", LIST], stdout=subprocess.PIPE) for _ in range(3)]
    assert [child.communicate()[0].split()[0] for child in children] == [b"40"] * 3


def test_a_first_run_that_is_cut_short_helps_the_next(repo, monkeypatch):
    monkeypatch.setattr(index, "BATCH", 2)
    paths = [repo.adr(f"docs/adr/000{number}-queue.md") for number in (1, 2, 3)]
    read, parsed = reading.read, []

    def read_until_interrupted(candidate, *texts):
        parsed.append(candidate.path)
        if len(parsed) == 3:
            raise KeyboardInterrupt
        return read(candidate, *texts)

    monkeypatch.setattr(reading, "read", read_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        repo.records()
    assert repo.found("queue") == paths
    assert parsed[3:] == paths[2:]


def test_no_parser_is_loaded_while_nothing_has_changed(repo):
    repo.write(QUEUE, "---\nstatus: accepted\ndate: 9 March 2024\n---\n# Use a queue\n")
    cold, warm = (set(subprocess.check_output([sys.executable, "-c", LIST], text=True).split()) for _ in "ab")
    assert {"markdown_it", "yaml", "dateutil"} <= cold
    assert not {"markdown_it", "yaml", "dateutil", "pathspec", "chardet"} & warm


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_unchanged_file_is_decoded_without_detection(repo, monkeypatch, encoding):
    text = "# Café queue\n\nStatus: Accepted\n\nThe café’s orders wait in a queue, as agreed with Zoë.\n"
    repo.write(QUEUE, text.replace("\n", "\r\n").encode(encoding))
    repo.records()
    monkeypatch.setitem(sys.modules, "chardet", None)
    with repo.open() as library:
        assert library.text_of(QUEUE) == text


def test_a_file_saved_in_another_encoding_is_detected_again(repo):
    text = "# Café queue\n\nStatus: Accepted\n\nThe café’s orders wait in a queue, as agreed with Zoë.\n"
    repo.write(QUEUE, text.encode("cp1252"))
    with repo.open() as library:
        repo.write(QUEUE, text.encode("utf-8"))
        assert library.text_of(QUEUE) == text
