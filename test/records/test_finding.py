"""Which files are records, and that nothing outside the tree is read."""

import os

import pytest

from gstack import config, git
from gstack.errors import GstackError
from gstack.records import finding, history, index, outline, tree

PLAIN = "# Use a queue\n\nOrders are lost.\n"
QUEUE = "docs/adr/0001-queue.md"


@pytest.mark.parametrize(
    ("path", "format_name", "status"),
    [
        ("doc/adr/0000-use-records.md", "adr", "unknown"),
        ("services/orders/docs/decisions/tests/0001-queue.rst", "adr", "unknown"),
        ("Architecture-Decision-Records/0004-use-issue-template.md", "adr", "unknown"),
        ("docs/adr/0003-queue/README.md", "adr", "unknown"),
        ("docs/architecture/adr-003-queue.md", "adr", "unknown"),
        ("openspec/changes/add-queue/proposal.md", "openspec", "proposed"),
        ("openspec/changes/archive/2024-03-09-add-queue/proposal.md", "openspec", "accepted"),
        ("openspec/specs/templates/spec.md", "openspec", "accepted"),
        ("rfcs/0001-queue.md", "rfc", "unknown"),
        ("rfcs/drafts/0001-queue.md", "rfc", "proposed"),
        ("specs/001-queue/spec.md", "spec-kit", "unknown"),
        (".specify/memory/constitution.md", "spec-kit", "accepted"),
        (".kiro/specs/queue/requirements.md", "kiro", "unknown"),
        (".cursor/plans/queue_0a1b2c3d.plan.md", "cursor", "unknown"),
        ("docs/superpowers/specs/2024-03-09-queue-design.md", "superpowers", "unknown"),
        ("docs/brainstorms/2024-03-09-queue.md", "compound-engineering", "unknown"),
        ("docs/plans/index-of-email-template.md", "plan", "unknown"),
        ("docs/plans/done/queue.md", "plan", "accepted"),
        ("docs/adr/use-a-queue.md", "adr", "unknown"),
        ("docs/brainstorms/queue.md", "compound-engineering", "unknown"),
        ("docs/solutions/queue.md", "compound-engineering", "unknown"),
        ("docs/solutions/bugs/queue.md", "compound-engineering", "unknown"),
        ("apps/vendor/docs/adr/0001-queue.md", "adr", "unknown"),
        ("apps/vendor/docs/plans/queue.md", "plan", "unknown"),
    ],
)
def test_known_places(repo, path, format_name, status):
    repo.write(path, PLAIN)
    record = repo.records()[path]
    assert record.format == format_name
    assert record.status == status


@pytest.mark.parametrize(
    "path",
    [
        "docs/adr/README.md",
        "docs/adr/template.md",
        "docs/adr/0000-Template.md",
        "docs/adr/adr-template-minimal.md",
        "docs/adr/NNNN-title.md",
        "docs/adr/templates/0001-short.md",
        "node_modules/left-pad/docs/adr/0001-pad.md",
        "apps/vendor/left-pad/docs/adr/0001-pad.md",
        "tests/fixtures/docs/adr/0001-queue.md",
        "blog/2024-03-09-queues.md",
        "db/migrations/0001-orders.md",
        "docs/upgrade-to-python-3.md",
        "openspec/changes/ORDER.md",
    ],
)
def test_what_is_no_record_even_with_a_status(repo, path):
    repo.adr(path, title="Template")
    assert repo.records() == {}


def test_a_template_is_told_by_its_blanks(repo):
    repo.adr("rfcs/RFC-0000/README.md", "Provisional", title="RFC-NNNN Title")
    assert repo.records() == {}


def test_a_record_may_keep_its_templates_name(repo):
    path = repo.adr("docs/adr/0000-adr-template.md", title="Record our decisions")
    assert list(repo.records()) == [path]


def test_a_guide_in_a_log_is_no_record(repo):
    repo.write("docs/adr/onboarding.md", PLAIN)
    named = repo.adr("docs/adr/use-a-queue.md")
    assert list(repo.records()) == [named]


