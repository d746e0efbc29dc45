"""Finds where a Skill's files refer to others by `../`, since such a path may lead elsewhere from the copy."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from gstack.graph.importing.draft import Draft, Note
from gstack.graph.tree import Tree, absolute, searchable_text

_UPWARD_PATH = re.compile(
    r"(?<=<)\.\./[^<>\n#]{1,300}(?=[>#])"  # Between angle brackets, a Markdown link may hold spaces
    r"|(?<!\.)\.\./[\w./@%+~-]{1,300}"
)
_QUOTED_UPWARD_PATH = re.compile(r"""(?<=[`"'])\.\./[^`"'\n#]{1,300}(?=[`"'#])""")


def note_broken(source: Path, copy: Path, tree: Tree, draft: Draft) -> None:
    """Note each `../` path that leads nowhere from a Skill's `copy`.

    A path counts if it is a Markdown link, or leads somewhere from the Skill's folder `source`. Any other is
    more likely meant from the workspace, as in `cd ../build`.
    """
    copied_files = [file for file in tree.changes if file.is_relative_to(copy)]
    for file in copied_files:
        name = file.relative_to(copy)
        for match in _upward_paths(searchable_text(tree.read(file)), source / name):
            reference = unquote(match[0]).rstrip(".")  # A full stop ends the sentence, and not the path
            names_a_file = bool(reference.strip("./"))
            if not names_a_file or _still_works(file, reference, copy, tree):
                continue
            if _is_markdown_link(match) or _leads_somewhere(source / name, reference):
                draft.note(Note.REFERENCE_LEFT, name, reference)


def _upward_paths(text: str, file: Path) -> Iterator[re.Match[str]]:
    """Yield each `../` path in a file's text.

    Quotes may hold a path with spaces, or a command with arguments. They are one path if that path exists.
    """
    for match in _UPWARD_PATH.finditer(text):
        quoted = _QUOTED_UPWARD_PATH.match(text, match.start())
        if quoted and _leads_somewhere(file, quoted[0]):
            yield quoted
        else:
            yield match


def _is_markdown_link(path: re.Match[str]) -> bool:
    return path.string.endswith(("](", "](<"), 0, path.start())


def _leads_somewhere(file: Path, reference: str) -> bool:
    """Tell whether a path from a file exists. In a linked folder, `..` may start from either of its places."""
    path = file.parent / reference
    return os.path.exists(path) or os.path.exists(absolute(path))  # noqa: PTH110 (it never raises)


def _still_works(file: Path, reference: str, copy: Path, tree: Tree) -> bool:
    """Tell whether a path leads from a copied file into its own Skill, or into one imported before.

    Whatever it meets elsewhere in the Provider, such as a README.md, is not the file that it meant.
    """
    target = absolute(file.parent / reference)
    return target.is_relative_to(copy.parent) and tree.exists(target)
