import json
import shutil
from pathlib import Path

import pytest
import yaml

from gstack import catalog
from gstack.delivery import delivery, readback
from gstack.store.pages import Pages
from test.graph import inputs, sample
from test.graph.sample import snapshot

SKILL = "plan-eng-review"


@pytest.fixture
def status(gstack):
    """The save status in the Facts, after a plan was written but not saved."""
    sample.write(".", {"plan.md": "# Rate limits\n\nUse a token bucket.\n", "other.md": "# Other\n\nMore.\n"})

    def read(*arguments, skill=SKILL):
        return gstack("graph", "facts", *arguments).json["gstack"][skill]["save"]["status"]

    return read


def save(gstack, file="plan.md"):
    return gstack("save", file, "--skill", SKILL, "--feature", "Rate limits", "--json").json


def test_the_export_is_a_valid_provider_of_five_bound_skills(gstack):
    assert gstack("graph", "export", "out").status == 0
    skills = [part for name in catalog.reviews() for part in ("--skill", f"out/skills/{name}")]
    assert gstack("graph", "validate", "out", "--strict", *skills).status == 0
    assert len(yaml.safe_load(Path("out/provider.yaml").read_text())["graphs"]) == 5
    for name, skill in catalog.reviews().items():
        assert "## Save Results to Brain" in Path(f"out/skills/{name}/SKILL.md").read_text()
        assert snapshot(f"out/skills/{name}/references") == snapshot(skill.folder / "references")
        assert {"held", "deferred", "unverified"} <= {case.stem for case in Path("out/tests", name).iterdir()}


def test_the_export_checks_the_draft_by_the_skills_own_section(gstack):
    gstack("graph", "export", "out")
    graph = yaml.safe_load(Path(f"out/graphs/{SKILL}.yaml").read_text())
    assert [node["id"] for node in graph["nodes"][:5]] == ["context", "plan", "check", "approve", "save"]
    assert '"Recorded Decisions"' in Path("out/resources/check.md").read_text()
    assert "## Recorded Decisions" in Path(f"out/skills/{SKILL}/SKILL.md").read_text()


def test_the_export_replaces_nothing(gstack):
    before = snapshot(sample.write(".", {"out/codes.yaml": "mine"}))
    assert gstack("graph", "export", "out", "--json").json["code"] == "provider-target-exists"
    assert snapshot(".") == before


def test_the_graphs_ask_for_the_very_facts_that_a_save_gives(gstack, status):
    gstack("graph", "export", "out")
    nodes = yaml.safe_load(Path(f"out/graphs/{SKILL}.yaml").read_text())["nodes"]
    [check] = next(node["satisfiedBy"] for node in nodes if node["id"] == "save")
    save(gstack)
    value = gstack("graph", "facts").json
    for key in check["path"].split("."):
        value = value[key]
    assert value == "verified"
    assert check["equals"] == "verified"


def test_facts_need_no_store_and_make_none(gstack, home):
    facts = json.loads(gstack("graph", "facts").out)["gstack"]
    assert list(facts) == list(catalog.reviews())
    assert facts[SKILL] == {
        "context": {"loaded": False},
        "save": {"status": None, "reason": None, "slug": None, "entry": None},
    }
    assert not (home / ".gstack").exists()


def test_only_a_save_of_this_plan_as_it_is_now_counts(gstack, status):
    gstack("context", "rate limits", "--skill", SKILL)
    assert status() is None
    assert save(gstack)["status"] == "verified"
    assert status() == "verified"
    assert status("plan.md") == "verified"
    assert status("--skill", SKILL, "--feature", "Rate limits") == "verified"
    assert status(skill="office-hours") is None
    assert status("other.md") is None
    assert status("--feature", "Other") is None
    Path("plan.md").write_text("# Rate limits\n\nSomething else.\n")
    assert status() is None
    assert status("plan.md") is None


def test_a_new_run_clears_the_facts(gstack, status):
    assert save(gstack)["status"] == "verified"
    gstack("context", "billing", "--skill", SKILL)
    assert status() is None


def test_a_held_save_names_its_entry(gstack):
    Path("plan.md").write_text(inputs.PLAN_WITH_A_SECRET)
    saved = save(gstack)
    fact = gstack("graph", "facts", "--skill", SKILL).json["gstack"][SKILL]["save"]
    assert fact == {"status": "held", "reason": "secret", "slug": saved["slug"], "entry": saved["entry"]}


def test_a_mistyped_skill(gstack):
    assert f"Did you mean '{SKILL}'?" in gstack("graph", "facts", "--skill", "plan-eng").err


def save_as_a_draft(gstack):
    """Save plan.md's text from a file that is then gone, so that another file may take its page."""
    shutil.copy("plan.md", "draft.md")
    saved = save(gstack, "draft.md")
    Path("draft.md").unlink()
    return saved


def test_a_plan_whose_page_was_replaced_is_no_longer_verified(gstack, status):
    gstack("context", "rate limits", "--skill", SKILL)
    slug = save_as_a_draft(gstack)["slug"]
    assert status("plan.md") == "verified"
    assert save(gstack, "other.md")["slug"] == slug
    assert status("plan.md") is None
    assert status("other.md") == "verified"
    save(gstack)
    assert status("plan.md") == "verified"


def test_two_plans_with_pages_of_their_own_are_both_verified(gstack, status):
    gstack("context", "rate limits", "--skill", SKILL)
    assert save(gstack)["slug"] != save(gstack, "other.md")["slug"]
    assert status("plan.md") == "verified"
    assert status("other.md") == "verified"


def test_a_later_write_that_was_not_read_back_may_have_replaced_the_page(gstack, status, monkeypatch):
    def read_back(*_):
        raise readback.Mismatch("The body differs.")

    gstack("context", "rate limits", "--skill", SKILL)
    save_as_a_draft(gstack)
    monkeypatch.setattr(delivery, "read_back", read_back)
    monkeypatch.setattr(Pages, "put", lambda *_: None)  # As with gbrain, where the copy follows the readback
    save(gstack, "other.md")
    assert status("plan.md") is None
    assert status("other.md") == "unverified"


def test_a_later_save_that_is_held_has_replaced_nothing(gstack, status):
    gstack("context", "rate limits", "--skill", SKILL)
    save_as_a_draft(gstack)
    Path("other.md").write_text(inputs.PLAN_WITH_A_SECRET)
    save(gstack, "other.md")
    assert status("plan.md") == "verified"
    assert status("other.md") == "held"


def test_a_plan_that_does_not_exist_is_named(gstack, status):
    save(gstack)
    assert status("paln.md") is None
    assert "no file paln.md" in gstack("graph", "facts", "paln.md").err
