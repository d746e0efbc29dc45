"""Imports point one way."""

import ast
from pathlib import Path

import gstack

ROOT = Path(gstack.__file__).parent
# What each package may import, besides the shared modules at the top.
CORE = {"recall", "delivery", "workspace", "brain", "store", "fulltext"}
ALLOWED = {
    "cli": {"api", "evals", "graph", "install", "render", *CORE},
    "api": {"install", "render", *CORE},
    "evals": {"install", "render", *CORE},
    "install": {"render"},
    "render": set(),
    "graph": set(),
    "recall": {"api", "workspace", "brain", "store", "fulltext"},
    "delivery": {"workspace", "brain", "store"},
    "workspace": {"delivery", "brain", "store"},
    "brain": {"store"},
    "store": {"fulltext"},
    "fulltext": set(),
    "secrets": set(),
}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    assert {folder.parent.name for folder in ROOT.glob("*/__init__.py")} == set(ALLOWED)
    wrong = [
        f"{file.relative_to(ROOT)} imports {name}"
        for file in ROOT.rglob("*.py")
        for package in [file.relative_to(ROOT).parts[0]]
        for name in imported(file)
        if file.name != "__main__.py" and name.startswith("gstack.")
        if name.split(".")[1] in ALLOWED.keys() - {package, "secrets"} - ALLOWED.get(package, set())
    ]
    assert wrong == []


def test_the_core_meets_no_backend():
    """Only the doctor, whose job is to name the set-up."""
    meeting = {
        file.name
        for package in ("recall", "delivery", "workspace", "api")
        for file in (ROOT / package).rglob("*.py")
        if any(name.startswith(("gstack.brain.gbrain", "gstack.brain.builtin")) for name in imported(file))
    }
    assert meeting == {"health.py", "setup.py"}