@pytest.mark.parametrize(
    "path",
    [
        "docs/plans/changelog.md",
        "docs/plans/overview.md",
        "docs/adr/license.md",
        "docs/plans/queue/README.md",
    ],
)
def test_a_page_with_a_common_name_is_a_record_if_it_has_a_status(repo, path):
    repo.write(path, "# Changes\n\nDate: 2024-03-09\n\nOrders are kept.\n")
    assert repo.records() == {}
    repo.write(path, "# Add a page\n\nStatus: accepted\n")
    assert list(repo.records()) == [path]


@pytest.mark.parametrize(
    "path",
    [
        "docs/adr/writing-adrs.md",
        "docs/adr/storage/queue.md",
        "docs/adr/email-template.md",
        "docs/adr/assets/queue.md",
        "docs/designs/queue.md",
        "docs/plans/changelog.md",
        "vendor/queue/docs/adr/0001-queue.md",
    ],
)
def test_a_page_that_a_guess_leaves_out_is_named_and_can_be_listed(repo, path):
    for page in (path, "docs/adr/README.md", "docs/adr/template.md", "docs/architecture/network.md"):
        repo.write(page, PLAIN)
    with repo.open() as library:
        assert library.all() == []
        assert library.passed_over() == [path]
    repo.write(".gstack.yaml", f"records: [{path}]\n")
    with repo.open() as library:
        assert [record.path for record in library.all()] == [path]
        assert library.passed_over() == []


def test_a_private_page_that_is_left_out_is_not_named(repo):
    repo.write("docs/adr/assets/merger.md", f"---\nvisibility: private\n---\n{PLAIN}")
    hidden = repo.write("docs/adr/assets/layoffs.md", PLAIN)
    with repo.open(hidden={hidden}) as library:
        assert library.passed_over() == []


def test_any_folder_of_numbered_files_with_a_status_counts(repo):
    log = [repo.adr("choices/001-queue.md"), repo.write("choices/002-log.md", PLAIN)]
    repo.write("chapters/001-start.md", PLAIN)
    repo.write("content/2024-03-09-hello.md", "Title: Hello\nCategory: news\nStatus: draft\n")
    assert list(repo.records()) == log


def test_numbered_files_with_the_sections_of_an_adr_need_no_status(repo):
    path = repo.write("docs/why/001-queue.md", "# Queue\n\n## Context\n\n## Decision\n\n## Consequences\n")
    assert list(repo.records()) == [path]


def test_a_folder_is_one_record(repo):
    part = repo.write("openspec/changes/add-queue/specs/orders/spec.md", PLAIN)
    lead = repo.write("openspec/changes/add-queue/proposal.md", "## Why\n\nOrders are lost.\n")
    repo.write("openspec/changes/add-queue/.openspec.yaml", "created: 2024-03-09\n")
    with repo.open() as library:
        (record,) = library.all()
        assert library.owner_of(part) is record
        assert library.text_of(part) == PLAIN
    assert record.files == (lead, part)
    assert record.title == "add-queue"
    assert record.date == "2024-03-09"


def test_a_log4brains_package_governs_its_folder(repo):
    repo.write(
        ".log4brains.yml",
        "project:\n  adrFolder: ./why\n  packages:\n  - {path: ./web, adrFolder: web/why}\n",
    )
    path = repo.write("web/why/20240309-queue.md", PLAIN)
    assert repo.records()[path].affects == ("web/**",)


@pytest.mark.parametrize("place", ["repo", "folder"])
def test_ignored_files_count_only_in_the_users_plans_dir(request, place):
    project = request.getfixturevalue(place)
    config.put("plans_dir", "mine")
    project.write(".gitignore", "mine/\ntheirs/\ndocs/\n")
    project.write(".gstack.yaml", "plans_dir: theirs\nrecords: ['docs/**']\n")
    for path in ("mine/queue.md", "theirs/queue.md", QUEUE):
        project.write(path, PLAIN)
    assert list(project.records()) == ["mine/queue.md"]


def test_a_repository_can_list_and_exclude_records(repo):
    repo.write(".gstack.yaml", "records: [notes/]\nrecords_exclude: ['notes/old-*']\n")
    for path in ("notes/queue.md", "notes/old-cron.md", "notes/README.md"):
        repo.write(path, PLAIN)
    assert list(repo.records()) == ["notes/queue.md"]


