"""Our data leaves the settings' folder whole, whatever happens on the way."""

import contextlib
import errno
import fcntl
import itertools
import os
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

import pytest

from gstack import moving, paths, settings_copy
from test.released import lay_down_v1
from test.sandboxed import in_child, start, stop_at_change

THEIRS = {"projects/shop/design.md": "A design.", "sessions/1": "", "gbrain-repo-policy.json": "{}"}
SETTINGS = {"config.yaml", *THEIRS}

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def new(usual_folders):
    return usual_folders


@pytest.fixture
def old(home, new, monkeypatch):
    folder = lay_down_v1(home).parent
    for name, text in (THEIRS | {"upstreams/0a1b/HEAD": "ref", "saving.lock": ""}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.chdir(home / "shop")
    monkeypatch.setattr(moving, "WAIT_FOR_WRITER", 0.05)
    return folder


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def contents(folder):
    """Return our data in a folder: the store's bytes, the install records and the undo journal."""
    found = [folder / "store.sqlite", folder / "installs.json", *folder.glob("upgrades/*/*")]
    return {path.relative_to(folder): path.read_bytes() for path in found}


def connect(folder):
    return contextlib.closing(sqlite3.connect(folder / "store.sqlite", isolation_level=None))


def memo(folder, key):
    with connect(folder) as db:
        return db.execute("SELECT value FROM memos WHERE key = ?", (key,)).fetchone()


def data_folder(read_only=()):
    """Return the folder that a new command would use."""
    return Path(in_child(paths.data, read_only))


def test_only_our_data_moves(old, new):
    before = contents(old)
    assert data_folder() == new
    assert contents(new) == before
    assert (new / "upstreams/0a1b/HEAD").exists()
    assert names(old) == SETTINGS
    assert (new / "store.sqlite").stat().st_mode & 0o077 == 0


def test_the_typescript_uninstaller_takes_no_page(old, gstack):
    gstack("list")
    shutil.rmtree(old)
    assert "token bucket" in gstack("get", "eng-reviews/rate-limits").out


@pytest.mark.parametrize("how", ["kill", "full disk"])
def test_a_move_that_stops_at_any_step_loses_nothing(old, new, home, how):
    before = contents(old)
    shutil.copytree(old, home / "pristine")

    def stopped(step):
        stop_at_change(step, how)
        return paths.data()

    seen = set()
    for step in range(1, 45):
        result = start(lambda step=step: stopped(step))()
        seen.add(result)
        if result:
            assert contents(Path(result)) == before, step
        assert contents(data_folder(read_only=[home])) == before, step
        assert data_folder() == new
        assert contents(new) == before, step
        assert names(old) - {"saving.lock"} == SETTINGS, step
        for folder in (old, new):
            shutil.rmtree(folder)
        shutil.copytree(home / "pristine", old)
    assert result == str(new), "the last steps were not reached"
    assert seen == {str(new), None if how == "kill" else str(old)}


def test_what_is_written_after_a_killed_move_is_kept(old, new, home):
    shutil.copytree(old, home / "pristine")
    for step in itertools.count(1):
        if start(lambda step=step: stop_at_change(step, "kill") or paths.data())():
            break
        with connect(data_folder(read_only=[new])) as db:
            db.execute("INSERT INTO memos VALUES ('late', '1')")
        assert memo(data_folder(), "late"), step
        for folder in (old, new):
            shutil.rmtree(folder)
        shutil.copytree(home / "pristine", old)
    assert step > 10


def test_commands_at_once_agree(old, new):
    before = contents(old)
    waits = [start(paths.data) for _ in range(6)]
    assert {wait() for wait in waits} == {str(new)}
    assert contents(new) == before


@contextlib.contextmanager
def elsewhere(hold):
    """Runs `hold` in another process, and lets that process go on past its `yield` when the block ends."""
    (ready, tell_ready), (done, tell_done) = os.pipe(), os.pipe()

    def work():
        for _ in hold():
            os.write(tell_ready, b"x")
            os.read(done, 1)

    wait = start(work)
    os.close(tell_ready)
    os.read(ready, 1)
    try:
        yield
    finally:
        os.write(tell_done, b"x")
        wait()
        for descriptor in (ready, done, tell_done):
            os.close(descriptor)


def test_the_move_waits_for_a_transaction_of_the_released_version(old, new):
    def write():
        with connect(old) as db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("INSERT INTO memos VALUES ('late', '1')")
            yield
            db.execute("COMMIT")

    with elsewhere(write):
        assert data_folder() == old
    assert data_folder() == new
    assert memo(new, "late")


def test_the_move_waits_for_a_save_of_the_released_version(old):
    def save():
        with (old / "saving.lock").open("r+") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX, 1, 0xBEE225045E)
            yield

    with elsewhere(save):
        assert data_folder() == old


