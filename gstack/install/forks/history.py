"""Upstream's main line: its commits, its releases and the revisions of its files.

A *moment* is a commit's place on that line, from 0. A span of moments is a `range`.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from gstack.errors import GstackError, UsageError
from gstack.install.forks import banner, versions
from gstack.install.forks.repository import Repository
from gstack.install.forks.versions import Version

_PLAIN_FILE, _EXECUTABLE_FILE = "100644", "100755"  # git's modes


@dataclass(frozen=True)
class Revision:
    """One content of a file, and the moments at which the file had it."""

    path: str
    blob: str
    span: range
    executable: bool


@dataclass(frozen=True)
class Release:
    """A version, and the moments at which upstream was at it."""

    version: Version
    span: range  # Files may change while the version does not


def at(revisions: list[Revision], moment: int) -> Revision | None:
    """Return the revision of that moment, or None if the file did not exist then."""
    return next((revision for revision in revisions if moment in revision.span), None)


def during(revisions: list[Revision], span: range) -> list[Revision]:
    """Return the revisions that overlap a span, each cut to it."""
    found = []
    for revision in revisions:
        if overlap := range(max(revision.span.start, span.start), min(revision.span.stop, span.stop)):
            found.append(replace(revision, span=overlap))
    return found


class History:
    """The commits that lead to `tip` along first parents, and what they hold."""

    def __init__(self, repository: Repository, tip: str) -> None:
        self.repository = repository
        self.commits = repository.run("rev-list", "--first-parent", "--reverse", tip, "--").split()
        self.moments = {commit: moment for moment, commit in enumerate(self.commits)}

    @cached_property
    def files(self) -> dict[str, list[Revision]]:
        """The revisions of every regular file, by path. Only trees are read, so missing blobs do no harm."""
        found: dict[str, list[Revision]] = {}
        end = len(self.commits)
        for moment, path, mode, blob in self._changes():
            revisions = found.setdefault(path, [])
            if revisions and revisions[-1].span.stop == end:
                revisions[-1] = replace(revisions[-1], span=range(revisions[-1].span.start, moment))
            if mode in (_PLAIN_FILE, _EXECUTABLE_FILE):
                revisions.append(Revision(path, blob, range(moment, end), mode == _EXECUTABLE_FILE))
        return {path: revisions for path, revisions in found.items() if revisions and _is_plain(path)}

    def _changes(self) -> Iterator[tuple[int, str, str, str]]:
        """Yield the moment, path, new mode and new blob of every change to a file."""
        with_parents = [f"{commit} {parent}" for parent, commit in pairwise(self.commits)]
        pairs = "".join(f"{line}\n" for line in [self.commits[0], *with_parents])
        listing = self.repository.run(
            "diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", stdin=pairs
        )
        # Each commit is followed by two fields for each file: ":modes blobs status", and its path.
        fields = iter(listing.split("\0")[:-1])
        moment = 0
        for field in fields:
            if field.startswith(":"):
                _, mode, _, blob, _ = field.split()
                yield moment, next(fields), mode, blob
            else:
                moment = self.moments[field]

    @cached_property
    def is_shallow(self) -> bool:
        return self.repository.run("rev-parse", "--is-shallow-repository").strip() == "true"

    def begins_after(self, name: str) -> bool:
        """Return whether the first commit is already past a version, as when history was cut."""
        wanted, first = versions.parse(name), self.version(0)
        return bool(wanted and first and wanted < first)

    def text(self, revision: Revision) -> str | None:
        """Return a revision's text, or None if it is missing or is not text."""
        return self.repository.text(revision.blob)

    def text_without_banner(self, revision: Revision) -> str:
        """Return a revision's text to compare with a fork's. Upstream has a banner if it is itself a fork."""
        return banner.take(self.text(revision) or "")[1]

    @cached_property
    def _numbered(self) -> list[Release]:
        """The releases by the VERSION file."""
        releases = []
        for revision in self.files.get("VERSION", []):
            if version := versions.parse((self.text(revision) or "").strip()):
                releases.append(Release(version, revision.span))
        return releases

    @cached_property
    def _tagged(self) -> list[Release]:
        """The releases by tags. Each lasts until the next release of either kind."""
        tags = self._version_tags()
        starts = [start for start, _ in tags] + [release.span.start for release in self._numbered]
        releases = []
        for start, version in sorted(tags):
            stop = min((later for later in starts if later > start), default=len(self.commits))
            releases.append(Release(version, range(start, stop)))
        return releases

    def _version_tags(self) -> list[tuple[int, Version]]:
        """Return the moment and the version of each tag that numbers upstream itself.

        A repository of several packages puts a package's name in each tag, and each has its own numbers.
        """
        listing = self.repository.run(
            "for-each-ref", "--format=%(refname:strip=2) %(objectname) %(*objectname)", "refs/tags"
        )
        by_package: dict[str, list[tuple[int, Version]]] = {}
        for line in listing.splitlines():
            name, *_, commit = line.split()  # An annotated tag has its own object before the commit
            if commit in self.moments and (parsed := versions.parse_tag(name)):
                package, version = parsed
                by_package.setdefault(package, []).append((self.moments[commit], version))
        is_only_numbering = len(by_package) == 1 and not self._numbered
        tags = []
        for package, its_tags in by_package.items():
            if is_only_numbering or not package or _last_word(package).lower() == self.name.lower():
                tags += its_tags
        return tags

    @property
    def releases(self) -> list[Release]:
        return [*self._numbered, *self._tagged]

    def spans(self, name: str) -> list[range]:
        """Return when upstream was at a version or a commit. After a revert, a version has two spans."""
        wanted = versions.parse(name)
        if wanted is None:
            moments = [moment for commit, moment in self.moments.items() if commit.startswith(name.lower())]
            return [range(moment, moment + 1) for moment in moments]
        same = [release for release in self.releases if release.version == wanted]
        exact = [release for release in same if release.version.suffix == wanted.suffix]
        return [release.span for release in exact or same]

    def covers(self, name: str) -> bool:
        """Return whether upstream had this version or passed it. Some releases are named only in notes."""
        if self.spans(name):
            return True
        wanted, known = versions.parse(name), [release.version for release in self.releases]
        if wanted is None or not known:
            return False
        return min(known) < wanted < max(known)

    def version(self, moment: int) -> Version | None:
        """Return the version that this commit is, or the one that it follows."""
        return next((release.version for release in reversed(self.releases) if moment in release.span), None)

    def label(self, moment: int) -> str:
        """Return a moment as a banner writes it: `v0.12.0`, or the commit where no version names it."""
        tagged = [release for release in self._tagged if release.span.start == moment]
        named = tagged or [release for release in self._numbered if moment in release.span]
        return f"v{named[-1].version.text}" if named else self.commits[moment][:12]

    def find(self, name: str) -> int | None:
        """Return the moment that released a version, or that of any other commit on the line."""
        if versions.parse(name) and (spans := self.spans(name)):
            return spans[-1].start
        return self.moments.get(self.repository.commit(name) or "")

    def require(self, name: str) -> int:
        """Return the moment that the user named, or raise an error that suggests the nearest versions."""
        if (moment := self.find(name)) is not None:
            return moment
        wanted, known = versions.parse(name), sorted(release.version for release in self.releases)
        older = [version for version in known if not wanted or version < wanted]
        newer = known[len(older) :]
        nearest = [version.text for version in older[-1:] + newer[:1]]
        hint = f"Try {' or '.join(nearest)}" if nearest else "Name a tag or a commit"
        raise UsageError(f"Upstream has no version, tag or commit '{name}'. {hint}, or fetch more history.")

    @cached_property
    def name(self) -> str:
        """Upstream's name, for banners. Its package.json comes first, as a checkout may be called anything."""
        if revisions := self.files.get("package.json"):
            with contextlib.suppress(ValueError, LookupError, TypeError):
                return _last_word(json.loads(self.text(revisions[-1]) or "")["name"])
        return _last_word(self.repository.address)


def _last_word(address: str) -> str:
    """Return the last part of a path, URL or package name, as one word."""
    last = re.split("[/:]", re.sub(r"/?(\.git)?/?$", "", address))[-1]
    return re.sub(r"[^\w.-]+", "-", last) or "upstream"


def _is_plain(path: str) -> bool:
    """Return whether git would check this path out. A tree can name paths that lead out of the folder."""
    return not {"", ".", "..", ".git"}.intersection(path.lower().split("/"))


def open_history(repository: Repository, to: str | None) -> tuple[History, int]:
    """Return the main line and the moment to upgrade to. For a commit off that line, it is the commit's own."""
    tip = repository.commit(repository.head)
    if tip is None:
        raise GstackError(
            f"Upstream {repository.address} has no commit on its default branch. Check --upstream."
        )
    history = History(repository, tip)
    if to is None:
        return history, len(history.commits) - 1
    if history.find(to) is None and (tip := repository.commit(to) or repository.commit(f"v{to}")):
        history = History(repository, tip)
        return history, len(history.commits) - 1
    return history, history.require(to)