def test_links_and_special_files_are_not_read(repo, home, at):
    at(home / "outside").adr("0001-secret.md")
    at(home / "outside").adr("plans/secret.md")
    repo.adr(QUEUE)
    repo.adr("lib/adr/0001-secret.md")
    repo.adr("docs/adr/0003-pipe.md")
    repo.commit()
    (repo.root / "lib/adr").rename(home / "moved")
    (repo.root / "lib/adr").symlink_to(home / "outside")
    (repo.root / "docs/plans").symlink_to(home / "outside/plans")
    (repo.root / "docs/adr/0002-link.md").symlink_to(home / "outside/0001-secret.md")
    (repo.root / "docs/adr/0003-pipe.md").unlink()
    os.mkfifo(repo.root / "docs/adr/0003-pipe.md")
    repo.write(".adr-dir", "../outside\n")
    assert list(repo.records()) == [QUEUE]
    assert set(repo.problems()) == {".adr-dir", "docs/adr/0002-link.md", "docs/adr/0003-pipe.md"}


def test_a_folder_named_tilde_is_not_the_home(repo, home, at):
    at(home).adr(QUEUE, body="Buy Zanzibar.")
    repo.adr(f"~/{QUEUE}")
    assert repo.found("zanzibar") == []


def test_only_records_files_can_be_fetched(repo):
    repo.write("secrets.md", PLAIN)
    with repo.open() as library, pytest.raises(GstackError, match="not a record's file"):
        library.text_of("secrets.md")


@pytest.mark.parametrize("place", ["repo", "folder"])
def test_another_repository_inside_this_one_is_left_alone(request, at, place):
    project = request.getfixturevalue(place)
    inner = at(project.root / "inner")
    inner.adr(QUEUE)
    inner.git("init", "-q")
    assert project.records() == {}


def test_a_home_folder_is_not_crawled(home, at):
    at(home).adr(f"project/{QUEUE}")
    plan = at(home).write("docs/plans/queue.md", PLAIN)
    assert list(at(home).records()) == [plan]


def test_records_are_found_when_git_fails(repo):
    repo.adr(QUEUE)
    (repo.root / ".git/index").write_text("damaged")
    with repo.open() as library:
        assert [record.path for record in library.all()] == [QUEUE]
        assert library.unreadable == []
        assert "git could not list" in library.limits_hit[0]


def test_an_unreadable_record_is_named_and_costs_no_other(repo):
    repo.adr(QUEUE)
    binary = repo.write("docs/adr/0002-binary.md", b"\0\1\2\3" * 50)
    huge = repo.write("docs/adr/0003-huge.md", "word " * 200_001)
    assert list(repo.records()) == [QUEUE]
    assert "binary" in repo.problems()[binary]
    assert "limit of 1,000,000 bytes" in repo.problems()[huge]


def test_a_parser_that_fails_costs_one_record(repo, monkeypatch):
    blocks = outline.blocks
    monkeypatch.setattr(outline, "blocks", lambda text, path: blocks(text, path) if path == QUEUE else 1 / 0)
    repo.adr(QUEUE)
    other = repo.adr("docs/adr/0002-odd.md")
    assert list(repo.records()) == [QUEUE]
    assert "could not be parsed" in repo.problems()[other]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_record_saved_on_windows_reads_the_same(repo, encoding):
    repo.write(QUEUE, "# Café für Gäste\r\n\r\nStatus: Rejected\r\n".encode(encoding))
    record = repo.records()[QUEUE]
    assert record.title == "Café für Gäste"
    assert record.status == "rejected"


