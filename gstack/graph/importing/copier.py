"""Copies users' files into a Provider, which is made to be shared, and so leaves private ones behind."""

import fnmatch
import os
from pathlib import Path

from gstack.graph.faults import refusal
from gstack.graph.importing.draft import Draft
from gstack.graph.tree import FOREIGN_FOLDERS, Tree

MAX_BYTES = 100_000_000
MAX_FILES = 5_000

_PRIVATE = (
    *FOREIGN_FOLDERS,
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".ds_store"),
    ".gstack*.json",  # Setup's and render's records
    *(".ssh", ".aws", ".gnupg", "id_rsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx"),
    *("credentials", "credentials.json", "secrets.json", "secrets.y*ml", "secrets.toml", "secrets.sh"),
)
_SAMPLES = (".example", ".sample", ".template")


def is_private(relative: Path) -> bool:
    parts = [part.lower() for part in relative.parts if not part.endswith(_SAMPLES)]
    return any(fnmatch.filter(parts, pattern) for pattern in _PRIVATE)


def lies_within(path: Path, folder: Path) -> bool:
    """Whether a path, links followed, is a part of the folder that may be copied."""
    real, top = Path(os.path.realpath(path)), folder.resolve()
    return real.exists() and real.is_relative_to(top) and not is_private(real.relative_to(top))


def note_link(file: Path, draft: Draft) -> None:
    if not file.resolve().is_relative_to(file.parent.resolve()):
        draft.note("link_elsewhere", file.name)


class Copier:
    def __init__(self, tree: Tree, draft: Draft) -> None:
        self._tree, self._draft = tree, draft
        self._bytes = self._files = 0

    def file(self, source: Path, target: Path) -> None:
        status = source.stat()
        self._count(source, status.st_size)
        data = source.read_bytes()
        if target in self._tree.changes and self._tree.read(target) != data:
            message = f"Another file would also be copied as {target.name}. Rename one, or import them apart."
            raise refusal(source, "import-target-exists", message)
        self._tree.create(target, data, executable=bool(status.st_mode & 0o100))

    def folder(self, top: Path, target: Path, provider: Path, skip: str) -> None:
        """Copies a folder but for its entry `skip`. Links give way to their content, as bundles drop them."""
        waiting = [(top, [top.resolve()])]
        while waiting:
            folder, trail = waiting.pop(0)
            self._count(folder, 0)
            self._tree.create_folder(target / folder.relative_to(top))
            for path in sorted(set(folder.iterdir()) - {top / skip}):
                name = path.relative_to(top)
                if reason := _reason_to_leave(path, top, provider, trail):
                    self._draft.note(reason, name)
                    continue
                if path.is_symlink():
                    self._draft.note("link_followed", name)
                if path.is_dir():
                    waiting.append((path, [*trail, path.resolve()]))
                else:
                    self.file(path, target / name)

    def _count(self, source: Path, size: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            message = (
                f"The import is over the limit of {MAX_FILES:,} files or {MAX_BYTES:,} bytes. "
                "Move what it needs to a folder of its own."
            )
            raise refusal(source, "import-too-large", message)


def _reason_to_leave(path: Path, top: Path, provider: Path, trail: list[Path]) -> str | None:
    if is_private(Path(path.name)):
        return "private"
    if not lies_within(path, top) or path.resolve() in trail:
        return "link_left"
    if path.resolve() == provider.resolve():
        return "inner_provider"
    return None if path.is_dir() or path.is_file() else "special"
