"""Logs that have no numbers, no statuses, or no folder of their own."""

import pytest

PLAIN = "# Use a queue\n\nOrders wait in a queue.\n"


@pytest.mark.parametrize(
    "path",
    [
        "platform/Accepted/Queues.md",
        "docs/architecture/queues.md",
        "docs/decisions/use-a-queue/index.md",
        "docs/decision-history/queues.md",
        "source/adrs/adr-004-queues.html.md.erb",
        "4-use-a-queue/use-a-queue.md",
    ],
)
def test_a_decision_is_found(repo, path):
    repo.adr(path)
    assert list(repo.records()) == [path]


@pytest.mark.parametrize(
    "path",
    [
        "docs/decisions/README.md",
        "source/adrs/index.html.md.erb",
        "docs/decisions/template/index.md",
        "plugin/commands/adr-draft.md",
    ],
)
def test_what_only_shows_how_to_write_one_is_not(repo, path):
    repo.adr(path)
    assert not repo.records()


def test_a_page_on_architecture_needs_more_than_a_status(repo):
    repo.write("docs/architecture/network.md", "# Network\n\nStatus: Active\n\n## Subnets\n\nTwo.\n")
    assert not repo.records()


def test_a_numbered_proposal_needs_no_status(repo):
    path = repo.write("proposals/1234-queues.md", PLAIN)
    assert list(repo.records()) == [path]


def test_a_repository_that_is_a_log_is_known_by_its_name(repo):
    numbered = repo.write("0004-queues.md", PLAIN)
    unnumbered = repo.adr("doc/queues/index.md")
    repo.write("onboarding.md", PLAIN)
    assert not repo.records()
    assert list(repo.records(project_names=frozenset({"example.com/acme/acme-adrs"}))) == [
        numbered,
        unnumbered,
    ]


def test_or_by_the_name_of_its_folder(home, at):
    log = at(home / "decision-records")
    path = log.write("0004-queues.md", PLAIN)
    assert list(log.records()) == [path]


def test_a_bold_status_may_stand_under_a_bare_label(repo):
    path = repo.write("docs/adr/0001-queue.rst", "Queue\n#####\n\nStatus\n**Draft**\n")
    assert repo.records()[path].status == "proposed"


@pytest.mark.parametrize(
    ("path", "words", "status"),
    [
        ("0001-queue.md", "Withdrawn", "retired"),
        ("0001-queue.md", "Final Comment", "proposed"),
        ("accepted/0001-queue.md", "Draft", "accepted"),
    ],
)
def test_a_status_field_may_carry_the_name_of_its_series(repo, path, words, status):
    repo.write(path, f"# Queue\n\n- XEP Status: {words}\n")
    assert repo.records()[path].status == status
