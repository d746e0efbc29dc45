import json
import os
from pathlib import Path

import pytest

from gstack.errors import GstackError
from gstack.recall import governing, rules
from gstack.records.library import open_library
from test.conftest import git
from test.recall.repository import adr, code, commit, move, write

FILE = "src/billing/invoice.py"
FIRST = "docs/adr/0001-count-in-cents.md"
SECOND = "docs/adr/0002-round-half-even.md"
THIRD = "docs/adr/0003-number-invoices.md"
FOURTH = "docs/adr/0004-keep-drafts.md"


@pytest.fixture
def shop():
    """Start in an empty folder, and not in the repository that the other tests here share."""


def answer(*files, **options):
    with open_library(Path.cwd()) as library:
        return governing.Search(library, **options).about(files)


def listed(found):
    return [(each.record.path, each.because) for each in found.governing]


def reasons(*files, **options):
    return listed(answer(*files, **options))


def diff(rev=None, tracked_only=False):
    with open_library(Path.cwd()) as library:
        return governing.for_diff(library, rev, tracked_only=tracked_only)


@pytest.fixture
def four_reasons():
    commit({FILE: f"# See ADR-0003.\n{code('invoice')}", FIRST: adr("Count in cents")})
    commit(
        {
            SECOND: adr("Round half even", f"Round in `{FILE}`."),
            THIRD: adr("Number invoices"),
            FOURTH: adr("Keep drafts", affects="src/billing/**"),
        }
    )
    return [(FOURTH, "affects"), (THIRD, "cited"), (SECOND, "names"), (FIRST, "same-commit")]


def test_reasons_come_strongest_first(four_reasons):
    assert reasons(FILE) == four_reasons


def test_every_reason_follows_renames_committed_or_not(four_reasons):
    move(FILE, "lib/bill.py")
    commit()
    move("lib/bill.py", "lib/charge.py")
    commit()
    move("lib/charge.py", "lib/money.py")
    assert reasons("lib/money.py") == four_reasons


def test_a_new_file_at_an_old_path_has_none_of_its_commits(four_reasons):
    git("rm", "-q", FILE)
    commit()
    commit({FILE: code("other")})
    assert (FIRST, "same-commit") not in reasons(FILE)


def test_an_edit_to_a_record_shows_at_once(four_reasons):
    reasons(FILE)
    write({SECOND: adr("Round half even", "Round in `src/other.py`.")})
    assert (SECOND, "names") not in reasons(FILE)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'def f():\n    """Cents, as ADR 1 says."""\n'),
        ("a.ts", "const url = 'http://a'; // adr-001\n"),
        ("a.go", f"/*\n * See {FIRST}#decision\n */\n"),
        ("a.sql", "SELECT 1; -- 0001-count-in-cents\n"),
        ("a.tf", f"# https://github.com/acme/api/blob/main/{FIRST}\n"),
        ("a.html", "<p>It's</p><!-- ADR-0007, 0001 -->\n"),
        ("Dockerfile", "FROM x\r\n# ADR#1\r\n"),
    ],
)
def test_comments_cite(name, text):
    write({FIRST: adr("Count in cents"), name: text})
    assert reasons(name) == [(FIRST, "cited")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'title = "# ADR-0001"\nsample = """\n# ADR-0001\n"""\n'),
        ("a.ts", "const adr1 = '// ADR-0001';\n"),
        ("a.c", "// RFC 1, ADR-0011, ADR-1.5, issue #1, quadr-1\n"),
        ("a.sh", "# https://example.com/other/adr/0001-use-redis.md\n"),
        ("index.md", f"# ADR-0001\n\n[Cents]({FIRST})\n"),
        ("a.bin", "\0# ADR-0001"),
    ],
)
def test_code_and_other_numbers_do_not_cite(name, text):
    write({FIRST: adr("Count in cents"), name: text})
    assert reasons(name) == []


def test_a_number_means_the_nearest_log():
    own = "shop/docs/adr/0001-use-carts.md"
    write(
        {FIRST: adr("Count in cents"), own: adr("Use carts"), "shop/a.py": "# ADR-1\n", "b.py": "# ADR-1\n"}
    )
    assert reasons("shop/a.py") == [(own, "cited")]
    assert reasons("b.py") == [(FIRST, "cited")]


@pytest.mark.parametrize(
    "words",
    [
        f"**{FILE}:12**",
        f"[this](../../{FILE}#L3)",
        "`billing/invoice.py`",
        "invoice.py",
        "`src/billing/`",
        "src/billing/**",
        f"https://github.com/acme/project/blob/main/{FILE}",
    ],
)
def test_a_record_names_a_file_or_its_folder(words):
    write({FIRST: adr("Count in cents", f"It is done in {words}."), FILE: code("invoice")})
    assert reasons(FILE) == [(FIRST, "names")]


@pytest.mark.parametrize(
    "words",
    [
        "`src/`",
        "billing",
        "invoice.py",
        f"old/{FILE}",
        f"{FILE}c",
        f"https://github.com/a/b/blob/main/{FILE}",
    ],
)
def test_a_broad_or_doubtful_name_governs_nothing(words):
    write({FIRST: adr("Count in cents", f"It is done in {words}."), FILE: "", "src/shop/invoice.py": ""})
    assert reasons(FILE) == []


