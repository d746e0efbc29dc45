"""What shows that pages are a log of decisions, whatever their folder is called."""

import pytest

PLAIN = "# Use a queue\n\nOrders wait in a queue.\n"
PROPOSAL = "# Use a queue\n\n## Problem\n\nOrders are lost.\n\n## Proposal\n\nQueue them.\n"
RUN = ("001-queues.md", "002-logs.md", "007-caches.md")


def write_run(repo, folder, text=PLAIN):
    return {repo.write(f"{folder}{name}", text) for name in RUN}


def test_a_run_behind_a_logs_prefix_may_be_spread_over_topics(repo):
    paths = {"tools/rfc-013-docker.md", "tools/rails/rfc-020-errors.md", "habits/rfc-018-openness.md"}
    for path in paths:
        repo.write(path, PLAIN)
    assert set(repo.records()) == paths


def test_notes_on_the_internets_rfcs_are_no_log(repo):
    for number in (7231, 7540, 9110):
        repo.write(f"docs/rfc{number}.md", PLAIN)
    assert not repo.records()


@pytest.mark.parametrize("readme", ["# Acme's Improvement Proposals\n", "Decision log\n============\n"])
@pytest.mark.parametrize(("top", "topic"), [("", ""), ("", "web/"), ("docs/why/", "")])
def test_a_readmes_title_names_a_log(repo, readme, top, topic):
    paths = write_run(repo, top + topic)
    assert not repo.records()
    repo.write(f"{top}README.md", readme)
    assert set(repo.records()) == paths


def test_a_folders_name_does(repo):
    paths = write_run(repo, "Platform Design Docs/")
    assert set(repo.records()) == paths


def test_a_template_does_if_it_is_for_decisions(repo):
    paths = write_run(repo, "why/")
    repo.write("why/template.md", "# Title\n\n## Symptoms\n\n## Steps\n")
    assert not repo.records()
    repo.write("why/template.md", PROPOSAL)
    assert set(repo.records()) == paths


def test_in_a_log_a_page_without_a_number_needs_a_decisions_sections(repo):
    repo.write("README.md", "# Acme RFCs\n")
    path = repo.write("web/queues.md", PROPOSAL)
    repo.write("web/errors.md", "# Errors\n\n## Problem\n\n## Solution\n")
    repo.write("web/monday.md", f"{PROPOSAL}\n## Attendees\n")
    repo.write(".github/ISSUE_TEMPLATE/idea.md", PROPOSAL)
    assert list(repo.records()) == [path]


@pytest.mark.parametrize("place", ["blog/", "release-notes/", "tutorial/", "migrations/", "meeting-notes/"])
def test_other_runs_stay_out_even_of_a_log(repo, place):
    repo.write("README.md", "# Acme RFCs\n")
    write_run(repo, place)
    assert not repo.records()


def test_so_do_the_chapters_of_its_guide(repo):
    repo.write("README.md", "# Acme RFCs\n")
    for name in ("01-start", "02-write", "03-review"):
        repo.write(f"guide/{name}.md", PLAIN)
    assert not repo.records()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_readme_saved_on_windows_names_a_log_too(repo, encoding):
    paths = write_run(repo, "")
    repo.write("README.md", "# Café RFCs\r\n".encode(encoding))
    assert set(repo.records()) == paths
