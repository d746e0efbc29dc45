"""Pages from the current brain. Whatever is shown is read from it, where it may have been edited or deleted."""

from dataclasses import dataclass, field, replace

from gstack.brain.errors import BrainError, Throttled
from gstack.brain.protocol import Brain
from gstack.fulltext import ranking
from gstack.page import Match, Page
from gstack.recall import from_store
from gstack.recall.asking import Asker
from gstack.recall.request import Request
from gstack.recall.wanted import is_wanted
from gstack.workspace.workspace import Workspace

SPARE = 2  # Pages read beyond the limit, since a whole page may rank otherwise than the part that matched


@dataclass
class Answer:
    pages: list[Page] = field(default_factory=list)  # Whole, best first
    source: str = ""
    error: BrainError | None = None  # Also when it came after some pages had been read
    was_slow: bool = False  # Whether further matches were left unread for that reason


def ask(workspace: Workspace, request: Request, limit: int, needed: int) -> Answer:
    """Return up to `limit` pages. A slow brain is asked for no more than the `needed` best."""
    answer = Answer()
    try:
        brain = workspace.brain
        if brain.ranks_fully:
            answer.pages = _ask_once(workspace, brain, request, limit)
        elif request.terms:
            _InSeveralWays(workspace, brain, request, answer).ask(limit, needed)
        if workspace.source and not answer.pages and not answer.error:
            brain.check()  # A source that does not exist may look empty
        answer.source = brain.source
    except BrainError as error:
        answer.error = error
    return answer


def _ask_once(workspace: Workspace, brain: Brain, request: Request, limit: int) -> list[Page]:
    matches = brain.search(request.text, ranking.SHORTLIST, lambda head: is_wanted(workspace, head))
    heads = request.best_of(matches)[:limit]
    return [page for head in heads if (page := brain.get(head.slug, head.source))]


class _InSeveralWays:
    """Gathers candidates from many short searches and our copies, ranks them here, and reads the best."""

    def __init__(self, workspace: Workspace, brain: Brain, request: Request, answer: Answer) -> None:
        self._workspace = workspace
        self._request = request
        self._answer = answer
        self._asker = Asker(brain, workspace.deadline, self._is_worth_reading)

    def _is_worth_reading(self, part: Page) -> bool:
        """Tell whether a match may be wanted. Our copy, if we have one, tells whose it is without a read."""
        scope = self._workspace.scope
        copy = self._workspace.copies.get(part.slug, part.source)
        if copy and not scope.has_project(scope.project_of(copy)):
            return False
        return is_wanted(self._workspace, replace(part, body=""))

    def ask(self, limit: int, needed: int) -> None:
        """Fill the answer, which keeps what was read before an error."""
        try:
            self._asker.search(self._request.text)
        except BrainError as error:
            if isinstance(error, Throttled) or not self._asker.parts:
                raise
            self._answer.error = error
        self._request.found_by_meaning = {slug for slug, _ in self._asker.by_meaning}
        read: dict[tuple[str, str], Page] = {}
        try:
            best_first = self._request.preference.sort(self._scored(self._candidates(limit)))
            candidates = [self._as_asked_for(page) for page in best_first]
            self._asker.expect_reads(candidates[: limit + SPARE])
            for candidate in candidates:
                if len(read) >= limit + SPARE:
                    break
                if len(read) >= needed and not self._asker.may_read_more():
                    self._answer.was_slow = True
                    break
                if page := self._read(candidate):
                    read[page.slug, page.source] = page
        finally:
            self._answer.pages = self._request.best_of(self._scored(list(read.values())))[:limit]

    def _as_asked_for(self, candidate: Page) -> Page:
        """Name no source for a mere copy, so that gbrain's own rules say whether it is in reach."""
        if (candidate.slug, candidate.source) in self._asker.parts:
            return candidate
        return replace(candidate, source="")

    def _read(self, candidate: Page) -> Page | None:
        page = self._asker.read(candidate.slug, candidate.source)
        is_withdrawn = page is None or page.private or bool(page.deleted_at)
        from_store.note_withdrawal(self._workspace, candidate, is_withdrawn=is_withdrawn)
        if page and is_wanted(self._workspace, page):
            return page
        return None

    def _candidates(self, limit: int) -> list[Page]:
        """Return what is known of each page before it is read: our copy, and the parts that the brain sent."""
        known = {
            (page.slug, page.source): page
            for page in from_store.copies(self._workspace, self._request, limit)
        }
        for (slug, source), parts in self._asker.parts.items():
            page = self._workspace.copies.get(slug, source) or Page(slug, source=source)
            new_texts = dict.fromkeys(part.body for part in parts if part.body not in page.body)
            known[slug, source] = replace(
                page, title=parts[0].title, body="\n\n".join([page.body, *new_texts])
            )
        return list(known.values())

    def _scored(self, pages: list[Page]) -> list[Match]:
        """Score pages. One that embeddings found may share no word, so the brain's order counts too."""
        matches = self._request.score(pages)
        best = max((match.score for match in matches), default=0) or 1
        bonus = {key: best / (1 + place) for place, key in enumerate(self._asker.by_meaning)}
        found_slugs = {slug for slug, _ in self._asker.parts}
        kept = []
        for match in matches:
            page = match.page
            if match.score or page.slug in found_slugs:
                kept.append(match._replace(score=match.score + bonus.get((page.slug, page.source), 0)))
        return kept
