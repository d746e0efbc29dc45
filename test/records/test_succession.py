"""Which record ends or amends which, from either one's words."""

import pytest

from gstack.records.record import Relation

OLD = "docs/adr/0001-use-cron.md"
NEW = "docs/adr/0002-use-a-queue.md"
THIRD = "docs/adr/0003-use-a-log.md"


@pytest.mark.parametrize(
    "words",
    [
        "Superseded by [2. Use a queue](0002-use-a-queue.md)",
        "⌛️ Superseded [0002](0002-use-a-queue.md)",
        "Accepted\n\nSuperceded by ADR-2",
        "Superseded by 2",
        "Invalidated by 0002-use-a-queue.md",
        "Superseded. See [the new one](/adr/0002-use-a-queue.html#decision).",
        "Replaced by https://example.com/acme/api/blob/main/docs/adr/0002-use-a-queue.md",
        "Superseded by [ADR 2](0002-its-name-before-a-rename.md)",
        "Superseded by [ADR 3](0003-use-a-queue.md)",
        "Superseded by [the queue][new]\n\n[new]: ./0002-use-a-queue.md",
    ],
)
def test_the_old_record_names_its_successor(repo, words):
    repo.adr(OLD, words, title="Use cron")
    repo.adr(NEW)
    repo.adr(THIRD, title="Use a log")
    old = repo.records()[OLD]
    assert old.status == "superseded"
    assert old.superseded_by == (NEW,)


@pytest.mark.parametrize(
    "text",
    [
        '---\nsupersedes: ["0001"]\n---\n# Queue\n',
        f"# Queue\n\n- Verdict: ready · Replaces: {OLD}\n",
        "# Queue\n\n| | |\n|-|-|\n| Supersedes | Use cron |\n",
        "# Queue\n\n## Status\n\nAccepted\n\nSupersedes:\n\n- [ADR 9](0009-gone.md)\n- [ADR 1](0001-use-cron.md)\n",
        "# Queue\n\n## Context\n\nText.\n\n## Links\n\n- Supersedes [cron](0001-use-cron.md)\n",
        "# Queue\n\n## Context\n\nOrders are lost. This ADR replaces the decision in\nADR-0001.\n",
        "# Queue\n\n## Decision\n\nIt is late. This decision supersedes ADRs 9 and 1.\n",
    ],
)
def test_only_the_successor_says_so(repo, text):
    repo.adr(OLD, title="Use cron")
    repo.write(NEW, text)
    old = repo.records()[OLD]
    assert old.status == "superseded"
    assert old.superseded_by == (NEW,)


@pytest.mark.parametrize(
    ("old_words", "new_words"),
    [
        ("> **Amended by ADR-0002.** The retries changed.", ""),
        ("", "This ADR in part supersedes [0001](0001-use-cron.md)."),
        ("", "This ADR supersedes ADR-0001's schedule."),
        ("This decision is partially superseded by ADR-0002.", ""),
    ],
)
def test_an_amended_record_stands(repo, old_words, new_words):
    repo.adr(OLD, body=f"Use cron.\n\n{old_words}")
    repo.adr(NEW, body=f"Use a queue.\n\n{new_words}")
    old = repo.records()[OLD]
    assert old.status == "accepted"
    assert old.amended_by == (NEW,)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        ("Proposed\n\nSupersedes ADR-0001", ""),
        ("Rejected\n\nSupersedes ADR-0001", ""),
        ("Accepted\n\nSupersedes ADR-0002", ""),
        ("Accepted\n\nSupersedes RFC 1", ""),
        ("Accepted\n\nSupersedes [#1](https://example.com/acme/api/pull/1)", ""),
        ("Accepted\n\nSupersedes [ADR 1](https://example.com/other/adr/0001-paint-sheds.md)", ""),
        ("Accepted\n\nReplaces: docs/adr/0001-mistyped.md", ""),
        ("Accepted", "This record does not supersede ADR-0001."),
        ("Accepted", "Decide whether this supersedes ADR-0001."),
        ("Accepted", "```\nSupersedes: ADR-0001\n```"),
    ],
)
def test_what_ends_no_record(repo, status, body):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, status, body)
    records = repo.records()
    assert records[OLD].status == "accepted"
    assert records[NEW].superseded_by == ()


