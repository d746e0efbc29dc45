import os

import pytest
from markdown_it import MarkdownIt

from test.recall.repository import adr, commit, write

ENG = "docs/plans/rate-limits-eng-review.md"
CEO = "docs/plans/rate-limits-ceo-plan.md"
BODY = """
## Tasks

- [x] Add the bucket
- [ ] Send Retry-After
  - [X] In seconds

```
- [ ] A sample
```

## Open points

- Who pays for bursts?
  - Finance can answer.
- [ ] Do partners get more?
- [x] Which header?

## Predictions

- Under 1% of keys meet the limit after 2019-06-01. Due 2020-01-31, chance 0.7.
- No key is billed for a refusal (due 2999-01-01, chance 0.7).
"""


def review(title, verdict, date, body="", more="", feature="Rate limits"):
    return (
        f"# {title}: {feature}\n\n- Feature: {feature}\n- Date: {date} · Commit: none\n"
        f"- Verdict: {verdict} · Reviewed: the plan\n{more}\n## Summary\n\nWords.\n{body}"
    )


@pytest.fixture
def feature(gstack):
    def only(*words):
        (found,) = gstack("status", *words, "--json").json["features"]
        return found

    return only


@pytest.fixture
def reviewed():
    commit(
        {
            CEO: review("CEO Plan", "proceed", "2026-03-01", "\n## Open points\n\nNone: all were settled.\n"),
            ENG: review("Eng Review", "not ready", "2026-03-02", BODY),
            "docs/adr/0001-use-postgres.md": adr("Use Postgres"),
        }
    )


def test_a_feature_has_its_reviews_and_those_it_lacks(feature, reviewed):
    os.chdir("docs")
    found = feature()
    assert found["feature"] == "Rate limits"
    assert [each["skill"] for each in found["reviews"]] == ["plan-ceo-review", "plan-eng-review"]
    assert [each["verdict"] for each in found["reviews"]] == ["proceed", "not ready"]
    assert [each["date"] for each in found["reviews"]] == ["2026-03-01", "2026-03-02"]
    assert sorted(found["reviews_lacking"]) == ["plan-design-review", "plan-devex-review"]


def test_tasks_open_points_and_predictions_are_told_apart(feature, reviewed):
    found = feature()
    assert found["tasks"] == {"done": 2, "total": 3}
    assert found["open_points"] == ["Who pays for bursts?", "Do partners get more?"]
    assert [each["due"] for each in found["predictions_due"]] == ["2020-01-31"]


@pytest.mark.parametrize(
    ("section", "count"),
    [
        ("None.", 0),
        ("### Resolved during planning\n\n- Who? Sales.\n\n### Deferred\n\n- When?", 1),
        ("- No open points remain.", 0),
        ("Nothing tests the limit: who will?", 1),
        ("Two are left:\n\n1. Who?\n2. When?", 2),
        ("| Question | Who |\n|---|---|\n| Cost? | Finance |\n| Date? | Sales |", 2),
        ("- ~~Who?~~\n- Resolved: when.\n- How?", 1),
    ],
)
def test_open_points_are_counted_however_they_are_laid_out(feature, section, count):
    write({ENG: review("Eng Review", "ready", "2026-03-02", f"\n## Open points\n\n{section}\n")})
    assert len(feature()["open_points"]) == count


def test_a_review_with_another_title_is_known_by_its_files_name(feature):
    write({ENG: review("Second look", "ready", "2026-03-02")})
    assert "plan-eng-review" not in feature()["reviews_lacking"]


def test_a_users_own_plan_joins_the_feature_of_its_name(feature, reviewed):
    write({"docs/plans/2026-02-01-rate-limits.md": "# Limits\n\n- [ ] Write the guide\n"})
    assert feature()["tasks"] == {"done": 2, "total": 4}


def test_a_replaced_plan_says_so_first_and_adds_no_work(gstack, reviewed):
    new = "docs/plans/quotas-eng-review.md"
    write(
        {
            new: review(
                "Eng Review", "ready", "2026-01-01", more=f"- Replaces: {ENG}, {CEO}\n", feature="Quotas"
            )
        }
    )
    living, dead = gstack("status", "--json").json["features"]
    assert living["feature"] == "Quotas"
    assert dead["tasks"]["total"] == 0
    assert dead["open_points"] == []
    assert f"\n[SUPERSEDED by {new}] Rate limits" in gstack("status").out


