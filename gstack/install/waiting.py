"""Finishing a merge that setup left beside an edited file."""

from enum import StrEnum
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.install import changes, links, placement, sites, stamp
from gstack.install.changes import MARKED, Change, Status, Writes
from gstack.install.merge import has_markers
from gstack.install.stamp import Entry, Stamp, Waiting
from gstack.render import header, records
from gstack.render.templates import MAIN, File
from gstack.text import digest


class Side(StrEnum):
    MINE = "mine"
    NEW = "new"


def everywhere() -> list[Path]:
    """Return every marked merge that is waiting, in the recorded folders and in this repository."""
    recorded = sites.load().sites
    marked = []
    for site in [*recorded.values(), *placement.unrecorded(recorded)]:
        for real, found in (stamp.owned(site.folder) | site.linked()).items():
            folder = links.shown(real)
            marked += [folder / (name + MARKED) for name, entry in found.files.items() if entry.waiting]
    return marked


def finish(path: Path, take: str | None) -> Path:
    """Put the resolved merge in place, or take the whole of one `Side`. Return the finished file."""
    path = path.parent.resolve() / path.name.removesuffix(MARKED)
    with sites.opened():
        folder, found, name, waiting = _find(path)
        present = records.contents(path) or b""
        writes: Writes = {}
        if take is None:
            writes[name] = File(_resolved(path, present, waiting))
        elif Side(take) is Side.NEW:
            writes[changes.backup_name(folder, name)] = File(present)
            writes[name] = File(waiting.theirs)
        writes[name + MARKED] = None
        after = found._replace(files=found.files | {name: Entry(waiting.theirs)})
        changes.apply(Change(found.skill, folder, Status.MERGED, writes, found, after))
    return links.shown(folder) / name


def _find(path: Path) -> tuple[Path, Stamp, str, Waiting]:
    """Return the skill's folder and stamp, the file's name in it, and the merge that is waiting."""
    for folder in path.parents:
        found, name = stamp.read(folder), path.relative_to(folder).as_posix()
        if found and name in found.files and (waiting := found.files[name].waiting):
            if records.through_link(folder, name):
                raise GstackError(f"{path} has become a link, which gstack leaves alone. Merge it by hand.")
            return folder, found, name, waiting
    raise GstackError(f"No merge is waiting for {path}. `gstack merge` lists those that are.")


def _resolved(path: Path, present: bytes, waiting: Waiting) -> bytes:
    """Return the file as the user resolved it. Refuse a resolution that is unfinished, or that no host would load."""
    marked = path.with_name(path.name + MARKED)
    if not marked.exists():
        raise GstackError(f"{marked} is gone. Run `gstack setup` to write it again, or pass --take.")
    if marked.read_bytes() == waiting.theirs and digest(waiting.theirs) == waiting.marked:
        raise GstackError(f"{path} is not text that can be merged. Pass --take mine or --take new.")
    text = files.read_text(marked)
    if has_markers(text):
        raise GstackError(
            f"{marked} still has conflict markers. Edit each clash to the text that you want, or pass --take."
        )
    if path.name == MAIN:
        header.check(text, path.parent.name, str(marked))
    # The user may have gone on editing the file itself while the merge waited.
    data, clean = changes.combine(waiting.ours, present, changes.encode_like(text, present), path)
    if not clean:
        raise GstackError(
            f"{path} was edited after {marked.name} was made, and the two clash. "
            "Put the text that you want in the file itself, and pass --take mine."
        )
    return data
