"""Which release of Agent Graph a Provider is written for, and whether it suits one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack.graph import formats, ranges
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, display_path, quoted
from gstack.graph.provider import Provider
from gstack.graph.ranges import Span, Version
from gstack.graph.terms import NodeKind, Release

SPANS = {
    Release.V0_1: Span((0, 1, 0), (0, 2, 0)),
    Release.V0_2: Span((0, 2, 0), (0, 3, 0)),
    Release.V0_3: Span((0, 3, 0), (0, 4, 0)),
}
# The first version that knows each feature
_GATE_KEYS_SINCE = {"resolutionAction": (0, 2, 1), "inspectionAction": (0, 2, 2), "delegated": (0, 2, 6)}
_RESOURCE_V2_SINCE = (0, 2, 7)


class ProviderSummary(NamedTuple):
    """What a command's result says of each Provider that it looked at."""

    id: str
    manifest: Path
    release: Release

    def document(self) -> dict[str, str]:
        return {"id": self.id, "manifest": display_path(self.manifest), "release": self.release}


def summarize(provider: Provider) -> ProviderSummary:
    return ProviderSummary(provider.id, provider.manifest_path, detect(provider))


def detect(provider: Provider) -> Release:
    """Return the release that a Provider's content is written for.

    Agent Graph does not enforce the declared range, so that only settles content which suits 0.2 and 0.3 alike.
    """
    identifiers = _descriptor_identifiers(provider)
    if identifiers.intersection(formats.DESCRIPTOR_IDENTIFIERS[Release.V0_3]):
        return Release.V0_3
    routed = list(provider.nodes(*formats.ROUTED_KINDS))
    has_reason_codes = any(node["reasonCode"].present for node in routed)
    if routed and not has_reason_codes and not provider.catalog:
        return Release.V0_1
    if identifiers:
        return Release.V0_2
    declared = provider.manifest["compatibility"]["agentGraph"].text
    if ranges.admits(declared, SPANS[Release.V0_3]) and not ranges.admits(declared, SPANS[Release.V0_2]):
        return Release.V0_3
    return Release.V0_2


def is_behind(provider: Provider, release: Release) -> bool:
    """Tell whether any part is written for an earlier release, as in a Provider that is half migrated."""
    if detect(provider) < release:
        return True
    if any(not node["reasonCode"].present for node in provider.nodes(*formats.ROUTED_KINDS)):
        return True
    return not _descriptor_identifiers(provider).issubset(formats.DESCRIPTOR_IDENTIFIERS[release])


def versions_that_load(provider: Provider, release: Release) -> Span:
    """Return the versions of a release that have every feature that the Provider uses."""
    minimums: list[Version] = [SPANS[release].low]
    for gate in provider.nodes(NodeKind.GATE):
        minimums += [version for key, version in _GATE_KEYS_SINCE.items() if key in gate.fields]
    if formats.RESOURCE_V2 in _descriptor_identifiers(provider):
        minimums.append(_RESOURCE_V2_SINCE)
    return Span(max(minimums), SPANS[release].high)


def check(provider: Provider, release: Release) -> Iterator[Fault]:
    """Yield what keeps a Provider from suiting this release."""
    yield from _check_descriptors(provider, release)
    yield from _check_ranges_are_valid(provider)
    yield from _check_range_admits(provider, release)


def _check_descriptors(provider: Provider, release: Release) -> Iterator[Fault]:
    advice = "It needs 0.3."
    if release is Release.V0_3:
        advice = "Run `gstack graph migrate --to 0.3`."
    for descriptor in provider.descriptors.values():
        identifier = descriptor["schema"]
        if identifier.text not in formats.DESCRIPTOR_IDENTIFIERS[release]:
            message = f"{release} does not know {identifier.text}, and takes the file for Markdown. {advice}"
            yield identifier.fault(Code.FRONTMATTER_MISSING, message)


def _check_ranges_are_valid(provider: Provider) -> Iterator[Fault]:
    for name in ("agentGraph", "node"):
        declared = provider.manifest["compatibility"][name]
        if declared.text and ranges.parse(declared.text) is None:
            message = f"{quoted(declared.text)} is no version range. Write it as npm does, such as '>=1.2.0'."
            yield declared.fault(Code.COMPATIBILITY_INVALID, message)


def _check_range_admits(provider: Provider, release: Release) -> Iterator[Fault]:
    declared = provider.manifest["compatibility"]["agentGraph"]
    if not declared.text or ranges.parse(declared.text) is None:
        return
    loading = versions_that_load(provider, release)
    if not ranges.admits(declared.text, loading):
        message = (
            f"{quoted(declared.text)} admits no {release} release that loads this Provider. "
            f"Declare '{ranges.caret(loading)}', or run `gstack graph migrate`."
        )
        yield declared.fault(Code.COMPATIBILITY_MISMATCH, message)


def _descriptor_identifiers(provider: Provider) -> set[str]:
    return {descriptor["schema"].text for descriptor in provider.descriptors.values()}