def test_a_library_is_not_taken_for_a_file_of_its_name():
    write({FIRST: adr("Edit", "We use Draft.js."), SECOND: adr("Show", "See `Draft.js`."), "ui/Draft.js": ""})
    assert reasons("ui/Draft.js") == [(SECOND, "names")]


def test_a_large_folder_counts_only_if_the_record_is_about_all_of_it():
    write({f"src/billing/{number}.py": "" for number in range(30)} | {f"{name}.py": "" for name in "abc"})
    write(
        {
            FIRST: adr("Count in cents", "This holds for `src/billing/`."),
            SECOND: adr("Round", "In `src/billing/`, we change `src/billing/2.py`."),
            THIRD: adr("Number", "We change a.py, b.py and c.py as in `src/billing/`."),
        }
    )
    assert reasons("src/billing/1.py") == [(FIRST, "names")]


def test_a_large_commit_ties_nothing_together():
    commit({FIRST: adr("Count in cents"), FILE: ""} | {f"src/{number}.py": "" for number in range(20)})
    assert reasons(FILE) == []


def test_a_change_is_found_by_its_commit_after_it_was_archived():
    commit({"openspec/changes/add-tax/proposal.md": "## Why\n\nTax is due.\n", FILE: code("invoice")})
    move("openspec/changes/add-tax", "openspec/changes/archive/2026-02-01-add-tax")
    commit({"src/other.py": code("other")})
    assert reasons(FILE) == [("openspec/changes/archive/2026-02-01-add-tax/proposal.md", "same-commit")]
    assert reasons("src/other.py") == []


def test_a_shallow_clone_does_not_take_its_first_commit_for_an_arrival(home):
    commit({FILE: code("invoice")})
    commit({FIRST: adr("Count in cents")})
    git("clone", "-q", "--depth", "1", Path.cwd().as_uri(), home / "clone")
    os.chdir(home / "clone")
    assert reasons(FILE) == []
    assert "shallow" in answer(FILE).notes[0]


def test_successors_stand_ahead_of_a_dead_record():
    write(
        {
            FIRST: adr("Count in cents", status="Superseded by ADR-0002", affects="src/**"),
            SECOND: adr("Round half even", status="Superseded by ADR-0003"),
            THIRD: adr("Number invoices"),
        }
    )
    found = answer(FILE).governing
    assert [each.record.path for each in found] == [THIRD, SECOND, FIRST]
    assert found[0].in_place_of == FIRST


def test_records_that_replace_each_other_are_each_given_once():
    write(
        {
            FIRST: adr("Count in cents", status="Superseded by ADR-0002", affects="src/**"),
            SECOND: adr("Round half even", status="Superseded by ADR-0001"),
        }
    )
    assert sorted(path for path, _ in reasons(FILE)) == [FIRST, SECOND]


def test_untracked_records_leave_no_trace_in_what_is_published():
    commit({FIRST: adr("Count in cents", affects="src/**")})
    write({"docs/plans/draft.md": f"# Draft\n\n- Status: accepted\n- Replaces: {FIRST}\n- Affects: src/**\n"})
    (only,) = answer(FILE, tracked_only=True).governing
    assert only.record.status == "accepted"
    assert only.record.superseded_by == ()


def test_stored_rules_give_the_standing_records_of_that_very_file(four_reasons):
    write(
        {
            "docs/adr/0005-by-folder.md": adr("By folder", "See `src/billing/`."),
            "docs/adr/0006-dead.md": adr("Dead", f"See `{FILE}`.", status="Rejected", affects="src/**"),
        }
    )
    with open_library(Path.cwd()) as library:
        stored = json.dumps(governing.rules(library))
    matched = rules.match(json.loads(stored), FILE, "# ADR-3, ADR-6")
    assert list(matched.items()) == four_reasons[:3]


@pytest.fixture
def branch():
    commit(
        {FIRST: adr("Count in cents", affects="src/billing/**"), SECOND: adr("Round", affects="src/tax/**")}
    )
    commit({FILE: code("invoice"), "src/tax/rate.py": code("rate"), "old.py": "# ADR-2\n"})
    git("switch", "-qc", "feature")
    commit({FILE: code("invoice") + "more = 1\n"})


def test_a_diff_leaves_out_what_the_default_branch_did_meanwhile(branch):
    git("switch", "-q", "main")
    commit({"src/tax/rate.py": "changed\n"})
    git("switch", "-q", "feature")
    assert listed(diff()) == [(FIRST, "affects")]
    assert diff("main").files == [FILE]


def test_a_diff_has_uncommitted_and_new_files_but_publishes_no_untracked_name(branch):
    write({"src/tax/rate.py": "changed\n", "notes.txt": ""})
    assert diff("HEAD").files == ["src/tax/rate.py", "notes.txt"]
    assert diff("HEAD", tracked_only=True).files == ["src/tax/rate.py"]


