"""Plain sentences that end a record, and those that only look as if they did."""

import pytest

OLD = "docs/adr/0001-use-cron.md"
NEW = "docs/adr/0002-use-a-queue.md"


@pytest.fixture
def old_record(repo):
    """Returns the first of three records, once these words are added to its decision or to the second's."""

    def read(in_old="", in_new="", new_status="Accepted"):
        repo.adr(OLD, body=f"Use cron.\n\n{in_old}", title="Use cron")
        repo.adr(NEW, new_status, body=f"Orders are lost.\n\n{in_new}")
        repo.adr("docs/adr/0003-use-a-log.md", title="Use a log")
        return repo.records()[OLD]

    return read


@pytest.mark.parametrize(
    "words",
    [
        "## Update\n\nThis was superseded by ADR-2.",
        "## Update (March 2024)\n\nThis has since been replaced by [the queue](0002-use-a-queue.md).",
        "## Addendum\n\n- 2024-03-09: This was later **superseded** by ADR-2, which loses no orders.",
        "## Consequences\n\n> **Update:** this was superseded in March 2024 by ADR-2.",
        "## Notes\n\nThis was reversed in favour of ADR-2 on 2024-03-09.",
        "This is now superseded by ADR-2.",
        "## Update\n\nCron lost orders. This was superseded by ADR-2 after the outage.",
        "## Consequences\n\nOrders were lost. We replaced this decision with ADR-2.",
        "## Update\n\nADR-2 supersedes this.",
        "## Addendum\n\nWe abandoned this approach in favour of [ADR-0002](0002-use-a-queue.md).",
        "## Consequences\n\nOrders were lost. [ADR 2](0002-use-a-queue.md) has replaced this decision.",
    ],
)
def test_a_record_says_that_it_was_superseded(old_record, words):
    old = old_record(in_old=words)
    assert old.status == "superseded"
    assert old.superseded_by == (NEW,)


@pytest.mark.parametrize(
    "words",
    [
        "## Notes\n\nWe once had a daemon. This was superseded by ADR-2.",
        "## Notes\n\nADR-3 chose a log.\n\nThis was superseded by ADR-2.",
        "## History\n\n- ADR-3\n  - This was superseded by ADR-2.",
        "## Alternatives\n\n### A daemon\n\nThis was superseded by ADR-2.",
        "## The old daemon\n\nThis was superseded by ADR-2.",
        "## Update\n\nADR-3 chose a log. This was superseded by ADR-2.",
        "## The old daemon\n\nWe abandoned this approach in favour of ADR-2.",
        "## Notes\n\nWe tried a daemon. We abandoned this approach in favour of ADR-2.",
        "## Update\n\nThis was not superseded by ADR-2.",
        "## Update\n\nThis is superseded by ADR-2 if the trial succeeds.",
        "## Update\n\nThis was replaced by UTF-8.",
        "## Update\n\nThis was partly superseded by ADR-2.",
        "## Update\n\nThis was superseded by ADR-2 for invoices.",
        '## Update\n\nThe log says: "It is over. This was superseded by ADR-2."',
        "## Update\n\nNothing in ADR-2 supersedes this decision.",
        "## Update\n\nADR-2 replaces this decision's timer.",
    ],
)
def test_words_about_something_else_leave_a_record_standing(old_record, words):
    assert old_record(in_old=words).status == "accepted"


@pytest.mark.parametrize(
    "words",
    [
        "We replace ADR-1 with a queue.",
        "Cron is late. We will therefore replace [1. Use cron](0001-use-cron.md) with a queue.",
        "We have decided to reverse ADR-0001, because only a queue keeps orders.",
        "- We are retiring ADR 1 (Use cron) in favour of a queue",
        "We replaced ADR-1 with this decision.",
        "ADR-0001 is hereby retired.",
        "ADR-1 is officially and finally over. ADR-1 is thus formally **withdrawn**.",
        "ADR-1 is obsolete.",
        "With this, [ADR 1](0001-use-cron.md) is obsolete.",
        "As a result, ADR-0001 is now deprecated and should not be followed.",
        "Now that jobs run on a queue, ADR-1 is no longer in effect.",
        "Accordingly, ADR-1 is deprecated in favour of this ADR.",
        "Given the outages, we officially retire ADR-1.",
        "This ADR explicitly supersedes ADR-1.",
        "ADR-0001 picked cron when we had one server. That no longer holds, and this ADR replaces it.",
        "ADR-1 set up cron. This decision supersedes it.",
        "In [ADR-0001](0001-use-cron.md) we chose cron. This ADR supersedes that decision.",
        "Jobs are late. ADR-1 chose cron. We now reverse that decision, because it loses orders.",
        "This decision supersedes and replaces the earlier\ndecision to use cron (ADR-0001).",
        "This supersedes the decision to use cron ([ADR 1](0001-use-cron.md)).",
        "For these reasons, this supersedes ADR-1.",
        "For the avoidance of doubt, this ADR supersedes ADR-1.",
        "This supersedes ADR-1 for the reasons above.",
        "This supersedes ADR-1 for all services.",
        'We replace the decision "Use cron" with a queue.',
        "## Consequences\n\nAs a result, we revoke ADR-1.",
        "## Options\n\n### A queue (chosen)\n\nWe replace ADR-1.",
        "## Consequences and risks\n\nWe replace ADR-1.",
        "## Alternatives\n\nNone.\n\n## Outcome\n\nWe replace ADR-1.",
    ],
)
def test_we_replace_a_record(old_record, words):
    assert old_record(in_new=words).superseded_by == (NEW,)