def test_a_command_that_had_the_old_store_open_cannot_write_into_the_void(old, new):
    def write_late():
        with connect(old) as db:
            db.execute("SELECT * FROM memos").fetchall()
            yield
            with pytest.raises(sqlite3.OperationalError):
                db.execute("INSERT INTO memos VALUES ('late', '1')")

    with elsewhere(write_late):
        assert data_folder() == new


@pytest.mark.parametrize("is_read_only", [False, True])
def test_what_a_killed_writer_left_is_undone(old, new, is_read_only):
    def die_writing():
        with connect(old) as db:
            db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE pages SET body = hex(randomblob(50000))")
            os.kill(os.getpid(), signal.SIGKILL)

    before = contents(old)
    start(die_writing)()
    assert contents(old) != before
    assert data_folder(read_only=[old] if is_read_only else []) == new
    with connect(new) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert db.execute("SELECT max(length(body)) FROM pages").fetchone()[0] < 1000
    assert moving.left_behind(old, new) == []
    data_folder()
    assert moving.left_behind(old, new) == []


def test_the_move_crosses_file_systems(old, new):
    def refuse_crossing(event, arguments):
        if event == "os.rename" and Path(arguments[0]).is_relative_to(old) != Path(
            arguments[1]
        ).is_relative_to(old):
            raise OSError(errno.EXDEV, "Invalid cross-device link")

    before = contents(old)
    assert in_child(lambda: sys.addaudithook(refuse_crossing) or paths.data()) == str(new)
    assert contents(new) == before
    assert names(old) == SETTINGS


def test_a_read_only_old_place_is_copied_once(old, new):
    before = contents(old)
    assert data_folder(read_only=[old]) == new
    assert contents(new) == before
    assert contents(old) == before
    for name in ("store.sqlite", "installs.json"):
        (new / name).unlink()
    assert data_folder(read_only=[old]) == new
    assert not (new / "store.sqlite").exists()
    assert not (new / "installs.json").exists()


def test_the_stale_copy_goes_when_it_can(old):
    data_folder(read_only=[old])
    data_folder()
    assert names(old) == SETTINGS


def test_a_sandbox_for_the_old_place_saves_there(old, new, save, gstack):
    assert in_child(lambda: save(feature="Sandboxed")["status"], read_only=[new.parents[1]]) == "verified"
    assert gstack("get", "eng-reviews/sandboxed").status == 0
    assert names(old) == {*SETTINGS, settings_copy.MARKER}


def test_a_first_save_in_a_sandbox_for_the_old_place_works(home, new, save, gstack):
    (home / ".gstack").mkdir()

    def first_save():
        paths.can_write = lambda folder: folder != new
        return save()["status"]

    assert in_child(first_save, read_only=[new]) == "verified"
    assert gstack("get", "eng-reviews/rate-limits").status == 0


def test_a_sandbox_that_writes_nothing_reads_the_old_place(old, home, gstack):
    assert "token bucket" in in_child(lambda: gstack("context", "rate limits").out, read_only=[home])


def test_a_second_store_replaces_nothing_and_is_kept(old, new):
    data_folder()
    before = contents(new)
    with connect(old) as db:
        db.execute("CREATE TABLE later (x)")
    assert data_folder() == new
    assert contents(new) == before
    assert moving.left_behind(old, new) == ["store.sqlite"]


def test_a_damaged_store_moves_as_it_is(old, new):
    (old / "store.sqlite").write_text("no database, but somebody's to mend" * 100)
    before = contents(old)
    assert contents(data_folder()) == before
    assert names(old) == SETTINGS


def test_a_linked_store_stays_linked(old, new, home):
    (old / "store.sqlite").rename(home / "synced.sqlite")
    (old / "store.sqlite").symlink_to(home / "synced.sqlite")
    assert (data_folder() / "store.sqlite").resolve() == home / "synced.sqlite"


def test_a_data_folder_that_links_to_the_old_place_loses_nothing(old, new):
    before = contents(old)
    new.parent.mkdir(parents=True)
    new.symlink_to(old)
    assert contents(data_folder()) == before


def test_a_shell_that_names_the_old_place_follows_the_move(old, new, monkeypatch):
    data_folder()
    monkeypatch.setenv("GSTACK_HOME", "~/.gstack")
    assert data_folder() == new


def test_gstack_home_holds_everything(old, monkeypatch):
    monkeypatch.setenv("GSTACK_HOME", str(old))
    assert data_folder() == old
    assert paths.cache() == old / "cache"


@pytest.mark.parametrize("value", ["state", "./state", "$HOME/state", "~nobody-at-all/state"])
def test_a_relative_home_is_refused(save, monkeypatch, value):
    monkeypatch.setenv("GSTACK_HOME", value)
    assert "a relative path" in save()["stderr"]
    assert list(Path().iterdir()) == []


def test_a_relative_xdg_folder_is_passed_over(new, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "state")
    monkeypatch.setenv("XDG_CACHE_HOME", "state")
    assert paths.data().is_absolute()
    assert paths.cache().is_absolute()
