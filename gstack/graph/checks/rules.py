"""The vocabulary that document formats are written in. A rule yields each bad value with a complaint."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from gstack.graph.faults import Fault, listed, quoted, suggestion
from gstack.graph.node import Node

Complaints = Iterator[tuple[Node, str]]
Rule = Callable[[Node, str], Complaints]  # Takes a value and what to call it


def apply(rule: Rule, document: Node, name: str, code: str = "schema-invalid") -> list[Fault]:
    """The document's faults. Bad values are marked, so that later checks pass over them."""
    complaints = list(rule(document, name))
    for node, _ in complaints:
        node.sound = False
    return [node.fault(code, complaint) for node, complaint in complaints]


def value(wanted: str, accepts: Callable[[Any], object]) -> Rule:
    def rule(node: Node, name: str) -> Complaints:
        if not accepts(node.value):
            yield node, f"{name} must be {wanted}, not {_described(node.value)}."

    return rule


def _described(found: object) -> str:
    if isinstance(found, bool):
        return f"the boolean {str(found).lower()}"
    if isinstance(found, int | float):
        return f"the number {found}"
    if isinstance(found, str) and found:
        return quoted(found)
    if isinstance(found, dict):
        return "a mapping"
    return "a list" if isinstance(found, list) else "empty"


def text(least: int = 0, most: float = math.inf) -> Rule:
    def rule(node: Node, name: str) -> Complaints:
        if not isinstance(node.value, str) or len(node.value) < least:
            advice = " Put it in quotes." if isinstance(node.value, int | float) else ""
            yield node, f"{name} must be text, not {_described(node.value)}.{advice}"
        elif len(node.value) > most:
            yield node, f"{name} has {len(node.value):,} characters, and the limit is {most:,}. Shorten it."

    return rule


def matching(pattern: str, wanted: str, most: float = math.inf) -> Rule:
    fits = value(wanted, lambda found: isinstance(found, str) and re.fullmatch(pattern, found, re.S))
    return lambda node, name: iter(list(fits(node, name)) or text(0, most)(node, name))


def one_of(*choices: str) -> Rule:
    def rule(node: Node, name: str) -> Complaints:
        if node.value not in choices:
            yield node, f"{name} cannot be {_described(node.value)}. {suggestion(node.text, choices)}"

    return rule


def list_of(entry: Rule, *, least: int = 0, distinct: bool = False) -> Rule:
    def rule(node: Node, name: str) -> Complaints:
        yield from value("a list", lambda found: isinstance(found, list))(node, name)
        if node.value == [] and least:
            yield node, f"{name} is empty. Give it an entry."
        seen = set()
        for child in node.items:
            yield from entry(child, f"An entry of {name}")
            if distinct and child.text and child.text in seen:
                yield child, f"{name} lists {quoted(child.text)} twice. Keep one."
            seen.add(child.text)

    return rule


def map_of(key: Rule, entry: Rule) -> Rule:
    """A mapping with keys of the author's choice, and at least one."""

    def rule(node: Node, name: str) -> Complaints:
        yield from MAPPING(node, name)
        if node.value == {}:
            yield node, f"{name} is empty. Give it an entry."
        for spelled, child in node.fields.items():
            yield from key(Node(node.file, (child.key or child).line, spelled), f"A key of {name}")
            yield from entry(child, quoted(spelled))

    return rule


def record(fields: dict[str, Rule], *, closed: bool = True) -> Rule:
    """A mapping with these fields, of which those marked `*` are required."""
    rules = {key.rstrip("*"): rule for key, rule in fields.items()}
    required = [key.rstrip("*") for key in fields if key.endswith("*")]

    def rule(node: Node, name: str) -> Complaints:
        yield from MAPPING(node, name)
        for key in required:
            if isinstance(node.value, dict) and key not in node.fields:
                yield node, f"{name} has no '{key}'. Add it."
        for key, child in node.fields.items():
            if key in rules:
                yield from rules[key](child, f"'{key}'")
            elif closed:
                yield child, f"{name} cannot have the key {quoted(key)}. {suggestion(key, rules)}"

    return rule


def variants(key: str, noun: str, common: dict[str, Rule], own: dict[str, dict[str, Rule]]) -> Rule:
    """A record whose further fields depend on the value of `key`."""
    shared = common | {f"{key}*": one_of(*own)}
    records = {kind: record(shared | fields) for kind, fields in own.items()}
    undecided = record(shared | {k.rstrip("*"): rule for more in own.values() for k, rule in more.items()})

    def rule(node: Node, name: str) -> Complaints:
        kind, identity = node[key].text, node["id"].text or node["code"].text
        words = ["The", kind if kind in own else "", noun, quoted(identity) if identity else ""]
        return records.get(kind, undecided)(node, " ".join(filter(None, words)) if node.fields else name)

    return rule


def with_one_of(rule: Rule, *keys: str) -> Rule:
    """A record that has exactly one of these keys."""

    def checked(node: Node, name: str) -> Complaints:
        yield from rule(node, name)
        if node.fields and sum(key in node.fields for key in keys) != 1:
            yield node, f"{name} must have exactly one of: {listed(keys)}."

    return checked


def is_number(found: object) -> bool:
    return type(found) is int or (type(found) is float and math.isfinite(found))


ANYTHING = value("any value", lambda _: True)
MAPPING = value("a mapping", lambda found: isinstance(found, dict))
BOOLEAN = value("true or false (in YAML 1.2, yes and no are text)", lambda found: isinstance(found, bool))
