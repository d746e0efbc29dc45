"""Pages from gstack 0.1.0 follow today's rules of scope and replacement."""

import re
from pathlib import Path

import pytest

from test.fakes.brains import Builtin
from test.fakes.fixtures import SLUG
from test.released import lay_down_v1

SAVE = ("--skill", "plan-eng-review", "--feature", "Rate limits", "--json")


@pytest.fixture(autouse=True)
def released(home, monkeypatch):
    lay_down_v1(home)
    monkeypatch.chdir(home / "shop")


def test_only_imports_from_outside_a_repository_belong_to_no_project(gstack, home, monkeypatch):
    monkeypatch.chdir(home / "clinic")
    assert gstack("search", "bounded", "queue", "--json").json["pages"][0]["slug"] == "reading/queues"
    for slug in ("decisions/use-postgres", "office-hours/offline-mode", SLUG):
        assert gstack("get", slug).status == 1
    assert "acme/shop" not in gstack("get", "entities/renee-example", "--json").out


def test_a_page_still_knows_its_file_and_its_tags(gstack):
    Path("other.md").write_text("Another plan of that name.")
    assert gstack("save", "other.md", *SAVE).json["slug"] != SLUG
    Path("docs/plans/rate-limits.md").write_text("Revised.")
    assert gstack("save", "docs/plans/rate-limits.md", *SAVE).json["slug"] == SLUG
    assert Builtin().page(SLUG)["tags"] == ["eng-review", "rate-limits"]


def test_importing_again_makes_no_twin(gstack, home, monkeypatch):
    monkeypatch.chdir(home / "notes")
    (file,) = Path().rglob("queues.md")
    file.write_text("Revised.")
    assert (
        gstack("import", file, "--prefix", "reading", "--json").json["pages"][0]["slug"] == "reading/queues"
    )


def test_a_later_version_from_a_second_store_replaces_its_page(gstack, home):
    gstack("export", home / "second")
    file = home / "second" / f"{SLUG}.md"
    later = re.sub(r'saved_at: "\d{4}', 'saved_at: "2999', file.read_text("utf-8"))
    later = re.sub(r'entry: "\w+"', 'entry: "0123456789"', later)  # One that this store does not know
    file.write_text(f"{later}\nRevised.\n", "utf-8")
    gstack("import", home / "second")
    assert "Revised." in Builtin().page(SLUG)["text"]
    assert gstack("get", f"{SLUG}-shop").status == 1
