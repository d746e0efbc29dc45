"""Which files an import takes, under which slugs, and what it leaves out."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack import git, secrets
from gstack.errors import GstackError, UsageError
from gstack.text import fold, slugify
from gstack.workspace import privacy

MARKDOWN = (".md", ".markdown", ".mdx")
OTHER_DOCUMENTS = (".rst", ".html", ".htm", ".txt", ".adoc", ".org", ".pdf", ".docx")
DEFAULT_PREFIX = "imported"


class Wanted(NamedTuple):
    file: Path
    slug: str


class LeftOut(NamedTuple):
    path: Path
    why: str


class Gathered(NamedTuple):
    files: list[Wanted]
    left_out: list[LeftOut]


def gather(paths: list[Path], prefix: str | None) -> Gathered:
    """Return each file with its slug: its path below the folder that was named, or its stem."""
    found: dict[str, Wanted] = {}
    left_out: list[LeftOut] = []
    for path in paths:
        if not path.is_symlink() and not path.exists():
            raise GstackError(f"{path} does not exist. Check the path.")
        if path.is_dir():
            root, items = path, list(_walk(path, path, _ignored_in(path)))
        else:
            root, items = path.parent, [path]
        above = _folders_above(root, prefix)
        for item in items:
            if isinstance(item, LeftOut):
                left_out.append(item)
            else:
                slug = _slug(above, item.relative_to(root))
                found.setdefault(os.path.realpath(item), Wanted(item, slug))
    if not found:
        reasons = "".join(f" Left out {item.path}: {item.why}." for item in left_out[:5])
        raise UsageError(
            f"No Markdown file is in {paths[0].absolute()}.{reasons} Name files, or a folder of them."
        )
    return Gathered(list(found.values()), left_out)


def _walk(folder: Path, root: Path, ignored: set[Path]) -> Iterator[Path | LeftOut]:
    """Yield the Markdown files below a folder, and what a user might miss. Hidden files go without saying."""
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        yield LeftOut(folder, f"it cannot be read ({error.strerror})")
        return
    for child in children:
        is_folder = os.path.isdir(child)  # noqa: PTH112 (unlike Path.is_dir, this never raises)
        is_document = child.suffix.lower() in MARKDOWN + OTHER_DOCUMENTS
        if child.name.startswith(".") or child.name == "node_modules" or not (is_folder or is_document):
            continue
        if why := _why_left_out(child, root, ignored, is_folder=is_folder):
            yield LeftOut(child, why)
        elif is_folder:
            yield from _walk(child, root, ignored)
        else:
            yield child


def _why_left_out(path: Path, root: Path, ignored: set[Path], *, is_folder: bool) -> str:
    by_name = "; name it to import it"
    if path in ignored:
        return f"git ignores it{by_name}"
    if os.path.islink(path):  # noqa: PTH114
        if is_folder:
            return f"it is a link to a folder{by_name}"
        if not os.path.exists(path):  # noqa: PTH110
            return "it is a link that leads nowhere"
        if not path.resolve().is_relative_to(root.resolve()):
            return f"it is a link out of the folder{by_name}"
        if _is_ignored(root / path.resolve().relative_to(root.resolve()), ignored):
            return f"it is a link to a file that git ignores{by_name}"
    if is_folder:
        return (
            f"it is a submodule or a repository of its own{by_name}" if os.path.lexists(path / ".git") else ""
        )
    if path.suffix.lower() not in MARKDOWN:
        return f"it is not Markdown{by_name} as plain text"
    return "" if os.path.isfile(path) else "it cannot be read as a file"  # noqa: PTH113


def _is_ignored(path: Path, ignored: set[Path]) -> bool:
    return path in ignored or not ignored.isdisjoint(path.parents)


def _ignored_in(folder: Path) -> set[Path]:
    """Return what git ignores below a folder. A folder that is itself ignored was named, so it counts whole."""
    if git.repository_root(folder.resolve()) is None:
        return set()
    if (
        git.succeeds(folder, "check-ignore", "--quiet", ".")
        and git.run(folder, "rev-parse", "--show-prefix").strip()
    ):
        return set()
    listed = git.run(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {folder / name for name in listed.split("\0") if name}


def _folders_above(root: Path, prefix: str | None) -> list[str]:
    """Return the slugs' first folders. One such as `journal` stays, since it keeps its pages out of searches."""
    above = [part for part in (prefix or "").split("/") if part]
    if above and privacy.by_slug("/".join([*above, "page"])):
        return above
    folder, cwd = Path(os.path.abspath(root)), Path.cwd()  # noqa: PTH100 (a link keeps its own name)
    named = folder.relative_to(cwd).parts if folder.is_relative_to(cwd) else root.parts
    for name in (*named, folder.name):
        if privacy.by_slug(f"{name}/page"):
            return [*above, name]
    return above


def _slug(above: list[str], relative: Path) -> str:
    folders = [*above, *relative.parent.parts] or [DEFAULT_PREFIX]
    return "/".join(_segment(name) for name in [*folders, relative.stem])


def _segment(name: str) -> str:
    """Return a file's or folder's name as part of a slug, unchanged where gbrain allows it."""
    name = secrets.mask(name)
    folded = fold(name)
    is_plain = re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,200}", folded) and not re.search(r"\.\.|\.mdx?$", folded)
    return folded if is_plain else slugify(name)
