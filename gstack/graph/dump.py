"""Writes values as YAML that versions 1.1 and 1.2 read alike."""

import json
import re
from typing import Any

import yaml

from gstack.graph.events import plain_scalar

# Text without a character that means something to YAML
_PLAIN_TEXT = re.compile(r"[A-Za-z^](?:[A-Za-z0-9_./^ '()-]|:(?=[A-Za-z.]))*(?<! )")
# Characters that JSON leaves as they are, but that YAML forbids or takes for line breaks
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def document(mapping: dict[str, Any]) -> str:
    """Return the text of a YAML file."""
    return "\n".join(mapping_lines(mapping)) + "\n"


def mapping_lines(mapping: dict[str, Any]) -> list[str]:
    """Return the lines of a mapping. A list of scalars stays on one line."""
    lines = []
    for key, value in mapping.items():
        if isinstance(value, dict) and value:
            lines.append(f"{inline(key)}:")
            lines += _indented(mapping_lines(value))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            lines.append(f"{inline(key)}:")
            for entry in value:
                lines += _indented(entry_lines(entry))
        else:
            lines.append(f"{inline(key)}: {inline(value)}")
    return lines


def entry_lines(value: Any) -> list[str]:
    """Return the lines of one entry in a list, with its dash."""
    if not isinstance(value, dict):
        return [f"- {inline(value)}"]
    first, *rest = mapping_lines(value)
    return [f"- {first}", *_indented(rest)]


def inline(value: Any) -> str:
    """Return a value as YAML on one line."""
    if isinstance(value, dict):
        pairs = (f"{inline(key)}: {inline(child)}" for key, child in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(child) for child in value) + "]"
    if isinstance(value, str) and _needs_no_quotes(value):
        return value
    return inline_json(value)


def inline_json(value: Any) -> str:
    """Return a value as JSON on one line, which YAML reads as the same value."""
    written = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", written)


def _needs_no_quotes(text: str) -> bool:
    if not _PLAIN_TEXT.fullmatch(text):
        return False
    as_yaml_1_1 = yaml.load(str(text), yaml.CSafeLoader)  # libyaml takes no subclass, such as a StrEnum
    as_yaml_1_2 = plain_scalar(text)
    return bool(as_yaml_1_1 == text and as_yaml_1_2 == text)


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
