"""The comments of a source file, told from its code and strings by the file's name."""

import re
from collections.abc import Iterator

_STRING = r""""(?:[^"\\\n]|\\.){0,2000}+"|(?<!\w)'(?:[^'\\\n]|\\.){0,2000}+'|`[^`\n]{0,2000}+`"""

_HASH = r"(?<![^\s;])#[^\n]*"
_SLASHES = r"(?<![:\\])//[^\n]*|(?<![\w/*.])/\*.*?(?:\*/|\Z)"
_TAG = r"<!--.*?(?:-->|\Z)"
_TEMPLATE = r"\{#.*?(?:#\}|\Z)|\{\{!.*?(?:\}\}|\Z)|<%#.*?(?:%>|\Z)"
_DOCSTRING = r"""^[ \t]*(?:@\w*doc )?[rR]?(?:\"\"\".*?\"\"\"|'''.*?''')"""
_LONG_STRING = r"""\"\"\".*?\"\"\"|'''.*?'''|"""

# The suffixes of a family of languages, and how it writes a comment.
_FAMILIES = (
    ("py pyi pyx ex exs jl bzl", f"{_DOCSTRING}|#[^\n]*"),
    ("sh bash zsh fish rb rake pl r yaml yml toml mk cmake ps1 graphql", _HASH),
    (
        "c h cc cpp hpp cs m mm java kt kts scala groovy gradle go rs swift dart zig sol proto "
        "js jsx mjs cjs ts tsx mts cts css scss less json jsonc json5",
        _SLASHES,
    ),
    ("sql lua hs elm", rf"--\[\[.*?(?:\]\]|\Z)|--[^\n]*|\{{-.*?(?:-\}}|\Z)|{_SLASHES}"),
    ("clj cljs cljc edn el lisp scm rkt asm s ini cfg", f";[^\n]*|{_HASH}"),
    ("erl hrl tex", r"%[^\n]*"),
    ("ml mli fs pas", rf"\(\*.*?(?:\*\)|\Z)|{_SLASHES}"),
    ("html htm xml svg vue svelte astro erb hbs j2 jinja njk csproj", f"{_TAG}|{_TEMPLATE}|{_SLASHES}"),
    ("md markdown mdx txt", _TAG),
    ("rst", r"^\.\. (?![\w-]+::|_)[^\n]*"),
)
_BY_SUFFIX = {suffix: comment for suffixes, comment in _FAMILIES for suffix in suffixes.split()}
_ANY_OTHER = f"{_HASH}|{_SLASHES}|{_TAG}"  # Terraform, PHP, Dockerfiles, scripts without a suffix


def find(path: str, text: str) -> Iterator[tuple[int, str]]:
    """Return each comment and docstring, with its offset in the text."""
    comment = _BY_SUFFIX.get(path.rpartition(".")[2].lower(), _ANY_OTHER)
    for match in re.finditer(f"(?P<comment>{comment})|{_LONG_STRING}{_STRING}", text, re.S | re.M):
        if match["comment"]:
            yield match.start(), match["comment"]
