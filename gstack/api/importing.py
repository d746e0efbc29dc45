"""Importing Markdown files, each guarded and read back like a save."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gstack.brain import destination
from gstack.brain.address import Address
from gstack.delivery import gathering
from gstack.delivery.dispatcher import BATCH, Dispatcher
from gstack.delivery.gathering import LeftOut, Wanted
from gstack.delivery.intake import Changed, Intake
from gstack.errors import GstackError
from gstack.states import NotSent, State
from gstack.store.entries import Entry
from gstack.workspace import privacy
from gstack.workspace.workspace import Options, Workspace, open_workspace

_A_DAY = 86_400


class Imported(NamedTuple):
    """What became of one file."""

    file: Path
    slug: str
    status: State | NotSent
    detail: str = ""
    entry: Entry | None = None
    replaced: bool = False

    @property
    def is_in_brain(self) -> bool:
        return self.status in (State.VERIFIED, NotSent.UNCHANGED)


class Import(NamedTuple):
    brain: str
    source: str
    files: list[Imported]
    left_out: list[LeftOut]
    is_global: bool

    @property
    def under_private_prefix(self) -> list[str]:
        return [file.slug for file in self.files if privacy.by_slug(file.slug)]


class Skipped(NamedTuple):
    why: str


# Takes the results as they come and their number, and returns them all. It may show a bar meanwhile.
Progress = Callable[[Iterable[Imported], int], list[Imported]]


def default_timeout() -> float:
    """Return an import's time limit. The built-in brain never hangs, so an import into it may run to its end."""
    if destination.choose(Path.cwd()) == destination.builtin():
        return _A_DAY
    return Options().timeout


def import_files(
    paths: list[Path],
    options: Options,
    *,
    prefix: str | None = None,
    globally: bool = False,
    progress: Progress = lambda results, _: list(results),
) -> Import | Skipped:
    """Import files and folders. Outside a repository, or `globally`, their pages belong to no project."""
    wanted, left_out = gathering.gather(paths, prefix)
    with open_workspace("write", options) as workspace:
        address = workspace.destination
        if address is None:
            return Skipped(workspace.policy.why)
        globally = globally or not workspace.project.in_repository
        with Dispatcher(workspace) as dispatcher:
            results = progress(
                take_in(workspace, dispatcher, address, wanted, globally=globally), len(wanted)
            )
            source = workspace.brain.source if workspace.policy.read else ""
        # An exported page keeps its project, wherever it is imported from.
        is_global = globally and not any(each.entry and each.entry.project for each in results)
        return Import(address.name, source or workspace.source, results, left_out, is_global)


def take_in(
    workspace: Workspace, dispatcher: Dispatcher, address: Address, wanted: list[Wanted], *, globally: bool
) -> Iterator[Imported]:
    """Yield each file's result. Every file is in the store before the first is sent."""
    dispatcher.begin_import(address)
    intake = Intake(workspace, address, globally=globally)
    accepted: list[Entry] = []
    file_of: dict[str, Path] = {}
    for start in range(0, len(wanted), BATCH):
        read = [_read(intake, each) for each in wanted[start : start + BATCH]]
        with workspace.store.transaction():
            for changed in (each for each in read if isinstance(each, Changed)):
                entry = intake.entry_for(changed)
                dispatcher.accept(entry, changed.source.text)
                accepted.append(entry)
                file_of[entry.id] = changed.wanted.file
        yield from (each for each in read if isinstance(each, Imported))
    for sent, outcome in dispatcher.send_imported(accepted):
        entry = outcome.entry
        yield Imported(file_of[sent.id], entry.slug, entry.status, entry.detail, entry, outcome.replaced)


def _read(intake: Intake, wanted: Wanted) -> Changed | Imported:
    """Return a file that is to be sent, or the result for one that need not or cannot be."""
    try:
        read = intake.read(wanted)
    except OSError as error:
        return Imported(wanted.file, wanted.slug, NotSent.FAILED, f"{wanted.file}: {error.strerror}.")
    except GstackError as error:
        return Imported(wanted.file, wanted.slug, NotSent.FAILED, str(error))
    if isinstance(read, Changed):
        return read
    return Imported(wanted.file, read.slug, NotSent.UNCHANGED)
