"""What the documents of a Provider require of each other."""

from collections.abc import Iterator

from gstack.graph import formats
from gstack.graph.checks.cycles import cycles
from gstack.graph.checks.topology import repeats
from gstack.graph.faults import Fault, quoted, shown, suggestion
from gstack.graph.node import Node
from gstack.graph.provider import Provider


def check(provider: Provider) -> Iterator[Fault]:
    yield from _ids(provider)
    yield from _subgraphs(provider)
    for gate in provider.nodes("gate"):
        yield from _gate_effects(provider, gate)
        yield from _delegation(gate)
    if provider.catalog and isinstance(provider.catalog["codes"].value, list):
        yield from _catalog(provider, provider.catalog["codes"].items)
        yield from _reason_codes(provider, provider.catalog)


def selection(provider: Provider, graph: Node, entry: Node, codes: tuple[str, str]) -> Iterator[Fault]:
    """A Graph and its entry, as a subgraph node or a Skill names them."""
    graphs, graph_id, entry_id = provider.graphs_by_id(), graph.text.strip(), entry.text.strip()
    if graph_id in graphs:
        entries = graphs[graph_id]["entrypoints"].fields
        if entry_id and entries and entry_id not in entries:
            message = f"{quoted(graph_id)} has no entry {quoted(entry_id)}. {suggestion(entry_id, entries)}"
            yield entry.fault(codes[1], message)
    elif graph_id and provider.knows_every_graph():
        yield graph.fault(codes[0], f"No Graph is called {quoted(graph_id)}. {suggestion(graph_id, graphs)}")


def _ids(provider: Provider) -> Iterator[Fault]:
    for code, documents in (
        ("graph-id-duplicate", provider.graphs),
        ("action-id-duplicate", provider.actions.values()),
        ("resource-id-duplicate", provider.resources.values()),
    ):
        for name, first in repeats([document["id"] for document in documents]):
            yield name.fault(code, f"{shown(first.file)} has the id {quoted(name.text)} too. Change one.")


def _subgraphs(provider: Provider) -> Iterator[Fault]:
    calls = {}
    for graph in provider.graphs:
        for node in graph["nodes"].items:
            if node["kind"].text == "subgraph" and node["graph"].text:
                codes = ("subgraph-missing", "subgraph-entry-missing")
                yield from selection(provider, node["graph"], node["entry"], codes)
                calls[graph["id"].text, node["graph"].text] = node["graph"]
    for call, ring in cycles(calls):
        yield call.fault("graph-recursion", f"Graphs call each other in a ring: {ring}. Remove one call.")


def _effect(provider: Provider, reference: Node) -> str:
    action = provider.action(reference)
    return action["effect"].text if action else ""


def _gate_effects(provider: Provider, gate: Node) -> Iterator[Fault]:
    if _effect(provider, gate["inspectionAction"]) not in ("read", ""):
        message = "An inspection may only read. Give its Action 'effect: read'."
        yield gate["inspectionAction"].fault("gate-inspection-effect-invalid", message)
    for reference in (gate["resolutionAction"], gate["delegated"]["resolutionAction"]):
        if _effect(provider, reference) == "read":
            message = "A resolution must change something. Give its Action the effect write or external."
            yield reference.fault("gate-resolution-effect-invalid", message)


def _delegation(gate: Node) -> Iterator[Fault]:
    delegated, terms = gate["delegated"], gate["gate"]
    if delegated.present and not (terms["delegatable"].value is True and terms["authority"].present):
        message = "This gate cannot be delegated. Give it 'delegatable: true' and an 'authority'."
        yield delegated.fault("gate-delegated-policy-invalid", message)
    if delegated["inspection"].text == "skip" and not gate["inspectionAction"].present:
        message = "There is no inspection to skip. Add an 'inspectionAction', or remove this."
        yield delegated["inspection"].fault("gate-delegated-inspection-missing", message)


def _catalog(provider: Provider, entries: list[Node]) -> Iterator[Fault]:
    for code, first in repeats([entry["code"] for entry in entries]):
        message = f"{quoted(code.text)} is on line {first.line} already. Keep one."
        yield code.fault("code-catalog-code-duplicate", message)
    for entry in entries:
        descriptor = provider.descriptors.get(provider.target(entry["document"]))
        if descriptor and descriptor["materializer"].text:
            message = "A code's document cannot be materialized. Name a static resource."
            yield entry["document"].fault("code-document-dynamic", message)


def _reason_codes(provider: Provider, catalog: Node) -> Iterator[Fault]:
    kinds = {entry["code"].text: entry["kind"].text for entry in catalog["codes"].items}
    for node in provider.nodes(*formats.ROUTED_KINDS):
        code = node["reasonCode"]
        if code.text and code.text not in kinds:
            message = f"{shown(catalog.file)} does not list {quoted(code.text)}. Add it as a route-reason."
            yield code.fault("route-reason-code-missing", message)
        elif code.text and kinds[code.text] == "diagnostic":
            message = (
                f"{shown(catalog.file)} has {quoted(code.text)} as a diagnostic. Make it a route-reason."
            )
            yield code.fault("route-reason-code-kind-invalid", message)
