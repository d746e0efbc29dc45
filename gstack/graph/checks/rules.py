"""The vocabulary that document formats are written in. Each function here builds a rule for one value."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from gstack.graph.codes import Code
from gstack.graph.faults import Fault, listed, quoted, suggestion
from gstack.graph.node import Node


class Complaint(NamedTuple):
    node: Node
    message: str


Rule = Callable[[Node, str], Iterator[Complaint]]  # Takes a value, and what messages should call it


def apply(rule: Rule, document: Node, name: str, code: Code = Code.SCHEMA_INVALID) -> list[Fault]:
    """Return the document's faults, and mark each bad value so that later checks pass over it."""
    complaints = list(rule(document, name))
    for complaint in complaints:
        complaint.node.valid = False
    return [complaint.node.fault(code, complaint.message) for complaint in complaints]


def satisfying(accepts: Callable[[Any], bool], wanted: str) -> Rule:
    """Return the rule for a value that passes a test. `wanted` says in words what passes."""

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        if not accepts(node.value):
            yield Complaint(node, f"{name} must be {wanted}, not {_described(node.value)}.")

    return rule


ANYTHING = satisfying(lambda _: True, "any value")
BOOLEAN = satisfying(
    lambda found: isinstance(found, bool), "true or false (in YAML 1.2, yes and no are text)"
)
_MAPPING = satisfying(lambda found: isinstance(found, dict), "a mapping")
_LIST = satisfying(lambda found: isinstance(found, list), "a list")


def text(max_length: float = math.inf, *, may_be_empty: bool = False) -> Rule:
    """Return the rule for a string."""

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        found = node.value
        if isinstance(found, int | float):
            yield Complaint(node, f"{name} must be text, not {_described(found)}. Put it in quotes.")
        elif not isinstance(found, str) or (found == "" and not may_be_empty):
            yield Complaint(node, f"{name} must be text, not {_described(found)}.")
        elif len(found) > max_length:
            message = f"{name} has {len(found):,} characters, and the limit is {max_length:,}. Shorten it."
            yield Complaint(node, message)

    return rule


def matching(pattern: str, wanted: str, max_length: float = math.inf) -> Rule:
    """Return the rule for a string that matches a pattern. `wanted` says in words what matches."""
    short_enough = text(max_length, may_be_empty=True)

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        if isinstance(node.value, str) and re.fullmatch(pattern, node.value, re.DOTALL):
            yield from short_enough(node, name)
        else:
            yield Complaint(node, f"{name} must be {wanted}, not {_described(node.value)}.")

    return rule


def one_of(*choices: str) -> Rule:
    """Return the rule for a string that is one of these."""

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        if node.value not in choices:
            advice = suggestion(node.text, choices)
            yield Complaint(node, f"{name} cannot be {_described(node.value)}. {advice}")

    return rule


def list_of(entry_rule: Rule, *, may_be_empty: bool = True, distinct: bool = False) -> Rule:
    """Return the rule for a list. If `distinct`, no string may be in it twice."""

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        yield from _LIST(node, name)
        if node.value == [] and not may_be_empty:
            yield Complaint(node, f"{name} is empty. Give it an entry.")
        seen = set()
        for entry in node.items:
            yield from entry_rule(entry, f"An entry of {name}")
            if distinct and entry.text and entry.text in seen:
                yield Complaint(entry, f"{name} lists {quoted(entry.text)} twice. Keep one.")
            seen.add(entry.text)

    return rule


def map_of(key_rule: Rule, value_rule: Rule) -> Rule:
    """Return the rule for a mapping that has at least one key, and whose keys are the author's choice."""

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        yield from _MAPPING(node, name)
        if node.value == {}:
            yield Complaint(node, f"{name} is empty. Give it an entry.")
        for key, child in node.fields.items():
            yield from key_rule(Node(node.file, child.head.line, key), f"A key of {name}")
            yield from value_rule(child, quoted(key))

    return rule


def record(fields: Mapping[str, Rule], *, closed: bool = True) -> Rule:
    """Return the rule for a mapping with these fields, of which those that end in `*` are required.

    If it is `closed`, any other key is a fault.
    """
    field_rules = as_optional(fields)
    required = [key.rstrip("*") for key in fields if key.endswith("*")]

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        if not isinstance(node.value, dict):
            yield from _MAPPING(node, name)
            return
        for key in required:
            if key not in node.fields:
                yield Complaint(node, f"{name} has no '{key}'. Add it.")
        for key, child in node.fields.items():
            if key in field_rules:
                yield from field_rules[key](child, f"'{key}'")
            elif closed:
                advice = suggestion(key, field_rules)
                yield Complaint(child, f"{name} cannot have the key {quoted(key)}. {advice}")

    return rule


def as_optional(fields: Mapping[str, Rule]) -> dict[str, Rule]:
    """Return a record's fields under their bare names, without the `*` of those that are required."""
    return {key.rstrip("*"): rule for key, rule in fields.items()}


def variants(*, noun: str, chosen_by: str, common: dict[str, Rule], own: dict[str, dict[str, Rule]]) -> Rule:
    """Return the rule for a record of several kinds, each with its `own` fields besides the `common` ones.

    The field `chosen_by` holds the kind. While that is wrong, the fields of every kind are allowed and none
    of them is required, so that only the kind is reported.
    """
    shared = common | {f"{chosen_by}*": one_of(*own)}
    record_of_kind = {kind: record(shared | fields) for kind, fields in own.items()}
    every_field = dict(shared)
    for fields in own.values():
        every_field.update(as_optional(fields))
    record_of_unknown_kind = record(every_field)

    def title(node: Node, kind: str) -> str:
        """Return what messages call the record, such as "The action node 'build'"."""
        words = ["The"]
        if kind in own:
            words.append(kind)
        words.append(noun)
        if identity := node["id"].text or node["code"].text:
            words.append(quoted(identity))
        return " ".join(words)

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        kind = node[chosen_by].text
        if node.fields:
            name = title(node, kind)
        yield from record_of_kind.get(kind, record_of_unknown_kind)(node, name)

    return rule


def with_one_of(record_rule: Rule, *keys: str) -> Rule:
    """Return the rule for a record that must also have exactly one of these keys."""

    def rule(node: Node, name: str) -> Iterator[Complaint]:
        yield from record_rule(node, name)
        present = [key for key in keys if key in node.fields]
        if node.fields and len(present) != 1:
            yield Complaint(node, f"{name} must have exactly one of: {listed(keys)}.")

    return rule


def _described(found: object) -> str:
    """Return the words for a value that is not what a rule wants."""
    if isinstance(found, bool):
        return f"the boolean {str(found).lower()}"
    if isinstance(found, int | float):
        return f"the number {found}"
    if isinstance(found, str) and found:
        return quoted(found)
    if isinstance(found, dict):
        return "a mapping"
    if isinstance(found, list):
        return "a list"
    return "empty"
