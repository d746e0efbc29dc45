"""Seeded damage to a Provider: one value dropped, repeated, added or replaced, or one file lost."""

import json
import re

import yaml

from gstack.graph.source import Source

VALUES = [
    None, True, False, 0, 1.0, 1.5, 1001, "", " ", "yes", "Upper", "a b", "a/../b", "/abs", "c:x", "x" * 161,
    [], {}, ["completed"], ["failed", "failed"], [{"path": "a"}], [{"path": "a", "exists": True}],
    "action", "gate", "terminal", "subgraph", "repeat", "gatedBy", "read", "write", "host", "any", "skip",
    "context-view", "procedure", "diagnostic", "route.other", "provider.yaml", "missing.yaml",
]  # fmt: skip
KEYS = ["description", "priority", "join", "kind", "outcomes", "satisfiedBy", "requiresFacts", "reasonCode"]
KEYS += ["delegated", "inspectionAction", "resolutionAction", "args", "files", "path", "severity", "stray"]


def damage(root, random):
    """Changes one file, and says how."""
    files = (p for p in root.rglob("*") if p.suffix in (".yaml", ".json", ".md"))
    candidates = sorted(
        p for p in files if not re.search("tests/|SKILL|README|schemas/", str(p.relative_to(root)))
    )
    path = random.choice(candidates + [p for p in candidates if p.parent.name == "graphs"] * 3)
    if random.random() < 0.04 and path.name != "provider.yaml":
        path.unlink()
        return f"{path.name} removed"
    document = Source(path, path.read_text(), markdown=path.suffix == ".md").parse().plain()
    how = _mutate(document, random)
    text = json.dumps(document) if path.suffix == ".json" else yaml.safe_dump(document, default_style='"')
    path.write_text(f"---\n{text}---\n" if path.suffix == ".md" else text)
    return f"{path.name}: {how}"


def _places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def _mutate(document, random):
    places = list(_places(document))
    parent, key = random.choice(places)
    kin = [p[k] for p, k in places if k == key or (k in ("id", "from", "to") and key in ("id", "from", "to"))]
    value = json.loads(json.dumps(random.choice(kin if random.random() < 0.5 else VALUES)))
    move = random.choice(["drop", "add", "replace", "replace"])
    if move == "drop":
        del parent[key]
    elif move == "replace":
        parent[key] = value
    elif isinstance(parent, list):
        parent.append(json.loads(json.dumps(parent[key])))
    else:
        parent[key := random.choice(KEYS)] = value
    return f"{move} {key} {value!r}"
