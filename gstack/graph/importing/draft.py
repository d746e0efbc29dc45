"""What an importer makes of its source, and the documents that follow from it."""

from dataclasses import dataclass, field
from typing import Any

from gstack.graph import formats, names
from gstack.graph.cases import graph_test
from gstack.graph.importing.clues import Clue
from gstack.graph.prose import phrase

Document = dict[str, Any]


@dataclass
class Step:
    id: str
    file: str  # Its Action's
    action: Document
    after: list[str] = field(default_factory=list)
    description: str = ""
    effect_declared: bool = False
    clues: dict[str, list[Clue]] = field(default_factory=dict)  # Empty for a step that gstack adds


@dataclass
class Draft:
    kind: str
    graph: str
    sources: list[str]  # File names only: the report is committed, and a path tells of its owner's machine
    steps: list[Step] = field(default_factory=list)  # The first is the entry
    findings: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)

    def note(self, macro: str, *arguments: object) -> None:
        if (finding := phrase(macro, *arguments)) not in self.findings:
            self.findings.append(finding)

    @property
    def failure_terminal(self) -> str:
        taken = {step.id for step in self.steps}
        return next(name for n in range(len(taken) + 1) if (name := "failed" + "-end" * n) not in taken)

    def documents(self) -> dict[str, Document]:
        """The Graph, its Actions and its tests, by path."""
        actions = {step.file: {"schema": formats.ACTION_V1, **step.action} for step in self.steps}
        return {f"graphs/{self.graph}.yaml": self._graph(), **actions, **self._tests()}

    def catalog_entries(self) -> list[dict[str, str]]:
        return [
            names.catalog_entry(
                names.reason_code(self.graph, step.id),
                step.description.strip() or phrase("action_due", step.id, self.graph),
            )
            for step in self.steps
        ]

    def _graph(self) -> Document:
        awaited = {name for step in self.steps for name in step.after}
        failed = self.failure_terminal
        ends = [
            {"id": "done", "kind": "terminal", "terminalOutcome": "completed", "join": "all"},
            {"id": failed, "kind": "terminal", "terminalOutcome": "failed", "join": "any"},
        ]
        edges = [
            *((name, step.id, "completed") for step in self.steps for name in step.after),
            *((step.id, "done", "completed") for step in self.steps if step.id not in awaited),
            *((step.id, failed, "failed") for step in self.steps),
        ]
        return {
            "schema": formats.GRAPH_V1,
            "id": self.graph,
            "entrypoints": {"default": self.steps[0].id},
            "nodes": [*map(self._node, self.steps), *ends],
            "edges": [{"from": a, "to": b, "outcomes": [outcome]} for a, b, outcome in edges],
        }

    def _node(self, step: Step) -> Document:
        return {
            "id": step.id,
            "kind": "action",
            **({"description": step.description} if step.description else {}),
            "action": step.file,
            "reasonCode": names.reason_code(self.graph, step.id),
            **({"join": "all"} if len(step.after) > 1 else {}),
        }

    def _tests(self) -> dict[str, Document]:
        graph, first = self.graph, self.steps[0].id
        everything = {step.id: "completed" for step in self.steps}
        cases = {
            "starts": (phrase("test_starts", graph, first), {}, "actionable", {"primaryNode": first}),
            "completes": (phrase("test_completes", graph), everything, "complete", {"outcome": "completed"}),
            "fails": (
                phrase("test_fails", graph, first),
                {first: "failed"},
                "complete",
                {"outcome": "failed"},
            ),
        }
        return {
            f"tests/{graph}/{case}.yaml": graph_test(name, graph, outcomes, {"statusCode": status, **expect})
            for case, (name, outcomes, status, expect) in cases.items()
        }
