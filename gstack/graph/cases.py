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
    recorded = {f"{graph}/{node}": outcome for node, outcome in outcomes.items()}
    state = {"outcomes": recorded, **({"facts": facts} if facts else {})}
    heading = {"schema": formats.TEST_V1, "name": name, "graph": graph, "entry": "default"}
    return {**heading, "state": state, "expect": expect}
