"""What a project may do with a brain, by gbrain-repo-policy.json, which the TypeScript gstack keeps."""

import re
from typing import NamedTuple

from gstack import config, settings_copy

_ALLOW_ALL = ("read-write", "allow")
_READ_ONLY = "read-only"


class Policy(NamedTuple):
    read: bool = True
    write: bool = True
    why: str = ""  # Why something is not allowed
    broken_file: str = ""  # The policy's file, if it cannot be read


BRAIN_OFF = Policy(False, False, "The setting `brain` is off. `gstack config set brain auto` turns it on.")


def while_git_fails(fault: str) -> Policy:
    """Return the policy for a project whose name is unknown. It may be one that is denied."""
    why = f"{fault.rstrip('.')}. Until git works there, the project and its policy are unknown."
    return Policy(False, False, why)


def for_project(aliases: frozenset[str]) -> Policy:
    """Return the strictest tier among the project's names. What cannot be understood allows nothing."""
    file = settings_copy.policy_path()
    in_file = settings_copy.read_policies()
    if in_file is None:
        why = f"{file} cannot be read, so its policy allows nothing. Mend or remove it."
        return Policy(False, False, why, str(file))
    tiers = config.lost().policies | in_file
    names = set(map(_project_name, aliases))
    limits = [
        (key, tier) for key, tier in tiers.items() if _project_name(key) in names and tier not in _ALLOW_ALL
    ]
    if not limits:
        return Policy()
    denials = [(key, tier) for key, tier in limits if tier != _READ_ONLY]
    key, tier = (denials or limits)[0]
    where = f"It is set in {file}." if key in in_file else f"It was set in {file}: see `gstack doctor`."
    return Policy(not denials, False, f"The policy for {key} is {tier}. {where}")


def _project_name(key: str) -> str:
    """Return the one spelling of a project's name in which it is compared.

    The TypeScript gstack writes a remote's port as a path segment, and forges answer under several host names.
    """
    name = re.sub(r"^(?:www|ssh|altssh)\.", "", key.lower().rstrip("/").removesuffix(".git"))
    return re.sub(r"^([^/]+)/\d+(?=/.+/)", r"\1", name)
