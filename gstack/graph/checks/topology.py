"""Checks the nodes and edges of one Graph."""

from collections.abc import Iterable, Iterator

from gstack.graph import formats
from gstack.graph.checks import reach
from gstack.graph.checks.cycles import Arrows, cycles
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, quoted, suggestion
from gstack.graph.node import Node
from gstack.graph.terms import EdgeKind, NodeKind


def check(graph: Node) -> Iterator[Fault]:
    """Yield the faults in how a Graph's nodes and edges fit together."""
    nodes = {node["id"].text: node for node in graph["nodes"].items if node["id"].text}
    yield from _check_nodes(graph)
    yield from _check_edges(graph, nodes)
    yield from _check_cycles(graph)
    # While some node's id is at fault, an unknown name may be meant for that node
    if nodes and all(node["id"].text for node in graph["nodes"].items):
        yield from _check_references(graph, nodes)
    yield from reach.check(graph, nodes)


def repeats(names: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """Yield each name that was given before, together with its first use."""
    first_uses: dict[str, Node] = {}
    for name in names:
        if not name.text:
            continue
        first = first_uses.setdefault(name.text, name)
        if first is not name:
            yield name, first


def _check_nodes(graph: Node) -> Iterator[Fault]:
    nodes = graph["nodes"].items
    for name, first in repeats(node["id"] for node in nodes):
        message = f"The node on line {first.line} is also called {quoted(name.text)}. Rename one."
        yield name.fault(Code.GRAPH_NODE_DUPLICATE, message)
    kinds = [node["kind"].text for node in nodes]
    if kinds and all(kinds) and NodeKind.TERMINAL not in kinds:
        yield graph["nodes"].fault(Code.GRAPH_TERMINAL_MISSING, "The Graph never ends. Add a terminal node.")


def _check_references(graph: Node, nodes: dict[str, Node]) -> Iterator[Fault]:
    """Yield a fault for each entry, and each end of an edge, that names no node."""
    for entry in graph["entrypoints"].fields.values():
        yield from _check_node_exists(entry, nodes, Code.GRAPH_ENTRY_MISSING)
    for edge in graph["edges"].items:
        yield from _check_node_exists(edge["from"], nodes, Code.GRAPH_EDGE_NODE_MISSING)
        yield from _check_node_exists(edge["to"], nodes, Code.GRAPH_EDGE_NODE_MISSING)


def _check_node_exists(name: Node, nodes: dict[str, Node], code: Code) -> Iterator[Fault]:
    if name.text and name.text not in nodes:
        yield name.fault(code, f"No node is called {quoted(name.text)}. {suggestion(name.text, nodes)}")


def _check_edges(graph: Node, nodes: dict[str, Node]) -> Iterator[Fault]:
    kind_of_node = {name: node["kind"].text for name, node in nodes.items()}
    first_edges: dict[tuple[str, ...], Node] = {}
    for edge in graph["edges"].items:
        yield from _check_edge_ends(edge, kind_of_node)
        source, target = edge["from"].text, edge["to"].text
        meaning = (edge["kind"].text or EdgeKind.FLOW, source, target, *reach.outcomes(edge))
        first = first_edges.setdefault(meaning, edge)
        if source and target and first is not edge:
            message = f"This repeats the edge on line {first.line}. Keep one."
            yield edge.fault(Code.GRAPH_EDGE_DUPLICATE, message)


def _check_edge_ends(edge: Node, kind_of_node: dict[str, str]) -> Iterator[Fault]:
    """Yield a fault if an edge starts or ends at a kind of node that it may not."""
    source = edge["from"].text
    source_kind = kind_of_node.get(source)
    target_kind = kind_of_node.get(edge["to"].text)
    if source_kind == NodeKind.TERMINAL:
        message = f"This edge leaves the terminal {quoted(source)}. Remove it."
        yield edge.fault(Code.GRAPH_TERMINAL_EDGE_INVALID, message)
    if edge["kind"].text == EdgeKind.REPEAT and target_kind and target_kind not in formats.ROUTED_KINDS:
        message = f"A repeat edge cannot lead to a {target_kind} node. End it at an action or a gate."
        yield edge.fault(Code.GRAPH_REPEAT_TARGET_INVALID, message)
    if edge["kind"].text == EdgeKind.GATED_BY and source_kind and source_kind != NodeKind.GATE:
        message = f"{quoted(source)} is no gate. Start this gatedBy edge at one, or change its kind."
        yield edge.fault(Code.GRAPH_GATED_BY_SOURCE_INVALID, message)


def _check_cycles(graph: Node) -> Iterator[Fault]:
    arrows: Arrows = {}
    for edge in graph["edges"].items:
        source, target = edge["from"].text, edge["to"].text
        may_be_a_repeat = not edge["kind"].valid or edge["kind"].text == EdgeKind.REPEAT
        if source and target and not may_be_a_repeat:
            arrows[source, target] = edge
    for cycle in cycles(arrows):
        message = f"The edges run in a ring: {cycle.route}. Give one 'kind: repeat'."
        yield cycle.last_arrow.fault(Code.GRAPH_FLOW_CYCLE, message)
