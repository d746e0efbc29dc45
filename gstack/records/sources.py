"""The candidates' files: whether they have changed, what they say, and which of them are private."""

import contextlib
import json
import re
import time
from collections.abc import Callable

from gstack import files
from gstack.errors import GstackError
from gstack.records import succession
from gstack.records.facts import Facts
from gstack.records.finding import Candidate
from gstack.records.formats import Proof
from gstack.records.record import Relation, Unreadable
from gstack.records.tree import Tree
from gstack.records.typescript import Decision
from gstack.text import digest

# A file that changed this recently could change again without its times moving, so they are not trusted.
SETTLING_SECONDS = 3

# A quick test, which spares the parsing of numbered files that are no records.
_MAY_HAVE_STATUS = (
    r"(?im)(?:^|[|>·/])[^\w\n]{0,12}(?:\w+ )?"
    r"(?:stat(?:us|e|ut|o)|stage|decision|estado|start[ -]date|verdict|motivation|drawbacks"
    r"|статус|ステータス|状[態态]|상태)\b"
)


class Sources:
    def __init__(self, tree: Tree, hidden: Callable[[str], bool], decisions: list[Decision]) -> None:
        self.tree = tree
        self.hidden = hidden
        self.decisions = {decision.candidate.path: decision for decision in decisions}
        self.encodings: dict[str, str] = {}  # By the digest of a file's bytes. The cache keeps them
        self.last_read: dict[str, str] = {}  # That digest, by the file's path
        self.doubts: dict[str, str] = {}  # Why some of a file's bytes were read as U+FFFD, by its path

    def stamp(self, candidate: Candidate) -> str:
        """Return a value that changes when the files do, without reading them. Empty if it cannot be told."""
        if candidate.path in self.decisions:
            return ""
        settled = time.time() - SETTLING_SECONDS
        states = []
        for path in _inputs(candidate):
            state = self.tree.stat(path)
            if state is None or state.st_ctime > settled:
                return ""
            states.append((state.st_size, state.st_mtime_ns, state.st_ctime_ns, state.st_ino))
        return digest(f"{self._circumstances(candidate)} {states}")

    def digest(self, candidate: Candidate) -> str:
        """Return a value that is equal for equal contents."""
        if decision := self.decisions.get(candidate.path):
            return digest(json.dumps([decision.facts, decision.text, self.hidden(candidate.path)]))
        contents = []
        for path in _inputs(candidate):
            try:
                contents.append(digest(self.tree.read(path)))
            except GstackError as error:
                contents.append(str(error))
        return digest(f"{self._circumstances(candidate)} {contents}")

    def _circumstances(self, candidate: Candidate) -> str:
        return json.dumps([candidate, [self.hidden(path) for path in candidate.files]])

    def text(self, path: str) -> str | None:
        """Return a file's text as it now reads, or None if it is private. Raise GstackError if unreadable."""
        text = self._any_text(path)
        return None if self._is_private(path, text) else text

    def _any_text(self, path: str) -> str:
        if decision := self.decisions.get(path):
            return decision.text
        data = self.tree.read(path)
        return self._decoded(data, path) if data else ""

    def _decoded(self, data: bytes, path: str) -> str:
        """Return what `files.decode` would. Detecting an encoding is slow, so it is done once for the same bytes.

        A record is only quoted, so bytes that cannot be told become U+FFFD, and the rest still counts.
        """
        key = self.last_read[path] = digest(data)
        try:
            encoding = self.encodings.get(key) or files.encoding_of(data, path)
        except files.DoubtfulEncoding as error:
            self.doubts[path] = str(error)
            return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))
        with contextlib.suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if "\0" not in text:
                self.encodings[key] = encoding
                return re.sub(r"\r\n?", "\n", text)
        return files.decode(data, path)  # It raises the error that names the fault

    def _is_private(self, path: str, text: str) -> bool:
        from gstack.wishes import wishes_privacy  # Its patterns are slow to compile

        # Bytes that could not be told may be a wish's punctuation, as in `visibility: “private”`.
        readings = {re.sub("\ufffd+", mark, text) for mark in " —:"}
        return self.hidden(path) or any(map(wishes_privacy, readings))

    def facts(self, candidate: Candidate, may_skim: bool) -> Facts:
        """Read a candidate. Of a private one, only what it takes to end other records is kept."""
        lead = candidate.path
        try:
            text = self._any_text(lead)
        except GstackError as error:
            return Facts(problems=(Unreadable(lead, str(error)),))
        needs_status = candidate.format.proof is Proof.STATUS
        if may_skim and needs_status and not re.search(_MAY_HAVE_STATUS, text):
            return Facts(skimmed=True)

        parts, private_parts, problems = self._parts(candidate)
        is_private = self._is_private(lead, text)
        try:
            facts = self._lead_facts(candidate, text, parts)
        except (ImportError, MemoryError):  # No fault of the file's, so it must not be stored as one
            raise
        except Exception as error:  # Whatever a parser makes of one file, it must cost no other
            cause = f"{lead} could not be parsed ({type(error).__name__})."
            return Facts(problems=() if is_private else (Unreadable(lead, cause),))
        if is_private:
            return _only_endings(facts)._replace(private_files=candidate.files)
        if not text.strip() and not parts:
            return Facts()
        shown = (lead, *parts)
        doubts = tuple(self.doubts[path] for path in shown if path in self.doubts)
        return facts._replace(files=shown, private_files=private_parts, problems=problems, doubts=doubts)

    def _parts(self, candidate: Candidate) -> tuple[tuple[str, ...], tuple[str, ...], tuple[Unreadable, ...]]:
        """Return the parts that may be shown, those that are private, and those that cannot be read."""
        shown, private, problems = [], [], []
        for path in candidate.files[1:]:
            try:
                if self.text(path) is None:
                    private.append(path)
                else:
                    shown.append(path)
            except GstackError as error:
                problems.append(Unreadable(path, str(error)))
        return tuple(shown), tuple(private), tuple(problems)

    def _lead_facts(self, candidate: Candidate, text: str, parts: tuple[str, ...]) -> Facts:
        if decision := self.decisions.get(candidate.path):
            return decision.facts

        from gstack.records import reading

        data_text = design_text = ""
        with contextlib.suppress(GstackError):
            if candidate.data_file:
                data_text = self._any_text(candidate.data_file)
            if candidate.format.name == "kiro" and parts:
                design_text = self._any_text(parts[0])
        return reading.read(candidate, text, data_text, design_text)


def _inputs(candidate: Candidate) -> tuple[str, ...]:
    return (*candidate.files, candidate.data_file) if candidate.data_file else candidate.files


def _only_endings(facts: Facts) -> Facts:
    endings = [
        reference._replace(target=succession.concealed(reference.target), label="")
        for reference in facts.references
        if reference.relation is Relation.REPLACES
    ]
    return Facts(
        status=facts.status,
        references=tuple(endings),
        has_proof=facts.has_proof,
        has_shape=facts.has_shape,
        is_template=facts.is_template,
    )
