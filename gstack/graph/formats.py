"""The documents of Agent Graph 0.2 and 0.3, field by field. A `*` after a field's name makes it required."""

import math

from gstack.graph.checks.rules import (
    ANYTHING,
    BOOLEAN,
    Rule,
    list_of,
    map_of,
    matching,
    one_of,
    record,
    satisfying,
    text,
    variants,
    with_one_of,
)
from gstack.graph.terms import CodeKind, EdgeKind, Effect, Join, NodeKind, Outcome, Release, Runner, Runtime

MANIFEST_NAME = "provider.yaml"
SKILL_NAME = "SKILL.md"
DEFAULT_ENTRY = "default"

# Lengths in characters
MAX_ID = 160
MAX_NAME = 120
MAX_SUMMARY = 160
MAX_DESCRIPTION = 1000
MAX_PROMPT = 1000

# The identifiers that a document's `schema` field holds
PROVIDER_V1 = "agent-graph.provider.v1"
GRAPH_V1 = "agent-graph.graph.v1"
ACTION_V1 = "agent-graph.action.v1"
CATALOG_V1 = "agent-graph.code-catalog.v1"
TEST_V1 = "agent-graph.test.v1"
RESOURCE_V1 = "agent-graph.resource.v1"
RESOURCE_V2 = "agent-graph.resource.v2"
FILE_V1 = "agent-graph.resource.file.v1"
GRAPH_ACTION_V1 = "agent-graph.resource.graph-action.v1"
HOST_ACTION_V1 = "agent-graph.resource.host-action.v1"

# A descriptor is a YAML or JSON file that describes a resource
DESCRIPTOR_IDENTIFIERS = {
    Release.V0_2: (RESOURCE_V1, RESOURCE_V2),
    Release.V0_3: (FILE_V1, GRAPH_ACTION_V1, HOST_ACTION_V1),
}
STATIC_KINDS = ("procedure", "diagnostic", "template", "schema", "skill")  # Of resources that are files
CONTEXT_VIEW = "context-view"  # The kind of resource that an Action produces at run time
ROUTED_KINDS = (NodeKind.ACTION, NodeKind.GATE)  # Of nodes that an agent is sent to, with a reason code

# The fields under a Skill's `metadata` that bind it
LOCATOR_KEY = "agent-graph"
GRAPH_KEY = "agent-graph.graph"
ENTRY_KEY = "agent-graph.entry"
BINDING_KEYS = (LOCATOR_KEY, GRAPH_KEY, ENTRY_KEY)


def _is_number(found: object) -> bool:
    """Tell whether JSON could hold this as a number. A boolean is none, although Python counts it."""
    if type(found) is float:
        return math.isfinite(found)
    return type(found) is int


def _is_scalar(found: object) -> bool:
    return found is None or isinstance(found, str | bool) or _is_number(found)


def _is_priority(found: object) -> bool:
    return _is_number(found) and found in range(-1000, 1001)


# Values

_ID_PATTERN = r"(?![._/-])[a-z0-9._/-]+(?<![._/-])"
_VERSION_PART = r"(?!0[0-9])[0-9]+"

EFFECT = one_of(*Effect)
_ID = matching(_ID_PATTERN, "an id (a-z and 0-9, with . _ / or - inside)", MAX_ID)
_REASON_CODE = matching(rf"route\.{_ID_PATTERN}", "'route.' and an id", MAX_ID)
_VERSION = matching(rf"({_VERSION_PART}\.){{2}}{_VERSION_PART}(-[A-Za-z0-9.-]+)?", "like 1.2.3 or 1.2.3-rc.1")
_PATH = matching(r"(?!/|[A-Za-z]:|(.*/)?\.\.(/|\Z)).+", "a path from the Provider's folder, without '..'")
_PATHS = list_of(_PATH, distinct=True)
_OUTCOME = one_of(*Outcome)
_ID_AND_DESCRIPTION = {"id*": _ID, "description": text(MAX_DESCRIPTION, may_be_empty=True)}


def _header(identifier: str) -> dict[str, Rule]:
    """Return the fields that most documents open with."""
    return {"schema*": one_of(identifier), **_ID_AND_DESCRIPTION}


# The manifest

MANIFEST = record(
    {
        **_header(PROVIDER_V1),
        "version*": _VERSION,
        "graphs*": list_of(_PATH, may_be_empty=False, distinct=True),
        "name": text(MAX_NAME),
        "catalogs": record({"codes": _PATH}),
        "compatibility": record({"agentGraph": text(), "node": text()}),
    }
)

# Graphs

