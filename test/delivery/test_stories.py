"""Several steps that are each harmless, and together could lose or show something."""

import fcntl
import json
import subprocess
import time
from pathlib import Path

from gstack import config, paths
from gstack.store import db
from test.conftest import git
from test.fakes.brains import Builtin
from test.fakes.fixtures import PLAN, SLUG, VERIFIED, state_of


def test_overlapping_saves_land_in_the_order_in_which_they_were_made(save, gstack):
    save("First.")
    command = ["gstack", "save", "-", "--skill", "plan-eng-review", "--feature", "Rate limits", "--json"]
    savers = []
    with next(paths.data().glob("writing-*")).open() as busy:
        fcntl.flock(busy, fcntl.LOCK_EX)
        for number in range(3):
            Path("a.md").write_text(f"Version {number}.")
            with Path("a.md").open() as text:
                savers.append(
                    subprocess.Popen([*command, "--timeout", "120"], stdin=text, stdout=subprocess.PIPE)
                )
            while (
                savers[-1].poll() is None and gstack("get", SLUG, "--history").out.count("Version") <= number
            ):
                time.sleep(0.02)
    assert [json.loads(saver.communicate()[0])["status"] for saver in savers] == ["verified"] * 3
    assert Builtin().page(SLUG)["text"] == "Version 2."


def test_an_old_export_does_not_cancel_a_newer_waiting_save(save, gstack, fake):
    save("Old.")
    gstack("export", "out")
    brain = fake("http")
    brain.fault("*", 1, http=503)
    save("New.")
    assert [gstack("import", "out").status, gstack("outbox", "flush").status] == [0, 0]
    assert brain.page(SLUG)["text"] == "New."


def test_an_import_does_not_replace_a_reviewed_plan(save, gstack):
    save()
    Path("rate-limits.md").write_text("From years ago.")
    (page,) = gstack("import", "rate-limits.md", "--prefix", "eng-reviews", "--json").json["pages"]
    assert page["slug"] != SLUG
    assert Builtin().page(SLUG)["text"] == PLAN.strip()


def test_two_projects_from_one_template_stay_two(save, gstack, project, home):
    template = project("template")
    slugs = []
    for name in ("shop", "blog"):
        git("clone", "-q", template, home / name)
        project(name)
        git("remote", "set-url", "origin", "https://example.com/acme/template.git")
        gstack("context", "anything")
        git("remote", "set-url", "origin", f"https://example.com/acme/{name}.git")
        slugs.append(save()["slug"])
    assert slugs == [SLUG, f"{SLUG}-blog"]


def test_forgetting_a_held_plan_spares_the_page_that_has_its_slug(save, gstack, project):
    project("shop")
    save()
    project("blog")
    save("AKIA" + "Q3ZR7T2M5KWX8BN4")
    assert gstack("forget", SLUG, "--yes").status == 0
    assert b"Q3ZR7T2M5" not in db.path().read_bytes()
    assert Builtin().page(SLUG)["text"] == PLAN.strip()


def test_an_edit_below_the_plans_own_timeline_is_an_edit(save, fake):
    brain = fake("http")
    text = "Intro.\n\n---\n\n## Timeline\n\nBy June.\n\n## Risks\n\n- Late."
    save(text)
    brain.edit(SLUG, "- Late.", "- Late.\n\n- **2027-01-04** | manual — Kick-off")
    assert state_of(save(text)) == VERIFIED
    assert "Kick-off" in brain.page(SLUG)["text"]
    brain.edit(SLUG, "- Late.", "- Late.\n- Do not ship")
    assert state_of(save(text)) == (3, "held", "edited")


def test_a_version_from_another_machine_is_kept_when_it_is_replaced(save, gstack, fake, home, monkeypatch):
    fake("http")
    (home / "laptop").mkdir()
    (home / "laptop" / "config.yaml").write_bytes(config.path().read_bytes())
    with monkeypatch.context() as laptop:
        laptop.setenv("GSTACK_HOME", str(home / "laptop"))
        save("Theirs.")
    time.sleep(0.01)
    save("Ours.")
    assert [v["body"] for v in gstack("get", SLUG, "--history", "--json").json["history"]] == [
        "Ours.",
        "Theirs.",
    ]


def test_a_private_folder_is_neither_searched_nor_linked(save, gstack):
    Path("therapy").mkdir()
    Path("therapy/notes.md").write_text("# Renée Example\n\nConfidential.")
    assert "private prefix" in gstack("import", "therapy").out
    assert save(PLAN, "--person", "Renée Example")["entities"][0]["slug"] == "entities/renee-example"
    assert "Confidential" not in gstack("search", "Renée", "confidential").out


def test_a_waiting_revision_of_a_private_page_is_not_shown(save, gstack, fake):
    brain = fake()
    save(f"---\nvisibility: private\n---\n{PLAN}")
    brain.hold_lock()
    save(PLAN)
    assert gstack("context", "token", "bucket", "--json").json["pages"] == []


def test_several_entries_are_approved_at_once(gstack, fake):
    brain = fake("http")
    config.put(f"brain_trust_policy@{gstack('config', 'endpoint-hash').out.strip()}", "shared")
    for name in "ab":
        Path(f"{name}.md").write_text(name)
    entries = [page["entry"] for page in gstack("import", ".", "--json").json["pages"]]
    assert gstack("outbox", "approve", *entries).status == 0
    assert len(brain.slugs()) == 2
