"""A plan's related pages, stubs and edges. No failure here ever costs the plan."""

import contextlib
from collections.abc import Iterator

from gstack import clock, secrets
from gstack.brain.errors import BrainError
from gstack.brain.protocol import Brain
from gstack.delivery import draft, entities
from gstack.delivery import readback as verify
from gstack.delivery.entities import Entity
from gstack.delivery.outcome import Outcome
from gstack.page import STUBS, Page
from gstack.text import fold
from gstack.workspace.scope import Scope, is_private
from gstack.workspace.workspace import Session


class Links:
    def __init__(self, session: Session, brain: Brain, outcome: Outcome, body: str) -> None:
        self._session = session
        self._brain = brain
        self._outcome = outcome
        self._entry = outcome.entry
        self._body = body
        self._scope = Scope(session.entries, outcome.entry.aliases)
        self._targets: list[str] | None = None

    def targets(self, *, private: bool) -> list[str]:
        """Stubs come first, since a link to a missing page makes no edge. They get half of the time left."""
        if self._targets is None and private:
            self._targets = self._no_links()
        if self._targets is None:
            related = dict.fromkeys([*self._entry.options.get("related", []), *draft.linked_in(self._body)])
            with self._session.deadline.within(self._session.deadline.left / 2):
                present = [slug for slug in related if self._exists(slug)]
                self._outcome.entities = list(self._entities())
            self._outcome.notes += [entity.note for entity in self._outcome.entities if entity.note]
            named = [entity.slug for entity in self._outcome.entities if entity.slug]
            self._targets = list(dict.fromkeys(present + named))
        return [slug for slug in self._targets if slug != self._entry.slug]

    def _no_links(self) -> list[str]:
        """Link a private plan to nothing: a stub would publish a name, and a backlink the plan's slug."""
        self._outcome.entities = [Entity(name, None, "skipped") for name, _ in entities.named_by(self._entry)]
        if self._outcome.entities or self._entry.options.get("related"):
            self._outcome.notes.append(
                "The plan is private, so it gets no stubs or links, which others would see."
            )
        return []

    def _exists(self, slug: str) -> bool:
        with self._optional(f"{slug} could not be looked up"):
            page = self._brain.get(slug)
            if page and self._scope.may_search(page):
                return True
            self._outcome.notes.append(
                f"The related page {slug} is not in the brain for this project, so it is not linked."
            )
            if page:  # An import links the missing ones again at its end, and must not link this one
                return False
        self._outcome.unresolved.append(slug)
        return False

    def _entities(self) -> Iterator[Entity]:
        names = entities.named_by(self._entry)
        text = fold(self._body) if names else ""
        failed = False
        for name, kind in names:
            if not entities.occurs(name, text):
                yield Entity(name, None, "not-in-plan", f"'{name}' is not in the plan, so it has no stub.")
            elif failed:  # A throttled or stuck brain is not asked again for each name
                yield Entity(name, None, "failed", f"No stub for '{name}', after that failure.")
            else:
                entity = self._resolve(name, kind)
                failed = entity.status == "failed"
                yield entity

    def _resolve(self, name: str, kind: str) -> Entity:
        with self._optional(f"No stub for '{name}'"):
            entity = entities.resolve(self._brain, name, kind, self._scope)
            if entity.status == "created":
                self._session.runs.record(self._entry.run, "stub", str(entity.slug))
            return entity
        return Entity(name, None, "failed")

    def confirm(self, page: Page) -> None:
        """Makes sure of the edges, once the page is there."""
        outcome, targets = self._outcome, self.targets(private=is_private(page))
        with self._optional("The edges could not be confirmed"):
            outcome.linked = self._brain.link(page.slug, targets) if targets or outcome.replaced else []
        outcome.unresolved += [slug for slug in targets if slug not in outcome.linked]
        named, date = {entity.slug for entity in outcome.entities}, clock.day(self._entry.written_at)
        with self._optional("A name could not be linked back to the plan"):
            for slug in targets:
                if slug in named or slug.startswith(STUBS):
                    self._brain.mention(slug, page.slug, date, f"Named in [[{page.slug}]]")

    @contextlib.contextmanager
    def _optional(self, what: str) -> Iterator[None]:
        try:
            yield
        except (BrainError, verify.Mismatch) as error:
            self._session.count_throttle(self._entry, error)
            self._outcome.notes.append(secrets.mask(f"{what}. {error}"))