_FACT_CHECK_FIELDS = {
    "path*": matching(r"[A-Za-z0-9_.-]+", "a dotted path of letters, digits, _ and -"),
    "equals": satisfying(_is_scalar, "one value"),
    "exists": BOOLEAN,
}
_FACT_CHECK = with_one_of(record(_FACT_CHECK_FIELDS), "equals", "exists")
_RESOURCES = record({"required": _PATHS, "recommended": _PATHS})
_ROUTED_FIELDS = {
    "reasonCode*": _REASON_CODE,
    "satisfiedBy": list_of(_FACT_CHECK, may_be_empty=False),
    "resources": _RESOURCES,
}
_GATE_FIELDS = {
    "gate*": record({"id*": _ID, "prompt*": text(MAX_PROMPT), "authority": _ID, "delegatable": BOOLEAN}),
    "resolutionAction": _PATH,
    "inspectionAction": _PATH,
    "delegated": record(
        {"inspection": one_of("required", "skip"), "resolutionAction": _PATH, "resources": _RESOURCES}
    ),
}
_NODE = variants(
    noun="node",
    chosen_by="kind",
    common={
        **_ID_AND_DESCRIPTION,
        "priority": satisfying(_is_priority, "a whole number from -1000 to 1000"),
        "join": one_of(*Join),
        "requiresFacts": list_of(_FACT_CHECK),
    },
    own={
        NodeKind.ACTION: {"action*": _PATH, **_ROUTED_FIELDS},
        NodeKind.GATE: {**_GATE_FIELDS, **_ROUTED_FIELDS},
        NodeKind.SUBGRAPH: {"graph*": _ID, "entry*": _ID},
        NodeKind.TERMINAL: {"terminalOutcome*": _OUTCOME},
    },
)
_EDGE = record(
    {
        "from*": _ID,
        "to*": _ID,
        "outcomes": list_of(_OUTCOME, may_be_empty=False, distinct=True),
        "kind": one_of(*EdgeKind),
    }
)
GRAPH = record(
    {
        **_header(GRAPH_V1),
        "entrypoints*": map_of(_ID, _ID),
        "nodes*": list_of(_NODE, may_be_empty=False),
        "edges*": list_of(_EDGE),
    }
)

# Actions

ACTION = variants(
    noun="Action",
    chosen_by="runner",
    common={
        **_header(ACTION_V1),
        "effect*": EFFECT,
        "cwd": one_of("workspace", "provider"),
        "files": _PATHS,
        "inputSchema": _PATH,
        "outputSchema": _PATH,
    },
    own={
        Runner.COMMAND: {"command*": text()},
        Runner.SCRIPT: {
            "entry*": _PATH,
            "runtime*": one_of(*Runtime),
            "args": list_of(text(may_be_empty=True)),
        },
        Runner.AGENT: {"skill*": _PATH},
        Runner.HOST: {"handler*": _ID},
    },
)

# The catalog of codes

_CATALOG_ENTRY = variants(
    noun="code",
    chosen_by="kind",
    common={"code*": _ID, "summary*": text(MAX_SUMMARY), "document": _PATH},
    own={
        CodeKind.ROUTE_REASON: {
            "code*": matching(rf"(?=route\.){_ID_PATTERN}", "an id that starts with 'route.'", MAX_ID)
        },
        CodeKind.DIAGNOSTIC: {"severity": one_of("info", "warning", "error")},
    },
)
CATALOG = record({"schema*": one_of(CATALOG_V1), "codes*": list_of(_CATALOG_ENTRY)})

# Resource descriptors


def _descriptor(identifier: str, fields_by_kind: dict[str, dict[str, Rule]]) -> Rule:
    common = {**_header(identifier), "mediaType*": text()}
    return variants(noun="resource", chosen_by="kind", common=common, own=fields_by_kind)


_FROM_A_FILE = {kind: {"path*": _PATH} for kind in STATIC_KINDS}
_FROM_AN_ACTION = {CONTEXT_VIEW: {"materializer*": _PATH}}
_FROM_THE_HOST = {
    kind: {"materializer*": _PATH, "input*": ANYTHING} for kind in (*STATIC_KINDS, CONTEXT_VIEW)
}
DESCRIPTORS = {
    RESOURCE_V1: _descriptor(RESOURCE_V1, _FROM_A_FILE | _FROM_AN_ACTION),
    RESOURCE_V2: _descriptor(RESOURCE_V2, _FROM_THE_HOST),
    FILE_V1: _descriptor(FILE_V1, _FROM_A_FILE),
    GRAPH_ACTION_V1: _descriptor(GRAPH_ACTION_V1, _FROM_AN_ACTION),
    HOST_ACTION_V1: _descriptor(HOST_ACTION_V1, _FROM_THE_HOST),
}