def test_ending_a_successor_revives_nothing(repo):
    repo.adr(OLD)
    repo.adr(NEW, "Deprecated\n\nSupersedes ADR-0001")
    assert repo.records()[OLD].status == "superseded"


def test_a_filled_successor_field_outranks_the_status(repo):
    repo.write(OLD, "---\nstatus: active\nsuperseded_by: an-issue-elsewhere\n---\n# Cron\n")
    assert repo.records()[OLD].status == "superseded"


def test_numbers_belong_to_their_own_log(repo):
    repo.adr("billing/docs/adr/0001-use-cron.md")
    repo.adr("orders/docs/adr/0002-use-a-queue.md", "Accepted\n\nSupersedes ADR-0001")
    assert repo.records()["billing/docs/adr/0001-use-cron.md"].status == "accepted"


def test_a_repeated_number_needs_words_to_tell_it(repo):
    repo.adr(OLD, title="Cron")
    twin = repo.adr("docs/adr/0001-paint-sheds.md", title="Sheds")
    repo.adr(NEW, "Accepted\n\nSupersedes ADR-0001")
    assert all(record.status.stands for record in repo.records().values())
    repo.adr(NEW, "Accepted\n\nSupersedes [ADR-0001 on sheds]")
    assert [path for path, record in repo.records().items() if record.status.dead] == [twin]


def test_peps_and_keps(repo):
    repo.write("peps/pep-0001.rst", "PEP: 1\nTitle: Old\nStatus: Final\n")
    repo.write("peps/pep-0002.rst", "PEP: 2\nTitle: New\nStatus: Final\nReplaces: 9, 1\n")
    for name, more in (("1-old", ""), ("2-new", "replaces:\n  - /keps/sig-apps/1-old\n")):
        repo.write(f"keps/sig-apps/{name}/README.md", "# A proposal\n")
        repo.write(f"keps/sig-apps/{name}/kep.yaml", f"status: implemented\n{more}")
    records = repo.records()
    assert records["peps/pep-0001.rst"].superseded_by == ("peps/pep-0002.rst",)
    assert records["keps/sig-apps/1-old/README.md"].superseded_by == ("keps/sig-apps/2-new/README.md",)


def test_a_text_from_elsewhere_is_resolved_and_ends_nothing(repo):
    repo.adr(OLD)
    with repo.open() as library:
        plan = library.parse(f"# Queue\n\nReplaces: {OLD}\nAmends: docs/adr/gone.md\nAffects: jobs/**\n")
        assert library.get(OLD).status == "accepted"
    replaces, amends = plan.references
    assert replaces.relation is Relation.REPLACES
    assert replaces.path == OLD
    assert amends.line == 4
    assert not amends.resolved
    assert plan.affects == ("jobs/**",)


LINK = "[ADR 1](0001-use-cron.md)"


@pytest.mark.parametrize(
    "words",
    [
        f"Accepted, superseding {LINK}",
        f"Accepted, replacing {LINK}",
        f"Accepted\n\nSuperscedes -> {LINK}",
        f"Accepted\n\nSupersedes and replaces {LINK}",
        f"Accepted\n\nReplacement for {LINK}",
        f"Accepted\n\nRetires {LINK}",
        "Accepted (supersedes 0001 and parts of 0007)",
        'Accepted\n\nSupersedes "Use cron"',
    ],
)
def test_a_status_may_word_the_replacement_freely(repo, words):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, words)
    assert repo.records()[OLD].superseded_by == (NEW,)


@pytest.mark.parametrize(
    "sentence",
    [
        f"We will use a queue, superseding {LINK}.",
        f"This ADR will supersede {LINK}.",
        f"It supersedes {LINK}.",
        f"This record supersedes the approach described in {LINK}.",
        f"This decision supersedes the decision to use cron in {LINK}.",
        f"Cron is late. {LINK} is superseded by this decision.",
        f"This makes {LINK} obsolete.",
    ],
)
def test_a_sentence_may_word_the_replacement_freely(repo, sentence):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, body=sentence)
    assert repo.records()[OLD].superseded_by == (NEW,)


