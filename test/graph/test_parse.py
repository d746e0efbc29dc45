from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gstack.graph import dump, ranges
from gstack.graph.edit import Editor
from gstack.graph.faults import FaultError
from gstack.graph.source import Source


def source(text, name="a.yaml"):
    return Source(Path(name).absolute(), text)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("yes", "yes"),
        ("No", "No"),
        ("on", "on"),
        ("12:30", "12:30"),
        ("2026-01-02", "2026-01-02"),
        ("1_000", "1_000"),
        ("0b1", "0b1"),
        ("=", "="),
        ("a\u2028b", "a\u2028b"),
        ("010", 10),
        ("0o10", 8),
        ("0x1F", 31),
        ("1e3", 1000.0),
        ("-.5", -0.5),
        ("TRUE", True),
        ("~", None),
        ("", None),
        ("'1'", "1"),
        ("!!str true", "true"),
        ("[\n  1,\n]", [1]),
        (r'"\ud83d\ude00"', "😀"),
        (r'"\\ud83d"', r"\ud83d"),
        (r"'\ud83d\ude00'", r"\ud83d\ude00"),
        ("x,#y #z", "x,#y"),
    ],
)
def test_scalars_have_their_yaml_1_2_types(written, value):
    assert repr(source(f"a: {written}\n").parse().plain()) == repr({"a": value})


def test_a_document_that_declares_yaml_1_1_has_its_types_and_merges():
    text = "%YAML 1.1\n---\na: &a {p: yes, q: n}\nb: {q: 010, <<: *a}\n"
    assert source(text).parse().plain() == {"a": {"p": True, "q": False}, "b": {"p": True, "q": 8}}


@pytest.mark.parametrize("value", ['"x"#b', "[x]#b", "[x,#b\n  y]", '{"x":#b\n  1}', "|#b\n  x"])
def test_a_comment_needs_a_space_before_it(value):
    with pytest.raises(FaultError, match=r":2: error parse-failed.*needs a space"):
        source(f"z: 1\na: {value}\n").parse()


def test_the_limit_on_values_counts_each_once():
    empty_lists = ",".join(["[]"] * 199_999)
    assert len(source(f"[{empty_lists}]", "a.json").parse().items) == 199_999
    with pytest.raises(FaultError, match="200,000 values"):
        source(f"[{empty_lists}, 1]", "a.json").parse()


def test_json_may_repeat_a_key_and_escape_an_emoji():
    assert source('{"a": 1, "a": "\\ud83d\\ude00"}', "a.json").parse().plain() == {"a": "😀"}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", BOMB, "200,000 values"),
        ("a.yaml", "- " * 100, "deeper"),
        ("a.json", "[" * 100_000, "deeper"),
        ("a.yaml", "&a [*a]", "anchor"),
        ("a.yaml", "[&a x" + ", *a" * 100 + "]", "99 uses"),
        ("a.json", '{"a": NaN}', "NaN"),
        ("a.json", "", "Not JSON"),
        ("a.json", "]", "closes nothing"),
    ],
    ids=range(8),
)
def test_bad_documents_are_refused_with_the_cause(name, text, cause):
    with pytest.raises(FaultError, match=f"parse-failed.*{cause}"):
        source(text, name).parse()


@given(st.text() | st.text("ayn oO:#'\"-.01\n\x85\u2028"))
def test_dumped_text_stays_text_in_both_yaml_versions(text):
    value = {"a": text, "b": [text], "c": [{"d": text}]}
    written = dump.document(value)
    assert source(written).parse().plain() == value
    assert yaml.safe_load(written) == value


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("m:\n    a: 1  # one\n# end\n", "m:\n    a: 1  # one\n    k: v\n# end\n"),
        ("m:\r\n  a: é", "m:\r\n  a: é\r\n  k: v"),
        ("m:\n  a: |\n    text\n\nz: 1\n", "m:\n  a: |\n    text\n\n  k: v\nz: 1\n"),
        ("m:\n  a:\n  - 1\nz: 1\n", "m:\n  a:\n  - 1\n  k: v\nz: 1\n"),
        ("m: { a: 😀 }  # c\n", "m: { a: 😀, k: v }  # c\n"),
        ("m: {\n  a: 1,\n}\n", "m: {\n  a: 1,\n  k: v,\n}\n"),
        ("m: {}\n", "m: {k: v}\n"),
        ("m: {k: 'old'}\n", "m: {k: 'v'}\n"),
        ("m:\n  k:\nz: 1\n", "m:\n  k: v\nz: 1\n"),
    ],
)
def test_an_edit_keeps_every_other_byte(before, after):
    editor = Editor(source(before))
    editor.put(("m",), {"k": "v"})
    assert editor.result().text == after


def test_an_edit_that_an_alias_would_spread_is_refused():
    editor = Editor(source("m: &m {a: 1}\nn: *m\n"))
    editor.put(("m",), {"k": "v"})
    with pytest.raises(FaultError, match="edit-unsafe"):
        editor.result()


@pytest.mark.parametrize(
    ("declared", "minors"),
    [
        ("^0.2.0", [2]),
        ("~0.2.6", [2]),
        ("0.2.x", [2]),
        ("0.3", [3]),
        ("^0", [1, 2, 3]),
        ("*", [1, 2, 3]),
        (">= 0.2.1 < 0.3", [2]),
        (">0.2", [3]),
        (">0.2.6", [2, 3]),
        ("<=0.2", [1, 2]),
        ("^0.0.3", []),
        ("^0.1.0 || ^0.3.0", [1, 3]),
        ("0.1.0 - 0.2", [1, 2]),
        ("v0.3.0-rc.1", [3]),
        ("latest", []),
    ],
)
def test_ranges_admit_what_npm_does(declared, minors):
    assert [n for n in (1, 2, 3) if ranges.admits(declared, ranges.Span((0, n, 0), (0, n + 1, 0)))] == minors
