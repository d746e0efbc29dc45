"""Reading users' files as text, and writing files whole."""

import contextlib
import errno
import fcntl
import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from gstack.errors import GstackError
from gstack.text import digest

if TYPE_CHECKING:
    from chardet.pipeline import DetectionResult

MAX_TEXT = 5_000_000  # Bytes of UTF-8, which is gbrain's limit for a page
MAX_BYTES = 10_000_002  # gbrain's largest page, saved as UTF-16
DRAFTS = ".gstack-[0-9]*.tmp"  # What `write_atomic` leaves when it is killed
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r"),
    *("iso8859-2", "cp866", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
    *(
        "koi8-u",
        "iso8859-5",
        "iso8859-7",
        "iso8859-15",
        "mac-roman",
        "mac-cyrillic",
        "cp437",
        "cp850",
        "cp852",
    ),
)
ENOUGH_TO_TELL = 4  # Characters that Windows-1252 would read otherwise
CLEAR_LEAD = 0.05  # In chardet's confidence. A guess that leads the next reading by less is often wrong.
TIE = 0.02  # Windows-1252 is by far the commonest code page, so it wins when it is behind by less
# What Western text does not have, but another code page's bytes do when they are read as Windows-1252.
_NOT_WESTERN = r"""(?x)
      [^\0-\x7f\xa0\xadÀ-ÏÑ-Üß-ïñ-üœ‘’“”„«»‹›–—…•·€£¥©®™°§±µ²³½¼¾¿¡ºª]  # A rare character
    | [A-Za-z][“”„«»‹›‘][A-Za-z] | [£©®™§±²³¼½¾ºª][^\W\d] | [A-Za-z][£§¿¡•] | \D¥\D  # A sign for a letter
    | [a-z.][À-ÖØ-Ü] | [À-ü]{3} | \b(?!ää|öö)[À-ü]{2}\b | \b[ÑÒ]  # No Latin word
    | ñ[^aeiouáéíóú] | [Èè][aeiou] | aè | ø[áí] | õ[^e] | œ[^ui] | [^hmlçsr]ã\b  # Eastern European
"""
# A word's worth of UTF-8 that a code page hardly ever spells by chance: accents, punctuation, or a long run.
# It is slow to compile and seldom needed, so it is kept as a string.
_SURELY_UTF8 = r"""(?x) (?<![^\0-\x7f]) (?:
        [\xa0-\u017f\u2000-\u27ff\ufeff\U0001f000-\U0001faff]+
      | [\u0370-\u06ff]{3,}
      | [\u0800-\ud7ff\uff00-\uffef]{2,}
      | [^\0-\x7f\udc80-\udcff]{4,}
    ) (?![^\0-\x7f])"""
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_TERMINAL_CODES = bytes.maketrans(
    b"\a\b\v\f\x1b", b" " * 5
)  # Pasted output has them, and is text all the same


class DoubtfulEncoding(GstackError):
    """The bytes are text, but those beyond ASCII cannot all be told."""


def read_bytes(stream: BinaryIO, name: str) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise GstackError(f"{name} is over the size limit of {MAX_TEXT:,} bytes of text. Split it.")
    return data


def encoding_of(data: bytes, name: str) -> str:
    """Return the encoding of a file's bytes, or refuse a file that any one encoding would garble."""
    # This is `chardet.detect` less its guess at the language, whose models take a third of a save's time to load.
    # It is private, so pyproject.toml holds chardet to one release.
    from chardet import EncodingEra
    from chardet.pipeline.orchestrator import _run_pipeline_core as detect

    data = data.translate(_TERMINAL_CODES)
    guesses = detect(
        data, EncodingEra.ALL, len(data) + 1, include_encodings=frozenset(ENCODINGS), no_match_encoding=None
    )
    encoding = guesses[0].encoding
    if b"\0" not in data and data.isascii() and encoding:
        return "utf-8"  # For text that is added later
    if b"\0" not in data and not (encoding or "").upper().startswith("UTF-16"):
        encoding = _utf8_or_code_page(data, guesses, name)
    if encoding is None:
        raise GstackError(f"{name} is binary, or in an encoding that is not known. Save it as UTF-8 text.")
    return encoding


def _utf8_or_code_page(data: bytes, guesses: "list[DetectionResult]", name: str) -> str | None:
    """Return the encoding. Refuse UTF-8 with other bytes in it, and a code page that is only a guess."""
    as_utf8 = data.decode("utf-8", "surrogateescape")
    stray = _STRAY_BYTE.search(as_utf8)
    if stray is None:
        return guesses[0].encoding
    line = len(re.findall(r"\r\n?|\n", as_utf8[: stray.start()])) + 1
    where = f"{name}, line {line}: the byte 0x{ord(stray[0]) & 0xFF:02X} is not UTF-8"
    strays = len(as_utf8) - len(_STRAY_BYTE.sub("", as_utf8))
    whole = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - strays
    if whole > strays or re.search(_SURELY_UTF8, as_utf8):
        raise DoubtfulEncoding(
            f"{where}, though other text in the file seems to be. Mend it, and save the file as UTF-8."
        )
    if guesses[0].encoding is None:
        return None
    if code_page := _code_page(data, guesses):
        return code_page
    raise DoubtfulEncoding(
        f"{where}, and the text does not show which encoding it is. Save the file as UTF-8."
    )


def _code_page(data: bytes, guesses: "list[DetectionResult]") -> str | None:
    """Return Windows-1252 for ordinary Western text, or else the best guess if no close rival reads otherwise."""
    lags = [(guess.encoding or "ascii", guesses[0].confidence - guess.confidence) for guess in guesses]
    close = {data.decode(name, "replace"): lag for name, lag in reversed(lags) if lag < CLEAR_LEAD}
    western = data.decode("cp1252", "replace")
    in_words = re.search(rb"[a-z][\x80-\xff]|[\x80-\xff][a-z]", data)  # Lone signs tell chardet nothing
    if (not in_words or close.get(western, 1) < TIE) and not re.search(_NOT_WESTERN, western):
        return "cp1252"
    text, *rivals = close
    is_telling = text == western or (Counter(text) - Counter(western)).total() >= ENOUGH_TO_TELL
    return guesses[0].encoding if is_telling and not rivals else None


def decode(data: bytes, name: str) -> str:
    """Return the text with LF line ends, however it was saved."""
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


def file_digest(path: Path) -> str:
    """Return the digest that an entry has of its file's bytes."""
    with path.open("rb") as stream:
        return digest(stream.read(MAX_BYTES + 1))


def write_atomic(path: Path, data: str | bytes, mode: int = 0o666) -> None:
    """Write a file such that readers see the old one or the new. It keeps its mode, and a link stays a link."""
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
