"""import and export."""

from pathlib import Path

import pytest

from gstack import config
from test.fakes.brains import Builtin
from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of


def tree(root, files):
    for name, text in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(text)


def statuses(result):
    return {page["slug"]: page["status"] for page in result.json["pages"]}


def test_a_folder_comes_in_by_path_and_unchanged_files_are_skipped(gstack):
    tree(
        "in",
        {"ADR_1.2.md": "# Use queues\n\nWhy.", "sub dir/Café.md": "Text.", ".hidden/a.md": "x", "b.txt": "x"},
    )
    first = gstack("import", "in", "--prefix", "adr", "--json")
    assert statuses(first) == {"adr/adr_1.2": "verified", "adr/sub-dir/cafe": "verified"}
    assert Builtin().page("adr/adr_1.2")["title"] == "Use queues"
    tree("in", {"sub dir/Café.md": "New text."})
    again = gstack("import", "in", "--prefix", "adr", "--json")
    assert statuses(again) == {"adr/adr_1.2": "unchanged", "adr/sub-dir/cafe": "verified"}
    assert Builtin().page("adr/sub-dir/cafe")["text"] == "New text."


def test_one_bad_file_does_not_stop_the_rest(gstack):
    tree("in", {"blank.md": "\n", "fine.md": "Fine.", "key.md": "AKIA" + "Q3ZR7T2M5KWX8BN4"})
    result = gstack("import", "in", "--json")
    assert result.status == 3
    assert statuses(result) == {
        "imported/blank": "failed",
        "imported/fine": "verified",
        "imported/key": "held",
    }


def test_two_files_with_one_stem_are_two_pages(gstack):
    tree(".", {"a/README.md": "One.", "b/README.md": "Two."})
    slugs = list(statuses(gstack("import", "a/README.md", "b/README.md", "--json")))
    tree(".", {"b/README.md": "Two, revised."})
    gstack("import", "b/README.md")
    assert [Builtin().page(slug)["text"] for slug in slugs] == ["One.", "Two, revised."]


def test_an_import_into_a_brain_that_is_down_keeps_and_guards_every_file(fake, gstack):
    brain = fake("http")
    brain.fault("*", http=503)
    tree("in", {"a.md": "A.", "b.md": "B.", "key.md": "AKIA" + "Q3ZR7T2M5KWX8BN4"})
    result = gstack("import", "in", "--json")
    assert result.status == 4
    assert list(statuses(result).values()) == ["deferred"] * 2 + ["held"]
    assert len(brain.calls()) == 1
    brain.mend()
    assert gstack("outbox", "flush").status == 3
    assert len(brain.slugs()) == 2


@pytest.mark.parametrize("kind", ["stand-in", pytest.param("real", marks=pytest.mark.periodic)])
def test_export_and_import_move_plans_to_gbrain(gstack, save, fake, real, project, home, kind):
    project("shop")
    save("Quotas.", feature="Quotas")
    save(f"---\nid: 7\n---\n{PLAN}", *NAMES, "--related", "eng-reviews/quotas")
    save("Quotas, later.", feature="Quotas")
    before = Builtin().page(SLUG)
    brain = real() if kind == "real" else fake()
    project("elsewhere")
    assert gstack("export", home / "out").status == 0
    assert set(statuses(gstack("import", home / "out", "--json", "--timeout", 120)).values()) == {"verified"}
    after = brain.page(SLUG)
    assert after["text"] == before["text"]
    assert after["title"] == before["title"]
    assert sorted(after["tags"]) == before["tags"]
    assert after["frontmatter"]["plan_frontmatter"] == {"id": "7"}
    assert brain.backlinks("entities/acme-freight") == brain.backlinks("eng-reviews/quotas") == [SLUG]
    assert brain.backlinks(SLUG) == ["entities/acme-freight", "entities/renee-example"]
    project("shop")
    result = save("Revised in gbrain.", *NAMES)
    assert state_of(result) == VERIFIED
    assert result["slug"] == SLUG
    assert result["replaced"]
    assert statuses(gstack("import", home / "out", "--json", "--timeout", 120))[SLUG] == "held"


def test_export_replaces_only_its_own_untouched_files(gstack, save):
    config.put("brain", "builtin")
    save()
    gstack("export", "out")
    save("Second.")
    file = Path("out", f"{SLUG}.md")
    assert gstack("export", "out").status == 0
    assert file.read_text().endswith("Second.\n")
    file.write_text(file.read_text() + "My note.\n")
    assert gstack("export", "out").status == 1
    assert "My note." in file.read_text()
