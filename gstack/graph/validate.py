"""Validates Providers and their Skills, by running every check."""

from typing import Any, NamedTuple

from gstack.graph import releases
from gstack.graph.checks import bindings, materializers, relations, topology
from gstack.graph.faults import Fault, errors
from gstack.graph.releases import ProviderSummary
from gstack.graph.terms import Release
from gstack.graph.tree import Tree
from gstack.graph.workspace import Scope, Workspace
from gstack.text import plural


class Verdict(NamedTuple):
    providers: list[ProviderSummary]
    faults: list[Fault]
    valid: bool
    release: Release | None  # The one that was asked for

    def document(self) -> dict[str, Any]:
        return {
            "state": "valid" if self.valid else "invalid",
            "providers": [provider.document() for provider in self.providers],
            "faults": [fault.document() for fault in self.faults],
        }

    def lines(self) -> list[str]:
        lines = [str(fault) for fault in self.faults]
        if self.valid:
            for provider in self.providers:
                lines.append(f"{provider.id} is valid for Agent Graph {self.release or provider.release}.")
        return lines

    def failure(self) -> str:
        """Return the last line for a verdict that is not valid: the counts and the next step."""
        error_count = len(errors(self.faults))
        warning_count = len(self.faults) - error_count
        found = f"Found {plural(error_count, 'error')} and {plural(warning_count, 'warning')}."
        if any(provider.release is Release.V0_1 for provider in self.providers):
            return f"{found} If this was written for 0.1, run `gstack graph migrate --to 0.2`."
        return f"{found} Mend what is listed and validate again."


def validate(scope: Scope, release: Release | None = None, *, strict: bool = False) -> Verdict:
    """Return the verdict on everything in the scope. If `strict`, a warning makes it invalid too."""
    workspace = Workspace(scope, Tree())
    faults = find_faults(workspace, release)
    blocking = faults if strict else errors(faults)
    providers = [releases.summarize(provider) for provider in workspace.providers]
    return Verdict(providers, faults, valid=not blocking, release=release)


def find_faults(workspace: Workspace, release: Release | None = None) -> list[Fault]:
    """Return all faults, sorted by file and line.

    Without `release`, each Provider is held to the one that it is written for, but at least to 0.2.
    """
    faults: list[Fault] = []
    for provider in workspace.providers:
        faults += provider.faults
        for graph in provider.graphs:
            faults += topology.check(graph)
        faults += relations.check(provider)
        faults += materializers.check(provider, workspace.tree)
        faults += releases.check(provider, release or max(releases.detect(provider), Release.V0_2))
    for skill in workspace.skills():
        faults += bindings.check(workspace, skill)
    distinct = dict.fromkeys(faults)
    return sorted(distinct, key=lambda fault: (fault.file, fault.line))
