"""0.2 wants a reason code on every action and gate, and a Graph and an entry in every Skill's binding."""

import os
from collections.abc import Iterator
from pathlib import Path

from gstack.graph import dump, formats, names
from gstack.graph.edit import editing
from gstack.graph.faults import Fault, FaultError, listed
from gstack.graph.node import Node
from gstack.graph.prose import phrase
from gstack.graph.provider import Provider
from gstack.graph.tree import Tree
from gstack.graph.workspace import Workspace

CATALOG_NAME = "codes.yaml"


def add_reason_codes(provider: Provider, tree: Tree, unsettled: list[Fault]) -> None:
    for graph in provider.graphs_by_id().values():
        with editing(tree, graph.file, unsettled) as editor:
            for index, node in _routed(graph):
                if not node["reasonCode"].present:
                    editor.put(("nodes", index), {"reasonCode": _code(graph, node)}, after="kind")


def fill_catalog(provider: Provider, tree: Tree, unsettled: list[Fault]) -> None:
    if provider.catalog:
        known = {entry["code"].text for entry in provider.catalog["codes"].items}
        if missing := [entry for entry in _entries(provider) if entry["code"] not in known]:
            with editing(tree, provider.catalog.file, unsettled) as editor:
                editor.append(("codes",), missing)


def start_catalog(provider: Provider, tree: Tree, unsettled: list[Fault]) -> None:
    """A catalog is optional, so none is started where a file has its name or a Graph's codes are unknown."""
    path = provider.root / CATALOG_NAME
    if provider.manifest["catalogs"].present or os.path.lexists(path) or not provider.knows_every_graph():
        return
    with editing(tree, provider.path, unsettled) as editor:
        editor.put((), {"catalogs": {"codes": CATALOG_NAME}})
    if provider.path in tree.changes:
        tree.create(path, dump.document({"schema": formats.CATALOG_V1, "codes": _entries(provider)}))


def complete_binding(workspace: Workspace, skill: Path, unsettled: list[Fault]) -> None:
    try:
        metadata = workspace.tree.source(skill, markdown=True).parse()["metadata"]
        if not metadata[formats.LOCATOR_KEY].text or metadata.fields.keys() >= {*formats.BINDING_KEYS}:
            return
        provider = workspace.resolve(metadata[formats.LOCATOR_KEY])
    except FaultError:
        return  # Validating the result reports this
    if provider.knows_every_graph():
        with editing(workspace.tree, skill, unsettled, markdown=True) as editor:
            graph = _choose(metadata, formats.GRAPH_KEY, list(provider.graphs_by_id()))
            entries = provider.graphs_by_id()[graph]["entrypoints"].fields
            entry = _choose(metadata, formats.ENTRY_KEY, list(entries))
            fields = {formats.GRAPH_KEY: graph, formats.ENTRY_KEY: entry}
            new = {key: choice for key, choice in fields.items() if not metadata[key].present}
            editor.put(("metadata",), new, after=formats.LOCATOR_KEY)


def _choose(metadata: Node, key: str, candidates: list[str]) -> str:
    if metadata[key].text.strip() in candidates:
        return metadata[key].text.strip()
    if len(candidates) == 1 and not metadata[key].present:
        return candidates[0]
    message = f"Only you can tell which '{key}' this Skill means. Set it to one of: {listed(candidates)}."
    raise FaultError(metadata.fault("migrate-ambiguous", message))


def _routed(graph: Node) -> Iterator[tuple[int, Node]]:
    for index, node in enumerate(graph["nodes"].items):
        if node["kind"].text in formats.ROUTED_KINDS and node["id"].text:
            yield index, node


def _code(graph: Node, node: Node) -> str:
    given = node["reasonCode"]
    return given.text if given.present else names.reason_code(graph["id"].text, node["id"].text)


def _entries(provider: Provider) -> list[dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    for name, graph in provider.graphs_by_id().items():
        for _, node in _routed(graph):
            due = phrase(f"{node['kind'].text}_due", node["id"].text, name)
            summary = node["description"].text.strip() or due
            if code := _code(graph, node):
                entries.setdefault(code, names.catalog_entry(code, summary))
    return list(entries.values())
