"""Telling a log of decisions outside the usual folders: by what it is called, its template and its numbers."""

import contextlib
import functools
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from gstack.errors import GstackError
from gstack.records import formats, names, sections
from gstack.records.formats import Format, Proof
from gstack.records.tree import Tree

LEAST_RUN = 3  # Pages or numbers
HIGHEST_START = 100  # A log counts from near 1, which notes on `rfc7231` and `rfc9110` do not
NAME_REACH = 4  # Levels of topic folders under a log's name
TEMPLATE_REACH = 1  # A template may also lie at the top of an ordinary repository's docs


class _Sign(NamedTuple):
    """What a folder says of the pages in and below it."""

    format: Format
    is_named: bool  # Otherwise it only has a template


class Evidence:
    def __init__(self, tree: Tree, by_folder: dict[str, list[str]], known_as: list[str]) -> None:
        self._tree = tree
        self._by_folder = by_folder
        self._known_as = known_as
        self._sign_at = functools.cache(self._find_sign)
        self._log_around = functools.cache(self._find_log)
        self.may_hold_decisions = functools.cache(self._may_hold_decisions)
        self._series_in = functools.cache(self._find_series)

    def format_of(self, name: str, folder: str, by_place: Format) -> Format | None:
        """Return the format, and so the proof, for the page called `name`. None if it is no record."""
        if by_place.proof is not Proof.STATUS:
            return by_place
        if re.match(r"(?:[a-z]+[-_])?adr[-_ ]?\d", name):
            return formats.ADR
        if names.is_numbered(name):
            return self._of_numbered(name, folder) or by_place
        if by_place is not formats.NUMBERED:
            return by_place._replace(proof=Proof.SHAPE, among_other_pages=True)
        if name.startswith("adr-") or name in self._series_in(folder):
            return by_place
        return formats.LOOSE if self.may_hold_decisions(folder) else None

    def format_of_folder(self, folder: str, by_place: Format) -> Format:
        """Return the format of a numbered folder. Beside a page with its number, it may only hold pictures."""
        name, above = names.stem(folder), names.parent(folder)
        if any(page.lower().startswith(folder.lower()[:-1]) for page in self._by_folder.get(above, [])):
            return by_place
        return self.format_of(name, above, by_place) or by_place

    def _may_hold_decisions(self, folder: str) -> bool:
        """Return whether pages without numbers are worth reading here."""
        if ".github/" in folder:  # Its forms for issues ask for a problem and a proposal
            return False
        return bool(self._log_around(folder) or re.search(formats.MAY_HOLD_DECISIONS, folder.lower()))

    def _of_numbered(self, name: str, folder: str) -> Format | None:
        """Return the format of the log whose number is proof enough for this page."""
        sign = self._sign_at(folder)
        if sign and sign.is_named:
            return sign.format
        number = names.serial_in(name)
        if number is None:
            return None
        log = _called_a_log(f"{number.prefix}s") or self._log_around(folder)
        return log if log and number.prefix in self._runs else None

    def _find_log(self, folder: str) -> Format | None:
        for depth in range(NAME_REACH + 1):
            sign = self._sign_at(folder)
            if sign and (sign.is_named or depth <= TEMPLATE_REACH):
                return sign.format
            folder = names.parent(folder)
        return None

    def _find_sign(self, folder: str) -> _Sign | None:
        for name in [names.stem(folder)] if folder else self._known_as:
            if log := _called_a_log(name):
                return _Sign(log, is_named=True)
        pages = self._by_folder.get(folder, [])
        if folder and len(pages) + self._numbered_folders[folder] <= LEAST_RUN:
            return None  # Most folders are small, and every command would read their READMEs
        for path in pages:
            if names.stem(path) in names.INDEXES and (log := _called_a_log(_title(self._text(path)))):
                return _Sign(log, is_named=True)
        for path in pages:
            if "templ" in path.lower() and names.suggests_template(names.stem(path)):
                lines = {re.sub(r"[\W\d_]", "", line) for line in self._text(path).lower().splitlines()}
                if sections.argue_a_choice(lines):
                    return _Sign(formats.ADR if "decision" in lines else formats.RFC, is_named=False)
        return None

    def _find_series(self, folder: str) -> set[str]:
        return names.in_series([names.stem(path) for path in self._by_folder.get(folder, [])])

    @functools.cached_property
    def _numbered_folders(self) -> Counter[str]:
        return Counter(names.parent(folder) for folder in self._by_folder if names.is_numbered(folder))

    @functools.cached_property
    def _runs(self) -> set[str]:
        """Return the prefixes behind which pages count up, in one folder or across several."""
        numbers: dict[str, set[int]] = defaultdict(set)
        for folder, pages in self._by_folder.items():
            for path in (folder, *pages):
                if number := names.serial_in(names.stem(path)):
                    numbers[number.prefix].add(number.value)
        return {
            prefix for prefix, run in numbers.items() if len(run) >= LEAST_RUN and min(run) <= HIGHEST_START
        }

    def _text(self, path: str) -> str:
        """Return the ASCII in a file, or nothing if it cannot be read. It is no record, so that is no fault.

        Only English words are looked for, and detecting the encoding would slow every command.
        """
        with contextlib.suppress(GstackError):
            return self._tree.read(path).decode("ascii", "ignore").replace("\0", "")
        return ""


def _called_a_log(name: str) -> Format | None:
    """Return the format of a log whose name or title is such as `acme-adrs` or "Acme's Design Proposals"."""
    words = " ".join(re.findall(r"[a-z]+", name.lower()))
    return next((row for phrase, row in formats.LOG_NAMES if re.search(rf"\b(?:{phrase})", words)), None)


def _title(text: str) -> str:
    heading = re.search(r"^(?:# |title: )(.+)|^(\w.*)\n(?:===|###|\*\*\*)", text[:2000], re.M)
    return (heading[1] or heading[2]) if heading else ""
