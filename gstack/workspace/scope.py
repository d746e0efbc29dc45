"""Which pages a command may see: this project's, those of no project, and those of projects shared with it."""

import fnmatch
import re
from dataclasses import replace
from functools import cached_property

from gstack import config
from gstack.brain.protocol import NAMED_IN_A_PLAN
from gstack.page import STAMP, Page
from gstack.store.entries import LOCAL, NO_PROJECT, Entries, Entry
from gstack.store.pages import Pages
from gstack.workspace import privacy

_NAMED_IN = re.compile(r"Named in \[\[([^\[\]\n]+)\]\]")  # The timeline line that a save gives a name


class Scope:
    def __init__(self, entries: Entries, aliases: frozenset[str], *, all_projects: bool = False) -> None:
        self._entries = entries
        self._aliases = aliases
        self._all_projects = all_projects
        patterns = [pattern.lower().rstrip("/") for pattern in config.get_list("shared_projects")]
        self._shared = [p for p in patterns if any(fnmatch.fnmatchcase(alias, p) for alias in aliases)]

    @cached_property
    def _private_prefixes(self) -> tuple[str, ...]:
        """The setting, read once, since a search asks about hundreds of pages."""
        return privacy.prefixes()

    @cached_property
    def private_pages(self) -> dict[str, Page]:
        """The store's private pages and copies, of every project, by the entry that wrote them."""
        pages = Pages.private_ones(self._entries.store)
        return {page.stamped("entry"): page for page in pages if page.stamped("entry")}

    def _is_private(self, page: Page) -> bool:
        """Tell whether a page is private. Only our copy says so if its plan turned private on another page."""
        return page.private or page.stamped("entry") in self.private_pages

    def is_own(self, project: str) -> bool:
        return project in self._aliases

    def has_project(self, project: str) -> bool:
        if self._all_projects or project == NO_PROJECT or self.is_own(project):
            return True
        return any(fnmatch.fnmatchcase(project, pattern) for pattern in self._shared)

    def project_of(self, page: Page) -> str:
        """Return the project that a page belongs to. The stub for a name belongs to none, unlike an imported note."""
        is_entity = page.stub or page.header.get("type") in ("person", "company")
        if is_entity and not page.stamped("entry"):
            return NO_PROJECT
        project = page.stamped("project")
        if project.startswith(LOCAL) and not page.stamped("skill"):
            # Version 0.1 stamped an import from outside any repository with its folder. The entry knows better.
            writer = self._entries.get(page.stamped("entry"))
            if writer and writer.project == NO_PROJECT:
                return NO_PROJECT
        return project

    def may_search(self, page: Page) -> bool:
        """Tell whether a page may be found or named without being asked for."""
        if self._is_private(page) or privacy.is_under(page.slug, self._private_prefixes):
            return False
        return self.has_project(self.project_of(page))

    def may_open(self, page: Page) -> bool:
        """Tell whether a page may be shown when it is asked for by its slug. A private one stays at home."""
        project = self.project_of(page)
        writer = self._entries.get(page.stamped("entry"))
        if self.is_own(page.stamped("project")) or (writer and self.made_here(writer)):
            return True
        if not self.has_project(project):
            return False
        return not (
            self._is_private(page) or is_in_private_folder(page.slug, project) or privacy.by_file(writer)
        )

    def made_here(self, entry: Entry) -> bool:
        """Tell whether an entry is this project's, or is a global import that was made from it."""
        if entry.project == NO_PROJECT:
            return bool(entry.aliases & self._aliases)
        return self.is_own(entry.project)

    def may_name(self, slug: str, copies: Pages) -> bool:
        """Tell whether another page's backlinks or timeline may name this slug. An unknown page may be anyone's."""
        page = copies.get(slug)
        return page is not None and self.may_search(page)

    def may_show_line(self, line: str, copies: Pages) -> bool:
        """Tell whether a timeline line names only pages that may be named. One that names none may be anyone's."""
        if line.rstrip().endswith(f"— {NAMED_IN_A_PLAN}"):  # As gbrain writes it into a page
            return False
        return all(self.may_name(slug, copies) for slug in _NAMED_IN.findall(line))

    def without_foreign_traces(self, page: Page, copies: Pages) -> Page:
        """Return a page less what other projects' saves left on it: timeline lines, and a stub's maker."""

        def cleaned(text: str) -> str:
            if "Named in " not in text:
                return text
            return "\n".join(line for line in text.split("\n") if self.may_show_line(line, copies))

        header = page.header
        if not self.has_project(page.stamped("project")):
            header = {key: value for key, value in header.items() if key != STAMP}
        return replace(page, body=cleaned(page.body), timeline=cleaned(page.timeline), header=header)


def is_private(page: Page) -> bool:
    """Tell whether a page is private by its own word or by its slug."""
    return page.private or privacy.by_slug(page.slug)


def is_in_private_folder(slug: str, project: str) -> bool:
    """Tell whether a slug keeps a page in its project. One of no project has no home, so it opens anywhere."""
    return project != NO_PROJECT and privacy.by_slug(slug)
