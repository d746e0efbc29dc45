from pathlib import Path

import pytest

from gstack.recall.problems import find_problems
from gstack.records.library import open_library
from test.conftest import git
from test.recall.repository import adr, code, commit, move, write

OLD = "docs/adr/0001-use-mysql.md"
NEW = "docs/adr/0002-use-postgres.md"
REJECTED = "docs/adr/0003-use-kafka.md"
RECORDS = {
    OLD: adr("Use MySQL", status="Superseded by ADR-0002"),
    NEW: adr("Use Postgres"),
    REJECTED: adr("Use Kafka", status="Rejected"),
}


@pytest.fixture
def shop():
    """Start in an empty folder, and not in the repository that the other tests here share."""


@pytest.fixture
def repository():
    commit(RECORDS | {f"src/{name}.py": code(name) for name in ("billing", "legacy", "kept")})
    move("src/billing.py", "src/invoices.py")
    git("rm", "-q", "src/legacy.py")
    commit()


def problems(body, path="docs/plans/plan.md", **options):
    with open_library(Path.cwd()) as library:
        return find_problems(library, f"# A plan\n\n{body}\n", path, **options)


def kinds(body, **options):
    return [problem.kind for problem in problems(body, **options)]


def test_a_renamed_file_is_reported_once_with_its_line_and_new_name(repository):
    (problem,) = problems("First read on.\nThen edit `src/billing.py`.\n\nAnd test src/billing.py.")
    assert problem.kind == "moved-path"
    assert problem.line == 4
    assert "It is now src/invoices.py" in problem.message


def test_a_chain_of_renames_is_followed_into_the_working_tree(repository):
    move("src/invoices.py", "lib/money.py")
    assert "It is now lib/money.py" in problems("Edit src/billing.py.")[0].message


@pytest.mark.parametrize(
    "body",
    [
        "Add a retry to `src/legacy.py`.",
        "Remove the flag from `src/legacy.py`.",
        "Create a helper and call it from src/legacy.py:40.",
        "- Modify: `src/legacy.py:10-20`",
        "- **src/legacy.py**: add a cache",
        "- `src/legacy.py` - remove the unused import",
        "See [the client](../../src/legacy.py).",
        "| File | Change |\n|---|---|\n| `src/legacy.py` | Add a timeout |",
        "## Add caching\n\nThe cache goes in front of `src\\legacy.py`.",
        "Delete `src/kept.py`. Then edit `src/legacy.py`.",
    ],
)
def test_leaning_on_a_deleted_file_is_a_problem(repository, body):
    assert kinds(body) == ["moved-path"]


@pytest.mark.parametrize(
    "body",
    [
        "Edit `src/kept.py` and `src/never.py`.",
        "- Create: `src/legacy.py`\n- Then test `src/legacy.py`.",
        "Add a new file `src/legacy.py`.",
        "`src/legacy.py` (new) holds the client.",
        "Delete `src/kept.py`, `src/other.py` and `src/legacy.py`.",
        "Rename `src/billing.py` to something shorter.",
        "Move the client from `src/kept.py` to `src/legacy.py`.",
        "`src/billing.py`, which is `src/invoices.py` today, has the totals.",
        "`src/legacy.py` was removed last year.",
        "The client used to live in `src/legacy.py`.",
        "Files to delete:\n\n- `src/legacy.py`",
        "## New files\n\n- `src/legacy.py`: the client",
        "| File | Action |\n|---|---|\n| `src/legacy.py` | Delete |",
        "```\npytest src/legacy.py\n```",
        "<!-- Edit src/legacy.py -->",
        "Edit ~~src/legacy.py~~ the client.",
        "See https://github.com/acme/project/blob/v1/src/legacy.py for the client.",
        "Edit `../../../../etc/legacy.py` and `/etc/passwd`.",
    ],
)
def test_a_plan_that_knows_of_the_change_has_no_problem(repository, body):
    assert kinds(body) == []


def test_a_file_that_is_back_or_is_now_ignored_is_no_problem(repository):
    write({"src/billing.py": "x = 1\n", ".gitignore": "legacy.py\n"})
    assert kinds("Edit `src/billing.py` and `src/legacy.py`.") == []


def test_a_path_that_fits_a_package_is_no_problem(repository):
    commit({"packages/api/src/legacy.py": code("api")})
    assert kinds("Edit `src/legacy.py` in the API.") == []


