"""autoplan runs the other skills from their own files, wherever they were put."""

import re

import pytest

from gstack import catalog
from test.render.own import render_skill


def linked_skills(folder):
    """Return the names in the frontmatter of the skills that this one links to."""
    links = re.findall(r"\]\((\.\./[^)]+)\)", (folder / "SKILL.md").read_text())
    return [re.search(r"^name: (.+)", (folder / link).read_text(), re.M)[1] for link in links]


def test_autoplan_is_shipped_but_is_no_review():
    assert list(catalog.shipped()) == [*catalog.reviews(), "autoplan"]
    assert len(catalog.reviews()) == 5


def test_rendered_it_links_to_every_review_with_the_engineering_one_last(gstack, home):
    gstack("render", "--host", "generic", "--out", home / "out")
    linked = linked_skills(home / "out/autoplan")
    assert sorted(linked) == sorted(catalog.reviews())
    assert linked[-1] == "plan-eng-review"


def test_its_links_follow_a_prefix_and_a_change_of_prefix(gstack, home):
    for prefix in ("team", "my"):
        assert gstack("setup", "--host", "claude", "--prefix", prefix).status == 0
        linked = linked_skills(home / f".claude/skills/{prefix}-autoplan")
        assert sorted(linked) == sorted(f"{prefix}-{name}" for name in catalog.reviews())


@pytest.mark.parametrize("review", catalog.reviews())
def test_it_copies_none_of_a_reviews_steps(review):
    steps = re.search(r"### 2.*(?=### \d\. Write)", render_skill(review, blocks=False), re.S)[0]
    sentences = [sentence for sentence in re.split(r"(?<=[.?])\s+", steps) if len(sentence) > 40]
    autoplan = render_skill("autoplan", blocks=False)
    assert len(sentences) > 10
    assert [sentence for sentence in sentences if sentence in autoplan] == []


def test_the_critic_is_started_with_the_hosts_own_tool():
    assert "`Agent`" in render_skill("autoplan", "claude", blocks=False)
    assert "`spawn_agent`" in render_skill("autoplan", "codex", blocks=False)
    assert "the tool is" not in render_skill("autoplan", "generic", blocks=False)
