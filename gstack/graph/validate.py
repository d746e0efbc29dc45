"""Runs every check."""

from typing import Any, NamedTuple

from gstack.graph import releases
from gstack.graph.checks import bindings, materializers, relations, topology
from gstack.graph.faults import Fault, as_json, errors
from gstack.graph.tree import Tree
from gstack.graph.workspace import Scope, Workspace
from gstack.text import plural


class Verdict(NamedTuple):
    providers: list[dict[str, str]]
    faults: list[Fault]
    valid: bool
    release: str | None

    def document(self) -> dict[str, Any]:
        state = "valid" if self.valid else "invalid"
        return {"state": state, "providers": self.providers, "faults": as_json(self.faults)}

    def lines(self) -> list[str]:
        passed = [
            f"{p['id']} is valid for Agent Graph {self.release or p['release']}." for p in self.providers
        ]
        return [*map(str, self.faults), *(passed if self.valid else [])]

    def failure(self) -> str:
        count = len(errors(self.faults))
        found = f"Found {plural(count, 'error')} and {plural(len(self.faults) - count, 'warning')}."
        if any(provider["release"] == "0.1" for provider in self.providers):
            return f"{found} If this was written for 0.1, run `gstack graph migrate --to 0.2`."
        return f"{found} Mend what is listed and validate again."


def judge(scope: Scope, release: str | None, *, strict: bool) -> Verdict:
    workspace = Workspace(scope, Tree())
    faults = validate(workspace, release)
    providers = [releases.describe(provider) for provider in workspace.providers]
    return Verdict(providers, faults, not (faults if strict else errors(faults)), release)


def validate(workspace: Workspace, release: str | None = None) -> list[Fault]:
    """All faults, by file and line. Without `release`, each Provider is held to the one it is written for."""
    faults: list[Fault] = []
    for provider in workspace.providers:
        faults += provider.faults
        for graph in provider.graphs:
            faults += topology.check(graph)
        faults += relations.check(provider)
        faults += materializers.check(provider, workspace.tree)
        faults += releases.check(provider, release or max(releases.detect(provider), "0.2"))
    for skill in workspace.skills():
        faults += bindings.check(workspace, skill)
    return sorted(dict.fromkeys(faults), key=lambda fault: (fault.file, fault.line))