def test_a_plan_that_came_with_the_deletion_is_no_problem(repository):
    git("rm", "-q", "src/kept.py")
    commit({"docs/plans/plan.md": "# A plan\n\nThe trouble is in `src/kept.py`.\n"})
    assert kinds("The trouble is in `src/kept.py`.") == []


def test_a_file_in_a_folder_that_became_a_submodule_is_no_problem(repository):
    head = git("rev-parse", "HEAD")
    git("rm", "-qr", "src")
    git("update-index", "--add", "--cacheinfo", f"160000,{head},src")
    assert kinds("Edit `src/legacy.py`.") == []


def test_a_file_of_another_branch_is_no_problem(repository):
    git("switch", "-qc", "side")
    commit({"src/side.py": code("side")})
    git("switch", "-q", "main")
    assert kinds("Edit `src/side.py`.") == []


@pytest.mark.parametrize(
    "body",
    [
        "Per ADR-0001, orders go in MySQL.",
        "Orders go in MySQL (ADR 1).",
        "This follows [the database decision](../adr/0001-use-mysql.md).",
        f"As decided in `{OLD}`, bad orders are rejected.",
        "We replace the cache, following ADR-0001.",
        f"- Amends: {OLD}",
    ],
)
def test_leaning_on_a_dead_record_is_a_problem_that_names_its_successor(repository, body):
    (problem,) = problems(body)
    assert problem.kind == "dead-reference"
    assert problem.line == 3
    assert problem.message.startswith(f"The plan leans on a superseded record, {OLD}. Read {NEW}")


@pytest.mark.parametrize(
    "body",
    [
        "Per ADR-0002, orders go in Postgres.",
        f"- Replaces: {OLD}\n\nPer ADR-0001, orders go in MySQL.",
        "ADR-0001 chose MySQL, and ADR-0002 chose Postgres.",
        "We previously followed ADR-0001.",
        "Per ADR-0001 (superseded), orders went in MySQL.",
        "Kafka was turned down in ADR-0003.",
        "We do not follow ADR-0003.",
        "Relates to:\n\n- ADR-0001: MySQL",
        "## History\n\n- ADR-0001: MySQL",
        "- Status: rejected\n\nPer ADR-0001, orders go in MySQL.",
        "See https://example.com/other/docs/adr/0001-use-redis.md and RFC 1.",
    ],
)
def test_a_dead_record_as_history_is_no_problem(repository, body):
    assert kinds(body) == []


def test_a_dead_record_has_no_problem_with_itself(repository):
    assert kinds("ADR-0003 says Kafka.", path=REJECTED) == []


def test_an_untracked_successor_is_not_published(repository):
    write({"docs/plans/draft.md": f"# Draft\n\n- Status: accepted\n- Replaces: {NEW}\n"})
    assert kinds("Per ADR-0002, we use Postgres.") == ["dead-reference"]
    assert kinds("Per ADR-0002, we use Postgres.", tracked_only=True) == []


@pytest.mark.parametrize("target", ["docs/adr/0009-use-redis.md", "ADR-0009", "[it](../adr/0009-redis.md)"])
def test_replacing_what_is_not_there_is_a_broken_link(repository, target):
    (problem,) = problems(f"- Replaces: {target}")
    assert problem.kind == "broken-link"
    assert problem.line == 3


@pytest.mark.parametrize(
    "target", [NEW, "ADR-2", "nothing", "the nightly job", "https://example.com/a.md", "#12", "src/kept.py"]
)
def test_replacing_a_record_or_no_record_at_all_is_no_problem(repository, target):
    assert kinds(f"- Replaces: {target}") == []


def test_without_git_the_records_still_prove_problems():
    write(RECORDS)
    assert kinds("Per ADR-0001, edit `src/legacy.py`.", path="") == ["dead-reference"]


def test_a_file_that_git_was_not_told_had_moved_is_not_called_deleted(gstack):
    commit({"jobs/old.py": code("old")})
    Path("jobs/old.py").rename("jobs/new.py")
    plan = "Edit `jobs/old.py`."
    (problem,) = gstack("check", "-", "--json", stdin=plan).json["problems"]
    assert "jobs/new.py" in problem["message"]
    assert "new" not in gstack("check", "-", "--format", "markdown", stdin=plan).out
