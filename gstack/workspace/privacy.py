"""Pages that are private by their place or by their file, whatever their frontmatter says."""

import fnmatch
import functools
import re
from pathlib import Path

from gstack import config, likeness, wishes
from gstack.store.entries import Entry
from gstack.text import fold, slugify

_GLOB = re.compile(r"[*?\[]")


def prefixes() -> tuple[str, ...]:
    """Return the setting `private_prefixes`, spelled as slugs are."""
    return _patterns(tuple(config.get_list("private_prefixes")))


@functools.lru_cache(maxsize=1)
def _patterns(items: tuple[str, ...]) -> tuple[str, ...]:
    patterns = []
    for item in items:
        # `hr legal` may be one folder or two, so it protects all three.
        for typed in (item, *re.split(r"[\s;]+", item)):
            pattern = fold(typed.strip("\"'")).replace("\\", "/")
            pattern = re.sub(r"^(\.?/|\*\*/)+", "", re.sub(r"(/\*+)+/?$", "/", pattern))
            pattern = pattern.removesuffix(".md")
            patterns += [pattern, "/".join(map(_as_imported, pattern.split("/")))]
    return tuple(pattern for pattern in dict.fromkeys(patterns) if pattern)


def _as_imported(folder: str) -> str:
    """Return the name that import gives a folder such as `My Journal`."""
    if re.fullmatch(r"([a-z0-9][a-z0-9_.-]*)?", folder) or _GLOB.search(folder):
        return folder
    return slugify(folder)


def by_slug(slug: str) -> bool:
    """Return whether the user's settings make a slug private."""
    return is_under(slug, prefixes())


def is_under(slug: str, private_prefixes: tuple[str, ...]) -> bool:
    """Return whether a slug starts with a private prefix, or has a private folder at any depth.

    A page's own name is no folder: `health/` protects `notes/health/x`, and leaves `eng-reviews/health`.
    """
    path = f"/{fold(slug)}"
    return any(_matches(path, pattern) for pattern in private_prefixes)


def _matches(path: str, pattern: str) -> bool:
    folder = pattern.removesuffix("/")
    if _GLOB.search(pattern):
        return fnmatch.fnmatchcase(path, f"*/{folder}/*") or fnmatch.fnmatchcase(path, f"*/{pattern}")
    if "/" in folder and path.endswith(f"/{pattern}"):
        return True
    return path.startswith(f"/{pattern}") or f"/{folder}/" in path


def by_wish_of(file: Path) -> bool:
    """Return whether a file is there and asks to be private."""
    return wishes.wishes_privacy(likeness.rough_text_at(file))


def by_file(writer: Entry | None) -> bool:
    """Return whether the file that a page was saved from has asked for privacy since."""
    if writer is None or not (writer.path or writer.imported):  # A scratch file may hold another plan by now
        return False
    return by_wish_of(Path(writer.file))
