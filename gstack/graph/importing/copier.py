"""Copies users' files into a Provider. A Provider is made to be shared, so private files stay behind.

No copy is more readable than its source. A file that holds a credential is copied only if the user named it
and allows that, and then for its owner alone.
"""

import fnmatch
import os
import re
import stat
from collections import deque
from pathlib import Path

from gstack import files, secrets
from gstack.errors import GstackError
from gstack.graph.codes import Code
from gstack.graph.faults import refusal
from gstack.graph.importing.draft import Draft, Note
from gstack.graph.source import Source
from gstack.graph.tree import TOOL_FOLDERS, Tree

MAX_BYTES = 100_000_000
MAX_FILES = 5_000

_PRIVATE_NAMES = (
    *TOOL_FOLDERS,
    ".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".ds_store",
    ".gstack*.json",  # The records that `gstack setup` and `gstack render` keep
    ".ssh", ".aws", ".gnupg", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
    "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore",
    "credentials", "credentials.json", "secrets.json", "secrets.y*ml", "secrets.toml", "secrets.sh",
)  # fmt: skip
_SAMPLE_ENDINGS = (".example", ".sample", ".template")
_PRINTABLE_RUN_OR_LINE_END = re.compile(rb"[ -~]{20,}|\n")


def is_private(relative: Path) -> bool:
    """Tell whether any part of a path is named like something that holds secrets or local state."""
    names = [part.lower() for part in relative.parts if not part.endswith(_SAMPLE_ENDINGS)]
    return any(fnmatch.filter(names, pattern) for pattern in _PRIVATE_NAMES)


def may_copy_from(folder: Path, path: Path) -> bool:
    """Tell whether a path, once links are followed, is a part of the folder that is not private."""
    real_path = Path(os.path.realpath(path))  # Path.resolve raises on a link to itself
    real_folder = folder.resolve()
    if not real_path.exists() or not real_path.is_relative_to(real_folder):
        return False
    return not is_private(real_path.relative_to(real_folder))


def mode_of_copy(source: Path) -> int:
    """Return the source's permissions, with leave for the copy's owner to change it."""
    mode = source.stat().st_mode & 0o777
    if source.is_dir():
        return mode | stat.S_IRWXU
    return mode | stat.S_IRUSR | stat.S_IWUSR


def owner_only(mode: int) -> int:
    return mode & stat.S_IRWXU


def mode_of_named_copy(source: Source, draft: Draft) -> int:
    """Return the permissions for the copy of a file that the user named, and note any credential in it."""
    mode = mode_of_copy(source.path)
    if findings := secrets.scan(re.sub(r"\r\n?", "\n", source.text)):
        for finding in findings:
            draft.found_credential(source.path, finding.line, finding.kind)
        draft.note(Note.CREDENTIAL_COPIED, source.path.name, findings)
        return owner_only(mode)
    return mode


def note_if_linked_from_elsewhere(file: Path, draft: Draft) -> None:
    """Note a source that is a link into another folder, since the files beside its target are not copied."""
    if not file.resolve().is_relative_to(file.parent.resolve()):
        draft.note(Note.LINK_ELSEWHERE, file.name)


class Copier:
    """Plans the copies of one import, within the limits on their number and size."""

    def __init__(self, tree: Tree, draft: Draft) -> None:
        self._tree = tree
        self._draft = draft
        self._byte_count = 0
        self._file_count = 0

    def copy_named_file(self, source: Source, target: Path) -> None:
        """Copy a file that the user named."""
        mode = mode_of_named_copy(source, self._draft)
        self._create(source.path, target, self._read(source.path), mode)

    def copy_found_file(self, folder: Path, name: Path, target: Path) -> bool:
        """Copy a file that was found in a folder, unless it holds a credential. Tell whether it was copied."""
        source = folder / name
        data = self._read(source)
        if findings := secrets.scan(_text_to_scan(data, source.name)):
            self._draft.note(Note.CREDENTIAL_LEFT, name, findings)
            return False
        self._create(source, target, data, mode_of_copy(source))
        return True

    def copy_folder(self, top: Path, target: Path, *, provider_root: Path, without: Path) -> None:
        """Copy a folder but for one file in it, and note whatever else stays behind.

        A link is replaced by what it leads to, since Agent Graph's bundles drop links.
        """
        # Each folder comes with the real folders above it, which show when a link runs in a ring
        to_copy = deque([(top, [top.resolve()])])
        while to_copy:
            folder, ancestors = to_copy.popleft()
            self._count_towards_limits(folder, 0)
            self._tree.create_folder(target / folder.relative_to(top), mode_of_copy(folder))
            for path in sorted(folder.iterdir()):
                if path == without:
                    continue
                name = path.relative_to(top)
                if reason := _reason_to_leave(path, top, provider_root, ancestors):
                    self._draft.note(reason, name)
                    continue
                if path.is_dir():
                    to_copy.append((path, [*ancestors, path.resolve()]))
                elif not self.copy_found_file(top, name, target / name):
                    continue
                if path.is_symlink():
                    self._draft.note(Note.LINK_FOLLOWED, name)

    def _read(self, source: Path) -> bytes:
        self._count_towards_limits(source, source.stat().st_size)
        return source.read_bytes()

    def _create(self, source: Path, target: Path, data: bytes, mode: int) -> None:
        if target in self._tree.changes and self._tree.read(target) != data:
            message = f"Another file would also be copied as {target.name}. Rename one, or import them apart."
            raise refusal(source, Code.IMPORT_TARGET_EXISTS, message)
        self._tree.create(target, data, mode)

    def _count_towards_limits(self, source: Path, size: int) -> None:
        self._byte_count += size
        self._file_count += 1
        if self._byte_count > MAX_BYTES or self._file_count > MAX_FILES:
            message = (
                f"The import is over the limit of {MAX_FILES:,} files or {MAX_BYTES:,} bytes. "
                "Move what it needs to a folder of its own."
            )
            raise refusal(source, Code.IMPORT_TOO_LARGE, message)


def _text_to_scan(data: bytes, name: str) -> str:
    """Return a file's text or, if it is binary, its long runs of printable characters.

    The short runs in a font or an image would look like passwords by chance.
    """
    try:
        return files.decode(data, name)
    except GstackError:
        return b" ".join(_PRINTABLE_RUN_OR_LINE_END.findall(data)).decode()


def _reason_to_leave(path: Path, top: Path, provider_root: Path, ancestors: list[Path]) -> Note | None:
    """Return why an entry of a folder must not be copied, or None if it may be."""
    if is_private(Path(path.name)) or os.path.isfile(path / "pyvenv.cfg"):  # noqa: PTH113 (may be unreadable)
        return Note.PRIVATE
    if not may_copy_from(top, path) or path.resolve() in ancestors:
        return Note.LINK_LEFT
    if path.resolve() == provider_root.resolve():
        return Note.INNER_PROVIDER
    if not path.is_dir() and not path.is_file():
        return Note.SPECIAL
    return None
