"""The per-repository policy in gbrain-repo-policy.json, which the TypeScript gstack keeps."""

import json
import re
from typing import NamedTuple

from gstack import paths


class Policy(NamedTuple):
    read: bool = True
    write: bool = True
    why: str = ""
    broken: str = ""  # The file, if it cannot be read


def while_git_fails(fault: str) -> Policy:
    """Return the policy for a project whose name is unknown. It may be one that is denied."""
    return Policy(
        False, False, f"{fault.rstrip('.')}. Until git works there, the project and its policy are unknown."
    )


def for_project(aliases: frozenset[str]) -> Policy:
    """The strictest tier among the project's names. What cannot be understood allows nothing."""
    file = paths.settings() / "gbrain-repo-policy.json"
    try:
        tiers = {
            str(tier): key for key, tier in json.loads(file.read_bytes()).items() if _name(key) in aliases
        }
    except (FileNotFoundError, NotADirectoryError):
        return Policy()
    except (OSError, ValueError, AttributeError):
        return Policy(
            False,
            False,
            f"{file} cannot be read, so its policy allows nothing. Mend or remove it.",
            str(file),
        )
    for tier in sorted(tiers.keys() - {"read-write", "allow"}, key=lambda tier: tier == "read-only"):
        return Policy(
            tier == "read-only", False, f"The policy for {tiers[tier]} is {tier}. It is set in {file}."
        )
    return Policy()


def _name(key: str) -> str:
    """The TypeScript gstack writes a remote's port as a path segment."""
    return re.sub(r"^([^/]+)/\d+(?=/.+/)", r"\1", key.lower().rstrip("/").removesuffix(".git"))