def test_a_deleted_file_is_governed_by_what_it_cited(branch):
    git("rm", "-q", "old.py")
    assert listed(diff("HEAD")) == [(SECOND, "cited")]


def test_a_file_that_leaves_a_governed_folder_is_governed(branch):
    move("src/tax/rate.py", "rate.py")
    assert listed(diff("HEAD")) == [(SECOND, "affects")]


def test_a_pull_request_is_compared_with_its_own_target(branch, monkeypatch):
    git("update-ref", "refs/remotes/origin/release", "HEAD")
    commit({"src/tax/rate.py": "changed\n"})
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    assert diff().files == ["src/tax/rate.py"]


@pytest.mark.parametrize(
    "rev", ["nowhere", "--output=stolen", "-p", "", "main..HEAD", "^main", "HEAD:old.py"]
)
def test_a_bad_revision_is_refused(branch, rev):
    with pytest.raises(GstackError, match="revision"):
        diff(rev)
    assert git("status", "--porcelain") == ""


@pytest.mark.parametrize("rev", [None, "origin/main", "HEAD~1"])
@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_says_how_to_get_the_history(branch, home, rev, branches):
    git("clone", "-q", "--depth", "1", branches, Path.cwd().as_uri(), home / "clone")
    os.chdir(home / "clone")
    with pytest.raises(GstackError, match="fetch-depth: 0"):
        diff(rev)


def test_a_diff_needs_a_repository():
    with pytest.raises(GstackError, match="not in a git repository"):
        diff()


def test_before_the_first_commit_every_file_is_new():
    git("init", "-q")
    write({FIRST: adr("Count in cents", affects="src/**"), FILE: ""})
    assert listed(diff()) == [(FIRST, "affects")]


@pytest.mark.parametrize("new", ["src/billing/bill.py", "src/money/invoice.py"])
@pytest.mark.parametrize("edit", ["", "more = 1\n"])
def test_every_reason_follows_a_move_that_git_was_not_told_of(four_reasons, new, edit):
    write({new: Path(FILE).read_text() + edit, "src/other.py": code("other")})
    Path(FILE).unlink()
    assert reasons(new) == four_reasons
    assert reasons("src/other.py") == []
    assert sorted(diff("HEAD").files) == [new, "src/other.py"]
    assert listed(diff("HEAD")) == four_reasons


def test_a_short_name_follows_a_folder_that_git_was_not_told_of():
    commit({FILE: code("same"), "src/billing/tax.py": code("same")})
    commit({FIRST: adr("Count in cents", "See `invoice.py`.")})
    Path("src/billing").rename("src/money")
    assert reasons("src/money/invoice.py") == [(FIRST, "names")]
    assert reasons("src/money/tax.py") == []


def test_a_copy_is_no_move(four_reasons):
    write({"copy.py": code("invoice")})
    assert reasons("copy.py") == []
    git("rm", "-q", "--cached", FILE)
    assert reasons("copy.py") == []


def test_what_is_published_does_not_name_the_untracked_end_of_a_move(four_reasons):
    Path(FILE).rename("unannounced.py")
    found = diff("HEAD", tracked_only=True)
    assert found.files == [FILE]
    assert listed(found) == four_reasons


@pytest.mark.parametrize("taken_out", ["jobs/tests/**", "jobs/tests/", "tests", "jobs/tests/t.py", "t.py"])
def test_a_file_that_a_glob_takes_out_is_not_governed_for_why_a_diff_or_the_hook(taken_out):
    file = "jobs/tests/t.py"
    record = adr("Run jobs", f"All of `jobs/` but `{file}`.", affects=f"jobs/**`, `!{taken_out}")
    commit({FIRST: record, "jobs/a.py": code("a"), file: code("t")})
    write({file: "edited = True"})
    assert reasons("jobs/a.py") == [(FIRST, "affects")]
    assert reasons(file) == []
    assert listed(diff("HEAD")) == []
    with open_library(Path.cwd()) as library:
        table = governing.rules(library)
    assert rules.match(table, file, "") == {}

    write({file: "# ADR-1"})
    assert reasons(file) == [(FIRST, "cited")]
    assert rules.match(table, file, "# ADR-1") == {FIRST: "cited"}


def test_a_move_into_or_out_of_what_a_glob_takes_out():
    record = adr("Run jobs", affects="jobs/**`, `!jobs/old.py`, `!jobs/tests/**")
    commit({FIRST: record, "jobs/a.py": code("a"), "jobs/old.py": code("old"), "jobs/tests/t.py": code("t")})
    move("jobs/a.py", "jobs/tests/a.py")
    move("jobs/old.py", "attic/old.py")
    move("jobs/tests/t.py", "jobs/t.py")
    assert reasons("jobs/tests/a.py", "attic/old.py") == []
    assert reasons("jobs/t.py") == [(FIRST, "affects")]


def test_a_glob_does_not_name_its_whole_folder():
    write({FIRST: adr("Run jobs", affects="jobs/*.py"), "jobs/a.py": "", "jobs/notes.txt": ""})
    assert reasons("jobs/a.py") == [(FIRST, "affects")]
    assert reasons("jobs/notes.txt") == []
