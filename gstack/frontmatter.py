"""YAML frontmatter: cutting it off a Markdown file, reading it within limits, and writing it."""

import re
import textwrap
from typing import Any, NamedTuple

import yaml

from gstack import yaml_repair
from gstack.errors import GstackError
from gstack.wishes import wishes_privacy as wishes_privacy

MAX_DEPTH = 32
MAX_VALUES = 20_000  # With aliases expanded
MAX_REPAIRED = 20_000  # Characters. Longer frontmatter was not typed, and must be valid YAML.

_FENCES = re.compile(r"\A\s*?^---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)
_TYPED_FENCES = re.compile(r"\A\s*+---+[ \t]*\n(.*?)^(?:---+|\.\.\.|[—–][—–-]*)[ \t]*(?:\n|\Z)", re.S | re.M)
_HEADING = re.compile(r"\n\n#{1,6} .*\n\n|\A\n+#{1,6} ")
_OPENS_WITH_A_KEY = re.compile(rf"(?:#.*\n)*{yaml_repair.KEY}[ \t]*:")
_HAS_A_KEY_WE_USE = re.compile(r"(?im)^[ \t]*(title|tags?|alias(es)?)[ \t]*[:：]")
_USUAL_KEYS = {"title": "title", "tag": "tags", "tags": "tags", "alias": "aliases", "aliases": "aliases"}


class NotUnderstood(GstackError):
    """Frontmatter whose meaning cannot be made out."""


class Document(NamedTuple):
    fields: dict[str, Any]  # Every value is a string as it was typed, or a list or mapping of them
    body: str


def read(text: str, name: str) -> Document:
    """Return a Markdown file's frontmatter as its writer meant it, and the rest. Line ends must be LF.

    Text between opening rules that is no frontmatter stays in the body. NotUnderstood names the line of
    frontmatter that cannot be understood, since to go on would lose its title or tags.
    """
    match = _TYPED_FENCES.match(text)
    if not match or _HEADING.search(match[1]):  # In YAML a heading would be a comment, and so be lost
        return Document({}, text)
    try:
        fields = _load_leniently(match[1], name)
    except yaml.YAMLError as error:
        if not _HAS_A_KEY_WE_USE.search(match[1]):
            return Document({}, text)
        raise _not_understood(error, name, text.count("\n", 0, match.start(1))) from error
    if not isinstance(fields, dict):
        return Document({}, text)
    return Document(_with_usual_keys(fields), text[match.end() :])


def _load_leniently(header: str, name: str) -> Any:
    def is_valid(part: str) -> bool:
        try:
            return isinstance(load(part, name), dict)
        except yaml.YAMLError:
            return False

    if len(header) > MAX_REPAIRED:
        return load(header, name)
    lines = textwrap.dedent(header).split("\n")
    meant = "\n".join(yaml_repair.as_meant(lines))
    if not is_valid(meant) and (_OPENS_WITH_A_KEY.match(header) or _HAS_A_KEY_WE_USE.search(header)):
        meant = "\n".join(yaml_repair.made_valid(lines, is_valid))
    return load(meant, name)


def _not_understood(error: yaml.YAMLError, name: str, lines_above: int) -> NotUnderstood:
    line, cause = 0, "it holds a control character"
    if isinstance(error, yaml.MarkedYAMLError):
        is_in_token = isinstance(error, yaml.scanner.ScannerError) and error.context_mark
        mark = error.context_mark if is_in_token else error.problem_mark
        line, cause = mark.line if mark else 0, str(error.problem)
    return NotUnderstood(
        f"{name}, line {lines_above + line + 1}: the frontmatter cannot be read ({cause}). "
        "Write each line as `key: value`."
    )


def _with_usual_keys(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields with `Tags`, `tag` and their like under one name, and tags without their `#`."""
    usual: dict[str, Any] = {}
    for typed, value in fields.items():
        key = "tags" if typed.startswith(yaml_repair.TAGS) else _USUAL_KEYS.get(typed.lower(), typed)
        if key == "tags" and isinstance(value, str):
            value = _tags_in(value)
        if key == "tags" and isinstance(value, list):
            tags = [tag.removeprefix("#") if isinstance(tag, str) else tag for tag in value]
            earlier = usual.get("tags")
            value = [*earlier, *tags] if isinstance(earlier, list) else tags
        usual[key] = value
    return usual


def _tags_in(text: str) -> list[str]:
    return [tag.strip() for tag in re.split(r"[,;\n]", text) if tag.strip()]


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
