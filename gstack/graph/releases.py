"""Which release of Agent Graph a Provider is written for, and whether it suits one."""

from collections.abc import Iterator

from gstack.graph import formats, ranges
from gstack.graph.faults import Fault, quoted, shown
from gstack.graph.provider import Provider
from gstack.graph.ranges import Span

SPANS = {f"0.{minor}": Span((0, minor, 0), (0, minor + 1, 0)) for minor in (1, 2, 3)}
_GATE_KEYS_SINCE = {"resolutionAction": (0, 2, 1), "inspectionAction": (0, 2, 2), "delegated": (0, 2, 6)}


def detect(provider: Provider) -> str:
    """By content. No loader enforces the declared range, so it only settles content that suits both."""
    identifiers = _identifiers(provider)
    if identifiers.intersection(formats.DESCRIPTORS_OF["0.3"]):
        return "0.3"
    coded = [node["reasonCode"].present for node in provider.nodes(*formats.ROUTED_KINDS)]
    if coded and not any(coded) and not provider.catalog:
        return "0.1"
    declared = provider.manifest["compatibility"]["agentGraph"].text
    only_newer = ranges.admits(declared, SPANS["0.3"]) and not ranges.admits(declared, SPANS["0.2"])
    return "0.3" if only_newer and not identifiers else "0.2"


def is_behind(provider: Provider, release: str) -> bool:
    """Whether any part is written for an earlier release, as in a Provider that is half migrated."""
    uncoded = any(not node["reasonCode"].present for node in provider.nodes(*formats.ROUTED_KINDS))
    unrenamed = not _identifiers(provider) <= set(formats.DESCRIPTORS_OF[release])
    return detect(provider) < release or uncoded or unrenamed


def describe(provider: Provider) -> dict[str, str]:
    return {"id": provider.id, "manifest": shown(provider.path), "release": detect(provider)}


def check(provider: Provider, release: str) -> Iterator[Fault]:
    for descriptor in provider.descriptors.values():
        identifier = descriptor["schema"]
        if identifier.text not in formats.DESCRIPTORS_OF[release]:
            advice = "Run `gstack graph migrate --to 0.3`." if release == "0.3" else "It needs 0.3."
            message = f"{release} does not know {identifier.text}, and takes the file for Markdown. {advice}"
            yield identifier.fault("frontmatter-missing", message)
    yield from _compatibility(provider, release)


def _compatibility(provider: Provider, release: str) -> Iterator[Fault]:
    block, able = provider.manifest["compatibility"], able_span(provider, release)
    for name in ("agentGraph", "node"):
        declared = block[name]
        if declared.text and ranges.parse(declared.text) is None:
            message = f"{quoted(declared.text)} is no version range. Write it as npm does, such as '>=1.2.0'."
            yield declared.fault("compatibility-invalid", message)
        elif declared.text and name == "agentGraph" and not ranges.admits(declared.text, able):
            message = (
                f"{quoted(declared.text)} admits no {release} release that loads this Provider. "
                f"Declare '{caret(able)}', or run `gstack graph migrate`."
            )
            yield declared.fault("compatibility-mismatch", message)


def able_span(provider: Provider, release: str) -> Span:
    """The versions of this release that have every feature that the Provider uses."""
    used = {key for gate in provider.nodes("gate") for key in gate.fields}
    since: list[ranges.Version] = [version for key, version in _GATE_KEYS_SINCE.items() if key in used]
    if formats.RESOURCE_V2 in _identifiers(provider):
        since.append((0, 2, 7))
    return Span(max([SPANS[release].low, *since]), SPANS[release].high)


def caret(span: Span) -> str:
    return "^" + ".".join(map(str, span.low))


def _identifiers(provider: Provider) -> set[str]:
    return {descriptor["schema"].text for descriptor in provider.descriptors.values()}
