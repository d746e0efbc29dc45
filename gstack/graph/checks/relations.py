"""Checks what the documents of a Provider require of each other."""

from collections.abc import Iterable, Iterator

from gstack.graph import formats
from gstack.graph.checks.cycles import Arrows, cycles
from gstack.graph.checks.topology import repeats
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, display_path, quoted, suggestion
from gstack.graph.node import Node
from gstack.graph.provider import Provider
from gstack.graph.terms import CodeKind, Effect, NodeKind


def check(provider: Provider) -> Iterator[Fault]:
    """Yield the faults that no single document shows."""
    yield from _check_ids_differ(provider.graphs, Code.GRAPH_ID_DUPLICATE)
    yield from _check_ids_differ(provider.actions.values(), Code.ACTION_ID_DUPLICATE)
    yield from _check_ids_differ(provider.resources.values(), Code.RESOURCE_ID_DUPLICATE)
    yield from _check_subgraphs(provider)
    for gate in provider.nodes(NodeKind.GATE):
        yield from _check_gate_effects(provider, gate)
        yield from _check_delegation(gate)
    if provider.catalog and isinstance(provider.catalog["codes"].value, list):
        yield from _check_catalog(provider)
        yield from _check_reason_codes(provider, provider.catalog)


def check_graph_and_entry(
    provider: Provider, graph: Node, entry: Node, *, graph_missing: Code, entry_missing: Code
) -> Iterator[Fault]:
    """Yield a fault if the Graph or the entry that a subgraph node or a Skill names does not exist."""
    graphs = provider.graphs_by_id()
    graph_id, entry_id = graph.text.strip(), entry.text.strip()
    if graph_id in graphs:
        entries = graphs[graph_id]["entrypoints"].fields
        if entry_id and entries and entry_id not in entries:
            message = f"{quoted(graph_id)} has no entry {quoted(entry_id)}. {suggestion(entry_id, entries)}"
            yield entry.fault(entry_missing, message)
    elif graph_id and provider.knows_every_graph():
        message = f"No Graph is called {quoted(graph_id)}. {suggestion(graph_id, graphs)}"
        yield graph.fault(graph_missing, message)


def _check_ids_differ(documents: Iterable[Node], code: Code) -> Iterator[Fault]:
    for name, first in repeats(document["id"] for document in documents):
        yield name.fault(code, f"{display_path(first.file)} has the id {quoted(name.text)} too. Change one.")


def _check_subgraphs(provider: Provider) -> Iterator[Fault]:
    calls: Arrows = {}
    for graph in provider.graphs:
        for node in graph["nodes"].items:
            if node["kind"].text != NodeKind.SUBGRAPH or not node["graph"].text:
                continue
            yield from check_graph_and_entry(
                provider,
                node["graph"],
                node["entry"],
                graph_missing=Code.SUBGRAPH_MISSING,
                entry_missing=Code.SUBGRAPH_ENTRY_MISSING,
            )
            calls[graph["id"].text, node["graph"].text] = node["graph"]
    for cycle in cycles(calls):
        message = f"Graphs call each other in a ring: {cycle.route}. Remove one call."
        yield cycle.last_arrow.fault(Code.GRAPH_RECURSION, message)


def _check_gate_effects(provider: Provider, gate: Node) -> Iterator[Fault]:
    inspection = gate["inspectionAction"]
    if _effect_of(provider, inspection) in (Effect.WRITE, Effect.EXTERNAL):
        message = "An inspection may only read. Give its Action 'effect: read'."
        yield inspection.fault(Code.GATE_INSPECTION_EFFECT_INVALID, message)
    for resolution in (gate["resolutionAction"], gate["delegated"]["resolutionAction"]):
        if _effect_of(provider, resolution) == Effect.READ:
            message = "A resolution must change something. Give its Action the effect write or external."
            yield resolution.fault(Code.GATE_RESOLUTION_EFFECT_INVALID, message)


def _effect_of(provider: Provider, reference: Node) -> str | None:
    action = provider.action_at(reference)
    if action is None:
        return None
    return action["effect"].text


def _check_delegation(gate: Node) -> Iterator[Fault]:
    delegated, terms = gate["delegated"], gate["gate"]
    may_be_delegated = terms["delegatable"].value is True and terms["authority"].present
    if delegated.present and not may_be_delegated:
        message = "This gate cannot be delegated. Give it 'delegatable: true' and an 'authority'."
        yield delegated.fault(Code.GATE_DELEGATED_POLICY_INVALID, message)
    if delegated["inspection"].text == "skip" and not gate["inspectionAction"].present:
        message = "There is no inspection to skip. Add an 'inspectionAction', or remove this."
        yield delegated["inspection"].fault(Code.GATE_DELEGATED_INSPECTION_MISSING, message)


def _check_catalog(provider: Provider) -> Iterator[Fault]:
    entries = provider.catalog_entries()
    for code, first in repeats(entry["code"] for entry in entries):
        message = f"{quoted(code.text)} is on line {first.line} already. Keep one."
        yield code.fault(Code.CODE_CATALOG_CODE_DUPLICATE, message)
    for entry in entries:
        descriptor = provider.descriptors.get(provider.path_of(entry["document"]))
        if descriptor and descriptor["materializer"].text:
            message = "A code's document cannot be materialized. Name a static resource."
            yield entry["document"].fault(Code.CODE_DOCUMENT_DYNAMIC, message)


def _check_reason_codes(provider: Provider, catalog: Node) -> Iterator[Fault]:
    """Yield a fault for each node whose reason code the catalog does not list as one."""
    catalog_name = display_path(catalog.file)
    kind_of_code = {entry["code"].text: entry["kind"].text for entry in catalog["codes"].items}
    for node in provider.nodes(*formats.ROUTED_KINDS):
        code = node["reasonCode"]
        if not code.text:
            continue
        if code.text not in kind_of_code:
            message = f"{catalog_name} does not list {quoted(code.text)}. Add it as a route-reason."
            yield code.fault(Code.ROUTE_REASON_CODE_MISSING, message)
        elif kind_of_code[code.text] == CodeKind.DIAGNOSTIC:
            message = f"{catalog_name} has {quoted(code.text)} as a diagnostic. Make it a route-reason."
            yield code.fault(Code.ROUTE_REASON_CODE_KIND_INVALID, message)
