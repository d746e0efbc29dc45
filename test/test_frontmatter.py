"""Frontmatter as people type it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstack import frontmatter
from gstack.errors import GstackError


def fields(header):
    document = frontmatter.read(f"---\n{header}\n---\nBody\n", "a.md")
    assert document.body == "Body\n"
    return document.fields


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("title: Queues: why", "Queues: why"),
        ("title: Queues:", "Queues:"),
        ("title:\tQueues", "Queues"),
        ("title:Queues", "Queues"),
        ("title：Queues", "Queues"),
        ("title:\xa0Queues", "Queues"),
        ("Title : Queues", "Queues"),
        ("\ttitle: Queues", "Queues"),
        (" title: Queues", "Queues"),
        ("title: “Queues: why”", "Queues: why"),
        ("title: ‘Queues’", "Queues"),
        ("title: 'It's late'", "It's late"),
        ('title: "Fast" queues', '"Fast" queues'),
        ('title: "C:\\plans"', "C:\\plans"),
        ("title: [WIP] Queues", "[WIP] Queues"),
        ("title: `queue` limits", "`queue` limits"),
        ("title: *Really* fast", "*Really* fast"),
        ("title: @mentions", "@mentions"),
        ("title: Fix #12 first", "Fix #12 first"),
        ("title: Queues  # a comment", "Queues"),
        ('title: "Queues # why"', "Queues # why"),
        ("title: >-\n  Queues:\n  #why", "Queues: #why"),
        ("title: Queues\n  and why", "Queues and why"),
    ],
)
def test_a_title_is_what_the_writer_meant(line, title):
    assert fields(f"{line}\ntags: [a]") == {"title": title, "tags": ["a"]}


@pytest.mark.parametrize(
    "line",
    [
        *("tags: #a #b", "tags: a b", "tags: a; b", "tags: a, b,", "tags: a #b", "tags: #a, #b", "tags:a,b"),
        *("Tags: a, b", "tag: a, b", "TAGS: [a, b]", "tag: a\ntags: b", "tags: a\ntags: b", "tags: a、b"),
        *("tags: [#a, #b]", "tags: [a; b]", "tags: [a, b", "tags: [“a”, “b”]", "tags: [a, b]  # both"),
        *('tags: "a", "b"', 'tags: "a, b"', 'tags: ["#a", "#b"]', "tags: [[a]], [[b]]", "tags: [a,\n  b]"),
        *("tags:\n\t- a\n\t- b", "tags:\n- #a\n- #b", "tags:\n  - a\n - b", "tags:\n  * a\n  * b"),
        *("tags:\n  -a\n  -b", "tags:\n  #a #b", "tags:\n  a, b", "\ttags: a b"),
    ],
)
@pytest.mark.parametrize("title", ["Queues", "Queues: why"])
def test_tags_are_what_the_writer_meant(title, line):
    assert fields(f"title: {title}\n{line}") == {"title": title, "tags": ["a", "b"]}


@pytest.mark.parametrize("value", ["rate limits, c#", "[rate limits, c#]", '"rate limits" c#'])
def test_a_tag_may_have_a_space(value):
    assert fields(f"tags: {value}") == {"tags": ["rate limits", "c#"]}


def test_a_slip_leaves_the_other_fields_as_they_are():
    header = "status: accepted: twice\nowner:\n\tname: Ann\n\tteams: [a,\n\t  b]\nnote: |\n  x: y: z"
    expected = {
        "status": "accepted: twice",
        "owner": {"name": "Ann", "teams": ["a", "b"]},
        "note": "x: y: z\n",
    }
    assert fields(header) == expected


@pytest.mark.parametrize("closing", ["...", "----", "—"])
def test_a_closing_rule_may_be_mistyped(closing):
    assert frontmatter.read(f"---\ntitle: A\n{closing}\nBody", "a.md") == ({"title": "A"}, "Body")


def test_what_cannot_be_understood_is_refused_with_its_line():
    with pytest.raises(GstackError, match=r"a\.md, line 4: the frontmatter cannot be read \(.*':'"):
        fields("title: A\ntags: [a]\njust some words\nowner: Ann")


WORDS = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)


@given(WORDS, st.lists(WORDS.filter(lambda tag: not tag.startswith("#")), max_size=3), WORDS)
def test_what_gstack_writes_comes_back_the_same(title, tags, other):
    header = {"title": title, "tags": tags, "own": {"tags": other}}
    assert frontmatter.read(frontmatter.join(header, "Body"), "a.md").fields == header


@given(
    st.lists(st.sampled_from([*":#-[]{}\"'“\t\n\n ,&*!|>?", "title: ", "tags:", "a", "\n  "]), max_size=25)
)
def test_any_header_is_read_or_refused_with_a_line(pieces):
    try:
        assert frontmatter.read(f"---\n{''.join(pieces)}\n---\nBody", "a.md").body.endswith("Body")
    except GstackError as error:
        assert "a.md" in str(error)
