"""The nodes and edges of one Graph."""

from collections.abc import Iterator

from gstack.graph import formats
from gstack.graph.checks import reach
from gstack.graph.checks.cycles import cycles
from gstack.graph.faults import Fault, quoted, suggestion
from gstack.graph.node import Node


def check(graph: Node) -> list[Fault]:
    nodes = {node["id"].text: node for node in graph["nodes"].items if node["id"].text}
    faults = [*_nodes(graph), *_edges(graph, nodes), *_cycles(graph)]
    if nodes and all(node["id"].text for node in graph["nodes"].items):
        faults += _names(graph, nodes)
    return faults + list(reach.check(graph, nodes))


def repeats(names: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Each name that was given before, with its first use."""
    first: dict[str, Node] = {}
    for name in names:
        if name.text and first.setdefault(name.text, name) is not name:
            yield name, first[name.text]


def _nodes(graph: Node) -> Iterator[Fault]:
    nodes = graph["nodes"].items
    for name, first in repeats([node["id"] for node in nodes]):
        message = f"The node on line {first.line} is also called {quoted(name.text)}. Rename one."
        yield name.fault("graph-node-duplicate", message)
    if nodes and all(node["kind"].text not in ("terminal", "") for node in nodes):
        yield graph["nodes"].fault("graph-terminal-missing", "The Graph never ends. Add a terminal node.")


def _names(graph: Node, nodes: dict[str, Node]) -> Iterator[Fault]:
    entries = list(graph["entrypoints"].fields.values())
    ends = [edge[end] for edge in graph["edges"].items for end in ("from", "to")]
    for code, names in (("graph-entry-missing", entries), ("graph-edge-node-missing", ends)):
        for name in names:
            if name.text and name.text not in nodes:
                yield name.fault(
                    code, f"No node is called {quoted(name.text)}. {suggestion(name.text, nodes)}"
                )


def _edges(graph: Node, nodes: dict[str, Node]) -> Iterator[Fault]:
    kinds = {name: node["kind"].text for name, node in nodes.items()}
    seen: dict[tuple[str, ...], Node] = {}
    for edge in graph["edges"].items:
        source, target, kind = edge["from"].text, edge["to"].text, edge["kind"].text or "flow"
        if kinds.get(source) == "terminal":
            message = f"This edge leaves the terminal {quoted(source)}. Remove it."
            yield edge.fault("graph-terminal-edge-invalid", message)
        if kind == "repeat" and kinds.get(target) and kinds[target] not in formats.ROUTED_KINDS:
            message = f"A repeat edge cannot lead to a {kinds[target]} node. End it at an action or a gate."
            yield edge.fault("graph-repeat-target-invalid", message)
        if kind == "gatedBy" and kinds.get(source) and kinds[source] != "gate":
            message = f"{quoted(source)} is no gate. Start this gatedBy edge at one, or change its kind."
            yield edge.fault("graph-gated-by-source-invalid", message)
        first = seen.setdefault((kind, source, target, *reach.outcomes(edge)), edge)
        if source and target and first is not edge:
            yield edge.fault("graph-edge-duplicate", f"This repeats the edge on line {first.line}. Keep one.")


def _cycles(graph: Node) -> Iterator[Fault]:
    arrows = {
        (edge["from"].text, edge["to"].text): edge
        for edge in graph["edges"].items
        if edge["from"].text and edge["to"].text and edge["kind"].sound and edge["kind"].text != "repeat"
    }
    for edge, ring in cycles(arrows):
        yield edge.fault("graph-flow-cycle", f"The edges run in a ring: {ring}. Give one 'kind: repeat'.")
