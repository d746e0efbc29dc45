"""The two things that `gstack upgrade` does: upgrade a folder of forks, and take an upgrade back."""

from collections.abc import Sequence
from pathlib import Path

from gstack import files
from gstack.install.forks import journal, plan, report
from gstack.install.forks.history import open_history
from gstack.install.forks.report import Report
from gstack.install.forks.repository import open_repository

LOCK_SECONDS = 30


def upgrade(
    folder: Path,
    upstream: str,
    *,
    to: str | None = None,
    start: str | None = None,
    only: Sequence[str] = (),
    write: bool = False,
) -> Report:
    """Merge upstream's changes into the forks in `folder`, and report. Files change only with `write`."""
    with open_repository(upstream) as repository, files.locked(folder, LOCK_SECONDS):
        history, target = open_history(repository, to)
        start_moment = None if start is None else history.require(start)
        planned = plan.plan(folder, history, target, start_moment, only)
        backup = journal.write(folder, planned.changes) if write else None
        return report.build(planned, written=write, backup=backup)


def undo(folder: Path) -> list[Path]:
    """Take back the last upgrade that was written to `folder`, and return the files that it had changed."""
    with files.locked(folder, LOCK_SECONDS):
        return journal.undo(folder)