@pytest.mark.parametrize(
    ("files", "name", "status"),
    [
        (
            {
                "openspec/changes/add-tax/proposal.md": "## Why\n\nTax is due.\n",
                "openspec/changes/add-tax/tasks.md": "- [x] 1.1 One\n- [ ] 1.2 Two\n",
                "openspec/specs/tax/spec.md": "# Tax\n\nIt SHALL be paid.\n",
            },
            "add-tax",
            "proposed",
        ),
        (
            {
                "specs/003-tax/spec.md": "# Feature Specification: Tax\n\n**Status**: Draft\n\n- [x] Is clear\n",
                "specs/003-tax/tasks.md": "- [X] T001 One\n- [ ] T002 [P] Two\n",
                "specs/003-tax/checklists/requirements.md": "- [x] Is testable\n",
            },
            "003-tax",
            "proposed",
        ),
        (
            {
                ".kiro/specs/tax/requirements.md": "# Requirements Document\n\nTax.\n",
                ".kiro/specs/tax/tasks.md": "- [x] 1. One\n  - [-]* 1.1 Two\n- [x](a-link.md)\n",
            },
            "tax",
            "unknown",
        ),
        (
            {
                ".cursor/plans/tax_1a2b3c4d.plan.md": "---\nname: Tax\ntodos:\n  - status: completed\n"
                "  - status: pending\n  - status: cancelled\n---\n\nTax.\n"
            },
            "tax",
            "unknown",
        ),
        (
            {
                "docs/superpowers/specs/2026-01-01-tax-design.md": "# Tax design\n\nTax.\n",
                "docs/superpowers/plans/2026-01-02-tax.md": "# Tax plan\n\n- [x] One\n- [ ] Two\n",
            },
            "tax",
            "unknown",
        ),
    ],
)
def test_other_tools_plans_have_tasks_and_a_status(feature, files, name, status):
    write(files)
    found = feature()
    assert found["feature"] == name
    assert found["status"] == status
    assert found["tasks"] == {"done": 1, "total": 2}
    assert found["reviews_lacking"] == []


@pytest.mark.parametrize("words", [["rate-limits"], ["RATE", "limits"], ["limits"], [ENG]])
def test_a_feature_is_picked_by_name(feature, reviewed, words):
    write({"docs/plans/tax.md": "# Tax\n\nTax.\n"})
    assert feature(*words)["feature"] == "Rate limits"


def test_a_mistyped_feature_gets_a_suggestion(gstack, reviewed):
    result = gstack("status", "rate limts")
    assert result.status == 2
    assert "Did you mean 'Rate limits'?" in result.err


def test_no_plans_is_no_error(gstack):
    assert gstack("status", "--json").json["features"] == []


def test_a_plans_text_is_framed_and_masked(gstack):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    write({ENG: review("Eng Review", "ready", "2026-03-02", f"\n## Open points\n\n- Is {token} live?\n")})
    out = gstack("status").out
    assert "<stored-notes-" in out
    assert "| Open: Is [secret] live?" in out


def test_markdown_has_only_tracked_plans_and_their_text_takes_no_effect(gstack):
    commit(
        {ENG: review("Eng Review", "ready", "2026-03-02", "\n## Open points\n\n- @octocat: ![a](b) #12?\n")}
    )
    write({CEO: review("CEO Plan", "rethink", "2026-03-03")})
    html = MarkdownIt().render(gstack("status", "--format", "markdown").out)
    assert "octocat" in html
    for unwanted in ("rethink", "@octocat", "<img", "#12"):
        assert unwanted not in html


def test_an_accepted_review_that_says_not_ready_is_no_clearance(gstack, feature):
    commit({ENG: review("Eng Review", "not ready", "2026-03-02", more="- Status: accepted\n")})
    assert feature()["status"] == "proposed"
    assert "Rate limits: proposed, not cleared by plan-eng-review\n" in gstack("status").out


def test_a_later_review_by_another_skill_clears_nothing(feature, reviewed):
    commit({CEO: review("CEO Plan", "proceed", "2026-04-01")})
    assert feature()["not_cleared_by"] == ["plan-eng-review"]


def test_a_later_review_by_the_same_skill_clears_the_feature(feature, reviewed):
    commit({"docs/plans/rate-limits-2-eng-review.md": review("Eng Review", "ready", "2026-04-01")})
    assert feature()["status"] == "accepted"


def test_a_plan_whose_page_is_private_is_left_out_until_it_is_saved_as_public(gstack):
    path = "docs/plans/alpha.md"
    commit({path: "---\nvisibility: private\n---\n# Alpha\n"})
    gstack("save", path, "--skill", "office-hours")
    write({path: "# Alpha\n"})
    assert "alpha" not in gstack("status").out.lower()
    write({path: "---\nvisibility: public\n---\n# Alpha\n"})
    gstack("save", path, "--skill", "office-hours")
    assert path in gstack("status").out
