"""Nodes that no run can arrive at. Agent Graph loads such a Graph, so these are warnings."""

from collections import defaultdict, deque
from collections.abc import Iterator

from gstack.graph.faults import Fault, quoted
from gstack.graph.node import Node

Needs = dict[str, frozenset[str]]  # The outcomes that earlier nodes must have had, for a node to be reached


def outcomes(edge: Node) -> list[str]:
    return [outcome.text for outcome in edge["outcomes"].items] or ["completed"]


def check(graph: Node, nodes: dict[str, Node]) -> Iterator[Fault]:
    entries = [entry.text for entry in graph["entrypoints"].fields.values()]
    ends = [edge[end].text for edge in graph["edges"].items for end in ("from", "to")]
    if not entries or not isinstance(graph["edges"].value, list) or not nodes.keys() >= {*entries, *ends}:
        return  # One misspelt name would make all that follows it look unreachable
    routes = _Routes(graph, nodes)
    reached = {name for entry in entries for name in routes.reached_from(entry)}
    for name, node in nodes.items():
        if name in reached:
            continue
        if any(edge["from"].text in reached for edge in routes.joined[name]):
            why = "it waits for all its edges, which never hold together. Give it 'join: any'"
        else:
            why = "no edge leads there from an entry. Add one, or remove the node"
        yield node.fault("graph-node-unreachable", f"{quoted(name)} is never reached: {why}.").as_warning()


class _Routes:
    def __init__(self, graph: Node, nodes: dict[str, Node]) -> None:
        self._nodes = nodes
        self._leaving: dict[str, list[Node]] = defaultdict(list)
        self.joined: dict[str, list[Node]] = defaultdict(list)
        for edge in graph["edges"].items:
            self._leaving[edge["from"].text].append(edge)
            if edge["kind"].text != "repeat":
                self.joined[edge["to"].text].append(edge)

    def reached_from(self, entry: str) -> dict[str, Needs]:
        reached: dict[str, Needs] = {entry: {}}
        waiting = deque([entry])
        while waiting:
            for edge in self._leaving[waiting.popleft()]:
                target = edge["to"].text
                if target not in reached and (needs := self._needs(edge, reached)) is not None:
                    reached[target] = needs
                    waiting.append(target)
        return reached

    def _needs(self, edge: Node, reached: dict[str, Needs]) -> Needs | None:
        """What it takes to reach the edge's target, or None if that cannot be done, or not yet."""
        target = edge["to"].text
        join = self._nodes[target]["join"]
        if edge["kind"].text == "repeat" or (join.present and join.text != "all"):
            return {}
        if any(joined["from"].text not in reached for joined in self.joined[target]):
            return None
        needs: Needs = {}
        for joined in self.joined[target]:
            source = joined["from"].text
            for name, allowed in [*reached[source].items(), (source, frozenset(outcomes(joined)))]:
                needs[name] = needs.get(name, allowed) & allowed
        return needs if all(needs.values()) else None
