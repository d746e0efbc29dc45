"""The neighbouring files that a script names: those it sources, imports or reads from its own folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from gstack.graph.importing.copier import is_private, lies_within
from gstack.graph.importing.draft import Draft
from gstack.graph.importing.runtimes import is_code
from gstack.graph.tree import Tree, absolute

_WORD = re.compile(r"[\w.@/-]+")
_OWN_LOCATION = re.compile(
    r"dirname.{0,40}\$\{?0|\$\{0[%:]|BASH_SOURCE|(?i:__file__)|__dir(?:__|name)|import\.meta\.(?:url|dir)"
)
_READS_BESIDE = re.compile(rf"{_OWN_LOCATION.pattern}|dirname|require\(|\bfrom ['\"]\.")
_SUBFOLDER = re.compile(r"""[/,] ?['"]?(\w[\w./-]*)""")  # A name joined to a computed path
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import \(?([\w., ]*)", re.M)
_MODULE_ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".json", ".rb", "/index.js", "/index.ts")


def find(script: Path, tree: Tree, draft: Draft) -> list[Path]:
    """What to copy with a script, as paths from its folder. Whatever else it names is noted."""
    top, found, waiting = script.parent, list[Path](), [script]
    while waiting:
        file = waiting.pop()
        text = tree.read(file).decode(errors="replace")
        reads_beside = _READS_BESIDE.search(text)  # Any other script finds its data in the workspace
        if _OWN_LOCATION.search(text):
            _note_location(file, text, top, draft)
        for path in dict.fromkeys(_named(file, text, top)):
            name = Path(os.path.relpath(path, top))
            if path == file or name in found:
                continue
            if is_private(name):
                draft.note("private", name)
            elif path.is_relative_to(top) and lies_within(path, top) and (is_code(path) or reads_beside):
                draft.note("companion", name, file.name)
                found.append(name)
                waiting += [path] if is_code(path) else []
            else:
                draft.note("companion_left", name, file.name)
    return found


def _note_location(file: Path, text: str, top: Path, draft: Draft) -> None:
    """A folder is named but not copied, since it is as often the script's output as its input."""
    draft.note("own_location", file.name)
    for folder in filter(os.path.isdir, (absolute(file.parent / name) for name in _SUBFOLDER.findall(text))):
        draft.note("companion_left", f"{os.path.relpath(folder, top)}/", file.name)


def _named(file: Path, text: str, top: Path) -> Iterator[Path]:
    code = re.sub(r"^[ \t]*(#|//).*", "", text, flags=re.M)
    for word in dict.fromkeys(_WORD.findall(re.sub(r"\$\w+/", " ", code))):
        endings = ("", *_MODULE_ENDINGS) if word.startswith(("./", "../")) else ("",)
        yield from _existing(file.parent, [word.lstrip("/") + ending for ending in endings])
    for package, imported in _PYTHON_IMPORT.findall(code) if file.suffix in (".py", "") else []:
        dots = len(package) - len(package.lstrip("."))
        base = file.joinpath(*[".."] * dots) if dots else top
        for module in imported.split(","):
            parts = [*package.split("."), *module.strip().partition(" ")[0].split(".")]
            stems = ["/".join(filter(None, parts[: end + 1])) for end in range(len(parts))]
            yield from _existing(
                base, [stem + end for stem in stems if stem for end in (".py", "/__init__.py")]
            )


def _existing(folder: Path, names: list[str]) -> Iterator[Path]:
    return filter(os.path.isfile, (absolute(folder / name) for name in names))
