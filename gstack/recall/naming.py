"""The records that name a file, or a folder that it is in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gstack.recall import mentions
from gstack.recall.checkout import Checkout, Paths, folders_above
from gstack.records.library import Library

SMALL_FOLDER = 8  # Files. To name a folder that has no more is nearly to name each of them
MAX_FOLDER = 20  # Files in a named folder, above which it stands only for those directly in it
FEW_PATHS = 3  # A record that names no more than these may be about a folder of any size
MAX_FOLDERS = 10  # A record that names more is taking stock, and is about none of them

# A record that names one of these, at the root or when it is large, has said nothing about a file in it.
_CATCH_ALLS = frozenset(
    {"src", "lib", "app", "apps", "pkg", "packages", "internal", "source", "bin", "scripts", "tools"}
    | {"test", "tests", "spec", "specs", "doc", "docs", ".github"}
)
_VAGUE = _CATCH_ALLS | {"core", "common", "shared", "util", "utils", "helpers", "commands", "components"}


class Naming(NamedTuple):
    file: str
    source: str  # The record's file that names it
    line: int
    times: int
    named: str  # The file's path, now or earlier, or a folder's with a closing slash


def of_files(library: Library, checkout: Checkout, files: Mapping[str, Sequence[str]]) -> Iterator[Naming]:
    """Return where records name these files or their folders. Each file comes with its earlier names."""
    stands_for = defaultdict(list)  # A path that a record may name, and the files that it would mean
    for file, earlier in files.items():
        stands_for[file].append(file)
        for name in earlier:
            if name not in checkout.paths.files:  # Otherwise the name is another file's now
                stands_for[name].append(file)
        for folder in _folders_of(file, earlier, checkout.paths):
            stands_for[f"{folder}/"].append(file)
    last_names = {path.rstrip("/").rpartition("/")[2] for path in stands_for}
    absent = Paths({name for file in files for name in (file, *files[file])} - checkout.paths.files)

    for source, written in mentions.in_records(library, checkout):
        for named in written:
            if named.path.rstrip("/").rpartition("/")[2] not in last_names:
                continue
            path = checkout.paths.meant_by(named.path, source)
            if not path and not checkout.paths.ending_in(named.path.rstrip("/")):
                path = absent.meant_by(named.path, source)
            is_folder = path not in checkout.paths.files and path not in absent.files
            if is_folder:
                path += "/"
            if path in stands_for and (not is_folder or _is_about(path, source, written, checkout.paths)):
                yield from (Naming(file, source, named.line, named.times, path) for file in stands_for[path])


def of_every_file(library: Library, checkout: Checkout) -> Iterator[Naming]:
    """Return where records name a file that is there, by its present name."""
    for source, written in mentions.in_records(library, checkout):
        for named in written:
            path = checkout.paths.meant_by(named.path, source)
            if path in checkout.paths.files:
                yield Naming(path, source, named.line, named.times, path)


def _folders_of(file: str, earlier: Sequence[str], paths: Paths) -> set[str]:
    """Return the folders that are narrow enough for a record that names them to be about this file."""
    folders = set()
    for height, folder in enumerate(folders_above(file)):
        size = paths.folders[folder]
        is_vague = folder in _CATCH_ALLS or (size > SMALL_FOLDER and folder.rpartition("/")[2] in _VAGUE)
        if is_vague or (height and size > MAX_FOLDER):
            break
        folders.add(folder)
    if folders:  # Its own folder may have had another name, unless the file left one that is still there
        former = {name.rpartition("/")[0] for name in earlier}
        folders |= former - paths.folders.keys() - _CATCH_ALLS - {""}
    return folders


def _is_about(folder: str, source: str, written: list[mentions.Named], paths: Paths) -> bool:
    """Return whether a record is about all of a folder that it names, and not about a few files in it."""
    meant = {paths.meant_by(named.path, source) for named in written}
    if sum(path in paths.folders for path in meant) > MAX_FOLDERS:
        return False
    size = paths.folders[folder.rstrip("/")]
    if size <= SMALL_FOLDER:
        return True
    if size > MAX_FOLDER and len(meant - {""}) > FEW_PATHS:
        return False
    return not any(path.startswith(folder) for path in meant)
