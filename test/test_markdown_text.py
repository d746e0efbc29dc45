import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gstack.markdown_text import as_text
from gstack.text import one_line

GAP = "\u200b"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PLACES = ["{}", "### {}", "- {}", "> {}", "| a | b |\n|---|---|\n| {} | c |", "one\n\n{}\n\ntwo"]
# What GitHub acts on in the text of a rendered page.
ACTS = r"(?i)@\w|#\d|\bgh-\d|://|www\.|:[a-z+][\w+-]*:|\b(?=\d*[a-f])[a-f\d]{7,40}\b"
SAMPLES = [
    "Ask @octocat and @acme/platform, or ops@example.com",
    "Fixes #12, acme/api#7 and GH-9 in 5dd0eaf1",
    "![pixel](https://example.com/p.png) [link](http://example.com) <https://example.com> www.example.com",
    "<img src=x onerror=alert(1)> <details><!-- hidden",
    "a | b \\| c",
    "```\n# heading\n```",
    "&#64;octocat &lt;b&gt; \\@octocat",
    "[x]: https://example.com",
    "[ ] task [^note] :tada: $x^2$ ~~gone~~ **bold** _slanted_ __init__.py",
    "1. first",
    "---",
    "C# #",
    "ends in a backslash\\",
]
PIECES = st.sampled_from([*"\\`*_[]()<>|~$&#@!:/-+=.;1a \n", "www", "amp", "http", "GH", "deadbeef"])


def shape(markdown):
    tokens = PARSER.parse(markdown)
    inline = {child.type for token in tokens for child in token.children or []}
    return [token.type for token in tokens], inline


def shown(markdown):
    return "".join(child.content for token in PARSER.parse(markdown) for child in token.children or [])


def check(text):
    for place in PLACES:
        markdown = place.format(as_text(text))
        assert shape(markdown) == shape(place.format("x"))
        assert shown(markdown).replace(GAP, "") == shown(place.format("x")).replace("x", one_line(text))
    assert not re.search(ACTS, shown(as_text(text)))


@pytest.mark.parametrize("text", SAMPLES)
def test_text_reads_the_same_and_takes_no_effect(text):
    check(text)


@given(st.lists(PIECES, min_size=1, max_size=12).map("".join).filter(str.strip))
def test_any_mix_of_signs_stays_text(text):
    check(text)


def test_a_bot_that_searches_the_raw_text_finds_no_mention():
    assert "@dependabot" not in as_text("@dependabot merge")


@pytest.mark.parametrize(
    "text", ["docs/adr/20260105-use_postgres.md", "At 10:30:00 (UTC), we start.", "設計"]
)
def test_ordinary_text_is_left_alone(text):
    assert as_text(text) == text


def test_marks_that_reorder_text_are_dropped():
    assert as_text("a\u202eb") == "ab"
