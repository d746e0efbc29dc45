"""A Provider that uses every part of the 0.2 format, and ways to break it."""

import json
from pathlib import Path
from typing import NamedTuple

MANIFEST, MAIN, TASTE, CODES = "provider.yaml", "graphs/bake.yaml", "graphs/taste.yaml", "codes.yaml"
SKILL, RECIPE = "skills/baker/SKILL.md", "resources/recipe.md"
OVEN, LABEL = "resources/oven.yaml", "resources/label.json"

FILES = {
    MANIFEST: """\
# The bakery
schema: agent-graph.provider.v1
id: bakery
version: 1.10.0
graphs:
  - graphs/bake.yaml  # the main one
  - graphs/taste.yaml
catalogs: {codes: codes.yaml}
compatibility:
  agentGraph: "^0.2.0"  # see the lock file
  node: ">=20"
""",
    CODES: """\
schema: agent-graph.code-catalog.v1
codes:
- {code: route.bake.mix, kind: route-reason, summary: No dough yet, document: resources/recipe.md}
- {code: route.bake.sign-off, kind: route-reason, summary: Not signed off}
- {code: route.taste.bite, kind: route-reason, summary: Not tasted}
- {code: route.burnt, kind: diagnostic, summary: Burnt, severity: error}
""",
    MAIN: """\
schema: agent-graph.graph.v1
id: bake
entrypoints:
  default: mix
nodes:
  - id: mix  # by hand
    kind: action
    reasonCode: route.bake.mix
    action: actions/mix.yaml
    description: yes
    priority: 5
    satisfiedBy: [{path: dough.0.ready, equals: true}]
    resources:
      required: [resources/recipe.md, resources/oven.yaml]
      recommended: [resources/label.json]
  - {id: taste, kind: subgraph, graph: taste, entry: default}
  - id: sign-off
    kind: gate
    reasonCode: route.bake.sign-off
    gate: {id: chef, prompt: "Sell it?", authority: head-chef, delegatable: true}
    inspectionAction: actions/look.yaml
    resolutionAction: actions/stamp.yaml
    delegated: {inspection: skip}
  - {id: done, kind: terminal, terminalOutcome: completed, join: any}
edges:
  - {from: mix, to: taste}
  - {from: taste, to: sign-off}
  - {from: taste, to: mix, kind: repeat, outcomes: [failed]}
  - {from: taste, to: done, outcomes: [skipped]}
  - {from: sign-off, to: done, kind: gatedBy}
""",
    TASTE: """\
schema: agent-graph.graph.v1
id: taste
entrypoints: {default: bite}
nodes:
  - { id: bite, kind: action, reasonCode: route.taste.bite, action: actions/look.yaml }
  - { id: end, kind: terminal, terminalOutcome: completed }
edges: [{from: bite, to: end}]
""",
    "actions/mix.yaml": """\
schema: agent-graph.action.v1
id: mix
runner: agent
effect: write
skill: skills/baker/SKILL.md
""",
    "actions/look.yaml": "{schema: agent-graph.action.v1, id: look, runner: command, command: ls, effect: read}",
    "actions/stamp.yaml": "{schema: agent-graph.action.v1, id: stamp, runner: host, handler: a, effect: write}",
    "actions/probe.yaml": """\
schema: agent-graph.action.v1
id: probe
effect: read
runner: script
entry: scripts/probe.sh
runtime: shell
""",
    "scripts/probe.sh": "echo 220\n",
    "label.txt": "Rye\n",
    RECIPE: "---\nid: recipe\nkind: procedure\n---\nKnead.\n",
    OVEN: """\
schema: agent-graph.resource.v1  # live
id: oven
kind: context-view
mediaType: text/plain
materializer: actions/probe.yaml
""",
    LABEL: json.dumps(
        {"schema": "agent-graph.resource.v1", "id": "label", "kind": "template", "mediaType": "text/plain"}
        | {"path": "label.txt"},
        indent="\t",
    ),
    SKILL: """\
---
name: baker
description: Bakes café bread.
metadata:
  agent-graph: path:../../provider.yaml  # ours
  agent-graph.graph: bake
  agent-graph.entry: default
  version: 1.10
---
Bake.
""",
}

