"""Writes values as YAML that versions 1.1 and 1.2 read alike."""

import json
import re
from typing import Any

import yaml

from gstack.graph.parse import resolve

_PLAIN = re.compile(r"[A-Za-z^](?:[A-Za-z0-9_./^ '()-]|:(?=[A-Za-z.]))*(?<! )")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def inline(value: Any, *, as_json: bool = False) -> str:
    """A value on one line."""
    if not as_json and isinstance(value, dict):
        pairs = (f"{inline(key)}: {inline(child)}" for key, child in value.items())
        return "{" + ", ".join(pairs) + "}"
    if not as_json and isinstance(value, list):
        return "[" + ", ".join(inline(child) for child in value) + "]"
    if not as_json and isinstance(value, str) and _is_plain(value):
        return value
    return _UNPRINTABLE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text)) and resolve(text) == text == yaml.load(text, yaml.CSafeLoader)


def block(mapping: dict[str, Any]) -> list[str]:
    """The lines of a mapping. Lists of scalars stay on one line."""
    lines = []
    for key, value in mapping.items():
        if isinstance(value, dict) and value:
            lines += [f"{inline(key)}:", *(f"  {line}" for line in block(value))]
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            lines += [f"{inline(key)}:", *(f"  {line}" for child in value for line in item(child))]
        else:
            lines.append(f"{inline(key)}: {inline(value)}")
    return lines


def item(value: Any) -> list[str]:
    """The lines of one entry in a list."""
    first, *rest = block(value) if isinstance(value, dict) else [inline(value)]
    return [f"- {first}", *(f"  {line}" for line in rest)]


def document(mapping: dict[str, Any]) -> str:
    return "\n".join(block(mapping)) + "\n"