@pytest.mark.parametrize(
    "sentence",
    [
        f"If {LINK} is superseded by this decision, tell the team.",
        f"The schedule in {LINK} is replaced by this one.",
        f"This makes one table of {LINK} obsolete.",
        f"We thought about replacing {LINK}.",
        f"This ADR will not supersede {LINK}.",
        f"If the team would rather this supersede {LINK}, that is one field.",
        f"Some would rather this ADR supersede {LINK}.",
    ],
)
def test_a_sentence_that_only_resembles_a_replacement_ends_nothing(repo, sentence):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, body=sentence)
    assert repo.records()[OLD].status == "accepted"


@pytest.mark.parametrize(
    "words", [f"the retry section of {LINK}", f"{LINK} for batch jobs only", f"{LINK} where they conflict"]
)
def test_a_replacement_with_a_limit_is_an_amendment(repo, words):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, f"Accepted\n\nSupersedes {words}")
    old = repo.records()[OLD]
    assert old.status == "accepted"
    assert old.amended_by == (NEW,)


@pytest.mark.parametrize(
    "words",
    [
        "Superseded: 2019-12-19 by ADR-2",
        "Superseded on 3 May 2020 by ADR-2",
        "Withdrawn (superseded by ADR-2)",
        "Was accepted, now supersceded by ADR-2",
        "Superseded by ``0002-use-a-queue.md``",
    ],
)
def test_the_successor_is_found_past_a_date_or_another_status(repo, words):
    repo.adr(OLD, words, title="Use cron")
    repo.adr(NEW)
    assert repo.records()[OLD].superseded_by == (NEW,)


def test_a_stale_link_does_not_lead_to_whatever_now_has_its_number(repo):
    repo.adr(OLD, "Superseded by [0002-many-sites.md](0002-many-sites.md)", title="Use cron")
    repo.adr(NEW)
    old = repo.records()[OLD]
    assert old.status == "superseded"
    assert old.superseded_by == ()


@pytest.mark.parametrize("words", ["Archived", "Inactive", "Shelved", "Not relevant anymore"])
def test_further_words_retire_a_decision(repo, words):
    repo.adr(OLD, words)
    assert repo.records()[OLD].status == "retired"


def test_an_archived_plan_was_carried_out(repo):
    path = repo.adr("docs/plans/queue.md", "Archived")
    assert repo.records()[path].status == "accepted"


def test_a_folder_may_name_both_the_status_and_the_kind(repo):
    path = repo.adr("docs/rejected-adrs/0001-use-cron.md", "Proposed")
    assert repo.records()[path].status == "rejected"


def test_the_deprecated_directive_is_a_banner(repo):
    path = repo.write(
        "adr/0001-cron.rst", "Cron\n====\n\n.. deprecated:: 2.0\n\nStatus\n------\n\nAccepted\n"
    )
    assert repo.records()[path].status == "retired"


@pytest.mark.parametrize(
    "text",
    [
        "# Queue\n\nStatus: Accepted\nSupersedes: #1\n",
        "# Queue\n\n## Status\n\nAccepted. Supersedes #1.\n",
        "# Queue\n\n## Consequences\n\nOrders are kept. ADR 1 is now superseded.\n",
        "# Queue\n\n## Consequences\n\n- [ADR 1](0001-use-cron.md) is therefore obsolete\n",
        "# Queue\n\n## Consequences\n\n1. [ADR 1](0001-use-cron.md) no longer applies.\n",
        "# Queue\n\n## Consequences\n\nAs a result, ADR 1 is now superseded.\n",
        "# Queue\n\n## Decision\n\nThis new ADR updates and replaces ADR 1.\n",
        "# Queue\n\n## Decision\n\nWe are superseding ADR 1.\n",
        "# Queue\n\n## Status\n\nAccepted\n\nSuccessor to ADR 1\n",
    ],
)
def test_a_successor_may_be_brief(repo, text):
    repo.adr(OLD, title="Use cron")
    repo.write(NEW, text)
    assert repo.records()[OLD].superseded_by == (NEW,)


@pytest.mark.parametrize(
    "words",
    [
        "Supersedes: #3",
        "Supersedes: [#1](https://example.com/acme/api/pull/1)",
        "Accepted\n\n## Context\n\nIf ADR 1 is superseded.",
        "Accepted\n\n## Context\n\nThe timer of ADR 1 is now obsolete.",
        "Accepted\n\n## Context\n\nADR 1 is now superseded in part.",
        "Accepted\n\n## Context\n\nADR 1 no longer applies to billing.",
        "Accepted\n\n## Context\n\nDo we agree that ADR 1 is superseded?",
    ],
)
def test_an_issue_or_a_doubt_ends_nothing(repo, words):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, words)
    repo.adr(THIRD, title="Use a log")
    assert not [path for path, record in repo.records().items() if record.status.dead]


