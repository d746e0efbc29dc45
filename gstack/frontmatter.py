"""YAML frontmatter: cutting it off a Markdown file, reading it within limits, and writing it."""

import re
from typing import Any

import yaml

from gstack.errors import GstackError

MAX_DEPTH = 32
MAX_VALUES = 20_000  # With aliases expanded

_FENCES = re.compile(r"\A\s*?^---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)


def split(text: str) -> tuple[str | None, str]:
    """The text between the opening fences, if there are any, and the rest. Line ends must be LF."""
    match = _FENCES.match(text)
    return (match[1], text[match.end() :]) if match else (None, text)


def load(header: str, name: str, *, typed: bool = False) -> Any:
    """Parses YAML; yaml.YAMLError if it is none. Unless `typed`, `1.10`, `no` and dates stay strings."""
    try:
        _check_limits(header, name)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and so meets its own limit first
            raise _too_deep(name) from error
        raise
    return yaml.load(header, yaml.CSafeLoader if typed else yaml.CBaseLoader)


def _too_deep(name: str) -> GstackError:
    return GstackError(f"The frontmatter of {name} nests deeper than the limit of {MAX_DEPTH}. Flatten it.")


def _check_limits(header: str, name: str) -> None:
    """Walks the events, so that a few nested aliases are refused before they are built."""
    sizes: dict[str, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    values = 0
    for event in yaml.parse(header, yaml.CBaseLoader):
        if isinstance(event, yaml.AliasEvent):
            values += sizes.get(event.anchor or "", 0)
        elif isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 64
            sizes[event.anchor or ""] = size
            values += size
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values))
            sizes[event.anchor or ""] = MAX_VALUES  # An alias to an open collection never ends
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            sizes[anchor or ""] = values - start
        if len(open_collections) > MAX_DEPTH:
            raise _too_deep(name)
        if values > MAX_VALUES:
            raise GstackError(
                f"The frontmatter of {name} is over the limit of {MAX_VALUES:,} values, aliases expanded. "
                "Move the data into the body."
            )


class _Dumper(yaml.SafeDumper):
    """Quotes every string: YAML 1.1 and 1.2 readers disagree on which plain ones are numbers or dates."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style)
        for key, _ in node.value:
            if isinstance(key.value, str) and re.fullmatch(r"[a-z][a-z_-]*", key.value):
                key.style = None
        return node


_Dumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"'))


def join(header: dict[str, Any], body: str) -> str:
    dumped = yaml.dump(header, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**31)
    return f"---\n{dumped}---\n\n{body}\n"
