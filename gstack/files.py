"""Reading users' files as text, and writing files whole."""

import contextlib
import errno
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from gstack.errors import GstackError

MAX_BYTES = 10_000_002  # gbrain's largest page, saved as UTF-16
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_TERMINAL_CODES = bytes.maketrans(
    b"\a\b\v\f\x1b", b" " * 5
)  # Pasted output has them, and is text all the same


def read_bytes(stream: BinaryIO, name: str) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise GstackError(f"{name} is over the size limit of 5,000,000 bytes of text. Split it.")
    return data


def encoding_of(data: bytes, name: str) -> str:
    import chardet

    data = data.translate(_TERMINAL_CODES)
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1, no_match_encoding=None)
    if found["encoding"] is None:
        raise GstackError(f"{name} is binary, or not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.")
    return (
        "utf-8" if data.isascii() and b"\0" not in data else found["encoding"]
    )  # For text that is added later


def decode(data: bytes, name: str) -> str:
    """The text with LF line ends, however it was saved."""
    try:
        text = data.decode(encoding_of(data, name))
    except UnicodeDecodeError as error:
        raise GstackError(
            f"{name} is not valid {error.encoding} at byte {error.start}. Save it as UTF-8."
        ) from error
    if "\0" in text:
        raise GstackError(f"{name} is binary: it holds NUL bytes. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    with path.open("rb") as stream:
        return decode(read_bytes(stream, str(path)), str(path))


def write_atomic(path: Path, data: str | bytes, mode: int = 0o666) -> None:
    """Readers see the old file or the new one. An existing file keeps its mode, and a link stays a link."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".gstack-{os.getpid()}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as stream:
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(stream.fileno(), path.stat().st_mode & 0o7777)
            stream.write(data.encode() if isinstance(data, str) else data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(path: Path, seconds: float) -> Iterator[None]:
    """Hold an existing file or folder against other gstack processes; TimeoutError if it stays taken.

    The kernel frees the lock when its holder dies. Taking it writes nothing, but for a folder on NFS.
    """
    end = time.monotonic() + seconds
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(_flocked(path, os.O_RDONLY, end))
        except OSError as error:
            if error.errno != errno.EBADF:  # NFS gives an exclusive lock only on a file open for writing
                raise
            if path.is_dir():
                held.enter_context(_lock_file_in(path, end))
            else:
                held.enter_context(_flocked(path, os.O_RDWR, end))
        yield


@contextlib.contextmanager
def _flocked(path: Path, flags: int, end: float) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o600)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= end:
                    raise TimeoutError(f"another gstack command is using {path}") from None
                time.sleep(0.01)
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _lock_file_in(folder: Path, end: float) -> Iterator[None]:
    """Hold a folder by a file in it, which is removed afterwards, since the folder may be the user's."""
    file = folder / ".gstack-lock.tmp"
    while True:
        with _flocked(file, os.O_RDWR | os.O_CREAT, end) as descriptor:
            try:
                is_current = os.path.samestat(os.fstat(descriptor), file.stat())
            except FileNotFoundError:
                is_current = False
            if not is_current:  # The last holder removed it while we waited
                continue
            try:
                yield
            finally:
                file.unlink(missing_ok=True)
            return
