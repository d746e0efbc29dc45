"""Globs as .gitignore spells them."""

import functools
from collections.abc import Callable

MAX_WILDCARDS = 6  # Matching backtracks, so each further `*` multiplies the time that a miss takes


def is_valid(glob: str) -> bool:
    """Return whether the glob is well formed, and simple enough to be matched quickly."""
    import re

    from pathspec import GitIgnoreSpec

    if len(re.findall(r"\*+", glob)) > MAX_WILDCARDS:
        return False
    try:
        GitIgnoreSpec.from_lines([glob])
    except (ValueError, re.error):
        return False
    return True


@functools.lru_cache(1024)
def matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test for POSIX paths. The last glob that matches decides, and invalid ones match nothing."""
    if not globs:
        return lambda path: False

    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(filter(is_valid, globs)).match_file
