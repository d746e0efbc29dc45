"""Other tools' config files, which point to the folders where those tools keep records."""

import json
import posixpath
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gstack.errors import GstackError
from gstack.records import formats, names
from gstack.records.formats import Format
from gstack.records.record import Unreadable
from gstack.records.tree import Tree


class Pointer(NamedTuple):
    folder: str
    format: Format
    governs: str = ""  # The folder of the package whose decisions these are


def _adr_dir(text: str) -> Iterator[Pointer]:
    yield Pointer(text.strip(), formats.ADR)


def _log4brains(text: str) -> Iterator[Pointer]:
    project = _yaml(text)["project"]
    for package in project.get("packages") or []:
        yield Pointer(package["adrFolder"], formats.LOG4BRAINS, package.get("path", ""))
    yield Pointer(project["adrFolder"], formats.LOG4BRAINS)


def _spec_kit(text: str) -> Iterator[Pointer]:
    yield Pointer(json.loads(text)["feature_directory"], formats.SPEC_KIT)


def _compound_engineering(text: str) -> Iterator[Pointer]:
    if docs := _yaml(text).get("docs_root"):
        yield Pointer(f"{docs}/plans", formats.PLAN)
        yield Pointer(f"{docs}/brainstorms", formats.COMPOUND)
        yield Pointer(f"{docs}/solutions", formats.COMPOUND)


_READERS: dict[str, Callable[[str], Iterator[Pointer]]] = {
    ".adr-dir": _adr_dir,
    ".log4brains.yml": _log4brains,
    ".specify/feature.json": _spec_kit,
    ".compound-engineering/config.yaml": _compound_engineering,
}


def find(tree: Tree) -> list[Pointer]:
    """Return the folders that config files name, from the root. A faulty file joins the tree's problems."""
    pointers: list[Pointer] = []
    endings = tuple(_READERS)
    for path in tree.listed:
        if not path.endswith(endings) or names.is_foreign(path) or tree.stat(path) is None:
            continue
        name = next(ending for ending in endings if path.endswith(ending))
        try:
            pointers += [
                _from_root(found, path.removesuffix(name)) for found in _READERS[name](tree.text(path))
            ]
        except GstackError as error:
            tree.problems.append(Unreadable(path, str(error)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            tree.problems.append(Unreadable(path, "It does not name a folder in the way that its tool does."))
    return pointers


def _from_root(pointer: Pointer, base: str) -> Pointer:
    folder = _joined(base, pointer.folder)
    if pointer.governs:
        return Pointer(folder, pointer.format, _joined(base, pointer.governs))
    return Pointer(folder, pointer.format)


def _joined(base: str, written: str) -> str:
    folder = posixpath.normpath(posixpath.join(base, written.replace("\\", "/")))
    if folder.startswith(("/", "~/", "../")) or folder == "..":
        raise GstackError("It names a folder outside the repository, which is not read.")
    return folder


def _yaml(text: str) -> Any:
    import yaml

    from gstack import frontmatter

    try:
        return frontmatter.load(text, "the file") or {}
    except yaml.YAMLError as error:
        raise GstackError("It is not valid YAML.") from error
