"""Upstream's main line: its commits, its releases and the revisions of its files.

A *moment* is a commit's place on that line, from 0. A span of moments is a `range`.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gstack.errors import GstackError, UsageError
from gstack.install.forks import banner, versions
from gstack.install.forks.repository import Repository
from gstack.install.forks.versions import Version

_REGULAR = ("100644", "100755")


@dataclass(frozen=True)
class Revision:
    path: str
    blob: str
    span: range
    executable: bool


@dataclass(frozen=True)
class Release:
    version: Version
    span: range  # Files may change while the version does not


def at(revisions: list[Revision], moment: int) -> Revision | None:
    return next((revision for revision in revisions if moment in revision.span), None)


def during(revisions: list[Revision], span: range) -> list[Revision]:
    """Those of that span, each cut to it."""
    cuts = (range(max(r.span.start, span.start), min(r.span.stop, span.stop)) for r in revisions)
    return [replace(revision, span=cut) for revision, cut in zip(revisions, cuts, strict=True) if cut]


class History:
    def __init__(self, repository: Repository, tip: str) -> None:
        self.repository = repository
        self.commits = repository.run("rev-list", "--first-parent", "--reverse", tip, "--").split()
        self.moments = {commit: moment for moment, commit in enumerate(self.commits)}

    @cached_property
    def files(self) -> dict[str, list[Revision]]:
        """Regular files by path. Reads trees only, so missing blobs do no harm."""
        found: dict[str, list[Revision]] = {}
        end = len(self.commits)
        for moment, path, mode, blob in self._changes():
            revisions = found.setdefault(path, [])
            if revisions and revisions[-1].span.stop == end:
                revisions[-1] = replace(revisions[-1], span=range(revisions[-1].span.start, moment))
            if mode in _REGULAR:
                revisions.append(Revision(path, blob, range(moment, end), mode == "100755"))
        return {path: revisions for path, revisions in found.items() if revisions and _is_plain(path)}

    def _changes(self) -> Iterator[tuple[int, str, str, str]]:
        parents = ["", *self.commits]
        pairs = "".join(
            f"{commit} {parents[moment]}".strip() + "\n" for commit, moment in self.moments.items()
        )
        listing = self.repository.run(
            "diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", stdin=pairs
        )
        fields, moment = iter(listing.split("\0")[:-1]), 0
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
        """Whether the first commit is already a later release, as when history was cut or squashed."""
        wanted, first = versions.parse(name), self.version(0)
        return bool(wanted and first and wanted < first)

    def text(self, revision: Revision) -> str | None:
        return self.repository.text(revision.blob)

    def text_without_banner(self, revision: Revision) -> str:
        """Return a revision's text to compare with a fork's. Upstream has a banner if it is itself a fork."""
        return banner.take(self.text(revision) or "")[1]

    @cached_property
    def _numbered(self) -> list[Release]:
        """The releases by the VERSION file."""
        revisions = self.files.get("VERSION", [])
        named = ((versions.parse((self.text(r) or "").strip()), r.span) for r in revisions)
        return [Release(version, span) for version, span in named if version]

    @cached_property
    def _tagged(self) -> list[Release]:
        listing = self.repository.run(
            "for-each-ref", "--format=%(refname:strip=2) %(objectname) %(*objectname)", "refs/tags"
        )
        tags = ((line.split()[0], line.split()[-1]) for line in listing.splitlines())
        starts = sorted(
            (self.moments[commit], version)
            for name, commit in tags
            if commit in self.moments and (version := versions.parse(name))
        )
        cuts = [start for start, _ in starts] + [release.span.start for release in self._numbered]
        end = len(self.commits)
        return [
            Release(version, range(start, min((cut for cut in cuts if cut > start), default=end)))
            for start, version in starts
        ]

    @property
    def releases(self) -> list[Release]:
        return [*self._numbered, *self._tagged]

    def spans(self, name: str) -> list[range]:
        """When upstream was at a version, or at a commit. After a revert, a version has two spans."""
        wanted = versions.parse(name)
        if wanted is None:
            return [range(m, m + 1) for commit, m in self.moments.items() if commit.startswith(name.lower())]
        same = [release for release in self.releases if release.version == wanted]
        exact = [release for release in same if release.version.suffix == wanted.suffix]
        return [release.span for release in exact or same]

    def covers(self, name: str) -> bool:
        """Whether upstream had this version, or passed it: some releases are named only in their notes."""
        wanted, known = versions.parse(name), [release.version for release in self.releases]
        return bool(self.spans(name) or (wanted and known and min(known) < wanted < max(known)))

    def version(self, moment: int) -> Version | None:
        """The version that this commit is, or the one that it follows."""
        return next((r.version for r in reversed(self.releases) if moment in r.span), None)

    def label(self, moment: int) -> str:
        """As a banner writes it: `v0.12.0`, or the commit where no version names it."""
        tagged = [release for release in self._tagged if release.span.start == moment]
        named = tagged or [release for release in self._numbered if moment in release.span]
        return f"v{named[-1].version.text}" if named else self.commits[moment][:12]

    def find(self, name: str) -> int | None:
        """The commit that released a version, or any other commit on the line."""
        if versions.parse(name) and (spans := self.spans(name)):
            return spans[-1].start
        return self.moments.get(self.repository.commit(name) or "")

    def require(self, name: str) -> int:
        if (moment := self.find(name)) is not None:
            return moment
        wanted, known = versions.parse(name), sorted(release.version for release in self.releases)
        older = [version for version in known if not wanted or version < wanted]
        nearest = [version.text for version in [*older[-1:], *known[len(older) : len(older) + 1]]]
        hint = f"Try {' or '.join(nearest)}" if nearest else "Name a tag or a commit"
        raise UsageError(f"Upstream has no version, tag or commit '{name}'. {hint}, or fetch more history.")

    @cached_property
    def name(self) -> str:
        """For banners. A checkout's folder may be called anything, so the package's own name comes first."""
        for revision in self.files.get("package.json", [])[-1:]:
            with contextlib.suppress(ValueError, LookupError, TypeError):
                return _last_word(json.loads(self.text(revision) or "")["name"])
        return _last_word(self.repository.address)


def _last_word(address: str) -> str:
    last = re.split("[/:]", re.sub(r"/?(\.git)?/?$", "", address))[-1]
    return re.sub(r"[^\w.-]+", "-", last) or "upstream"


def _is_plain(path: str) -> bool:
    """A tree can name paths that git would refuse to check out."""
    return not {"", ".", "..", ".git"}.intersection(path.lower().split("/"))


def open_history(repository: Repository, to: str | None) -> tuple[History, int]:
    """The main line and the moment to upgrade to; for a commit off that line, the line that leads to it."""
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
