"""Checks the three fields that bind a Skill to an entry of a Graph."""

from collections.abc import Iterator
from pathlib import Path

from gstack.graph import formats
from gstack.graph.checks.relations import check_graph_and_entry
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, listed
from gstack.graph.node import Node
from gstack.graph.workspace import Workspace


def check(workspace: Workspace, skill: Path) -> Iterator[Fault]:
    """Yield the faults of a Skill's file and binding. It need not be bound, unless the user named it."""
    must_be_bound = skill in workspace.named_skills
    try:
        source = workspace.tree.source(skill, markdown=True)
        metadata = source.parse()["metadata"]
        file_faults = source.encoding_faults()
    except FaultError as error:
        metadata = None
        file_faults = list(error.faults)

    if must_be_bound or workspace.tree.mentions(skill, f"{formats.LOCATOR_KEY}:"):
        yield from file_faults
    else:  # A Provider loads whatever state an unbound Skill is in
        yield from (fault.as_warning() for fault in file_faults)

    if metadata is None:
        return
    if must_be_bound or any(key in metadata.fields for key in formats.BINDING_KEYS):
        yield from _check_binding(workspace, metadata)


def _check_binding(workspace: Workspace, metadata: Node) -> Iterator[Fault]:
    missing = [key for key in formats.BINDING_KEYS if not metadata[key].text.strip()]
    if missing:
        advice = "Give all three as text."
        if missing == [formats.GRAPH_KEY, formats.ENTRY_KEY]:  # A locator alone was a binding in 0.1
            advice = "Add them, or run `gstack graph migrate --to 0.2`."
        yield metadata.fault(Code.SKILL_BINDING_MISSING, f"'metadata' lacks {listed(missing)}. {advice}")
    if formats.LOCATOR_KEY in missing:
        return
    try:
        provider = workspace.resolve(metadata[formats.LOCATOR_KEY])
    except FaultError as error:
        yield from error.faults
        return
    yield from check_graph_and_entry(
        provider,
        metadata[formats.GRAPH_KEY],
        metadata[formats.ENTRY_KEY],
        graph_missing=Code.SKILL_GRAPH_MISSING,
        entry_missing=Code.SKILL_ENTRY_MISSING,
    )
