"""The three-way merge behind setup's re-render and `gstack upgrade`."""

from gstack.install.merge.lines import Merged, merge_lines

__all__ = ["Merged", "merge"]


def merge(base: str, ours: str, theirs: str) -> Merged:
    """Carries the changes from `base` to `theirs` into `ours`, the user's text. Line ends are LF."""
    if theirs in (base, ours):
        return Merged(ours, True)
    if ours == base:
        return Merged(theirs, True)
    return merge_lines(*(text.removesuffix("\n") + "\n" if text else "" for text in (base, ours, theirs)))
