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
    """Merge three frontmatters by key, or by line if one is not YAML. A clean result is valid if they were."""
    texts = (base, ours, theirs)
    if base in (ours, theirs) or any(_value(text) is None for text in texts):
        return merge_lines(*texts)
    merged = _merge_collection(*texts) or merge_lines(*texts)
    if merged.clean and _value(merged.text) is None:
        return clash(ours, theirs)
    return merged


def _value(text: str) -> Any:
    """Return what the text means, or None if it is not YAML or is past the limits."""
    try:
        return frontmatter.load(text, "a skill") or {}
    except (yaml.YAMLError, GstackError):
        return None


def _compose(text: str) -> yaml.Node | None:
    """Return the text's syntax tree, which knows where each value stands."""
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError:  # An alias, cut off from its anchor
        return None
    return node


def _entries(text: str) -> dict[str, str] | None:
    """Cut a block mapping into its entries by key, or a block list of scalars by value.

    A comment goes with the entry below it. Return None for any other YAML, and if a name repeats.
    """
    if not text:
        return {}
    node = _compose(text)
    if not isinstance(node, yaml.CollectionNode) or node.flow_style:
        return None
    names = [key for key, _ in node.value] if isinstance(node, yaml.MappingNode) else node.value
    if not all(isinstance(name, yaml.ScalarNode) for name in names):
        return None
    lines = split_lines(text)
    comment = " " * node.start_mark.column + "#"
    starts = [0]
    for name in names[1:]:
        start = text.count("\n", 0, name.start_mark.index)
        while start > starts[-1] + 1 and lines[start - 1].startswith(comment):
            start -= 1
        starts.append(start)
    spans = zip(names, starts, [*starts[1:], len(lines)], strict=True)
    entries = {name.value: "".join(lines[start:end]) for name, start, end in spans}
    return entries if len(entries) == len(names) else None


def _merge_collection(*texts: str) -> Merged | None:
    """Merge three mappings or lists entry by entry, or return None if one cannot be cut into entries."""
    base, ours, theirs = map(_entries, texts)
    if base is None or ours is None or theirs is None:
        return None
    parts = [
        _merge_entry(base.get(name, ""), ours.get(name, ""), theirs.get(name, ""))
        for name in _merged_order(list(ours), list(theirs))
    ]
    return Merged("".join(part.text for part in parts), all(part.clean for part in parts))


def _merged_order(ours: list[str], theirs: list[str]) -> list[str]:
    """Return the user's order, with each name that only upstream has after the one that it follows there."""
    order = list(ours)
    place = 0
    for name in theirs:
        if name not in order:
            order.insert(place, name)
        place = order.index(name) + 1
    return order


def _merge_entry(*entries: str) -> Merged:
    """Merge one entry's value and the comments above it, each apart. An absent entry is empty."""
    values = [_COMMENTS.sub("", entry) for entry in entries]
    above = merge_lines(*(entry.removesuffix(value) for entry, value in zip(entries, values, strict=True)))
    value = _merge_value(*values)
    return Merged(above.text + value.text, above.clean and value.clean)


def _merge_value(base: str, ours: str, theirs: str) -> Merged:
    """Merge one entry without its comments. A change of meaning wins over a change of style."""
    if base in (ours, theirs):
        return merge_lines(base, ours, theirs)
    if _says_the_same(theirs, base) or _says_the_same(theirs, ours):
        return Merged(ours, clean=True)
    if _says_the_same(ours, base):
        return Merged(theirs, clean=True)
    return _merge_nested(base, ours, theirs) or merge_lines(base, ours, theirs)


def _says_the_same(entry: str, other: str) -> bool:
    """Return whether `entry` is only `other` re-wrapped or quoted differently, and can be dropped."""
    if entry.split() == other.split():
        return True
    value = _value(entry)
    return "#" not in entry and bool(value) and value == _value(other)


class _Nested(NamedTuple):
    """An entry whose value is a list or a mapping."""

    key: str  # Its whole line
    collection: str  # Unindented, in block style
    margin: int  # The indentation that the collection had


def _merge_nested(base: str, ours: str, theirs: str) -> Merged | None:
    """Merge a list, as a set, or a mapping. Return None for any other value, and on a clash."""
    old = _split_nested(base) if base else _Nested("", "", 0)
    mine, new = _split_nested(ours), _split_nested(theirs)
    if old is None or mine is None or new is None:
        return None
    key = merge_lines(old.key, mine.key, new.key)
    inner = _merge_collection(old.collection, mine.collection, new.collection)
    if inner is None or not (key.clean and inner.clean and inner.text):
        return None
    return Merged(key.text + textwrap.indent(inner.text, " " * mine.margin), clean=True)


def _split_nested(entry: str) -> _Nested | None:
    """Split an entry into its key and its collection, or return None if its value is neither kind."""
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
    # A list in brackets is rewritten with one item a line.
    items = (f"- {entry[item.start_mark.index : item.end_mark.index]}\n" for item in value.value)
    return _Nested(entry[: key.end_mark.index] + ":\n", "".join(items), key.start_mark.column + 2)
