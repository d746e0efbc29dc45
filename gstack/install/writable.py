"""Files that setup may not or cannot write."""

import os
import stat
from pathlib import Path

from gstack.errors import GstackError


def is_read_only(path: Path) -> bool:
    """Tell whether a file exists and is not to be changed.

    The mode is asked too, because root may write anything, and anyone may replace a file by renaming.
    """
    if not path.exists():
        return False
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def cause_of(error: GstackError | OSError) -> str:
    """Return an error's own words, without the name of a temporary file."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).removesuffix(".")
