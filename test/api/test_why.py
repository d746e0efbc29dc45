import os
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from test.conftest import git
from test.recall.repository import adr, code, commit, move, write

FILE = "src/billing/invoice.py"
FIRST = "docs/adr/0001-count-in-cents.md"
SECOND = "docs/adr/0002-count-in-mills.md"


@pytest.fixture
def repository():
    commit({FILE: code("invoice"), "src/other.py": code("other")})
    commit({FIRST: adr("Count in cents", "We store money as whole cents.", affects="src/billing/**")})


def paths(result):
    return [decision["path"] for decision in result.json["decisions"]]


def test_a_decision_comes_with_its_reason_and_deciding_words(gstack, repository):
    (decision,) = gstack("why", FILE, "--json").json["decisions"]
    assert decision["path"] == FIRST
    assert decision["title"] == "Count in cents"
    assert decision["status"] == "accepted"
    assert decision["because"] == "affects"
    assert "We store money as whole cents." in decision["text"]


def test_record_text_is_framed_and_masked(gstack, repository):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    write({FIRST: adr(f"Use {token}", f"We sign in with {token}.\x1b[2J", affects="src/**")})
    lines = gstack("why", FILE).out.splitlines()
    assert lines[1].startswith("<stored-notes-")
    assert lines[-2].startswith("| ")
    assert lines[-1].startswith("</stored-notes-")
    for form in ([], ["--json"], ["--format", "markdown"]):
        assert token not in gstack("why", FILE, *form).out


@pytest.mark.parametrize("typed", ["invoice.py", ".", "../billing/", "./invoice.py"])
def test_paths_start_at_the_working_folder(gstack, repository, typed):
    os.chdir("src/billing")
    assert paths(gstack("why", typed, "--json")) == [FIRST]


def test_an_absolute_path_may_go_through_a_link_to_the_repository(gstack, repository, home):
    (home / "link").symlink_to(Path.cwd())
    assert paths(gstack("why", home / "link" / FILE, "--json")) == [FIRST]


def test_a_file_that_is_not_written_yet_has_its_globs(gstack, repository):
    assert paths(gstack("why", "src/billing/tax.py", "--json")) == [FIRST]


def test_an_old_name_leads_to_the_new(gstack, repository):
    move(FILE, "lib/bill.py")
    commit()
    result = gstack("why", FILE, "--json")
    assert paths(result) == [FIRST]
    assert result.json["notes"] == [f"{FILE} is now lib/bill.py."]


def test_a_file_that_nothing_governs_is_no_error(gstack, repository):
    result = gstack("why", "src/other.py")
    assert result.status == 0
    assert result.out == "Why src/other.py: nothing found in 1 record.\n"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("src/othr.py", "Did you mean src/other.py"), ("../bin", "is outside"), ("", "empty")],
)
def test_a_wrong_path_is_refused_with_the_cause(gstack, repository, typed, cause):
    result = gstack("why", typed)
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_dead_record_says_so_first_and_follows_its_successor(gstack, repository, form):
    commit(
        {SECOND: adr("Count in mills", "We store mills.").replace("- Date", f"- Replaces: {FIRST}\n- Date")}
    )
    out = gstack("why", FILE, "--format", form).out
    (line,) = [line for line in out.splitlines() if "Count in cents" in line]
    assert line.lstrip("# \\[").startswith(f"SUPERSEDED by {SECOND}")
    assert out.index("We store mills.") < out.index(line)


def test_the_limit_says_what_it_left_out(gstack, repository):
    write({SECOND: adr("Count in mills", f"See `{FILE}`.")})
    result = gstack("why", FILE, "--limit", "1", "--json")
    assert paths(result) == [FIRST]
    assert result.json["left_out"] == 1


def test_markdown_has_only_tracked_records_and_their_text_takes_no_effect(gstack, repository):
    commit({FIRST: adr("Ask @octocat <script>", "We close #12 <img src=x> for @acme/ops.", affects="src/**")})
    write({SECOND: adr("Count in mills", affects="src/**")})
    html = MarkdownIt().render(gstack("why", FILE, "--format", "markdown").out)
    assert "octocat" in html
    for unwanted in ("mills", "@octocat", "@acme", "#12", "<img", "<script"):
        assert unwanted not in html


def test_markdown_quotes_no_untracked_part_of_a_tracked_change(gstack, repository):
    commit({"openspec/changes/add-tax/proposal.md": "## Impact\n\nIt changes `src/other.py`.\n"})
    write({"openspec/changes/add-tax/design.md": f"## Decisions\n\nWe use a draft rate in `{FILE}`.\n"})
    assert "draft rate" not in gstack("why", "src/other.py", "--format", "markdown").out
    assert "add-tax" not in gstack("why", FILE, "--format", "markdown").out


def test_markdown_names_no_untracked_file_in_a_folder(gstack, repository):
    write({"src/billing/a-draft.py": ""})
    assert "a-draft" in gstack("why", "src/billing").out
    assert "a-draft" not in gstack("why", "src/billing", "--format", "markdown").out


def test_records_that_were_left_out_are_owned_up_to(gstack):
    write({FILE: "", FIRST: adr("Count in cents", affects="src/**"), SECOND: "\0\1"})
    assert "1 file could not be read" in gstack("why", FILE).out
    assert "only on records that git tracks" in gstack("why", FILE, "--format", "markdown").out


def test_a_private_record_is_not_shown(gstack, repository):
    write({FIRST: "---\nprivate: true\n---\n" + adr("Count in cents", f"See `{FILE}`.", affects="src/**")})
    assert paths(gstack("why", FILE, "--json")) == []


def test_it_answers_where_nothing_can_be_written(gstack, repository, home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("GSTACK_HOME", str(home / "file" / "gstack"))
    assert paths(gstack("why", FILE, "--json")) == [FIRST]
    assert git("status", "--porcelain") == ""


def test_it_answers_without_the_git_program(gstack, repository, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))
    result = gstack("why", FILE, "--json")
    assert paths(result) == [FIRST]
    assert "git is not on PATH" in result.json["notes"][0]
