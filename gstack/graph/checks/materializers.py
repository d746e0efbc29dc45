"""The Actions that produce resources at run time, and the contracts of those that a host runs."""

import re
from collections.abc import Iterator
from typing import Any

from gstack.graph import formats
from gstack.graph.faults import Fault, FaultError, quoted
from gstack.graph.node import Node
from gstack.graph.provider import Provider
from gstack.graph.tree import Tree

_CONTRACT = ("inputSchema", "outputSchema")
# Agent Graph refuses unknown keywords. These are known, besides those that jsonschema has a function for
_OTHER_KEYWORDS = [
    *("$schema", "$id", "$anchor", "$dynamicAnchor", "$defs", "$comment", "$vocabulary", "definitions"),
    *("then", "else", "minContains", "maxContains", "dependencies", "nullable", "title", "description"),
    *("default", "examples", "deprecated", "readOnly", "writeOnly"),
    *("contentEncoding", "contentMediaType", "contentSchema"),
]


def check(provider: Provider, tree: Tree) -> Iterator[Fault]:
    for descriptor in provider.descriptors.values():
        reference = descriptor["materializer"]
        if not (action := provider.action(reference)):
            continue
        runner = action["runner"].text
        if action["effect"].text not in ("read", ""):
            message = "A materializer may only read. Give its Action 'effect: read'."
            yield reference.fault("materializer-effect-invalid", message)
        if descriptor["schema"].text not in (formats.RESOURCE_V2, formats.HOST_ACTION_V1):
            if runner in ("agent", "host"):
                message = f"This resource cannot come from the {runner} runner. Use command or script."
                yield reference.fault("materializer-runner-invalid", message)
        elif runner == "host":
            yield from _contract(provider, tree, descriptor, action)
        elif runner:
            message = f"This resource comes from the host, not the {runner} runner. Use 'runner: host'."
            yield reference.fault("host-materializer-runner-invalid", message)


def _contract(provider: Provider, tree: Tree, descriptor: Node, action: Node) -> Iterator[Fault]:
    for key in _CONTRACT:
        path = provider.target(action[key])
        if not action[key].present:
            yield action.fault("host-materializer-contract-missing", f"A host materializer needs '{key}'.")
        elif tree.is_file(path):
            try:
                schema = tree.source(path).parse()
                yield from _identity(schema)
                validator = _compile(schema)
                if key == "inputSchema" and descriptor["input"].present:
                    yield from _conformance(validator, schema, descriptor["input"])
            except FaultError as error:
                yield from error.faults


def _identity(schema: Node) -> Iterator[Fault]:
    constant = schema["properties"]["schema"]["const"]
    identity = constant if constant.text else schema["$id"]
    if not identity.text:
        message = "The schema has no identity. Give it 'properties.schema.const' or '$id'."
        yield schema.fault("schema-protocol-id-missing", message)
    elif not re.search(r"[./]v[1-9][0-9]*\Z", identity.text):
        message = f"{quoted(identity.text)} has no version. End it in /v1 or .v1."
        yield identity.fault("schema-protocol-id-unversioned", message)


def _compile(schema: Node) -> Any:
    import jsonschema
    import referencing

    draft = jsonschema.Draft202012Validator
    # The draft's own schema refers to itself by this anchor, so closing it here closes it at every depth
    strict = {"$id": "urn:gstack:strict", "$dynamicAnchor": "meta", "$ref": draft.META_SCHEMA["$id"]}
    keywords = {"propertyNames": {"enum": [*draft.VALIDATORS, *_OTHER_KEYWORDS]}}
    meta = draft(strict | keywords, format_checker=draft.FORMAT_CHECKER)
    if error := jsonschema.exceptions.best_match(meta.iter_errors(schema.plain())):
        reason = (
            f"{error.instance!r} is no keyword" if "propertyNames" in error.schema_path else error.message
        )
        message = f"This is not a strict JSON Schema of draft 2020-12: {reason}. Mend it."
        raise FaultError(_at(schema, error).fault("schema-compile-failed", message))
    # An empty registry, or a remote $ref would be fetched
    return draft(schema.plain(), registry=referencing.Registry(), format_checker=draft.FORMAT_CHECKER)


def _conformance(validator: Any, schema: Node, given: Node) -> Iterator[Fault]:
    from referencing.exceptions import Unresolvable

    try:
        for error in validator.iter_errors(given.plain()):
            yield _at(given, error).fault("schema-invalid", f"'input' breaks its schema: {error.message}.")
    except (Unresolvable, RecursionError):
        yield schema.fault("schema-compile-failed", "A '$ref' leads to no schema in this file. Mend it.")


def _at(node: Node, error: Any) -> Node:
    for step in error.absolute_path:
        node = node.value[step]
    return node
