"""0.2 wants a reason code on every action and gate, and a Graph and an entry in every Skill's binding."""

import os
from collections.abc import Iterator
from pathlib import Path

from gstack.graph import dump, formats, names
from gstack.graph.codes import Code
from gstack.graph.edit import editing
from gstack.graph.faults import Fault, FaultError, listed
from gstack.graph.node import Node
from gstack.graph.prose import phrase
from gstack.graph.provider import Provider
from gstack.graph.terms import NodeKind
from gstack.graph.tree import Tree, has_bytes
from gstack.graph.workspace import Workspace

_CATALOG_NAME = "codes.yaml"


def add_reason_codes(provider: Provider, tree: Tree, unsettled: list[Fault]) -> None:
    """Give a reason code to every action and gate that has none."""
    for graph in provider.graphs_by_id().values():
        with editing(tree, graph.file, unsettled) as editor:
            for index, node in _routed_nodes(graph):
                if not node["reasonCode"].present:
                    editor.put(("nodes", index), {"reasonCode": _reason_code(graph, node)}, after="kind")


def fill_catalog(provider: Provider, tree: Tree, unsettled: list[Fault]) -> None:
    """Add the reason codes that the Provider's catalog lacks, if it has a catalog."""
    if provider.catalog is None:
        return
    known = provider.catalog_codes()
    missing = [entry for entry in _catalog_entries(provider) if entry["code"] not in known]
    if missing:
        with editing(tree, provider.catalog.file, unsettled) as editor:
            editor.append(("codes",), missing)


def start_catalog(provider: Provider, tree: Tree, unsettled: list[Fault]) -> None:
    """Give the Provider a catalog of its reason codes.

    A catalog is optional, so none is started where another file has its name or some Graph's codes are unknown.
    """
    path = provider.root / _CATALOG_NAME
    if provider.manifest["catalogs"].present or not provider.knows_every_graph():
        return
    catalog = dump.document({"schema": formats.CATALOG_V1, "codes": _catalog_entries(provider)}).encode()
    if os.path.lexists(path) and not has_bytes(path, catalog):  # A run that was cut short may have written it
        return
    with editing(tree, provider.manifest_path, unsettled) as editor:
        editor.put((), {"catalogs": {"codes": _CATALOG_NAME}})
    manifest_was_edited = provider.manifest_path in tree.changes
    if manifest_was_edited:
        tree.create(path, catalog)


def complete_binding(workspace: Workspace, skill: Path, unsettled: list[Fault]) -> None:
    """Add the Graph and the entry to a binding that lacks them, where only one can be meant."""
    try:
        metadata = workspace.tree.source(skill, markdown=True).parse()["metadata"]
        is_complete = all(metadata[key].present for key in formats.BINDING_KEYS)
        if is_complete or not metadata[formats.LOCATOR_KEY].text:
            return
        provider = workspace.resolve(metadata[formats.LOCATOR_KEY])
    except FaultError:
        return  # Validating the result reports this
    if not provider.knows_every_graph():
        return
    with editing(workspace.tree, skill, unsettled, markdown=True) as editor:
        editor.put(("metadata",), _missing_binding_fields(metadata, provider), after=formats.LOCATOR_KEY)


def _missing_binding_fields(metadata: Node, provider: Provider) -> dict[str, str]:
    graphs = provider.graphs_by_id()
    graph = _only_choice(metadata, formats.GRAPH_KEY, list(graphs))
    entry = _only_choice(metadata, formats.ENTRY_KEY, list(graphs[graph]["entrypoints"].fields))
    fields = {formats.GRAPH_KEY: graph, formats.ENTRY_KEY: entry}
    return {key: choice for key, choice in fields.items() if not metadata[key].present}


def _only_choice(metadata: Node, key: str, candidates: list[str]) -> str:
    """Return the candidate that a binding's field names or must mean, or raise FaultError."""
    written = metadata[key].text.strip()
    if written in candidates:
        return written
    if len(candidates) == 1 and not metadata[key].present:
        return candidates[0]
    message = f"Only you can tell which '{key}' this Skill means. Set it to one of: {listed(candidates)}."
    raise FaultError(metadata.fault(Code.MIGRATE_AMBIGUOUS, message))


def _routed_nodes(graph: Node) -> Iterator[tuple[int, Node]]:
    """Yield each action and gate that has an id, with its index among the Graph's nodes."""
    for index, node in enumerate(graph["nodes"].items):
        if node["kind"].text in formats.ROUTED_KINDS and node["id"].text:
            yield index, node


def _reason_code(graph: Node, node: Node) -> str:
    """Return the reason code that a node has, or else the one that it gets."""
    if node["reasonCode"].present:
        return node["reasonCode"].text
    return names.reason_code(graph["id"].text, node["id"].text)


def _catalog_entries(provider: Provider) -> list[dict[str, str]]:
    """Return an entry for each reason code. Nodes may share a code, and then the first describes it."""
    entries: dict[str, dict[str, str]] = {}
    for graph in provider.graphs_by_id().values():
        for _index, node in _routed_nodes(graph):
            code = _reason_code(graph, node)
            if code and code not in entries:
                entries[code] = names.catalog_entry(code, _summary(graph, node))
    return list(entries.values())


def _summary(graph: Node, node: Node) -> str:
    if description := node["description"].text.strip():
        return description
    if node["kind"].text == NodeKind.GATE:
        return phrase("gate_due", node["id"].text, graph["id"].text)
    return phrase("action_due", node["id"].text, graph["id"].text)
