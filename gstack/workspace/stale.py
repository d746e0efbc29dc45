"""Pages that something later has taken the place of, and pages that a change of brain left behind."""

from gstack.page import Page
from gstack.store.entries import Entries, Entry
from gstack.workspace.workspace import Session


def is_outdated_import(entries: Entries, entry: Entry | None) -> bool:
    """Tell whether a skill has since saved the file that this entry imported, which makes the import a twin."""
    if entry is None or entry.skill or not entry.path or not entry.project:
        return False
    return any(
        later.skill
        and later.status == "verified"
        and later.position > entry.position
        and later.brain == entry.brain
        and entry.project in later.aliases
        for later in entries.of_file(entry.file, entry.path)
    )


def is_left_behind(session: Session, page: Page) -> bool:
    """Tell whether a page of the built-in brain has not been moved to, or saved again in, the brain now in use."""
    if session.address is None or session.address.name == "builtin" or session.source or page.stub:
        return False
    project = session.scope.project_of(page)
    return not any(
        entry.status == "verified" and (entry.project == project or project in entry.aliases)
        for entry in session.entries.wanting(page.slug, session.address.key)
    )
