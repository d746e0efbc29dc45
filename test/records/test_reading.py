"""What one record's text says: its status, title, date and the paths that it governs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstack.records import formats, reading
from gstack.records.finding import Candidate
from gstack.records.library import own_status
from gstack.records.names import stem

BODY = "\n## Context\n\nOrders are lost when the worker restarts.\n"


def read(text, path="docs/adr/0007-queue.md"):
    return reading.read(Candidate((path,), formats.ADR, stem(path), f"{path.rpartition('/')[0]}/"), text)


@pytest.mark.parametrize(
    "header",
    [
        "---\nstatus: rejected\n---\n# Queue\n",
        "---\nstatus: rejected\ndeciders: {who: was there\n---\n# Queue\n",
        "---\nstatus: { rejected }\n---\n# Queue\n",
        "#\xa0Queue\n\n##\xa0Status\n\nRejected\n",
        '+++\nstatus = "rejected"\n+++\n# Queue\n',
        "# Queue\n\n* Status: rejected\n* Date: 2024-03-09\n",
        "# Queue\n\n**Status:** Rejected\n",
        "# Queue\n\n**Date**: 2024-03-09 | **Status**: Rejected\n",
        "# Queue\n\n**Status**\n\nRejected\n",
        "# Queue\n\nStatus\n: Rejected\n",
        "# Queue\nDate: 2024-03-09\nStatus: Rejected\n---\n",
        "# Queue\n\n> **Status**: ❌ **REJECTED** - too slow\n",
        "# Queue\n\n## Status: Rejected\n",
        "# Queue\n\nStatus\n------\n\n:x: Rejected\n",
        "# Queue\n\n## Context\n\nText.\n\n## 3. Status\n\nRejected\n",
        "# Queue\n\n## Meta\n\n- Status: Rejected\n",
        "# Queue\n\n| | |\n|-|-|\n| **Status:** | Rejected |\n",
        "# Queue\n\n| Status | Rejected |\n|-|-|\n| Date | 2024-03-09 |\n",
        "# Queue\n\n| Date | Status |\n|-|-|\n| 2024-03-01 | Proposed |\n| 2024-03-09 | Rejected |\n",
        "# Queue\n\n<table><tr><th>Status</th><td>Rejected</td></tr></table>\n",
        "# Queue\n\n![](https://img.shields.io/badge/status-rejected-red)\n",
        "```\nTitle: Queue\nAuthor: The team\nStatus: Rejected\n```\n",
        "---\ntags: [orders, rejected]\n---\n# Queue\n",
        "# Queue (rejected)\n",
        "# [REJECTED] Queue\n",
        "# Queue\n\n> [!WARNING]\n> This decision was rejected after the trial.\n",
    ],
)
def test_a_status_is_read_however_the_header_is_laid_out(header):
    facts = read(header + BODY)
    assert facts.status == "rejected"
    assert facts.title == "Queue"


@pytest.mark.parametrize(
    "header",
    [
        "PEP: 7\nTitle: Queue\nStatus: Withdrawn\nCreated: 09-Mar-2024\n",
        "=====\nQueue\n=====\n\n:Status: Withdrawn\n:Created: 2024-03-09\n",
        "7. Queue\n########\n\nDate: 2024-03-09\n\nStatus\n******\n\n**Withdrawn**\n\n.. Accepted, if agreed\n",
        "Queue\n=====\n\n+--------+------------+\n| Status | Withdrawn  |\n+--------+------------+\n"
        "| Date   | 2024-03-09 |\n+--------+------------+\n",
        "Queue\n=====\n\n.. list-table::\n\n   * - Created\n     - 2024-03-09\n   * - Status\n     - Withdrawn\n",
    ],
)
def test_restructured_text(header):
    facts = read(f"{header}\nContext\n*******\n\nLike this::\n\n   Status: Accepted\n", "adr/0007-queue.rst")
    assert facts.status == "retired"
    assert facts.title == "Queue"
    assert facts.date == "2024-03-09"


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("🤔 Pending review", "proposed"),
        ("Not yet approved", "proposed"),
        ("Proposed → Accepted", "accepted"),
        ("Accepted (rejected options are below)", "accepted"),
        ("Accepted\n\nSupersedes [Deprecated APIs](0002-apis.md)", "accepted"),
        ("Partly superseded", "accepted"),
        ("Accepted, superseded in part by ADR-0009", "accepted"),
        ("Accepted (proposed, accepted, rejected or superseded)", "accepted"),
        ("Proposed | **Accepted** | Deprecated", "accepted"),
        ("- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded", "accepted"),
        ("~~Rejected~~ Accepted", "accepted"),
        ("Accepted <!-- or: Deprecated -->", "accepted"),
        ("Not accepted", "rejected"),
        ("Not accepted, yet worth reading", "rejected"),
        ("Proposed → Not approved", "rejected"),
        ("Not approved yet", "proposed"),
        ("Not accepted yet.", "proposed"),
        ("Not accepted (yet)", "proposed"),
        ("Not approved by the board yet", "proposed"),
        ("Still not approved", "proposed"),
        ("Not approved, pending review", "proposed"),
        ("Accepted, but not adopted yet", "accepted"),
        ("~~Accepted~~ Superceded", "superseded"),
        ("- 2023-01-05: Accepted\n- 2024-03-09: Superseeded", "superseded"),
        ("Accepted, but later replaced by a managed service", "superseded"),
        ("Accepted\n\nThis decision has since been reverted.", "retired"),
        ("No longer applies", "retired"),
        ("TBD", "unknown"),
        ("{Proposed | Accepted | Deprecated}", "unknown"),
        ('A later record may mark this one as "deprecated" or, in time, superseded.', "unknown"),
    ],
)
def test_status_words(written, status):
    assert read(f"# Queue\n\n## Status\n\n{written}\n{BODY}").status == status


@pytest.mark.parametrize(
    "text",
    [
        "# Deprecate the old queue\n\nThe old queue is deprecated.\n",
        "# Queue\n\n```yaml\nstatus: rejected\n```\n",
        "# Queue\n\n<!--\nStatus: rejected\n-->\n",
        "# Queue\n\nRejected: Redis, which loses orders.\n",
        "# Queue\n\nSuperseded by: N/A\n",
        "# Queue\n\n| | |\n|-|-|\n| Superseded by | |\n",
        "# Queue\n\n| Option | Status |\n|-|-|\n| Kafka | Accepted |\n| Redis | Rejected |\n",
        f"# Queue\n{BODY}\n### Redis\n\nStatus: rejected\n",
        f"# Queue\n{BODY}\nWe had cron. This was replaced by [a daemon](https://example.com/daemon).\n",
        f"# Queue\n{BODY}\nIf this decision is superseded by ADR-0009, delete the queue.\n",
    ],
)
def test_words_about_something_else_are_no_status(text):
    assert read(text).status == "unknown"


def test_archived_decisions_are_over():
    assert read("# Queue\n\nStatus: Accepted\n", "docs/adr/archive/0007-queue.md").status == "retired"


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("7. Use a queue", "Use a queue"),
        ("ADR-0007: Use a `queue`", "Use a queue"),
        ("ADR 7 – Use a queue", "Use a queue"),
        ("Feature Specification: Use a queue", "Use a queue"),
        ("3 queues for 2024", "3 queues for 2024"),
        ("{short title of the problem}", "queue"),
        ("Why", "queue"),
    ],
)
def test_titles(heading, title):
    assert read(f"# {heading}\n").title == title


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2024-03-09 (revised 2024-05-01)", "2024-03-09"),
        ("9-March-2024", "2024-03-09"),
        ("Mar 9th, 2024", "2024-03-09"),
        ("09.03.2024", "2024-03-09"),
        ("22-10-2024", "2024-10-22"),
        ("10/22/2024", "2024-10-22"),
        ("03/09/2024", ""),
        ("March, 2024", ""),
        ("2024-13-45", ""),
        ("insert date", ""),
    ],
)
def test_dates(written, day):
    assert read(f"# Queue\n\nDate: {written}\n").date == day


def test_a_date_may_be_in_the_name_or_the_change_history():
    assert read("# Queue\n", "docs/adr/20240309-queue.md").date == "2024-03-09"
    assert read("# Queue\n\n## Changelog\n\n- 2024-03-09: first draft\n").date == "2024-03-09"


@pytest.mark.parametrize(
    ("verdict", "status"),
    [("drop", "rejected"), ("**test first**", "proposed"), ("not ready", "proposed"), ("ready", "accepted")],
)
def test_our_own_plans_stand_by_their_verdict(verdict, status):
    facts = read(
        "# Eng Review: Rate limits\n\n- Feature: Rate limits\n- Date: 2024-03-09 · Commit: none · Open points: 2\n"
        f"- Verdict: {verdict} · Kind: venture · Replaces: nothing\n- Affects: `api/**`, `!api/tests/**`\n"
    )
    assert facts.status == status
    assert facts.feature == "Rate limits"
    assert facts.skill == "plan-eng-review"
    assert facts.verdict == verdict.strip("*")
    assert facts.date == "2024-03-09"
    assert facts.affects == ("api/**", "!api/tests/**")
    assert facts.references == ()


@pytest.mark.parametrize(
    ("status", "verdicts"),
    [
        (
            "rejected",
            [
                "do not build",
                "Don't ship it",
                "no",
                "No - too dear",
                "no-go",
                "not worth building",
                "kill it",
            ],
        ),
        (
            "proposed",
            ["do not build yet", "don't ship until it is tested", "not now", "not approved yet", "deferred"],
        ),
        (
            "accepted",
            ["no blockers", "not blocked", "build, but do not ship the cache", "stop-gap is fine", "go"],
        ),
    ],
)
def test_a_verdict_that_says_no_is_not_accepted(status, verdicts):
    statuses = {verdict: read(f"# Limits\n\n- Verdict: {verdict}\n").status for verdict in verdicts}
    assert statuses == dict.fromkeys(verdicts, status)


def test_a_status_outranks_a_verdict():
    assert read("# Limits\n\n- Verdict: drop\n- Status: accepted\n").status == "accepted"


def test_only_paths_of_this_repository_are_governed(repo):
    path = repo.write(
        "docs/adr/0001-queue.md",
        "---\naffects:\n"
        "  - {type: path, pattern: 'src/old/**', negate: true}\n"
        "  - {type: path, pattern: 'src/**/*.{js,ts}'}\n"
        "  - {type: path, pattern: 'lib/**', repo: other}\n"
        "  - {type: package, pattern: left-pad}\n"
        "---\n# Queue\n",
    )
    record = repo.records()[path]
    assert record.affects == ("src/**/*.js", "src/**/*.ts", "!src/old/**")
    assert record.governs("src/orders/queue.ts")
    assert not record.governs("src/old/queue.ts")


def test_a_page_can_say_that_it_is_dead():
    assert own_status("# Limits\n\n> **Superseded** by the new plan.\n").dead
    assert own_status("# Limits\n", {"status": "rejected"}).dead
    assert not own_status("# Limits\n\nReplaces: docs/plans/old.md\n").dead


MARKS = "# ¦## ¦Status¦Superseded by ¦Supersedes¦:¦\n¦\n\n¦   ¦- ¦[¦]¦(¦)¦`¦```¦---¦===¦.. ¦::¦<!--¦|¦\t¦7¦é"


@given(st.lists(st.sampled_from(MARKS.split("¦")), max_size=40), st.sampled_from(["md", "rst"]))
def test_any_text_can_be_read(pieces, suffix):
    assert read("".join(pieces), f"adr/0007-queue.{suffix}").title


def test_a_title_with_no_break_spaces_keeps_its_skill(repo):
    path = repo.write("docs/plans/queue.md", "# Eng\u00a0Review:\u00a0Queue\n\n- Feature: queue\n")
    assert repo.records()[path].skill == "plan-eng-review"
