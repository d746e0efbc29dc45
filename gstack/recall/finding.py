"""Finding the pages for a request: in the brain, or in the local copies when it cannot answer."""

from dataclasses import dataclass, field, replace

from gstack import secrets
from gstack.brain.errors import BrainError, Locked, Throttled
from gstack.fulltext import feedback, ranking, words
from gstack.page import Page
from gstack.recall.asking import Asker
from gstack.recall.order import Match, Preference
from gstack.store import index
from gstack.store.pages import Pages
from gstack.text import one_line
from gstack.workspace import privacy, stale
from gstack.workspace.workspace import Session

BEST = 3
RUNNERS_UP = 50
SPARE = 2  # Pages read beyond the limit, since a whole page may rank otherwise than the part that matched


@dataclass
class Found:
    status: str = "unavailable"  # Or ok, empty or local-copies
    brain: str = ""
    source: str = ""
    request: str = ""  # As it was asked
    pages: list[Page] = field(default_factory=list)  # Whole, best first
    notes: list[str] = field(default_factory=list)
    error: BrainError | None = None  # Also when it came after some pages had been read


def find(session: Session, request: str, *, limit: int, needed: int, feature: str = "") -> Found:
    """Up to `limit` pages. A slow brain is asked for no more than the `needed` best."""
    typed = f"{feature} {request}"
    safe = secrets.mask(typed, " ")
    found = Found(
        brain=session.address.name if session.address else "off",
        source=session.source,
        request=one_line(safe),
        notes=[] if safe == typed else ["A credential was taken out of the request before the search."],
    )
    if not session.policy.read:
        found.notes.append(f"Nothing was asked. {session.policy.why}")
        return found
    if not words.split(found.request):
        found.notes.append("The request has no word to search for.")
    recall = _Recall(session, found, feature, limit)
    try:
        recall.from_brain(needed)
    except BrainError as error:
        found.error = error
    if found.error and not found.pages:
        recall.from_copies()
    answered = not found.error or (bool(found.pages) and not recall.used_copies)
    if session.brain_name != "builtin":
        recall.add_left_behind()
    found.pages = [session.scope.without_foreign_traces(page, session.copies) for page in found.pages]
    if answered:
        found.status = "ok" if found.pages else "empty"
    else:
        found.status = "local-copies" if found.pages else "unavailable"
    found.source = found.source or ", ".join(sorted({page.source for page in found.pages} - {""}))
    found.notes += _trouble(found)
    return found


def _trouble(found: Found) -> list[str]:
    if found.error is None:
        return []
    if found.status == "ok":
        return [f"The search stopped early, so there may be more. {found.error}"]
    own_tools = ["If you have gbrain tools of your own, search with those."]
    return [str(found.error), *(own_tools if isinstance(found.error, Locked) else [])]


