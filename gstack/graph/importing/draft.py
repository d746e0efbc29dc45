"""What an importer makes of its source, and the documents that follow from it."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

from gstack import secrets
from gstack.graph import formats, names
from gstack.graph.cases import graph_test
from gstack.graph.codes import Code
from gstack.graph.faults import Fault
from gstack.graph.importing.clues import Clues
from gstack.graph.prose import phrase
from gstack.graph.terms import Join, NodeKind, Outcome

Document = dict[str, Any]

SUCCESS_TERMINAL = "done"


class SourceKind(StrEnum):
    SKILL = auto()
    SCRIPTS = auto()
    WORKFLOW = auto()


class Note(StrEnum):
    """What an import can tell the user about its source. Each is a macro of templates/phrases.j2."""

    # Copying
    PRIVATE = auto()
    CREDENTIAL_LEFT = auto()
    CREDENTIAL_COPIED = auto()
    INNER_PROVIDER = auto()
    LINK_FOLLOWED = auto()
    LINK_LEFT = auto()
    LINK_ELSEWHERE = auto()
    SPECIAL = auto()

    # Skills
    REBOUND = auto()
    NAMED = auto()
    RECODED = auto()
    REFERENCE_LEFT = auto()

    # Scripts
    LAUNCHER = auto()
    SHEBANG_UNUSED = auto()
    OWN_LOCATION = auto()
    NO_RUNTIME = auto()
    NOT_FOR_SHELL = auto()
    COMPANION = auto()
    COMPANION_LEFT = auto()

    # Workflows
    UNKNOWN_KEY = auto()
    EXPRESSION = auto()
    RENAMED = auto()
    REPEATED_DEPENDENCY = auto()
    LONG_DESCRIPTION = auto()
    CREDENTIAL_IN_COMMAND = auto()


@dataclass
class Step:
    """One action node of the new Graph, with its Action."""

    id: str
    action_path: str  # From the Provider's folder
    action: Document
    waits_for: list[str] = field(default_factory=list)  # The ids of other steps
    description: str = ""
    effect_declared: bool = False  # Whether the source gave the effect
    clues: Clues = field(default_factory=dict)  # Empty for a step that gstack adds


@dataclass
class Draft:
    """A Graph that is about to be added to a Provider, and what to tell the user about it."""

    kind: SourceKind
    graph: str
    sources: list[str]  # File names only: the report is committed, and a path tells of its owner's machine
    steps: list[Step] = field(default_factory=list)  # The first is the entry
    notes: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)  # The Markdown files that came with a Skill
    modes: dict[str, int] = field(default_factory=dict)  # By path, for documents that hold a source's text
    credentials: list[Fault] = field(default_factory=list)  # In what the user asked to import

    def note(self, note: Note, *arguments: object) -> None:
        """Add a sentence for the user, unless it was said before. Credentials in the arguments are masked."""
        sentence = phrase(note, *(_masked(argument) for argument in arguments))
        if sentence not in self.notes:
            self.notes.append(sentence)

    def found_credential(self, file: Path, line: int, kind: str) -> None:
        """Record a credential that would be copied, which stops the import unless the user allows it."""
        message = (
            f"This seems to be a credential ({kind}), and a Provider is made to be shared. "
            "Take it out, or add --allow-credentials if it is none."
        )
        fault = Fault(file, line, Code.IMPORT_CREDENTIAL, message)
        if fault not in self.credentials[-1:]:
            self.credentials.append(fault)

    @property
    def graph_path(self) -> str:
        return f"graphs/{self.graph}.yaml"

    @property
    def failure_terminal(self) -> str:
        """The id of the node where a failure ends: `failed`, made longer if a step has that id."""
        taken = {step.id for step in self.steps}
        name = "failed"
        while name in taken:
            name += "-end"
        return name

    def documents(self) -> dict[str, Document]:
        """Return the Graph, its Actions and its tests, by path."""
        documents = {self.graph_path: self._graph()}
        for step in self.steps:
            documents[step.action_path] = {"schema": formats.ACTION_V1, **step.action}
        return documents | self._tests()

    def catalog_entries(self) -> list[dict[str, str]]:
        """Return the entry that explains each step's reason code."""
        entries = []
        for step in self.steps:
            summary = step.description.strip() or phrase("action_due", step.id, self.graph)
            entries.append(names.catalog_entry(names.reason_code(self.graph, step.id), summary))
        return entries

    def _graph(self) -> Document:
        nodes = [self._action_node(step) for step in self.steps]
        nodes.append(_terminal(SUCCESS_TERMINAL, Outcome.COMPLETED, Join.ALL))
        nodes.append(_terminal(self.failure_terminal, Outcome.FAILED, Join.ANY))
        return {
            "schema": formats.GRAPH_V1,
            "id": self.graph,
            "entrypoints": {formats.DEFAULT_ENTRY: self.steps[0].id},
            "nodes": nodes,
            "edges": self._edges(),
        }

    def _action_node(self, step: Step) -> Document:
        node: Document = {"id": step.id, "kind": NodeKind.ACTION}
        if step.description:
            node["description"] = step.description
        node["action"] = step.action_path
        node["reasonCode"] = names.reason_code(self.graph, step.id)
        if len(step.waits_for) > 1:
            node["join"] = Join.ALL
        return node

    def _edges(self) -> list[Document]:
        """Return the edges between steps, from each last step to success, and from every step to failure."""
        edges = []
        awaited = set()
        for step in self.steps:
            edges += [_edge(earlier, step.id, Outcome.COMPLETED) for earlier in step.waits_for]
            awaited.update(step.waits_for)
        last_steps = [step for step in self.steps if step.id not in awaited]
        edges += [_edge(step.id, SUCCESS_TERMINAL, Outcome.COMPLETED) for step in last_steps]
        failure_terminal = self.failure_terminal
        edges += [_edge(step.id, failure_terminal, Outcome.FAILED) for step in self.steps]
        return edges

    def _tests(self) -> dict[str, Document]:
        """Return graph tests which show that the Graph starts, completes and fails, by path."""
        graph, first = self.graph, self.steps[0].id
        return {
            f"tests/{graph}/starts.yaml": graph_test(
                phrase("test_starts", graph, first),
                graph,
                outcomes={},
                expect={"statusCode": "actionable", "primaryNode": first},
            ),
            f"tests/{graph}/completes.yaml": graph_test(
                phrase("test_completes", graph),
                graph,
                outcomes={step.id: Outcome.COMPLETED for step in self.steps},
                expect={"statusCode": "complete", "outcome": Outcome.COMPLETED},
            ),
            f"tests/{graph}/fails.yaml": graph_test(
                phrase("test_fails", graph, first),
                graph,
                outcomes={first: Outcome.FAILED},
                expect={"statusCode": "complete", "outcome": Outcome.FAILED},
            ),
        }


def _masked(argument: object) -> object:
    if isinstance(argument, str):
        return secrets.mask(argument)
    return argument


def _terminal(name: str, outcome: Outcome, join: Join) -> Document:
    return {"id": name, "kind": NodeKind.TERMINAL, "terminalOutcome": outcome, "join": join}


def _edge(source: str, target: str, outcome: Outcome) -> Document:
    return {"from": source, "to": target, "outcomes": [outcome]}
