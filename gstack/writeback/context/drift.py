"""Whether the repository has moved on since a page was written."""

import re

from gstack.page import Page
from gstack.text import plural
from gstack.writeback.project import Project, git

NAMED = 3


def since(page: Page, project: Project) -> str:
    """One sentence, or nothing for another project's page or one of this very commit."""
    commit = page.stamped("commit")
    ours = page.stamped("project") in project.aliases and re.fullmatch(r"[0-9a-f]{7,64}", commit)
    if not ours or not project.head or project.head.startswith(commit):
        return ""
    count = int(git(project.worktree, "rev-list", "--count", f"{commit}..HEAD", "--") or 0)
    if not count:
        return f"Written at commit {commit[:7]}, which is not in this branch: the code may differ."
    moved = f"The repository has moved on by {plural(count, 'commit')} since {commit[:7]}"
    changed = _changed(page, commit, project)
    more = f" and {len(changed) - NAMED} more" if len(changed) > NAMED else ""
    return f"{moved}, changing {', '.join(changed[:NAMED])}{more}." if changed else f"{moved}."


def _changed(page: Page, commit: str, project: Project) -> list[str]:
    """Of the files that the page names."""
    named = {word.rstrip(".") for word in re.findall(r"[\w./-]+", page.text)}
    if not any("." in word or "/" in word for word in named):
        return []
    files = git(project.worktree, "diff-tree", "-r", "-z", "--name-only", commit, "HEAD", "--").split("\0")
    return [file for file in files if file and file in named]
