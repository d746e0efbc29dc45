"""Doctor finds a store, a folder or a setting that is not well."""

import contextlib
import sqlite3
import subprocess
from pathlib import Path

import pytest

from gstack import paths
from gstack.store import db
from test.fakes.fixtures import NAMES, PLAN, SLUG
from test.released import lay_down_v1
from test.sandboxed import in_child

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def problems(gstack, subject):
    checks = gstack("doctor", "--json").json["checks"]
    return [check for check in checks if check["subject"] == subject and not check["ok"]]


def sql(script):
    with contextlib.closing(sqlite3.connect(db.path())) as store:
        rows = store.execute(script).fetchall()
        store.commit()
        return rows


def test_a_whole_store_is_no_problem(save, gstack):
    save(PLAN, *NAMES)
    save("---\nvisibility: private\n---\nText", feature="Other")
    before = db.path().read_bytes()
    assert gstack("doctor").status == 0
    assert db.path().read_bytes() == before


def test_a_released_store_is_whole(home, usual_folders, gstack):
    lay_down_v1(home)
    assert problems(gstack, "Store") == []
    assert problems(gstack, "Data") == []


def test_damage_to_any_table_or_index_is_found(save, gstack):
    save(PLAN, *NAMES)
    whole, size = db.path().read_bytes(), sql("PRAGMA page_size")[0][0]
    for name, root in sql("SELECT name, rootpage FROM sqlite_master WHERE rootpage"):
        db.path().write_bytes(whole[: (root - 1) * size] + b"\xa5" * size + whole[root * size :])
        assert "is damaged" in problems(gstack, "Store")[0]["detail"], name


@pytest.mark.parametrize(
    "statement",
    [
        "DROP TABLE pages",
        "DROP TABLE bets",
        "DROP TABLE words",
        "ALTER TABLE pages DROP COLUMN body",
        "DELETE FROM pages",
        "DELETE FROM words",
        "UPDATE words_data SET block = x'00ff00ff' WHERE id > 10",
        "UPDATE pages SET header = '{'",
    ],
)
def test_a_loss_inside_the_store_is_found(save, gstack, statement):
    save()
    sql(statement)
    assert "is damaged" in problems(gstack, "Store")[0]["detail"]


@pytest.mark.parametrize(("length", "cause"), [(0, "is empty"), (50, "is damaged"), (9000, "is damaged")])
def test_a_store_that_was_cut_short_is_found(save, gstack, length, cause):
    save()
    db.path().write_bytes(db.path().read_bytes()[:length])
    assert cause in problems(gstack, "Store")[0]["detail"]


def test_a_data_folder_that_cannot_be_written_is_found(save, gstack, home):
    save()
    assert "cannot be written" in in_child(lambda: problems(gstack, "Data"), read_only=[home])


def test_a_file_in_place_of_the_data_folder_is_found(gstack):
    paths.data().touch()
    assert "cannot be written" in problems(gstack, "Data")[0]["detail"]


def test_one_failing_check_hides_no_other(save, gstack):
    save()
    db.path().write_text("not a database" * 100)
    (paths.settings() / "config.yaml").write_text("shared_project: a\nskill_dirs: /no/such/folder\n")
    (paths.data() / "installs.json").write_text("{")
    assert len(problems(gstack, "Store")) == 1
    assert len(problems(gstack, "Settings")) == 2
    assert len(problems(gstack, "Skills")) == 1


def test_a_fault_that_stops_every_check_is_told_once(gstack, monkeypatch):
    monkeypatch.setenv("GSTACK_HOME", "state")
    assert gstack("doctor").out.count("a relative path") == 1


def test_the_advice_for_a_second_store_brings_its_pages_over(
    home, usual_folders, gstack, save, monkeypatch, real_program
):
    real_program("mv")
    save(feature="First")
    (home / ".gstack").mkdir(exist_ok=True)
    with monkeypatch.context() as earlier:
        earlier.setenv("GSTACK_HOME", str(home / ".gstack"))
        save()
    (problem,) = problems(gstack, "Data")
    subprocess.run(["sh", "-ec", problem["fix"]], check=True, capture_output=True)
    assert "token bucket" in gstack("get", SLUG).out
    assert gstack("get", "eng-reviews/first").status == 0
    assert problems(gstack, "Data") == []


def test_codex_with_only_the_old_root_is_found(home, usual_folders, gstack):
    file = Path(home / ".codex/config.toml")
    file.parent.mkdir()
    file.write_text(f'[sandbox_workspace_write]\nwritable_roots = ["{home}/.gstack"]\n')
    assert str(usual_folders) in problems(gstack, "Data")[0]["fix"]
    file.write_text(f'[sandbox_workspace_write]\nwritable_roots = ["{home}/.gstack", "{usual_folders}"]\n')
    assert problems(gstack, "Data") == []
