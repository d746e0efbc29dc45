"""The three-way merge behind setup's re-render and `gstack upgrade`.

    lines     any text, by `git merge-file`
    header    YAML frontmatter, by key
    body      Markdown: by line, else by section and block (structure), then checked (doubts)

Where a result could be wrong without anyone noticing, it is a conflict instead.
"""

from gstack.install.merge.lines import Merged, NoGitError, changed_side, clash, has_markers, merge_lines

__all__ = ["Merged", "has_markers", "merge"]


def merge(base: str, ours: str, theirs: str, *, markdown: bool | None = None) -> Merged:
    """Carries the changes from `base` to `theirs` into `ours`, the user's text. Line ends are LF.

    Unless told, a text counts as Markdown when it has frontmatter.
    """
    if base in (ours, theirs) or ours == theirs:
        return Merged(changed_side(base, ours, theirs), True)
    texts = [text.removesuffix("\n") + "\n" if text else "" for text in (base, ours, theirs)]
    try:
        merged = _merge_texts(texts, markdown)
    except NoGitError:
        return clash(*texts[1:])
    if merged.clean and not changed_side(*(text.endswith("\n") or not text for text in (base, ours, theirs))):
        return Merged(merged.text.removesuffix("\n"), True)
    return merged


def _merge_texts(texts: list[str], markdown: bool | None) -> Merged:
    from gstack import frontmatter

    by_line = merge_lines(*texts)
    headers, bodies = zip(*map(frontmatter.split, texts), strict=True)
    fenced = [header is not None for header in headers]
    if not (all(fenced) if markdown is None else markdown):
        return by_line

    from gstack.install.merge.body import merge_body
    from gstack.install.merge.header import merge_header

    header, body = merge_header(*(header or "" for header in headers)), merge_body(*bodies)
    opening = f"---\n{header.text}---\n" if header.text or changed_side(*fenced) else ""
    return Merged(opening + body.text, header.clean and body.clean)
