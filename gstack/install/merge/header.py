"""Frontmatter, merged by key. Entries are cut from the text, so quoting and comments stay."""

import re
import textwrap
from typing import Any, NamedTuple

import yaml

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.install.merge.lines import Merged, clash, merge_lines, split_lines

_COMMENTS = re.compile(r"\A(?: *#.*\n)+")


def merge_header(base: str, ours: str, theirs: str) -> Merged:
    texts = (base, ours, theirs)
    if base in (ours, theirs) or any(_value(text) is None for text in texts):
        return merge_lines(*texts)
    merged = _merge_collection(*texts) or merge_lines(*texts)
    return clash(ours, theirs) if merged.clean and _value(merged.text) is None else merged


def _value(text: str) -> Any:
    """None for what is not YAML, or is past the limits."""
    try:
        return frontmatter.load(text, "a skill") or {}
    except (yaml.YAMLError, GstackError):
        return None


def _compose(text: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError:  # An alias, cut off from its anchor
        return None
    return node


def _entries(text: str) -> dict[str, str] | None:
    """A block mapping by key, or a block list of scalars by value. A comment goes with what follows it."""
    node = _compose(text)
    if not isinstance(node, yaml.CollectionNode) or node.flow_style:
        return None if text else {}
    names = [key for key, _ in node.value] if isinstance(node, yaml.MappingNode) else node.value
    if not all(isinstance(name, yaml.ScalarNode) for name in names):
        return None
    lines = split_lines(text)
    starts = [0]
    for name in names[1:]:
        start = text.count("\n", 0, name.start_mark.index)
        while start > starts[-1] + 1 and lines[start - 1].startswith(" " * node.start_mark.column + "#"):
            start -= 1
        starts.append(start)
    spans = zip(names, starts, [*starts[1:], len(lines)], strict=True)
    entries = {name.value: "".join(lines[start:end]) for name, start, end in spans}
    return entries if len(entries) == len(names) else None


def _merge_collection(*texts: str) -> Merged | None:
    base, ours, theirs = map(_entries, texts)
    if base is None or ours is None or theirs is None:
        return None
    order, place = list(ours), 0
    for name in theirs:
        if name not in order:
            order.insert(place, name)
        place = order.index(name) + 1
    parts = [_merge_entry(*(side.get(name, "") for side in (base, ours, theirs))) for name in order]
    return Merged("".join(part.text for part in parts), all(part.clean for part in parts))


def _merge_entry(*entries: str) -> Merged:
    values = [_COMMENTS.sub("", entry) for entry in entries]
    above = merge_lines(*(entry.removesuffix(value) for entry, value in zip(entries, values, strict=True)))
    value = _merge_value(*values)
    return Merged(above.text + value.text, above.clean and value.clean)


def _merge_value(base: str, ours: str, theirs: str) -> Merged:
    if base in (ours, theirs):
        return merge_lines(base, ours, theirs)
    if _says_the_same(theirs, base) or _says_the_same(theirs, ours):
        return Merged(ours, True)
    if _says_the_same(ours, base):
        return Merged(theirs, True)
    return _merge_nested(base, ours, theirs) or merge_lines(base, ours, theirs)


def _says_the_same(entry: str, other: str) -> bool:
    """Whether `entry` is only `other` re-wrapped or quoted differently, so that dropping it loses nothing."""
    if entry.split() == other.split():
        return True
    value = _value(entry)
    return "#" not in entry and bool(value) and value == _value(other)


class _Nested(NamedTuple):
    key: str  # Its whole line
    collection: str  # Unindented, in block style
    margin: int


def _merge_nested(base: str, ours: str, theirs: str) -> Merged | None:
    """A key whose value is a list (merged as a set) or a mapping on both sides."""
    old, mine, new = _open(base) if base else _Nested("", "", 0), _open(ours), _open(theirs)
    if old is None or mine is None or new is None:
        return None
    key = merge_lines(old.key, mine.key, new.key)
    inner = _merge_collection(old.collection, mine.collection, new.collection)
    if inner is None or not (key.clean and inner.clean and inner.text):
        return None
    return Merged(key.text + textwrap.indent(inner.text, " " * mine.margin), True)


def _open(entry: str) -> _Nested | None:
    node = _compose(entry)
    if not isinstance(node, yaml.MappingNode):
        return None
    key, value = node.value[0]
    if not isinstance(value, yaml.CollectionNode):
        return None
    if not value.flow_style:
        cut = entry.index("\n", key.end_mark.index) + 1
        return _Nested(entry[:cut], textwrap.dedent(entry[cut:]), value.start_mark.column)
    if not isinstance(value, yaml.SequenceNode) or "#" in entry:
        return None
    items = (f"- {entry[item.start_mark.index : item.end_mark.index]}\n" for item in value.value)
    return _Nested(entry[: key.end_mark.index] + ":\n", "".join(items), key.start_mark.column + 2)
