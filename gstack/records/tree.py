"""The files of a working tree that could be records, and reading them without leaving the tree."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

from gstack import files, git, globs
from gstack.errors import GstackError
from gstack.records import names
from gstack.records.record import Gap, Unreadable

MAX_FILE_BYTES = 1_000_000
MAX_WALKED = 200_000  # Files and folders looked at where git cannot list them

_WANTED = (*names.TEXT_SUFFIXES, ".yaml", ".yml", ".json", ".adr-dir")
# A home folder holds everything that its owner has, so only these are searched in it.
_FOLDERS_OF_A_HOME = ("docs/adr", "docs/decisions", "doc/adr", "openspec", ".kiro/specs")

_IgnoreRules = tuple[tuple[str, Callable[[str], bool]], ...]  # Each .gitignore's folder, and its test


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.listed: dict[str, bool] = {}  # Each path from the root, and whether git tracks it
        self.problems: list[Unreadable] = []
        self.gaps: list[Gap] = []
        self.passed_over: list[str] = []  # Pages in a known folder of records, left out for a name
        self._plain_folders: dict[str, bool] = {"": True}

    def list_files(self, even_if_ignored: str) -> None:
        """Fill `listed` with what git tracks or would track, and with all that is in one further folder."""
        is_home = Path(os.path.realpath(Path.home())).is_relative_to(self.root)
        if not self._list_with_git(untracked_too=not is_home):
            self._walk(_FOLDERS_OF_A_HOME if is_home else [""], obey_ignores=True)
        if even_if_ignored:
            self._walk([even_if_ignored], obey_ignores=False)

    def from_root(self, folder: str) -> str:
        """Return a folder of the user's settings as a path from the root. Empty unless it is below it."""
        path = Path(os.path.normpath(self.root / os.path.expanduser(folder)))  # noqa: PTH111  It never raises
        if path == self.root or not path.is_relative_to(self.root):
            return ""
        return path.relative_to(self.root).as_posix()

    def stat(self, path: str) -> os.stat_result | None:
        """Return the state of a file, or None if it is absent or lies behind a link to a folder."""
        if not self._is_plain_folder(path.rpartition("/")[0]):
            return None
        try:
            return os.lstat(self._location(path))
        except OSError:
            return None

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Return the bytes of a plain file. Raise GstackError, with the cause, for anything else."""
        state = self.stat(path)
        if state is None:
            raise GstackError(f"{path} is not there, or lies behind a link.")
        if not stat.S_ISREG(state.st_mode):
            raise GstackError(f"{path} is a link or a special file, and only plain files are read.")
        try:
            descriptor = os.open(self._location(path), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            with os.fdopen(descriptor, "rb") as stream:
                data = stream.read(min(state.st_size, limit) + 1)
        except OSError as error:
            raise GstackError(f"{path} cannot be read: {error.strerror}.") from error
        if len(data) > limit:
            raise GstackError(f"{path} is over the limit of {limit:,} bytes. Split it.")
        return data

    def text(self, path: str) -> str:
        return files.decode(self.read(path), path)

    def _location(self, path: str) -> str:
        """Return where a path lies. The TypeScript gstack's files come with their whole paths."""
        if is_outside(path):
            return str(Path(path).expanduser())
        return f"{self.root}/{path}"

    def _is_plain_folder(self, folder: str) -> bool:
        if folder not in self._plain_folders:
            self._plain_folders[folder] = is_outside(folder) or self._has_no_link(folder)
        return self._plain_folders[folder]

    def _has_no_link(self, folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        if name in ("", ".", "..") or not self._is_plain_folder(parent):
            return False
        return not os.path.islink(self._location(folder))  # noqa: PTH114  It never raises

    def _add(self, path: str, tracked: bool) -> None:
        if not path.lower().endswith(_WANTED) or is_outside(path):  # A folder named `~` is not the home
            return
        if path.isprintable() or not any(sign < " " or "\ud800" <= sign <= "\udfff" for sign in path):
            self.listed.setdefault(path, tracked)
        elif names.is_numbered(path):
            cause = "Its name is not UTF-8, or holds a control character. Rename it."
            self.problems.append(Unreadable(ascii(path)[1:-1], cause))

    def _list_with_git(self, untracked_too: bool) -> bool:
        """List the files with one call, and return whether git could."""
        if git.repository_root(self.root) is None:
            return False
        untracked = ("--others", "--exclude-standard") if untracked_too else ()
        try:
            listing = git.run(self.root, "ls-files", "-z", "-t", "--cached", *untracked)
        except git.GitError as error:
            sentence = "git could not list the files, so the folders were searched instead"
            self.gaps.append(Gap(f"{sentence}: {error.cause}", "See that `git status` works here"))
            return False
        for entry in listing.split("\0"):
            self._add(entry[2:], tracked=not entry.startswith("?"))
        return True

    def _walk(self, starts: Iterable[str], obey_ignores: bool) -> None:
        """Search folders, the shallowest first, without entering links or other repositories."""
        waiting: deque[tuple[str, _IgnoreRules]] = deque((start, ()) for start in starts)
        seen = 0
        while waiting:
            folder, rules = waiting.popleft()
            entries = self._entries(folder)
            seen += len(entries)
            if seen > MAX_WALKED:
                self.gaps.append(Gap(f"The search for records stopped after {MAX_WALKED:,} files."))
                return
            if folder and ".git" in entries:
                continue
            prefix = f"{folder}/" if folder else ""
            if obey_ignores and ".gitignore" in entries:
                rules = (*rules, (prefix, self._ignore_test(f"{prefix}.gitignore")))
            for name, is_folder in entries.items():
                path = prefix + name
                if is_folder:
                    if name not in names.NEVER_WALKED and not _is_ignored(f"{path}/", rules):
                        waiting.append((path, rules))
                elif name.lower().endswith(_WANTED) and not _is_ignored(path, rules):
                    self._add(path, tracked=False)

    def _entries(self, folder: str) -> dict[str, bool]:
        """Return the names in a folder, each with whether it is a folder itself."""
        if is_outside(f"{folder}/" if folder else "") or not self._is_plain_folder(folder):
            return {}
        try:
            with os.scandir(self._location(folder)) as entries:
                return {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            return {}

    def _ignore_test(self, path: str) -> Callable[[str], bool]:
        try:
            return globs.matcher(tuple(self.text(path).splitlines()))
        except GstackError as error:
            self.problems.append(Unreadable(path, str(error)))
            return globs.matcher(())


def is_outside(path: str) -> bool:
    return path.startswith(("/", "~/"))


def _is_ignored(path: str, rules: _IgnoreRules) -> bool:
    return any(matches(path.removeprefix(prefix)) for prefix, matches in rules)
