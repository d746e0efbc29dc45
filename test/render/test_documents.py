"""A document in the shape that a skill shows is understood by the commands that read records."""

import re
from pathlib import Path

import pytest

from gstack import catalog
from test.render.own import render_skill

OLD = "docs/adr/0001-fixed-delay.md"
OTHER = "docs/adr/0002-one-queue.md"
NEW = "docs/plans/retries.md"
WITHOUT_A_STATUS = {
    "drop": "rejected",
    **dict.fromkeys(("test first", "rethink", "needs rework", "blocked", "not ready"), "proposed"),
}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def shape(skill):
    return re.search(r"```markdown\n(.*?)```", render_skill(skill, blocks=False), re.S)[1]


def header(skill, **values):
    """Return the skill's header with these fields filled in. The others say "none"."""
    values = {"Feature": "Retries", "Date": "2026-03-02"} | values
    slots = shape(skill).partition("## Summary")[0]
    text = re.sub(r"(\w+): <[^>]+>", lambda slot: f"{slot[1]}: {values.get(slot[1], 'none')}", slots)
    return re.sub(r"(?m)^(# .+): none", r"\1: Retries", text)


@pytest.fixture
def records(gstack):
    write(OLD, "# Fixed delay\n\nStatus: accepted\n\n## Decision\n\nWebhook retries wait five seconds.\n")
    write(OTHER, "# One queue\n\nStatus: accepted\n\n## Decision\n\nWebhook retries share one queue.\n")
    return lambda: {record["path"]: record for record in gstack("decisions", "--json").json}


@pytest.mark.parametrize("skill", catalog.shipped())
def test_without_a_status_the_verdict_decides(records, skill):
    for verdict in re.search(r"Verdict: <(.+?)>", shape(skill))[1].split(" | "):
        write(NEW, header(skill, Verdict=verdict))
        assert records()[NEW]["status"] == WITHOUT_A_STATUS.get(verdict, "accepted")


@pytest.mark.parametrize("skill", catalog.reviews())
def test_an_agreed_review_overturns_records_even_if_the_plan_was_not_ready(gstack, records, skill):
    fields = {"Replaces": OLD, "Amends": OTHER, "Affects": "src/**", "Verdict": "not ready"}
    write(NEW, header(skill, Status="accepted", Rulings="agreed", **fields))
    write("src/retry.py", "")
    assert records()[OLD]["superseded_by"] == [NEW]
    assert records()[OTHER]["amended_by"] == [NEW]
    assert [found["path"] for found in gstack("why", "src/retry.py", "--json").json["decisions"]] == [NEW]


def test_an_assumed_review_overturns_nothing(records):
    write(NEW, header("plan-eng-review", Status="proposed", Rulings="assumed", Replaces=OLD, Verdict="ready"))
    assert records()[NEW]["status"] == "proposed"
    assert records()[OLD]["status"] == "accepted"


def test_status_reads_the_endings_and_does_not_miss_autoplan(gstack):
    prediction = re.search(r'"(Claim\. Due .+?)"', shape("plan-eng-review"))[1]
    ending = "## Tasks\n- [x] One\n- [ ] Two\n## Open points\nNone.\n## Predictions\n- "
    ending += prediction.replace("YYYY-MM-DD", "2020-01-31")
    write(NEW, header("plan-eng-review", Verdict="ready") + ending)
    (feature,) = gstack("status", "--json").json["features"]
    assert feature["tasks"] == {"done": 1, "total": 2}
    assert not feature["open_points"]
    printed = gstack("status", "Retries").out
    assert "2020-01-31" in printed
    assert "plan-ceo-review" in printed
    assert "autoplan" not in printed


def test_the_option_for_a_second_check_confines_it(gstack, records):
    option = re.search(r"rerun with `(\S+) '<record>'`", render_skill("plan-eng-review", blocks=False))[1]
    write("plan.md", "# Retries\n\nWebhook retries get a queue each, and wait longer than five seconds.\n")
    quoted = gstack("check", "plan.md", option, OTHER, "--json").json["decisions"]
    assert {decision["path"] for decision in quoted} == {OTHER}
