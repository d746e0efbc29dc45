"""Keeping a private page's file out of the brain's git history.

gbrain writes every page as a file, and commits and pushes it unless git ignores it. Its own `db_only` tier works by
ignoring too, but through the committed `.gitignore`, which would publish the slug.
"""

import os
import re
from pathlib import Path

from gstack import files, git

_COMMENT = b"# A private plan, ignored by gstack\n"


def keep_out(file: Path) -> str:
    """Have git ignore a file that is about to be written. Return why it could still be pushed, or ""."""
    try:
        rules_file, rules = _rules_for(file)
        present = _read(rules_file)
        if missing := [rule for rule in rules if rule not in present]:
            if present and not present.endswith(b"\n"):
                present += b"\n"
            files.write_atomic(rules_file, present + b"".join(missing))
        root = git.repository_root(file.parent)
        if root is None or git.succeeds(root, "check-ignore", "--quiet", str(file)):
            return ""
        if not git.run(root, "remote").strip():
            return ""
        let_in(file)  # The rule does nothing, and the save may yet be dropped
    except (git.GitError, OSError) as error:
        return f"git could not be told to ignore {file} ({error})"
    return f"git tracks {file} or is told not to ignore it, and that repository has a remote"


def let_in(file: Path) -> None:
    """Undo `keep_out`, for a page that is no longer private. Raises GitError or OSError."""
    rules_file, rules = _rules_for(file)
    present = _read(rules_file)
    if rules[-1] in present:
        files.write_atomic(rules_file, present.replace(rules[-1], b""))


def _rules_for(file: Path) -> tuple[Path, list[bytes]]:
    """Return a list of ignored files that is never committed, and the rules for it. The file's own comes last."""
    root = git.repository_root(file.parent)
    if root is None:  # `gbrain sync` makes such a folder a repository, and commits all that is in it
        return file.with_name(".gitignore"), [b"/.gitignore\n", _rule(Path(file.name))]
    exclude = git.run(root, "rev-parse", "--git-path", "info/exclude").removesuffix("\n")
    return root / exclude, [_rule(file.relative_to(root))]


def _rule(path: Path) -> bytes:
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", path.as_posix())
    return _COMMENT + os.fsencode(f"/{pattern}\n")


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""
