"""Finds nodes that no run can arrive at. Agent Graph loads such a Graph, so these are warnings."""

from collections import defaultdict, deque
from collections.abc import Iterator

from gstack.graph.codes import Code
from gstack.graph.faults import Fault, quoted
from gstack.graph.node import Node
from gstack.graph.terms import EdgeKind, Join, Outcome

# What it takes to reach a node: for each earlier node, the outcomes of which it must have had one
Conditions = dict[str, frozenset[str]]


def outcomes(edge: Node) -> list[str]:
    """Return the outcomes of its source on which an edge is followed."""
    return [outcome.text for outcome in edge["outcomes"].items] or [Outcome.COMPLETED]


def check(graph: Node, nodes: dict[str, Node]) -> Iterator[Fault]:
    """Yield a warning for each node that cannot be reached from any entry."""
    entries = [entry.text for entry in graph["entrypoints"].fields.values()]
    if not entries or not _names_only_known_nodes(graph, entries, nodes):
        return  # One misspelt name would make all that follows it look unreachable
    routes = _Routes(graph, nodes)
    reached: set[str] = set()
    for entry in entries:
        reached.update(routes.reached_from(entry))
    for name, node in nodes.items():
        if name in reached:
            continue
        if any(edge["from"].text in reached for edge in routes.incoming[name]):
            reason = "it waits for all its edges, which never hold together. Give it 'join: any'"
        else:
            reason = "no edge leads there from an entry. Add one, or remove the node"
        message = f"{quoted(name)} is never reached: {reason}."
        yield node.fault(Code.GRAPH_NODE_UNREACHABLE, message).as_warning()


def _names_only_known_nodes(graph: Node, entries: list[str], nodes: dict[str, Node]) -> bool:
    if not isinstance(graph["edges"].value, list):
        return False
    named = set(entries)
    for edge in graph["edges"].items:
        named.update((edge["from"].text, edge["to"].text))
    return named.issubset(nodes)


class _Routes:
    """The ways through one Graph."""

    def __init__(self, graph: Node, nodes: dict[str, Node]) -> None:
        self._nodes = nodes
        self._outgoing: dict[str, list[Node]] = defaultdict(list)
        self.incoming: dict[str, list[Node]] = defaultdict(list)  # No node waits for a repeat edge
        for edge in graph["edges"].items:
            self._outgoing[edge["from"].text].append(edge)
            if edge["kind"].text != EdgeKind.REPEAT:
                self.incoming[edge["to"].text].append(edge)

    def reached_from(self, entry: str) -> dict[str, Conditions]:
        """Return each node that a run from this entry can reach, with what that takes."""
        reached: dict[str, Conditions] = {entry: {}}
        waiting = deque([entry])
        while waiting:
            for edge in self._outgoing[waiting.popleft()]:
                target = edge["to"].text
                if target in reached:
                    continue
                conditions = self._conditions(edge, reached)
                if conditions is not None:
                    reached[target] = conditions
                    waiting.append(target)
        return reached

    def _conditions(self, edge: Node, reached: dict[str, Conditions]) -> Conditions | None:
        """Return what it takes to reach the edge's target, or None if that cannot be done, or not yet."""
        target = edge["to"].text
        join = self._nodes[target]["join"]
        waits_for_all = not join.present or join.text == Join.ALL
        if edge["kind"].text == EdgeKind.REPEAT or not waits_for_all:
            return {}
        combined: Conditions = {}
        for incoming in self.incoming[target]:
            source = incoming["from"].text
            if source not in reached:
                return None
            _narrow(combined, reached[source])
            _narrow(combined, {source: frozenset(outcomes(incoming))})
        if not all(combined.values()):  # Some node would need two outcomes at once
            return None
        return combined


def _narrow(conditions: Conditions, further: Conditions) -> None:
    """Change `conditions` so that they demand the further ones too."""
    for name, allowed in further.items():
        conditions[name] = conditions.get(name, allowed) & allowed
