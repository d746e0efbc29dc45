"""Graph tests, which `agent-graph test` runs."""

from typing import Any

from gstack.graph import formats


def graph_test(
    name: str,
    graph: str,
    outcomes: dict[str, str],
    expect: dict[str, Any],
    facts: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Return a test that expects a result once these outcomes, by node id, and these Facts are given."""
    state: dict[str, Any] = {"outcomes": {f"{graph}/{node}": outcome for node, outcome in outcomes.items()}}
    if facts:
        state["facts"] = facts
    return {
        "schema": formats.TEST_V1,
        "name": name,
        "graph": graph,
        "entry": formats.DEFAULT_ENTRY,
        "state": state,
        "expect": expect,
    }