def test_a_date_may_stand_before_the_successor(repo):
    repo.write(OLD, "# Use cron\n\nSuperseded: 2019-12-19 by [ADR 2](0002-use-a-queue.md)\n")
    repo.adr(NEW)
    assert repo.records()[OLD].superseded_by == (NEW,)


@pytest.mark.parametrize("remark", ["(**superseded** — it began this work)", "(superseded by ADR-2)"])
def test_a_remark_after_a_link_is_about_the_linked_record(repo, remark):
    repo.adr(NEW)
    repo.write(THIRD, f"# Use a log\n\nStatus: Draft\n\nIt draws on\n[ADR-1](0001-use-cron.md)\n{remark}\n")
    assert repo.records()[THIRD].status == "proposed"


def test_steps_that_are_still_to_come_reject_nothing(repo):
    repo.adr(NEW, "Not implemented, not released, not adopted.")
    assert repo.records()[NEW].status == "proposed"


@pytest.mark.parametrize("words", ["Accepté\n\nRemplace", "Akzeptiert\n\nErsetzt", "Aceito\n\nSubstitui"])
def test_a_successor_in_another_language_is_not_taken_for_the_replaced(repo, words):
    repo.adr(OLD, title="Use cron")
    repo.adr(NEW, f"{words} [ADR 1](0001-use-cron.md)")
    records = repo.records()
    assert records[NEW].status == "accepted"
    assert records[OLD].superseded_by == (NEW,)


@pytest.mark.parametrize("words", ["Remplacé par", "Ersetzt durch", "Sustituido por"])
def test_the_replaced_names_its_successor_in_another_language(repo, words):
    repo.adr(OLD, f"{words} [ADR 2](0002-use-a-queue.md)", title="Use cron")
    repo.adr(NEW)
    assert repo.records()[OLD].superseded_by == (NEW,)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ('This ADR replaces the earlier decision "Run jobs with cron", which lost orders.', "superseded"),
        ("This decision supersedes *Run jobs\nwith cron*.", "superseded"),
        ("This supersedes the Run jobs with cron ADR. Orders were lost.", "superseded"),
        ('This ADR supersedes "Run jobs with cron" for invoices only.', "accepted"),
        ('This ADR supersedes "Run jobs by hand".', "accepted"),
    ],
)
def test_a_predecessor_may_be_named_by_its_title_alone(repo, words, status):
    repo.adr(OLD, title="1. Run jobs with cron")
    repo.adr(NEW, body=words)
    assert repo.records()[OLD].status == status


@pytest.mark.parametrize(
    ("chosen", "status"), [("Accepted", "accepted"), ("Accepted or Rejected", "unknown")]
)
def test_a_templates_list_of_statuses_ends_nothing(repo, chosen, status):
    hint = 'Choose one of: "Proposed", "Accepted", "Rejected", "Deprecated", "Superseded by ADRzzz", as fits.'
    repo.adr(OLD, f"> {chosen}\n>\n> {hint}")
    assert repo.records()[OLD].status == status


@pytest.mark.parametrize(("folder_name", "status"), [("done", "accepted"), ("archive", "proposed")])
def test_a_draft_is_accepted_only_by_a_folder_that_says_so(repo, folder_name, status):
    path = repo.adr(f"docs/plans/{folder_name}/queue.md", "Draft")
    assert repo.records()[path].status == status


@pytest.mark.parametrize(
    "words",
    [
        "Superseded by Use a queue",
        'Superseded by "Use a queue"',
        "Replaced by Use a queue.",
        "Superseded by Use a queue (2024-03-09)",
        "**Superseded** by Use a queue on 2024-03-09",
    ],
)
def test_a_status_may_name_the_successor_by_its_title(repo, words):
    repo.write(OLD, f"# Use cron\n\nStatus: {words}\n")
    repo.adr(NEW)
    assert repo.records()[OLD].superseded_by == (NEW,)
