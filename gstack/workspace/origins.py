"""The policy of the repository that a file lies in, which holds wherever the command is run."""

import os
from pathlib import Path

from gstack import git
from gstack.workspace import policy, project
from gstack.workspace.policy import Policy
from gstack.workspace.workspace import Workspace


class Origins:
    """Asks git once for each repository, however many files come from it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._policies: dict[Path, Policy] = {}

    def policy_of(self, file: Path) -> Policy:
        """Return the policy of a file's repository, if that is not the one in which the command runs."""
        root = git.repository_root(Path(os.path.realpath(file)).parent)
        if root is None or root == self._workspace.project.worktree:
            return Policy()
        if root not in self._policies:
            self._policies[root] = self._policy_at(root)
        return self._policies[root]

    def _policy_at(self, root: Path) -> Policy:
        found = project.identify(self._workspace.store, root)
        if found.fault:
            return policy.while_git_fails(found.fault)
        return policy.for_project(found.aliases)
