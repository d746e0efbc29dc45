"""Approved plans on their way into the store: one file each, so that a locked or damaged store loses none."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from gstack import files, paths
from gstack.text import digest

VERSION = 1  # It is part of the folder's name, so a newer gstack's files are left untouched


class Approval(NamedTuple):
    conversation: str
    occasion: str  # The host's id of the moment of approving
    folder: str  # Where the host was working
    text: str
    draft: str = ""  # The host's own file for the plan, from the root, if it is in the tree

    @property
    def id(self) -> str:
        """The id of its entry. It is the same whenever the approval is seen, so that it is saved once."""
        return digest(json.dumps([self.folder, self.occasion or self.conversation, self.text]), 10)


def folder() -> Path:
    return paths.data() / f"approved-{VERSION}"


def add(approval: Approval) -> None:
    """Store an approval durably."""
    paths.make_data()
    paths.make_private(folder())
    files.write_atomic(
        folder() / f"{time.time_ns()}-{approval.id}.json", json.dumps(approval._asdict()), 0o600
    )


def waiting() -> list[Path]:
    """Return the approvals' files, oldest first."""
    return sorted(folder().glob("[0-9]*.json"))


def read(file: Path) -> Approval:
    return Approval(**json.loads(file.read_bytes()))
