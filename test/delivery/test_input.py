"""Files as people save them, and files that are no plan."""

import codecs
import resource
import subprocess
from pathlib import Path

import chardet
import pytest

from gstack import files, plan
from test.fakes.brains import Builtin
from test.fakes.fixtures import PLAN, SLUG, VERIFIED, state_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_encoding_gives_the_same_page(save, encoding, line_end):
    data = f"---\ntags: [café]\n---\n{PLAN}".replace("\n", line_end).encode(encoding)
    assert state_of(save(data, feature=None)) == VERIFIED
    page = Builtin().page(SLUG)
    assert page["text"] == PLAN.strip()
    assert page["tags"] == ["eng-review", "rate-limits", "café"]


BOMB = (
    "---\na0: &a0 [x, x]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
    + "---\nx"
)
REFUSED = {
    "empty": (b"", "empty"),
    "blank": (" \n\t\u200b\n", "empty"),
    "only a BOM": (b"\xef\xbb\xbf\r\n", "empty"),
    "only frontmatter": ("---\ntitle: A\n---\n", "empty"),
    "image": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
    "a NUL": (PLAN * 50 + "\0", "binary"),
    "a long tag": (f"---\ntags: [{'a' * 301}]\n---\nx", "300 characters"),
    "large": ("word " * 1_000_001, "5,000,000"),
    "huge": ("word " * 3_000_000, "5,000,000"),
    "deep": ("---\na: " + "[" * 5000 + "]" * 5000 + "\n---\nx", "deeper"),
    "aliases": (BOMB, "aliases"),
    "unreadable frontmatter": ("---\ntitle: A\ntags: [a]\nsome words\n---\nx", "line 4"),
    "a stray byte": (PLAN.encode() + b"it\x92s", "line 8"),
    "a loop": ("---\na: &a [*a]\n---\nx", "aliases"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_input_changes_nothing(save, gstack, case):
    save()
    data, cause = REFUSED[case]
    for feature in ("Rate limits", "New"):
        result = save(data, feature=feature)
        assert result["exit"] == 1
        assert result["status"] == "failed"
        assert cause in result["stderr"]
    assert len(gstack("list", "--json").json) == 1
    assert gstack("outbox", "list", "--json").json == []
    assert Builtin().page(SLUG)["text"] == PLAN.strip()


@pytest.mark.parametrize(
    "text",
    [
        "---\n\nStatus: draft: unread\n\n---\n\n# A",
        "---\nJust a sentence.\n---\nB",
        "---\n\n# Title\n\nOwner: me\n\n---\n\nC",
        "---\nnever closed: true\n\nD",
    ],
)
def test_a_leading_rule_is_not_frontmatter(text):
    assert plan.parse(text) == ({}, text)


@pytest.mark.parametrize(
    "header", ["---\ntitle: a: b\n{}\n---", "---\n{}\n...", "<!-- a -->\n\n---\n{}\n---"]
)
def test_a_slip_in_the_frontmatter_does_not_publish_a_private_plan(header):
    assert plan.parse(header.format("visibility: private") + "\n\nx").visibility == "private"


def test_pasted_terminal_output_is_text(save, gstack):
    text = "\x1b[32mPASSED\x1b[0m test_a\n" * 20
    assert state_of(save(text)) == VERIFIED
    assert gstack("get", SLUG).out.endswith(text)


@pytest.mark.parametrize(
    ("name", "text", "slug"),
    [
        ("a.md", "```\n# not a heading\n```\n\n# The `C++` *SDK*\n", "the-c-plus-plus-sdk"),
        ("a.md", "Setext title\n===\n", "setext-title"),
        ("a.md", "# Eng Review: Webhooks\n", "webhooks"),
        ("dock-times.md", "# Plan\n", "dock-times"),
        ("plan.md", "# Implementation plan\n", None),
    ],
)
def test_the_feature_comes_from_a_heading_that_says_something(gstack, name, text, slug):
    Path(name).write_text(text)
    result = gstack("save", name, "--skill", "plan-eng-review", "--json")
    assert (result.status, result.json.get("slug")) == ((0, f"eng-reviews/{slug}") if slug else (2, None))


def test_usage_errors_name_the_cause(gstack):
    assert "Did you mean 'plan-eng-review'?" in gstack("save", "-", "--skill", "plan-eng-reveiw").err
    assert gstack("save", "-", "--skill", "retro", "--feature", " ", stdin="x").status == 2
    missing = gstack("save", "no such.md", "--skill", "retro", "--json")
    assert missing.status == 1
    assert missing.json["status"] == "failed"
    assert "no such.md: No such file" in missing.err


def test_state_that_cannot_be_written_says_where_the_plan_is(gstack, monkeypatch):
    Path("a.md").write_text(PLAN)
    monkeypatch.setenv("GSTACK_HOME", str(Path("a.md/state").absolute()))
    result = gstack("save", "a.md", "--skill", "retro")
    assert result.status == 1
    assert result.err.count("\n") == 1
    assert "The plan is still in a.md" in result.err


def test_a_full_disk_loses_nothing(save, gstack):
    save()
    Path("big.md").write_text("A line of a long plan.\n" * 100_000)
    done = subprocess.run(
        ["gstack", "save", "big.md", "--skill", "plan-eng-review", "--feature", "Rate limits"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "The plan is still in big.md" in done.stderr
    assert gstack("get", SLUG, "--json").json["body"] == PLAN.strip()


@pytest.mark.parametrize(
    "heading",
    [
        "Problem Statement",
        "1. Executive Summary",
        "🎯 Goals & Non-Goals",
        "TL;DR",
        "Context and Problem Statement",
        "Plan v2",
    ],
)
def test_a_generic_heading_names_no_feature(heading):
    assert not plan.says_something(heading)


@pytest.mark.parametrize(
    "heading", ["Bank statement import", "2FA", "Problem reports", "404", "計画の上限", "Status page"]
)
def test_a_heading_with_a_subject_names_a_feature(heading):
    assert plan.says_something(heading)


def test_a_colon_in_the_title_loses_no_tags(save):
    assert (
        save("---\ntitle: Queues: why\nTags: #a #b\n---\nText.", feature=None)["slug"]
        == "eng-reviews/queues-why"
    )
    assert Builtin().page("eng-reviews/queues-why")["tags"][-2:] == ["a", "b"]


def test_a_missing_folder_of_skills_stops_no_save(save, gstack):
    gstack("config", "set", "skill_dirs", "~/unmounted")
    assert save()["status"] == "verified"
    assert gstack("context", "limits", "--skill", "plan-eng-review").status == 0
    assert "unmounted, which is no folder" in gstack("save", "-", "--skill", "mine", stdin="x").err


def test_a_stored_text_with_unreadable_frontmatter_still_opens():
    text = "---\ntitle: A\ntags: [a]\nsome words\n---\nx"
    assert plan.parse(text).body == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "koi8-r"])
def test_the_unpublished_detector_agrees_with_chardets_public_one(encoding):
    """Whoever raises chardet's version learns here if the two have come apart."""
    data = "Мы храним сессии в памяти шлюза, чтобы база данных не мешала запросам.".encode(encoding)
    public = chardet.detect(data, include_encodings=files.ENCODINGS)["encoding"]
    assert codecs.lookup(files.encoding_of(data, "a plan")).name == codecs.lookup(public).name