# Laid over FILES, these make it a Provider for 0.3 with a resource that the host produces
HOSTED = {
    OVEN: "schema: agent-graph.resource.host-action.v1\nid: oven\nkind: procedure\nmediaType: text/plain\n"
    "materializer: actions/probe.yaml\ninput:\n  degrees: 220\n",
    "actions/probe.yaml": "schema: agent-graph.action.v1\nid: probe\neffect: read\nrunner: host\nhandler: oven\n"
    "inputSchema: in.json\noutputSchema: out.yaml\n",
    "in.json": json.dumps(
        {"$id": "oven/v1", "type": "object", "properties": {"degrees": {"type": "integer"}}}
    ),
    "out.yaml": "type: object\nproperties:\n  schema: {const: heat.v2}\n",
    LABEL: FILES[LABEL].replace("resource.v1", "resource.file.v1"),
    MANIFEST: FILES[MANIFEST].replace("^0.2.0", "^0.3.0"),
}


def write(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def change(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())


def snapshot(root):
    return {str(p.relative_to(root)): p.read_bytes() if p.is_file() else None for p in Path(root).rglob("*")}


def faults(result):
    return [(f["code"], f"{f['file']}:{f['line']}") for f in result.json["faults"]]


class Break(NamedTuple):
    code: str
    file: str
    old: str
    new: str
    where: str | int  # A line of the changed file, or another file's name and line

    @property
    def place(self):
        return f"{self.file}:{self.where}" if isinstance(self.where, int) else self.where


LAST_EDGE = "kind: gatedBy}\n"
LOADER_BREAKS = [
    Break("file-missing", MAIN, "actions/mix.yaml", "mix.yaml", 9),
    Break("file-missing", MANIFEST, "graphs/taste.yaml", "graphs", 7),
    Break("file-missing", "actions/probe.yaml", "probe.sh", "gone.sh", 5),
    Break("file-missing", LABEL, "label.txt", "gone.txt", 6),
    Break("parse-failed", TASTE, "id: taste", "id: taste\nid: taste", 3),
    Break("parse-failed", TASTE, "id: taste", "id: a: b", 2),
    Break("parse-failed", TASTE, "to: end}]\n", "to: end}]\n---\na: b\n", 9),
    Break("parse-failed", MAIN, "Sell it?", "Sell\n    it?", 21),
    Break("parse-failed", MANIFEST, "{codes: codes.yaml}", "{\ncodes: codes.yaml}", 9),
    Break("parse-failed", LABEL, '"label",', '"label"', 4),
    Break("parse-failed", LABEL, "{", "\ufeff{", 1),
    Break("schema-invalid", MANIFEST, "1.10.0", "1.10", 4),
    Break("schema-invalid", MANIFEST, "1.10.0", "1.10.0+build", 4),
    Break("schema-invalid", MANIFEST, "id: bakery", 'id: "bakery\\n"', 3),
    Break("schema-invalid", MAIN, "description: yes", "description: true", 10),
    Break("schema-invalid", MAIN, "description: yes", "description: " + "x" * 1001, 10),
    Break("schema-invalid", MAIN, "delegatable: true", "delegatable: true, x: 1", 20),
    Break("schema-invalid", MAIN, "priority: 5", "priority: true", 11),
    Break("schema-invalid", MAIN, "priority: 5", "priority: 1_0", 11),
    Break("schema-invalid", MAIN, "priority: 5", "priority: 1001", 11),
    Break("schema-invalid", MAIN, "priority: 5", "<<: {priority: 5}", 11),
    Break("schema-invalid", MAIN, "priority: 5", "terminalOutcome: failed", 11),
    Break("schema-invalid", MAIN, "equals: true", "exists: yes", 12),
    Break("schema-invalid", MAIN, "equals: true", "equals: 1, exists: true", 12),
    Break("schema-invalid", MAIN, "    reasonCode: route.bake.mix\n", "", 6),
    Break("schema-invalid", MAIN, "actions/mix.yaml", "actions/../actions/mix.yaml", 9),
    Break("schema-invalid", MAIN, "[resources/label.json]", "[resources/recipe.md, resources/recipe.md]", 15),
    Break("schema-invalid", "actions/mix.yaml", "effect: write", "effect: write\ncommand: ls", 5),
    Break("schema-invalid", CODES, "summary: Not tasted", "summary: Not tasted, severity: info", 5),
    Break("schema-invalid", OVEN, "id: oven", "id: oven\npath: label.txt", 3),
    Break("graph-node-duplicate", TASTE, "edges", "  - {id: end, kind: terminal, terminalOutcome: failed}\nedges", 7),
    Break("graph-terminal-missing", MAIN, "terminal, terminalOutcome: completed",
          "subgraph, graph: taste, entry: default", 5),
    Break("graph-entry-missing", MAIN, "default: mix", "default: mux", 4),
    Break("graph-edge-node-missing", MAIN, "to: sign-off", "to: signoff", 27),
    Break("graph-terminal-edge-invalid", MAIN, LAST_EDGE, LAST_EDGE + "  - {from: done, to: mix, kind: repeat}", 31),
    Break("graph-edge-duplicate", TASTE, "}]", "}, {from: bite, to: end, kind: flow, outcomes: [completed]}]", 7),
    Break("graph-repeat-target-invalid", MAIN, "to: mix, kind: repeat", "to: done, kind: repeat", 28),
    Break("graph-gated-by-source-invalid", MAIN, "to: taste}", "to: taste, kind: gatedBy}", 26),
    Break("graph-flow-cycle", MAIN, "kind: repeat, ", "", 28),
    Break("graph-id-duplicate", TASTE, "id: taste", "id: bake", 2),
    Break("action-id-duplicate", "actions/stamp.yaml", "id: stamp", "id: mix", 1),
    Break("resource-id-duplicate", OVEN, "id: oven", "id: recipe", 2),
    Break("subgraph-missing", MAIN, "graph: taste", "graph: smell", 16),
    Break("subgraph-entry-missing", MAIN, "entry: default", "entry: side", 16),
    Break("graph-recursion", MAIN, "graph: taste", "graph: bake", 16),
    Break("gate-inspection-effect-invalid", "actions/look.yaml", "read", "write", f"{MAIN}:21"),
    Break("gate-resolution-effect-invalid", "actions/stamp.yaml", "write", "read", f"{MAIN}:22"),
    Break("gate-resolution-effect-invalid", MAIN, "inspection: skip", "resolutionAction: actions/look.yaml", 23),
    Break("gate-delegated-policy-invalid", MAIN, "authority: head-chef, ", "", 23),
    Break("gate-delegated-inspection-missing", MAIN, "    inspectionAction: actions/look.yaml\n", "", 22),
    Break("frontmatter-missing", RECIPE, "---", "<!-- -->\n---", 1),
    Break("frontmatter-missing", RECIPE, "---", "\ufeff---", 1),
    Break("frontmatter-missing", OVEN, "resource.v1", "resource.v9", 1),
    Break("frontmatter-invalid", RECIPE, "---\nKnead.\n", "---", 1),
    Break("frontmatter-invalid", RECIPE, "id: recipe\nkind: procedure", "- a", 1),
    Break("resource-metadata-invalid", RECIPE, "id: recipe", "id: 7", 2),
    Break("resource-kind-invalid", RECIPE, "procedure", "context-view", 3),
    Break("code-catalog-code-duplicate", CODES, "error}",
          "error}\n- {code: route.burnt, kind: diagnostic, summary: a}", 7),
    Break("code-document-dynamic", CODES, "recipe.md", "oven.yaml", 3),
    Break("route-reason-code-missing", TASTE, "route.taste.bite", "route.other", 5),
    Break("route-reason-code-kind-invalid", TASTE, "route.taste.bite", "route.burnt", 5),
    Break("materializer-effect-invalid", "actions/probe.yaml", "read", "write", f"{OVEN}:5"),
    Break("materializer-runner-invalid", "actions/probe.yaml",
          "script\nentry: scripts/probe.sh\nruntime: shell", "host\nhandler: a", f"{OVEN}:5"),
]  # fmt: skip
BINDING_BREAKS = [
    Break("skill-binding-missing", SKILL, "  agent-graph.entry: default\n", "", 4),
    Break("skill-binding-missing", SKILL, "graph: bake", "graph: 7", 4),
    Break("skill-locator-invalid", SKILL, "path:../..", "file:../..", 5),
    Break("skill-locator-absolute", SKILL, "path:../..", "path:", 5),
    Break("file-missing", SKILL, "path:../..", "path:..", 5),
    Break("skill-graph-missing", SKILL, "graph: bake", "graph: fry", 6),
    Break("skill-entry-missing", SKILL, "entry: default", "entry: side", 7),
    Break("frontmatter-missing", SKILL, "---", "\ufeff---", 1),
]
