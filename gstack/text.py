"""Slugs, digests and plurals."""

import re
import unicodedata
from pathlib import Path

MAX_SLUG_BYTES = 100  # A slug becomes a file name, with room left for a project's suffix


def digest(text: str | bytes, length: int = 16) -> str:
    import hashlib  # It loads OpenSSL, which `--help` does without

    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:length]


def fold(text: str) -> str:
    """Return the text in lower case without accents, as gbrain folds them. Other scripts' marks stay."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).lower()


def _words(text: str, categories: str) -> list[str]:
    """Return the runs of characters of these Unicode categories. `C#` and `C++` are spelled out, to stay apart."""
    spelled = re.sub(r"(?<=\w)#(?!\w)", " sharp ", re.sub(r"(?<=\w)\+\+", " plus plus ", text))
    return "".join(c if unicodedata.category(c)[0] in categories else " " for c in spelled).split()


def slugify(name: str) -> str:
    """Return a name's letters and digits of any script, joined by hyphens. With none, or too many, add a hash."""
    slug = "-".join(_words(re.sub("[\ufe00-\ufe0f]", "", fold(name)), "LMN"))
    if slug and len(slug.encode()) <= MAX_SLUG_BYTES:
        return slug
    head = slug.encode()[: MAX_SLUG_BYTES - 9].decode(errors="ignore").rstrip("-")
    return f"{head}-{digest(identity(name), 8)}".lstrip("-")


def identity(name: str) -> str:
    """Return what is equal for spellings of a name that differ in case or punctuation, and not in accents."""
    return " ".join(_words(unicodedata.normalize("NFKC", name).lower(), "LMNS")) or name.strip()


def one_line(text: str) -> str:
    """Return the text with single spaces in place of line breaks and control characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


def path_text(path: Path) -> str:
    """Return a path as text, less any bytes that are not UTF-8, which SQLite and JSON cannot take."""
    return str(path).encode(errors="replace").decode()


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Return a count with its noun. `nouns` is the plural, where an added s does not make it."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {nouns or noun + 's'}"
