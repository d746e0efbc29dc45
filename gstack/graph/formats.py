"""The documents of Agent Graph 0.2 and 0.3, field by field."""

from gstack.graph.checks.rules import (
    ANYTHING,
    BOOLEAN,
    Rule,
    is_number,
    list_of,
    map_of,
    matching,
    one_of,
    record,
    text,
    value,
    variants,
    with_one_of,
)

MANIFEST_NAME = "provider.yaml"
SKILL_NAME = "SKILL.md"
MAX_ID = 160
MAX_NAME = 120
MAX_SUMMARY = 160
MAX_DESCRIPTION = 1000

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

DESCRIPTORS_OF = {"0.2": (RESOURCE_V1, RESOURCE_V2), "0.3": (FILE_V1, GRAPH_ACTION_V1, HOST_ACTION_V1)}
STATIC_KINDS = ("procedure", "diagnostic", "template", "schema", "skill")
ROUTED_KINDS = ("action", "gate")
LOCATOR_KEY, GRAPH_KEY, ENTRY_KEY = BINDING_KEYS = ("agent-graph", "agent-graph.graph", "agent-graph.entry")

EFFECT = one_of("read", "write", "external")

_NAME = r"(?![._/-])[a-z0-9._/-]+(?<![._/-])"
_NUMBER = r"(?!0[0-9])[0-9]+"
_ID = matching(_NAME, "an id (a-z and 0-9, with . _ / or - inside)", MAX_ID)
_REASON = matching(rf"route\.{_NAME}", "'route.' and an id", MAX_ID)
_PATH = matching(r"(?!/|[A-Za-z]:|(.*/)?\.\.(/|\Z)).+", "a path from the Provider's folder, without '..'")
_PATHS = list_of(_PATH, distinct=True)
_OUTCOME = one_of(
    "completed", "partial", "failed", "unverified", "skipped", "pending", "blocked", "waiting-user"
)
_NAMED = {"id*": _ID, "description": text(0, MAX_DESCRIPTION)}


def _header(identifier: str) -> dict[str, Rule]:
    return {"schema*": one_of(identifier), **_NAMED}


MANIFEST = record(
    {
        **_header(PROVIDER_V1),
        "version*": matching(rf"({_NUMBER}\.){{2}}{_NUMBER}(-[A-Za-z0-9.-]+)?", "like 1.2.3 or 1.2.3-rc.1"),
        "graphs*": list_of(_PATH, least=1, distinct=True),
        "name": text(1, MAX_NAME),
        "catalogs": record({"codes": _PATH}),
        "compatibility": record({"agentGraph": text(1), "node": text(1)}),
    }
)

_CHECK = with_one_of(
    record(
        {
            "path*": matching(r"[A-Za-z0-9_.-]+", "a dotted path of letters, digits, _ and -"),
            "equals": value("one value", lambda v: v is None or isinstance(v, str | bool) or is_number(v)),
            "exists": BOOLEAN,
        }
    ),
    "equals",
    "exists",
)
_RESOURCES = record({"required": _PATHS, "recommended": _PATHS})
_ROUTED = {"reasonCode*": _REASON, "satisfiedBy": list_of(_CHECK, least=1), "resources": _RESOURCES}
_GATE = {
    "gate*": record({"id*": _ID, "prompt*": text(1, 1000), "authority": _ID, "delegatable": BOOLEAN}),
    "resolutionAction": _PATH,
    "inspectionAction": _PATH,
    "delegated": record(
        {"inspection": one_of("required", "skip"), "resolutionAction": _PATH, "resources": _RESOURCES}
    ),
}
_PRIORITY = value("a whole number from -1000 to 1000", lambda v: is_number(v) and v in range(-1000, 1001))
_NODE = variants(
    "kind",
    "node",
    {**_NAMED, "priority": _PRIORITY, "join": one_of("all", "any"), "requiresFacts": list_of(_CHECK)},
    {
        "action": {"action*": _PATH, **_ROUTED},
        "gate": {**_GATE, **_ROUTED},
        "subgraph": {"graph*": _ID, "entry*": _ID},
        "terminal": {"terminalOutcome*": _OUTCOME},
    },
)
_EDGE = record(
    {
        "from*": _ID,
        "to*": _ID,
        "outcomes": list_of(_OUTCOME, least=1, distinct=True),
        "kind": one_of("flow", "consumes", "requires", "gatedBy", "repeat"),
    }
)
GRAPH = record(
    {
        **_header(GRAPH_V1),
        "entrypoints*": map_of(_ID, _ID),
        "nodes*": list_of(_NODE, least=1),
        "edges*": list_of(_EDGE),
    }
)

ACTION = variants(
    "runner",
    "Action",
    {
        **_header(ACTION_V1),
        "effect*": EFFECT,
        "cwd": one_of("workspace", "provider"),
        "files": _PATHS,
        "inputSchema": _PATH,
        "outputSchema": _PATH,
    },
    {
        "command": {"command*": text(1)},
        "script": {
            "entry*": _PATH,
            "runtime*": one_of("node", "bun", "python", "shell"),
            "args": list_of(text()),
        },
        "agent": {"skill*": _PATH},
        "host": {"handler*": _ID},
    },
)

_CODE = variants(
    "kind",
    "code",
    {"code*": _ID, "summary*": text(1, MAX_SUMMARY), "document": _PATH},
    {
        "route-reason": {
            "code*": matching(rf"(?=route\.){_NAME}", "an id that starts with 'route.'", MAX_ID)
        },
        "diagnostic": {"severity": one_of("info", "warning", "error")},
    },
)
CATALOG = record({"schema*": one_of(CATALOG_V1), "codes*": list_of(_CODE)})

_STATIC = {kind: {"path*": _PATH} for kind in STATIC_KINDS}
_VIEW = {"context-view": {"materializer*": _PATH}}
_HOSTED = {kind: {"materializer*": _PATH, "input*": ANYTHING} for kind in _STATIC | _VIEW}
DESCRIPTORS = {
    identifier: variants("kind", "resource", {**_header(identifier), "mediaType*": text(1)}, kinds)
    for identifier, kinds in {
        RESOURCE_V1: _STATIC | _VIEW,
        RESOURCE_V2: _HOSTED,
        FILE_V1: _STATIC,
        GRAPH_ACTION_V1: _VIEW,
        HOST_ACTION_V1: _HOSTED,
    }.items()
}
