"""The files whose page is private. They are no records, whatever they say themselves.

The store knows them. They are also listed in a file beside it, because records still answer while
the store is damaged or locked, and these must stay hidden then too.
"""

import contextlib
import json
from pathlib import Path

from gstack import files, paths
from gstack.errors import GstackError
from gstack.store.db import Store
from gstack.store.entries import NO_PROJECT, Entries
from gstack.store.pages import Pages

ByProject = dict[str, list[str]]  # Each project's files, by their paths from its root


def _list_file() -> Path:
    return paths.data() / paths.PRIVATE_FILES


def in_store(store: Store) -> ByProject:
    found: ByProject = {}
    for page in Pages.private_ones(store):
        writer = Entries(store).get(page.stamped("entry"))
        if writer and writer.path:
            owners = writer.aliases if writer.project == NO_PROJECT else {writer.project}
            for project in owners:
                found.setdefault(project, []).append(writer.path)
    return found


def as_listed() -> ByProject:
    try:
        return dict(json.loads(_list_file().read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise GstackError(
            f"Neither the store nor {_list_file()} can be read, so gstack cannot tell which files are private. "
            "Restore the store from a backup, or move both aside to start afresh."
        ) from error


def update_list(store: Store) -> None:
    """Bring the list into step with the store, where it can be written."""
    current = in_store(store)
    with contextlib.suppress(GstackError):
        if as_listed() == current:
            return
    with contextlib.suppress(OSError):
        files.write_atomic(_list_file(), json.dumps(current), 0o600)