@pytest.mark.parametrize(("module", "limit"), [(index, "MAX_RECORDS"), (finding, "MAX_CANDIDATES")])
def test_a_limit_on_records_is_reported(repo, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    for number in range(1, 4):
        repo.adr(f"docs/adr/000{number}-queue.md")
    with repo.open() as library:
        assert len(library.all()) == 2
        assert "Only 2 of 3" in library.limits_hit[0]


def test_a_walk_is_bounded(folder, monkeypatch):
    monkeypatch.setattr(tree, "MAX_WALKED", 2)
    folder.adr(QUEUE)
    with folder.open() as library:
        assert library.all() == []
        assert "stopped after 2 files" in library.limits_hit[0]


def test_an_undated_record_has_the_day_of_its_first_commit(repo):
    repo.adr("docs/adr/0001-first-name.md")
    assert repo.records()["docs/adr/0001-first-name.md"].date == ""
    repo.commit("2021-05-06")
    repo.git("mv", "docs/adr/0001-first-name.md", QUEUE)
    repo.commit("2022-01-01")
    repo.adr(QUEUE, "Deprecated")
    repo.commit("2023-01-01")
    assert repo.records()[QUEUE].date == "2021-05-06"
    assert repo.records()[QUEUE].tracked


@pytest.fixture
def slow_git(repo, monkeypatch):
    """Commits an undated record. Returns a list, for each item of which git once fails to give dates."""
    repo.adr(QUEUE)
    repo.commit("2021-05-06")
    failures, first_days = [], history.first_days

    def fail_or_answer(root, *arguments):
        if failures:
            raise git.GitError(root, failures.pop())
        return first_days(root, *arguments)

    monkeypatch.setattr(history, "first_days", fail_or_answer)
    return failures


def test_git_is_asked_again_after_it_was_slow(repo, slow_git):
    slow_git.append("It was slow.")
    with repo.open() as library:
        assert library.get(QUEUE).date == ""
        assert library.limits_hit == ["git gave no date for 1 record: It was slow."]
    with repo.open() as library:
        assert library.get(QUEUE).date == "2021-05-06"
        assert library.limits_hit == []


def test_a_history_that_is_always_slow_is_not_waited_for_each_time(repo, slow_git, monkeypatch):
    slow_git += ["It was slow."] * 2
    for _ in range(3):
        with repo.open() as library:
            assert library.limits_hit == ["git gave no date for 1 record: It was slow."]
    later = index.time.time() + index.RETRY_SECONDS
    monkeypatch.setattr(index.time, "time", lambda: later)
    assert repo.records()[QUEUE].date == "2021-05-06"


def test_a_record_that_is_searched_only_in_part_is_reported_each_time(repo, monkeypatch):
    monkeypatch.setattr(index, "MAX_INDEXED", 100)
    repo.write("openspec/changes/queue/proposal.md", PLAIN * 5)
    for _ in range(2):
        with repo.open() as library:
            (gap,) = library.gaps
        assert "first 100 characters" in gap.sentence
        assert "openspec/changes/queue/" in gap.remedy
    repo.write("openspec/changes/queue/proposal.md", PLAIN)
    with repo.open() as library:
        assert library.gaps == []


def test_a_shallow_clone_invents_no_date(repo, home, at):
    repo.adr(QUEUE)
    repo.commit("2021-05-06")
    repo.write("other.txt", "later")
    repo.commit("2023-01-01")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), home / "clone")
    clone = at(home / "clone")
    assert clone.records()[QUEUE].date == ""
    clone.git("fetch", "-q", "--unshallow")
    assert clone.records()[QUEUE].date == "2021-05-06"


def test_files_that_count_up_behind_the_same_letters_are_a_log(repo):
    paths = [repo.write(f"APE{number}.rst", "Title\n-----\n\nstatus: Accepted\n") for number in (1, 2, 10)]
    for name in ("http2", "step1", "step2", "step3"):
        repo.write(f"{name}.md", "# Notes\n\nStatus: Done\n")
    assert set(repo.records()) == set(paths)


def test_a_numbered_folder_may_be_led_by_its_proposal(repo):
    lead = repo.write("slep006/proposal.rst", "Routing\n=======\n\n:Status: Accepted\n")
    part = repo.write("slep006/other.rst", "Other ways\n==========\n")
    assert repo.records()[lead].files == (lead, part)


def test_a_proposal_with_no_status_is_a_record_beside_those_that_have_one(repo):
    repo.write("slep006/proposal.rst", "Routing\n=======\n\n:Status: Accepted\n")
    early = repo.write("slep001/proposal.rst", "Targets\n=======\n")
    assert repo.records()[early].status == "unknown"


@pytest.mark.parametrize("top", ["app[1]", ":app", "a*"])
def test_git_dates_a_record_whatever_its_folder_is_called(repo, top):
    path = repo.adr(f"{top}/adr/0001-use-cron.md")
    repo.commit("2024-03-09")
    assert repo.records()[path].date == "2024-03-09"