@pytest.mark.parametrize(
    "words",
    [
        "We do not replace ADR-1.",
        "We could replace ADR-1 with a queue.",
        "If the trial succeeds, we replace ADR-1.",
        "We replace ADR-1 with a queue if the trial succeeds.",
        "We supersede ADR-1 once the trial is over.",
        "We will replace ADR-1 with a queue later.",
        "We replace ADR-1?",
        "> We replace ADR-1 with a queue.",
        'Ann wrote: "Cron is late. We replace ADR-1 with a queue."',
        "## Considered options\n\n### A queue\n\nWe replace ADR-1 with a queue.",
        "## Considered options\n\n### A queue\n\nThis replaces ADR-1.",
        "## Options\n\n### A queue (chosen)\n\n### A log\n\nWe replace ADR-1.",
        "### A queue (not chosen)\n\nWe replace ADR-1.",
        "There were two options:\n\n1. We replace ADR-1.\n2. We keep it.",
        "- Option B: we replace ADR-1 with a queue.",
        "**Option B.** We replace ADR-1 with a queue.",
        "## Context\n\nWe replaced ADR-1 with a daemon, and came back to it.",
        "We replace ADR-1 with ADR-3.",
        "ADR-1 chose cron, and ADR-3 chose a log. This ADR supersedes that decision.",
        "ADR-1 chose cron. Later we chose a daemon. This ADR supersedes that decision.",
        "Despite ADR-1, we chose a daemon. This ADR supersedes that decision.",
        "ADR-1 chose cron. This ADR does not supersede that decision.",
        "ADR-1 chose cron. This ADR supersedes that decision if the trial succeeds.",
        "ADR-1 chose cron. We replace that decision with ADR-3.",
        'We replace "Use cron" with "Schedule" on the button.',
        "We replace the timer in ADR-1 with a queue.",
        "ADR-1 is probably obsolete.",
        "ADR-1 is temporarily withdrawn.",
        "ADR-1 is not deprecated.",
        "ADR-1 is deprecated in favour of ADR-3.",
        "ADR-1 is obsolete, and ADR-3 took its place.",
        "ADR-1 is obsolete for invoices.",
        "ADR-1 is deprecated, and still binds the old services.",
        "If the trial succeeds, ADR-1 is obsolete.",
        "Once the queue is live, ADR-1 is retired.",
        "Should the trial succeed, ADR-1 is retired.",
        "In that case, ADR-1 is obsolete.",
        "In staging, ADR-1 is obsolete.",
        "For invoices, ADR-1 is obsolete.",
        "Ideally, we retire ADR-1.",
        "According to Ann, ADR-1 is obsolete.",
        "Since ADR-3, ADR-1 is obsolete.",
        "The library named in ADR-1 is deprecated, so we pin it.",
        "The timer, which came with ADR-1, is obsolete.",
        "## Options\n\n### A log\n\nADR-1 is retired.",
        "ADR-1 added a timer. This ADR replaces it.",
        "ADR-1 chose cron. We replace it with a faster cron.",
        "ADR-1 chose cron. Its wrapper is slow, and this ADR replaces it.",
    ],
)
def test_an_option_a_quotation_or_a_doubt_ends_nothing(old_record, words):
    assert old_record(in_new=words).status == "accepted"


@pytest.mark.parametrize(
    "words",
    [
        "We replace ADR-1's timer with a queue.",
        "We partly replace ADR-1.",
        "We replace ADR-1 with a queue for invoices only.",
        "We replace ADR-1 for invoices.",
        "This supersedes ADR-1 for invoices.",
        "For the mobile backend, this supersedes ADR-1. Every other service keeps cron.",
        "Within billing, this ADR replaces ADR-1.",
        "ADR-1 chose cron. This ADR supersedes that decision for invoices.",
    ],
)
def test_we_replace_a_part(old_record, words):
    old = old_record(in_new=words)
    assert old.status == "accepted"
    assert old.amended_by == (NEW,)


@pytest.mark.parametrize(
    "words",
    [
        "We considered superseding ADR-0001 but decided to keep it.",
        "We seriously considered replacing ADR-1.",
        "We decided to replace ADR-1 but then kept it.",
    ],
)
def test_a_thought_that_was_dropped_changes_nothing(old_record, words):
    old = old_record(in_new=words)
    assert (old.status, old.amended_by) == ("accepted", ())


@pytest.mark.parametrize(
    ("banner", "status"),
    [
        ("> **Note:** No longer in effect. See ADR-0002 for the current approach.", "retired"),
        ("> Rescinded, see ADR-2.", "retired"),
        ("> This ADR is officially withdrawn.", "retired"),
        ("> **Note:** No longer used by billing.", "accepted"),
        ("> Removed: the timer.", "accepted"),
    ],
)
def test_a_banner_needs_no_subject(repo, banner, status):
    repo.write(OLD, f"# 1. Use cron\n\n{banner}\n\n## Status\n\nAccepted\n\n## Decision\n\nUse cron.\n")
    assert repo.records()[OLD].status == status


def test_a_proposal_to_replace_ends_nothing(old_record):
    assert old_record(in_new="We replace ADR-1.", new_status="Proposed").status == "accepted"
