"""Whether the repository has moved on since a page was written."""

import re

from gstack import git
from gstack.page import Page
from gstack.text import plural
from gstack.workspace.project import Project

NAMED = 3  # Changed files


def since(page: Page, project: Project) -> str:
    """Return one sentence on what has changed, or nothing for another project's page or one of this very commit."""
    commit = page.stamped("commit")
    is_ours = page.stamped("project") in project.aliases and re.fullmatch(r"[0-9a-f]{7,64}", commit)
    if not is_ours or not project.head or project.head.startswith(commit):
        return ""
    root = project.worktree
    if not git.succeeds(root, "merge-base", "--is-ancestor", commit, "HEAD"):
        return f"Written at commit {commit[:7]}, which is not in this branch: the code may differ."
    listed = git.run(root, "diff-tree", "-r", "-z", "--name-only", commit, "HEAD", "--")
    changed = [file for file in listed.split("\0") if file]
    plans_dir = project.plans_dir
    code = [file for file in changed if not (root / file).is_relative_to(plans_dir)]
    if changed and not code:  # Only the plans themselves were committed
        return ""
    count = int(git.run(root, "rev-list", "--count", f"{commit}..HEAD", "--"))
    return (
        f"The repository has moved on by {plural(count, 'commit')} since {commit[:7]}{_changing(page, code)}."
    )


def _changing(page: Page, changed: list[str]) -> str:
    """Name the changed files that the page names."""
    words = {word.rstrip(".") for word in re.findall(r"[\w./-]+", page.text)}
    named = [file for file in changed if file in words]
    if not named:
        return ""
    more = f" and {len(named) - NAMED} more" if len(named) > NAMED else ""
    return f", changing {', '.join(named[:NAMED])}{more}"
