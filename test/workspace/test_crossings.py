"""Less usual ways in which a project's text could leave it, or a file could keep a second page."""

import json
import sqlite3
from pathlib import Path

import pytest

from gstack import paths
from gstack.store import db
from test.fakes.brains import Builtin

SKILL = ("--skill", "plan-eng-review")
NOTE = "# Order\n\nThe margin is confidential.\n"


def write(name, text=NOTE):
    file = Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file.absolute()


@pytest.mark.parametrize("folder", ["entities", "bets"])
def test_a_folder_named_like_one_of_ours_is_imported_like_any_other(project, gstack, folder):
    project("shop")
    write(f"docs/{folder}/order.md")
    gstack("import", "docs")
    assert f"imported/{folder}/order" in gstack("search", "margin").out
    assert "1 unchanged" in gstack("import", "docs").out
    project("blog")
    assert gstack("get", f"{folder}/order").status == 1


@pytest.mark.parametrize(("prefix", "header"), [("clients", ""), ("crm", "---\ntype: company\n---\n")])
def test_an_imported_note_about_a_company_stays_in_its_project(project, gstack, prefix, header):
    project("shop")
    gstack("import", write("order.md", header + NOTE), "--prefix", prefix)
    assert "margin" in gstack("get", f"{prefix}/order").out
    project("blog")
    assert gstack("get", f"{prefix}/order").status == 1
    assert gstack("forget", f"{prefix}/order", "--yes").status == 1


@pytest.mark.parametrize("command", [("get",), ("get", "--history"), ("forget", "--yes")], ids=" ".join)
def test_a_page_in_a_private_folder_stays_in_its_project(project, gstack, command):
    project("shop")
    gstack("import", write("order.md"), "--prefix", "journal")
    project("blog")
    assert gstack(*command, "journal/order", "--all-projects").status == 1
    project("shop")
    assert gstack(*command, "journal/order").status == 0


@pytest.mark.parametrize("command", [("save", *SKILL), ("import",)], ids=" ".join)
@pytest.mark.parametrize("place", ["outside", "another repository"])
def test_a_denied_repositorys_file_is_not_taken_from_elsewhere(
    home, project, gstack, monkeypatch, command, place
):
    policies = {"example.com/acme/shop": "deny"}
    write(paths.settings() / "gbrain-repo-policy.json", json.dumps(policies))
    denied = write(project("shop") / "order.md")
    allowed = write(project("wiki") / "order.md")
    monkeypatch.chdir(home if place == "outside" else project("blog"))
    refusal = gstack(*command, denied)
    assert "is deny" in refusal.out + refusal.err
    assert gstack("list", "--json", "--all-projects").json == []
    assert "verified" in gstack(*command, allowed).out


@pytest.fixture
def imported_then_saved(project, gstack):
    """The shop's file was imported and then saved. The blog has imported a file of the same path."""
    project("blog")
    gstack("import", write("order.md", "# Order of posts\n"), "--prefix", "blog")
    project("shop")
    gstack("import", write("order.md"))
    gstack("save", write("order.md", NOTE + "It rose.\n"), *SKILL)


def test_an_export_has_one_page_for_a_file(imported_then_saved, home, gstack):
    gstack("export", home / "out")
    exported = {file.relative_to(home / "out").as_posix() for file in (home / "out").rglob("*.md")}
    assert exported == {"eng-reviews/order.md", "blog/order.md"}


def test_forgetting_a_plan_takes_its_earlier_import_along(imported_then_saved, gstack):
    assert "2 versions" in gstack("forget", "eng-reviews/order", "--yes").out
    assert gstack("list", "--json").json == []
    assert b"margin" not in db.path().read_bytes()
    assert Builtin().page("blog/order")


def test_doctor_does_not_advise_saving_again_for_an_earlier_import(imported_then_saved, gstack):
    with sqlite3.connect(db.path()) as store:
        token = "ghp_" + "aB3dE9" * 6
        store.execute("UPDATE pages SET body = ? WHERE slug = 'imported/order'", (token,))
    report = gstack("doctor").out
    assert "gstack forget imported/order" in report
    assert "save the plan again" not in report


def test_a_damaged_store_is_not_blamed_on_the_disk(save, gstack):
    save()
    with sqlite3.connect(db.path()) as store:
        store.execute("DROP TABLE pages")
    error = gstack("get", "eng-reviews/rate-limits").err
    assert "gstack doctor" in error
    assert "disk space" not in error


@pytest.mark.parametrize(
    ("place", "why"), [("shop", "is private"), ("blog", "is not in this project's brain")]
)
def test_a_related_page_is_called_private_only_in_its_own_project(project, save, place, why):
    project("shop")
    save(f"---\nprivate: true\n---\n{NOTE}", feature="Order")
    project(place)
    notes = save("Ship it.", "--related", "eng-reviews/order")["notes"]
    assert notes == [f"The related page eng-reviews/order {why}, so it is not linked."]
