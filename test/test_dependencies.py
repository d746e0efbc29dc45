"""Users install just the libraries that the source imports."""

import ast
import importlib.metadata
import re
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REQUIREMENTS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def imported_modules():
    """Return the top-level name of every module that the source imports, in functions too."""
    names = set()
    for file in (ROOT / "gstack").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def package_name(requirement):
    """Return a package's name in the one spelling that installers compare."""
    name = re.match(r"[\w.-]+", requirement)[0]
    return re.sub(r"[-_.]+", "-", name).lower()


@pytest.fixture(scope="module")
def imported_packages():
    packages_of_module = importlib.metadata.packages_distributions()
    packages = set()
    for module in imported_modules():
        packages.update(package_name(name) for name in packages_of_module.get(module, []))
    return packages


@pytest.mark.parametrize("requirement", REQUIREMENTS)
def test_every_dependency_is_imported(requirement, imported_packages):
    assert package_name(requirement) in imported_packages


@pytest.mark.parametrize("module", sorted(imported_modules() - sys.stdlib_module_names - {"gstack"}))
def test_every_import_is_a_dependency(module):
    """A library that happens to be installed for the tests would otherwise go unnoticed."""
    providers = importlib.metadata.packages_distributions().get(module, [])
    assert set(map(package_name, providers)) & set(map(package_name, REQUIREMENTS))
