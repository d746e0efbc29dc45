"""Imports point one way, down the layers of docs/architecture.md."""

import ast
from pathlib import Path

import pytest

import gstack

ROOT = Path(gstack.__file__).parent
SHARED = {"secrets"}  # Packages that, like the modules at the top, anything may import
LOWEST = {"brain", "store", "records", "fulltext"}
ALLOWED = {
    "cli": {
        "api",
        "evals",
        "graph",
        "hooks",
        "install",
        "render",
        "recall",
        "delivery",
        "workspace",
        *LOWEST,
    },
    "hooks": {"api", "install", "render", "recall", "records"},
    "api": {"graph", "install", "render", "recall", "delivery", "workspace", *LOWEST},
    "evals": {"api", "install", "render", "delivery", "workspace", *LOWEST},
    "install": {"render"},
    "render": set(),
    "graph": set(),
    "recall": {"workspace", *LOWEST},
    "delivery": {"workspace", "brain", "store"},
    "workspace": LOWEST,
    "records": {"fulltext"},
    "brain": {"store"},
    "store": {"fulltext"},
    "fulltext": set(),
    "secrets": set(),
}
FILES = [file.relative_to(ROOT) for file in ROOT.rglob("*.py") if file.name != "__main__.py"]


def imported(file):
    for node in ast.walk(ast.parse((ROOT / file).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    """Each import in the source: the file, its package, and the dotted name."""
    return [(str(file), file.parts[0], name) for file in FILES for name in imported(file)]


def test_every_package_has_its_layer():
    assert {folder.parent.name for folder in ROOT.glob("*/__init__.py")} <= set(ALLOWED)


def test_imports_point_one_way(imports):
    wrong = []
    for file, package, name in imports:
        forbidden = ALLOWED.keys() - {package} - SHARED - ALLOWED.get(package, set())
        if name.startswith("gstack.") and name.split(".")[1] in forbidden:
            wrong.append(f"{file} imports {name}")
    assert wrong == []


def test_only_the_command_line_knows_click(imports):
    assert [file for file, package, name in imports if name.startswith("click") and package != "cli"] == []


def test_commands_open_nothing_themselves(imports):
    doors = ("open_workspace", "gstack.store.db", "Dispatcher", "open_library")
    callers = ("cli", "hooks")
    assert [file for file, package, name in imports if package in callers and name.endswith(doors)] == []


def test_only_doctor_and_setup_meet_a_backend(imports):
    """Their job is to name the set-up. Everything else goes through the Brain protocol."""
    backends = ("gstack.brain.gbrain", "gstack.brain.builtin")
    meeting = {file for file, package, name in imports if package != "brain" and name.startswith(backends)}
    assert {file for file in meeting if not file.startswith("evals/")} == {
        "api/doctor/brain.py",
        "api/setup.py",
    }


def test_only_the_dispatcher_orders_deliveries():
    ordering = {str(file) for file in FILES if ".lock_brain(" in (ROOT / file).read_text("utf-8")}
    assert ordering == {"delivery/dispatcher.py"}


def test_git_is_run_in_one_place(imports):
    starters = {file for file, _, name in imports if name == "subprocess"}
    assert {file for file in starters if '["git"' in (ROOT / file).read_text("utf-8")} == {"git.py"}
