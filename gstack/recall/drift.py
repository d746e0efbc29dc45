"""Whether the repository has moved on since a page was written."""

import re

from gstack import git
from gstack.page import Page
from gstack.text import plural
from gstack.workspace.project import Project

NAMED = 3


def since(page: Page, project: Project) -> str:
    """One sentence, or nothing for another project's page or one of this very commit."""
    commit = page.stamped("commit")
    ours = page.stamped("project") in project.aliases and re.fullmatch(r"[0-9a-f]{7,64}", commit)
    if not ours or not project.head or project.head.startswith(commit):
        return ""
    root = project.worktree
    if not git.succeeds(root, "merge-base", "--is-ancestor", commit, "HEAD"):
        return f"Written at commit {commit[:7]}, which is not in this branch: the code may differ."
    count = int(git.run(root, "rev-list", "--count", f"{commit}..HEAD", "--"))
    files = git.run(root, "diff-tree", "-r", "-z", "--name-only", commit, "HEAD", "--").split("\0")
    plans = project.plans_dir
    code = [file for file in files if file and not (project.worktree / file).is_relative_to(plans)]
    if any(files) and not code:  # Only the plans themselves were committed
        return ""
    moved = f"The repository has moved on by {plural(count, 'commit')} since {commit[:7]}"
    named = {word.rstrip(".") for word in re.findall(r"[\w./-]+", page.text)}
    changed = [file for file in code if file in named]
    more = f" and {len(changed) - NAMED} more" if len(changed) > NAMED else ""
    return f"{moved}, changing {', '.join(changed[:NAMED])}{more}." if changed else f"{moved}."