class _Recall:
    def __init__(self, session: Session, found: Found, feature: str, limit: int) -> None:
        self._session = session
        self._found = found
        self._limit = limit
        self.used_copies = False
        self._terms = words.terms(found.request)
        self._preference = Preference(session.project.aliases, found.request, feature)

    def _wanted(self, slug: str, source: str) -> bool:
        elsewhere = source and self._session.source not in ("", source)
        return not (Page(slug).stub or slug.startswith("bets/") or privacy.by_slug(slug) or elsewhere)

    def _may_be_shown(self, slug: str, source: str) -> bool:
        """Tell whether a hit is worth reading. Other projects' pages must not use up the reads."""
        copy = self._session.copies.get(slug, source)
        in_scope = copy is None or self._session.scope.has_project(self._session.scope.project_of(copy))
        return in_scope and self._wanted(slug, source)

    def _shown(self, page: Page) -> bool:
        session = self._session
        if not self._wanted(page.slug, page.source) or page.deleted_at or not session.scope.may_search(page):
            return False
        is_import = page.stamped("entry") and not page.stamped("skill")
        return not (
            is_import
            and stale.is_outdated_import(session.entries, session.entries.get(page.stamped("entry")))
        )

    def add_left_behind(self) -> None:
        """Rank in the built-in brain's pages that were never moved to the brain now in use."""

        def is_wanted(card: Page) -> bool:
            return self._shown(card) and stale.is_left_behind(self._session, card)

        db, builtin = self._session.store.db, Pages(self._session.store, "builtin")
        rows = index.search(db, builtin.brain, self._found.request, self._limit, is_wanted)
        pages = [page for row, _ in rows if (page := builtin.get(index.card(db, row).slug))]
        if pages:
            pages = [replace(page, source="builtin") for page in pages]
            self._found.pages = self._preference.sort(self._matches(self._found.pages + pages))[: self._limit]

    def _leads(self) -> list[Page]:
        """The best of the store's pages, as cards."""
        db, brain = self._session.store.db, self._session.copies.brain
        scores = dict(index.search(db, brain, self._found.request, ranking.SHORTLIST, self._shown))
        cards = {row: index.card(db, row) for row in scores}

        def in_order(scores: dict[int, float]) -> list[int]:
            rows = list(scores)
            return [rows[at] for at in self._preference.order([Match(cards[r], scores[r]) for r in rows])]

        rows = in_order(scores)
        if len(rows) > self._limit > BEST:
            best, others = (
                {row: scores[row] for row in part} for part in (rows[:BEST], rows[BEST:RUNNERS_UP])
            )
            rows[BEST:RUNNERS_UP] = in_order(feedback.rescore(db, best, others))
        return [cards[row] for row in rows[: self._limit]]

    def _copies(self) -> list[Page]:
        return [page for card in self._leads() if (page := self._session.copies.get(card.slug, card.source))]

    def _matches(self, pages: list[Page]) -> list[Match]:
        scores = ranking.compare(list(map(index.fields, pages)), self._terms, self._session.store.db)
        return list(map(Match, pages, scores))

    def from_brain(self, needed: int) -> None:
        brain = self._session.brain
        if brain.indexed:
            self._found.pages = [page for card in self._leads() if (page := brain.get(card.slug))]
        elif self._terms:
            self._ask(Asker(brain, self._session.deadline, self._may_be_shown), needed)
        if self._session.source and not self._found.pages and not self._found.error:
            brain.check()  # A source that does not exist may look empty
        self._found.source = brain.source

    def _ask(self, asker: Asker, needed: int) -> None:
        """All that is shown is read from the brain, where it may have been edited, deleted or made private."""
        try:
            asker.search(self._found.request)
        except BrainError as error:
            if isinstance(error, Throttled) or not asker.hits:
                raise
            self._found.error = error
        read: dict[tuple[str, str], Page] = {}
        try:
            for candidate in self._ranked(asker, self._candidates(asker)):
                if len(read) >= self._limit + SPARE:
                    break
                if len(read) >= needed and not asker.may_read_more():
                    self._found.notes.append("The brain is slow, so further matches were not read.")
                    break
                # Of a mere copy no source is named, so that gbrain's own rules say whether it is in reach.
                is_hit = (candidate.slug, candidate.source) in asker.hits
                page = asker.read(candidate.slug, candidate.source if is_hit else "")
                if page and self._shown(page):
                    read[page.slug, page.source] = page
        finally:
            self._found.pages = self._ranked(asker, list(read.values()))[: self._limit]

    def _candidates(self, asker: Asker) -> list[Page]:
        """What is known of each page before it is read: its copy, and the parts of it that the brain sent."""
        known = {(page.slug, page.source): page for page in self._copies()}
        for (slug, source), hits in asker.hits.items():
            page = self._session.copies.get(slug, source) or Page(slug, source=source)
            parts = dict.fromkeys(hit.text for hit in hits if hit.text not in page.body)
            known[slug, source] = replace(page, title=hits[0].title, body="\n\n".join([page.body, *parts]))
        return list(known.values())

    def _ranked(self, asker: Asker, pages: list[Page]) -> list[Page]:
        """A page that embeddings found may share no word with the request, so the brain's order counts too."""
        matches = self._matches(pages)
        best = max((match.score for match in matches), default=0) or 1
        bonus = {key: best / (1 + place) for place, key in enumerate(asker.by_meaning)}
        slugs = {slug for slug, _ in asker.hits}
        return self._preference.sort(
            [
                Match(page, score + bonus.get((page.slug, page.source), 0))
                for page, score in matches
                if score or page.slug in slugs
            ]
        )

    def from_copies(self) -> None:
        from gstack.api import outbox

        self.used_copies = True
        pages = [*self._copies(), *outbox.waiting_pages(self._session)]
        latest = {(page.slug, page.stamped("project")): page for page in pages}
        matches = self._matches([page for page in latest.values() if self._shown(page)])
        self._found.pages = self._preference.sort([match for match in matches if match.score])[: self._limit]
