"""Setting records against each other: where their references lead, and which of them are ended."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from gstack.records import names
from gstack.records.facts import Facts
from gstack.records.finding import Candidate
from gstack.records.formats import Proof
from gstack.records.record import Reference, Relation, Status
from gstack.text import digest

_ANY_RECORD = ("", "adr", "dr")  # Prefixes of a number that suit every log


class Resolver:
    """Finds the record that a reference means. It gives no answer where two would do."""

    def __init__(self, members: Iterable[tuple[Candidate, Facts]]) -> None:
        self._owners: dict[str, str] = {}
        self._by_name: dict[str, list[Candidate]] = defaultdict(list)
        self._by_number: dict[int, list[Candidate]] = defaultdict(list)
        for candidate, facts in members:
            self._owners |= dict.fromkeys(candidate.files, candidate.path)
            if names.stem(candidate.path) != candidate.name:
                self._owners[posixpath.dirname(candidate.path)] = candidate.path
            unnumbered = _without_number(candidate.name)
            shortened = re.sub(r"-(?:plan|design|requirements)$", "", candidate.name)
            known_as = (
                candidate.name,
                unnumbered,
                shortened,
                facts.title,
                concealed(facts.title),
                *facts.aliases,
            )
            for name in set(map(_key, known_as)):
                self._by_name[name].append(candidate)
            if number := names.number_in(candidate.name):
                self._by_number[number.value].append(candidate)
        self._by_name.pop("", None)

    def resolve(self, reference: Reference, source: str) -> str:
        """Return the path of the record that a reference in the file `source` leads to, or an empty string."""
        if reference.target in self._owners and "/" in reference.target:
            return self._owners[reference.target]
        target = unquote(re.sub(r"(?<=\S)(?<! )[#?](?!\d+$).*", "", reference.target)).rstrip("/")
        if re.search(r"/(?:issues|pull|pulls|merge_requests|discussions)/\d+", target):
            target = reference.label if re.match(r"(?i)adr|rfc", reference.label) else ""
        if not target:
            return ""
        if reference.relation is Relation.REPLACES and re.fullmatch(r"#[1-9]\d{0,4}", target):
            return self._earlier_adr(int(target[1:]), source)
        for path in (posixpath.join(posixpath.dirname(source), target), target.lstrip("/")):
            if owner := self._owners.get(posixpath.normpath(path)):
                return owner

        parts = target.split("/")
        if len(parts) > 1 and names.stem(target) in (*names.LEADS, "spec", "requirements"):
            parts.pop()
        name = re.sub(r"\.html?$", "", names.stem(parts[-1]))
        is_path = len(parts) > 1 or target.lower().endswith(names.TEXT_SUFFIXES)
        label = reference.label
        if reference.relation is Relation.REPLACED_BY and label == reference.target:
            label = ""  # It only repeats the address, so it is no second witness to the number
        # A link to a file that was renamed may be followed by its number. A path that was mistyped in a
        # field may not, and nor may an address, since other repositories use the same numbers.
        needs_words = bool(_words(name)) and is_path and ("://" in target or not label)
        return (
            self._called(name, source)
            or self._called(_without_number(name), source)
            or self._numbered(name, source, f"{name} {label}", needs_words)
            or self._called(_without_number(label), source)
            or self._numbered(label, source, f"{name} {label}", needs_words)
            or self._called(target, source)
        )

    def _earlier_adr(self, number: int, source: str) -> str:
        """Return the record that "Supersedes #1" means. Unless it is an earlier ADR beside it, that is an issue."""
        own = names.number_in(names.stem(source))
        if own is None or own.value <= number:
            return ""
        beside = [other for other in self._by_number.get(number, []) if other.folder == _log_of(source)]
        return _only([other for other in beside if other.format.name in ("adr", "numbered")])

    def _called(self, name: str, source: str) -> str:
        """Return the record whose file name, slug, id or title this is. A bare number is no name."""
        found = self._by_name.get(_key(re.sub(r"^[\w-]+:(?=\w)", "", name)), [])  # adrkit writes `log:id`
        if _number_in(name) and not _words(name):
            found = _in_same_log(found, source)
        return _only(_nearest(found, source))

    def _numbered(self, name: str, source: str, words: str, needs_words: bool) -> str:
        """Return the record with this number. Where the number repeats, the words around it must agree too."""
        number = _number_in(name)
        if number is None:
            return ""
        found = [other for other in self._by_number.get(number.value, []) if _suits(number.prefix, other)]
        if number.prefix in _ANY_RECORD:
            found = _in_same_log(found, source)
        if number.prefix == "adr":
            found = [other for other in found if other.format.proof is not Proof.PLACE] or found
        found = _nearest(found, source)
        if len(found) > 1 or needs_words:
            found = [other for other in found if (_words(words) - _words(number.prefix)) & _words(other.name)]
        return _only(found)


def concealed(target: str) -> str:
    """Return a target that is free text as a digest, which still leads to the record with that title."""
    if re.fullmatch(r"\S*|\w+ #?\d+|.*\.(?:md|rst)", target):
        return target
    return f"title{digest(_key(target))}"


def _number_in(name: str) -> names.Number | None:
    name = re.sub(r"^[\w-]+:(?=\d)|^(?:decision|proposal) #?|^#(?=0)", "", name.lower())
    if name.startswith("#"):  # An issue or a pull request
        return None
    return names.number_in(re.sub(r"\s*#|:", " ", name).strip())


def _without_number(name: str) -> str:
    return re.sub(r"^(?:[A-Za-z]{2,5}[-_ ]?)?#?\d[\d_-]*[-_.: ]+", "", name)


def _key(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", name.lower())) - {"adr", "use", "the", "for", "and"}


def _suits(prefix: str, candidate: Candidate) -> bool:
    """Return whether "RFC 7" or the like can mean this record, and not a document of another series."""
    if prefix in _ANY_RECORD:
        return True
    path = candidate.path.lower()
    return all(word in path for word in _key(prefix).split("-")) or (prefix == "rfc" and "text/" in path)


def _log_of(path: str) -> str:
    """Return the folder of the numbered log that a file is in, or an empty string if it has no number."""
    folder = posixpath.dirname(path)
    if names.number_in(names.stem(path)):
        return f"{folder}/"
    if names.number_in(names.stem(folder)):
        return f"{posixpath.dirname(folder)}/"
    return ""


def _in_same_log(candidates: list[Candidate], source: str) -> list[Candidate]:
    """Return those in the source's folder, or a folder beside, above or below it. Numbers are a log's own."""
    parent = posixpath.dirname(_log_of(source).rstrip("/"))  # Empty for a file that is in no log
    return [
        other for other in candidates if other.folder.startswith(parent) or source.startswith(other.folder)
    ]


def _nearest(candidates: list[Candidate], source: str) -> list[Candidate]:
    def distance(candidate: Candidate) -> tuple[int, int]:
        shared = posixpath.commonprefix([candidate.folder, source]).count("/")
        return -shared, candidate.folder.count("/") - shared

    least = min(map(distance, candidates), default=None)
    return [candidate for candidate in candidates if distance(candidate) == least]


def _only(candidates: list[Candidate]) -> str:
    return candidates[0].path if len(candidates) == 1 else ""


class Succession:
    """Who replaces and who amends whom, from either record's words."""

    def __init__(self) -> None:
        self.successors: dict[str, set[str]] = defaultdict(set)
        self.amenders: dict[str, set[str]] = defaultdict(set)

    def add(self, path: str, status: Status, relation: Relation, other: str) -> None:
        """Note what the record at `path`, whose own status is `status`, says of another."""
        if not other or other == path:
            return
        if relation is Relation.REPLACED_BY:
            self.successors[path].add(other)
        elif relation is Relation.AMENDED_BY:
            self.amenders[path].add(other)
        elif status in (Status.PROPOSED, Status.REJECTED):
            return
        elif relation is Relation.REPLACES:
            self.successors[other].add(path)
        else:
            self.amenders[other].add(path)

    def status_of(self, path: str, own: Status) -> Status:
        if self.successors.get(path) and not own.dead:
            return Status.SUPERSEDED
        return own
