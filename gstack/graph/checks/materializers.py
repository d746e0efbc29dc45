"""Checks materializers, which are the Actions that produce resources at run time.

One that the host runs has a contract: a JSON Schema for its input and another for its output.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gstack import secrets
from gstack.graph import formats
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, quoted
from gstack.graph.node import Node
from gstack.graph.provider import Provider
from gstack.graph.terms import Effect, Runner
from gstack.graph.tree import Tree

if TYPE_CHECKING:
    from jsonschema import ValidationError

_HOSTED_IDENTIFIERS = (formats.RESOURCE_V2, formats.HOST_ACTION_V1)
_VERSION_ENDING = re.compile(r"[./]v[1-9][0-9]*\Z")
# Agent Graph refuses unknown keywords. It knows these, besides those that jsonschema has a function for
_OTHER_KEYWORDS = [
    "$schema", "$id", "$anchor", "$dynamicAnchor", "$defs", "$comment", "$vocabulary", "definitions",
    "then", "else", "minContains", "maxContains", "dependencies", "nullable", "title", "description",
    "default", "examples", "deprecated", "readOnly", "writeOnly",
    "contentEncoding", "contentMediaType", "contentSchema",
]  # fmt: skip


def check(provider: Provider, tree: Tree) -> Iterator[Fault]:
    """Yield the faults of every descriptor's materializer."""
    for descriptor in provider.descriptors.values():
        reference = descriptor["materializer"]
        action = provider.action_at(reference)
        if action is None:
            continue
        effect, runner = action["effect"].text, action["runner"].text
        if effect and effect != Effect.READ:
            message = "A materializer may only read. Give its Action 'effect: read'."
            yield reference.fault(Code.MATERIALIZER_EFFECT_INVALID, message)

        is_hosted = descriptor["schema"].text in _HOSTED_IDENTIFIERS
        if is_hosted and runner == Runner.HOST:
            yield from _check_contract(provider, tree, descriptor, action)
        elif is_hosted and runner:
            message = f"This resource comes from the host, not the {runner} runner. Use 'runner: host'."
            yield reference.fault(Code.HOST_MATERIALIZER_RUNNER_INVALID, message)
        elif runner in (Runner.AGENT, Runner.HOST):
            message = f"This resource cannot come from the {runner} runner. Use command or script."
            yield reference.fault(Code.MATERIALIZER_RUNNER_INVALID, message)


def _check_contract(provider: Provider, tree: Tree, descriptor: Node, action: Node) -> Iterator[Fault]:
    for key in ("inputSchema", "outputSchema"):
        if not action[key].present:
            yield action.fault(Code.HOST_MATERIALIZER_CONTRACT_MISSING, f"A host materializer needs '{key}'.")
            continue
        path = provider.path_of(action[key])
        if not tree.is_file(path):
            continue  # Loading has reported it
        try:
            schema = tree.source(path).parse()
        except FaultError as error:
            yield from error.faults
            continue
        yield from _check_identity(schema)
        if fault := _strictness_fault(schema):
            yield fault
        elif key == "inputSchema" and descriptor["input"].present:
            yield from _check_input(schema, descriptor["input"])


def _check_identity(schema: Node) -> Iterator[Fault]:
    """Yield a fault unless the schema names itself, with a version."""
    identity = schema["properties"]["schema"]["const"]
    if not identity.text:
        identity = schema["$id"]
    if not identity.text:
        message = "The schema has no identity. Give it 'properties.schema.const' or '$id'."
        yield schema.fault(Code.SCHEMA_PROTOCOL_ID_MISSING, message)
    elif not _VERSION_ENDING.search(identity.text):
        message = f"{quoted(identity.text)} has no version. End it in /v1 or .v1."
        yield identity.fault(Code.SCHEMA_PROTOCOL_ID_UNVERSIONED, message)


def _strictness_fault(schema: Node) -> Fault | None:
    """Return why this is no JSON Schema of draft 2020-12 with known keywords only, or None if it is one."""
    import jsonschema

    draft = jsonschema.Draft202012Validator
    strict_draft = {
        "$id": "urn:gstack:strict",
        # The draft's own schema refers to itself by this anchor, so the keywords are limited at every depth
        "$dynamicAnchor": "meta",
        "$ref": draft.META_SCHEMA["$id"],
        "propertyNames": {"enum": [*draft.VALIDATORS, *_OTHER_KEYWORDS]},
    }
    validator = draft(strict_draft, format_checker=draft.FORMAT_CHECKER)
    error = jsonschema.exceptions.best_match(validator.iter_errors(schema.plain()))
    if error is None:
        return None
    reason = secrets.mask(error.message)
    if "propertyNames" in error.schema_path:
        reason = f"{error.instance!r} is no keyword"
    message = f"This is not a strict JSON Schema of draft 2020-12: {reason}. Mend it."
    return _node_at_fault(schema, error).fault(Code.SCHEMA_COMPILE_FAILED, message)


def _check_input(schema: Node, given: Node) -> Iterator[Fault]:
    """Yield each place where a descriptor's `input` breaks its schema."""
    import jsonschema
    import referencing.exceptions

    draft = jsonschema.Draft202012Validator
    # Without an empty registry, a remote $ref would be fetched
    validator = draft(schema.plain(), registry=referencing.Registry(), format_checker=draft.FORMAT_CHECKER)
    try:
        for error in validator.iter_errors(given.plain()):
            message = f"'input' breaks its schema: {_without_the_value(error)}."
            yield _node_at_fault(given, error).fault(Code.SCHEMA_INVALID, message)
    except (referencing.exceptions.Unresolvable, RecursionError):
        yield schema.fault(Code.SCHEMA_COMPILE_FAILED, "A '$ref' leads to no schema in this file. Mend it.")


def _without_the_value(error: "ValidationError") -> str:
    """Return jsonschema's complaint without the value that it opens with.

    That may be a password, which no scan can tell once it is parted from its key.
    """
    message = error.message
    value = repr(error.instance)
    if message.startswith(value):
        message = "this value" + message.removeprefix(value)
    return secrets.mask(message)


def _node_at_fault(document: Node, error: "ValidationError") -> Node:
    node = document
    for step in error.absolute_path:
        node = node.value[step]
    return node
