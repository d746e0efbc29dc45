"""The three fields that bind a Skill to an entry of a Graph."""

from collections.abc import Iterator
from pathlib import Path

from gstack.graph import formats
from gstack.graph.checks.relations import selection
from gstack.graph.faults import Fault, FaultError, listed
from gstack.graph.node import Node
from gstack.graph.workspace import Workspace


def check(workspace: Workspace, skill: Path) -> Iterator[Fault]:
    named = skill in workspace.named_skills
    try:
        source = workspace.tree.source(skill, markdown=True)
        faults, metadata = source.encoding_faults(), source.parse()["metadata"]
    except FaultError as error:
        faults, metadata = list(error.faults), None
    # A Skill need not be bound, and a Provider loads whatever state an unbound one is in
    matters = named or workspace.tree.mentions(skill, f"{formats.LOCATOR_KEY}:")
    yield from (fault if matters else fault.as_warning() for fault in faults)
    if metadata and (named or any(key in metadata.fields for key in formats.BINDING_KEYS)):
        yield from _binding(workspace, metadata)


def _binding(workspace: Workspace, metadata: Node) -> Iterator[Fault]:
    if missing := [key for key in formats.BINDING_KEYS if not metadata[key].text.strip()]:
        old = tuple(missing) == formats.BINDING_KEYS[1:]
        advice = "Add them, or run `gstack graph migrate --to 0.2`." if old else "Give all three as text."
        yield metadata.fault("skill-binding-missing", f"'metadata' lacks {listed(missing)}. {advice}")
    if formats.LOCATOR_KEY in missing:
        return
    try:
        provider = workspace.resolve(metadata[formats.LOCATOR_KEY])
    except FaultError as error:
        yield from error.faults
        return
    codes = ("skill-graph-missing", "skill-entry-missing")
    yield from selection(provider, metadata[formats.GRAPH_KEY], metadata[formats.ENTRY_KEY], codes)
