"""Copies a script's companions: the files that it sources, imports or reads from its own folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gstack.graph.importing.copier import Copier, is_private, may_copy_from
from gstack.graph.importing.draft import Draft, Note
from gstack.graph.importing.runtimes import is_code
from gstack.graph.tree import Tree, absolute

# The ways in which a script asks where it lies
_OWN_LOCATION = re.compile(
    r"dirname.{0,40}\$\{?0|\$\{0[%:]|BASH_SOURCE"  # Shells
    r"|(?i:__file__)|__dir(?:__|name)|import\.meta\.(?:url|dir)"  # Python, Ruby, PHP and JavaScript
)
# Signs that a script reads files beside itself. Any other script finds its data in the workspace
_READS_BESIDE_ITSELF = re.compile(rf"{_OWN_LOCATION.pattern}|dirname|require\(|\bfrom ['\"]\.")
_JOINED_NAME = re.compile(r"""[/,] ?['"]?(\w[\w./-]*)""")  # A name that is joined to a computed path
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
_FOLDER_VARIABLE = re.compile(r"\$\w+/")
_PATH_LIKE_WORD = re.compile(r"[\w.@/-]+")
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import \(?([\w., ]*)", re.MULTILINE)
_IMPLIED_ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".json", ".rb", "/index.js", "/index.ts")


def copy(script: Path, target: Path, copier: Copier, tree: Tree, draft: Draft) -> list[Path]:
    """Copy a script's companions into the folder `target`, and return their paths from there.

    Companions that are code are searched in turn. Whatever else a script names is noted.
    """
    top = script.parent
    companions: list[Path] = []
    to_search = [script]
    while to_search:
        file = to_search.pop()
        text = tree.read(file).decode(errors="replace")
        reads_beside_itself = bool(_READS_BESIDE_ITSELF.search(text))
        if _OWN_LOCATION.search(text):
            _note_own_location(file, text, top, draft)
        for path in _files_named(file, text, top):
            name = Path(os.path.relpath(path, top))
            if path == file or name in companions:
                continue
            is_needed = is_code(path) or reads_beside_itself
            if is_private(name):
                draft.note(Note.PRIVATE, name)
            elif not (is_needed and path.is_relative_to(top) and may_copy_from(top, path)):
                draft.note(Note.COMPANION_LEFT, name, file.name)
            elif copier.copy_found_file(top, name, target / name):
                draft.note(Note.COMPANION, name, file.name)
                companions.append(name)
                if is_code(path):
                    to_search.append(path)
    return companions


def _note_own_location(file: Path, text: str, top: Path, draft: Draft) -> None:
    """Note that a script works from its own folder, and which folders it names from there.

    Those are not copied, since a folder is as often the script's output as its input.
    """
    draft.note(Note.OWN_LOCATION, file.name)
    for name in _JOINED_NAME.findall(text):
        path = absolute(file.parent / name)
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on odd names)
            draft.note(Note.COMPANION_LEFT, f"{os.path.relpath(path, top)}/", file.name)


def _files_named(file: Path, text: str, top: Path) -> list[Path]:
    """Return the existing files that a script names outside its comments, each once."""
    code = _COMMENT_LINE.sub("", text)
    named = list(_existing_files(file.parent, _path_like_words(code)))
    if file.suffix in (".py", ""):
        named += _python_modules(file, code, top)
    return list(dict.fromkeys(named))


def _path_like_words(code: str) -> Iterator[str]:
    """Yield each word that could be a file's name. A relative import may leave out its ending."""
    words = _PATH_LIKE_WORD.findall(_FOLDER_VARIABLE.sub(" ", code))
    for word in dict.fromkeys(words):
        yield word.lstrip("/")
        if word.startswith(("./", "../")):
            yield from (word + ending for ending in _IMPLIED_ENDINGS)


def _python_modules(file: Path, code: str, top: Path) -> Iterator[Path]:
    """Yield the files that Python would load for the imports in this code."""
    for package, imported in _PYTHON_IMPORT.findall(code):
        leading_dots = len(package) - len(package.lstrip("."))
        base = top
        if leading_dots:
            base = file / ("../" * leading_dots)
        for clause in imported.split(","):
            module = clause.strip().partition(" ")[0]  # Without its "as ..."
            yield from _existing_files(base, _module_file_names(f"{package}.{module}"))


def _module_file_names(dotted_name: str) -> Iterator[str]:
    """Yield the names that a module's file, and those of the packages above it, may have."""
    parts = [part for part in dotted_name.split(".") if part]
    for count in range(1, len(parts) + 1):
        stem = "/".join(parts[:count])
        yield f"{stem}.py"
        yield f"{stem}/__init__.py"


def _existing_files(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    for name in names:
        path = absolute(folder / name)
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on odd names)
            yield path
