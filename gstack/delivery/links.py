"""A plan's related pages, stubs and edges. No failure here ever costs the plan."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from gstack import clock, secrets
from gstack.brain.errors import BrainError, Throttled
from gstack.brain.protocol import Brain, Receipt, named_in
from gstack.delivery import draft, entities, history, ownership
from gstack.delivery.entities import Entity, EntityState, Kind
from gstack.delivery.outcome import Outcome
from gstack.delivery.readback import Mismatch
from gstack.page import STUBS, Page
from gstack.states import State
from gstack.store.pages import Pages
from gstack.store.runs import Event
from gstack.text import fold
from gstack.workspace.scope import Scope, is_private
from gstack.workspace.workspace import Workspace


class Links:
    """Makes one entry's links, and writes how that went into its outcome."""

    def __init__(self, workspace: Workspace, brain: Brain, outcome: Outcome, body: str) -> None:
        self._workspace = workspace
        self._brain = brain
        self._outcome = outcome
        self._entry = outcome.entry
        self._body = body
        self._scope = Scope(workspace.entries, outcome.entry.aliases)
        self._targets: list[str] | None = None
        self._last_copy: Page | None = None  # Of the page, as the save before this one left it

    def make_targets(self, *, private: bool) -> list[str]:
        """Return the slugs that the plan links to, making stubs on the first call.

        Stubs come before the plan, since a link to a missing page makes no edge.
        """
        if self._targets is None:
            copies = Pages(self._workspace.store, self._entry.brain)
            self._last_copy = copies.get(self._entry.slug, self._entry.source)
            self._targets = self._no_targets() if private else self._find_targets()
        return [slug for slug in self._targets if slug != self._entry.slug]

    def _no_targets(self) -> list[str]:
        """Link a private plan to nothing: a stub would publish a name, and a backlink the plan's slug."""
        names = entities.named_by(self._entry.flags)
        self._outcome.entities = [Entity(name, None, EntityState.SKIPPED) for name, _ in names]
        if names or self._entry.flags.related:
            self._outcome.notes.append(
                "The plan is private, so it gets no stubs or links, which others would see."
            )
        return []

    def _find_targets(self) -> list[str]:
        related = dict.fromkeys([*self._entry.flags.related, *draft.linked_in(self._body)])
        deadline = self._workspace.deadline
        with deadline.within(deadline.left / 2):  # The rest is the plan's
            present = [target for slug in related if (target := self._target_for(slug))]
            self._outcome.entities = list(self._entities())
        self._outcome.notes += [entity.note for entity in self._outcome.entities if entity.note]
        named = [entity.slug for entity in self._outcome.entities if entity.slug]
        return list(dict.fromkeys(present + named))

    def _target_for(self, slug: str) -> str | None:
        """Return the slug that a related page now has, which differs after a rename. None if it cannot be linked."""
        with self._noting_failure(f"{slug} could not be looked up"):
            page = self._brain.get(slug)
            if page and self._scope.may_search(page):
                return page.slug
            why = "is not in this project's brain"
            if page and self._scope.may_open(page):
                why = "is private"
            self._outcome.notes.append(f"The related page {slug} {why}, so it is not linked.")
            if page:  # An import links the missing ones again at its end, and must not link this one
                return None
        self._outcome.unresolved.append(slug)
        return None

    def _entities(self) -> Iterator[Entity]:
        names = entities.named_by(self._entry.flags)
        text = fold(self._body) if names else ""
        has_failed = False
        for name, kind in names:
            if not entities.occurs(name, text):
                yield Entity(
                    name, None, EntityState.NOT_IN_PLAN, f"'{name}' is not in the plan, so it has no stub."
                )
            elif has_failed:  # A throttled or stuck brain is not asked again for each name
                yield Entity(name, None, EntityState.FAILED, f"No stub for '{name}', after that failure.")
            else:
                entity = self._resolve(name, kind)
                has_failed = entity.status is EntityState.FAILED
                yield entity

    def _resolve(self, name: str, kind: Kind) -> Entity:
        with self._noting_failure(f"No stub for '{name}'"):
            entity = entities.resolve(self._brain, name, kind, self._scope, self._keep_what_stub_displaced)
            if entity.status is EntityState.CREATED:
                self._workspace.runs.record(self._entry.run, Event.STUB, str(entity.slug))
            return entity
        return Entity(name, None, EntityState.FAILED)

    def _keep_what_stub_displaced(self, stub: Page, receipt: Receipt) -> None:
        """Pass on the brain's notes, and keep a displaced edit in the stub's history, apart from the plan's."""
        of_stub = replace(
            self._entry,
            slug=stub.slug,
            wanted=stub.slug,
            feature=stub.title,
            skill="",
            path="",
            conversation="",
        )
        receipt = receipt._replace(notes=[f"{stub.slug}: {note}" for note in receipt.notes])
        self._outcome.notes += history.keep_displaced(self._workspace.entries, of_stub, receipt)

    def confirm(self, page: Page) -> None:
        """Make sure of the edges from the page, and back to it from each name, once the page is there."""
        outcome = self._outcome
        targets = self.make_targets(private=is_private(page))
        if dropped := [slug for slug in self._earlier_targets() if slug not in targets]:
            self._unlink(page, dropped)
        if targets or outcome.replaced:
            with self._noting_failure("The edges could not be confirmed"):
                outcome.linked = self._brain.link(page.slug, targets)
        outcome.unresolved += [slug for slug in targets if slug not in outcome.linked]
        named = {entity.slug for entity in outcome.entities}
        date = clock.day(self._entry.written_at)
        with self._noting_failure("A name could not be linked back to the plan"):
            for slug in targets:
                if slug in named or slug.startswith(STUBS):
                    self._brain.mention(slug, page.slug, date)

    def _earlier_targets(self) -> list[str]:
        """Return the slugs in the `Related:` line of the page that was replaced, without asking the brain.

        Our copy has that page, unless it was edited or saved elsewhere. Then the history has just been given its text.
        """
        texts = [self._last_copy.text] if self._last_copy else []
        if self._outcome.replaced:
            entries = self._workspace.entries
            for version in reversed(ownership.versions(entries, self._entry)):
                if version.status is State.VERIFIED:
                    break
                if version.status is State.OVERWRITTEN:
                    texts.append(entries.text(version))
        return list(dict.fromkeys(slug for text in texts for slug in draft.related_in(text)))

    def _unlink(self, page: Page, dropped: list[str]) -> None:
        with self._noting_failure(f"The plan may still be linked with {', '.join(dropped)}"):
            if kept_on := self._brain.unlink(page, dropped):
                self._outcome.notes.append(
                    f"The line '{named_in(page.slug)}', which gstack 0.1.0 wrote, stays in the timeline of "
                    f"{', '.join(kept_on)}, because gbrain has no operation that removes one."
                )

    @contextlib.contextmanager
    def _noting_failure(self, what: str) -> Iterator[None]:
        try:
            yield
        except (BrainError, Mismatch) as error:
            if isinstance(error, Throttled):
                self._workspace.runs.record(self._entry.run, Event.THROTTLE)
            self._outcome.notes.append(secrets.mask(f"{what}. {error}"))
