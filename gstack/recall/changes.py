"""The files that a branch has changed, committed or not."""

import os
from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.errors import GstackError, UsageError
from gstack.recall.checkout import Checkout
from gstack.recall.file_history import Change, History

_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
# Where GitHub, GitLab and Bitbucket tell a job the branch that its pull request is to join.
_TARGET_VARIABLES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
)
_DEEPEN = (
    "Check out with `fetch-depth: 0`, or run "
    "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
)


class Changes(NamedTuple):
    since: str  # The revision as it was given, or the default branch. Empty before the first commit
    base: str  # The commit at which HEAD left it
    files: list[Change]


def since(checkout: Checkout, history: History, rev: str | None) -> Changes:
    """Return what has changed since HEAD left `rev`, or else the default branch. New files count as added."""
    root = checkout.root
    if not checkout.has_git:
        raise GstackError(f"{root} is not in a git repository, so it has no diff. Use `gstack why PATH`.")
    if rev is None and not history.has_commits:
        return Changes("", "", [Change("A", path) for path in sorted(checkout.paths.files)])

    if rev is None:
        name, tips = _default_branch(root, history)
    else:
        name, tips = rev, [_given_commit(root, history, rev)]
    base = git.call(root, "merge-base", "HEAD", *tips).stdout.decode().strip()
    if not base and history.cut_at:
        raise GstackError(f"This clone is too shallow to show where HEAD left {name}. {_DEEPEN}")
    if not base:
        raise GstackError(f"HEAD and {name} have no commit in common. Name another, as in `--diff HEAD~1`.")
    return Changes(name, base, history.since(base))


def _given_commit(root: Path, history: History, rev: str) -> str:
    if commit := _commit(root, rev):
        return commit
    if ".." in rev:
        raise UsageError(f"--diff takes one revision, not the range '{rev}'. Give its start alone.")
    if history.cut_at and not rev.startswith("-"):
        raise GstackError(f"This shallow clone has no revision '{rev}'. {_DEEPEN}")
    raise UsageError(f"git knows no revision '{rev}'. Give a branch, tag or commit, as in `--diff main`.")


def _commit(root: Path, rev: str) -> str:
    """Return the id of the commit that a revision names, or an empty string."""
    if not rev or rev.startswith(("-", "^")) or "\0" in rev:
        return ""
    done = git.call(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{rev}^{{commit}}")
    return done.stdout.decode().strip() if done.returncode == 0 else ""


def _default_branch(root: Path, history: History) -> tuple[str, list[str]]:
    """Return the default branch's name, and its local and remote refs: either may be behind the other."""
    listing = git.run(
        root, "for-each-ref", "--format=%(refname) %(symref) %(HEAD)", "refs/heads", "refs/remotes"
    )
    rows = [line.split(" ", 2) for line in listing.split("\n") if line]
    refs = {ref for ref, _, _ in rows}
    current = next((ref for ref, _, mark in rows if mark == "*"), "")
    remotes = sorted({ref.split("/")[2] for ref in refs if ref.startswith("refs/remotes/")})
    remotes = [remote for remote in remotes if remote in ("origin", "upstream")] or remotes

    names = [os.environ[variable] for variable in _TARGET_VARIABLES if os.environ.get(variable)]
    if not names:
        names = [
            target.split("/", 3)[-1] for ref, target, _ in rows if target and ref.split("/")[2] in remotes
        ]
        if history.cut_at:  # A clone of one branch may call that branch the default
            names = [name for name in names if f"refs/heads/{name}" != current]
        names += _USUAL_BRANCHES
    for name in names:
        spellings = [*(f"refs/remotes/{remote}/{name}" for remote in remotes), f"refs/heads/{name}"]
        if tips := [ref for ref in spellings if ref in refs]:
            # On the default branch itself, what is not pushed yet is the change.
            return name, [tip for tip in tips if tip != current] or tips
    if history.cut_at:
        raise GstackError(f"This shallow clone lacks the branch to compare with. {_DEEPEN}")
    if refs == {current}:
        return current.removeprefix("refs/heads/"), [current]
    raise GstackError(
        "No default branch was found to compare with. Name a revision, as in `--diff origin/main`."
    )
