"""The three-way merge behind setup's re-render and `gstack upgrade`.

    lines       merges any text, by `git merge-file`
    header      merges YAML frontmatter, by key
    body        merges Markdown: by line, or else by section and block (blocks, weave, structure)
    doubts      turns a merge that is clean but may be wrong into a conflict
    clashes     says where the conflicts in a marked merge are

The three texts are always `base`, the common start; `ours`, the user's; and `theirs`, the new one.
Where a result could be wrong without anyone noticing, it is a conflict instead.
"""

from gstack.install.merge.lines import Merged, NoGitError, changed_side, clash, has_markers, merge_lines

__all__ = ["Merged", "has_markers", "merge"]


def merge(base: str, ours: str, theirs: str, *, markdown: bool | None = None) -> Merged:
    """Carry the changes from `base` to `theirs` into `ours`. Line ends must be LF.

    Unless `markdown` is given, the texts count as Markdown when they all have frontmatter.
    """
    if base in (ours, theirs) or ours == theirs:
        return Merged(changed_side(base, ours, theirs), clean=True)
    lacks_final_newline = changed_side(*(text != _ended(text) for text in (base, ours, theirs)))
    try:
        merged = _merge_texts(_ended(base), _ended(ours), _ended(theirs), markdown)
    except NoGitError:
        return clash(_ended(ours), _ended(theirs))
    if merged.clean and lacks_final_newline:
        return Merged(merged.text.removesuffix("\n"), clean=True)
    return merged


def _ended(text: str) -> str:
    """Return the text with a final newline, unless it is empty."""
    if not text or text.endswith("\n"):
        return text
    return text + "\n"


def _merge_texts(base: str, ours: str, theirs: str, markdown: bool | None) -> Merged:
    """Merge Markdown as a header and a body, and other text by line. The parsers are slow to import."""
    from gstack import frontmatter

    by_line = merge_lines(base, ours, theirs)  # First, so that without git every merge ends the same way
    headers, bodies = zip(*map(frontmatter.split, (base, ours, theirs)), strict=True)
    has_header = [header is not None for header in headers]
    if markdown is None:
        markdown = all(has_header)
    if not markdown:
        return by_line

    from gstack.install.merge.body import merge_body
    from gstack.install.merge.header import merge_header

    header = merge_header(*(header or "" for header in headers))
    body = merge_body(*bodies)
    opening = f"---\n{header.text}---\n" if header.text or changed_side(*has_header) else ""
    return Merged(opening + body.text, clean=header.clean and body.clean)
