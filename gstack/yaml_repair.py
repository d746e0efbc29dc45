"""Turning frontmatter as people type it into the YAML that they meant. Every line keeps its number."""

import json
import re
from collections.abc import Callable, Iterator

TAGS = "tags@"  # With a number, the key of each field of tags in the mended lines
KEY = r"""(?:[^\W\d][\w.-]*(?: [\w.-]+){0,2}|"[^"]+"|'[^']+')"""
_FIELD = re.compile(rf"(?P<indent> *)(?P<key>{KEY})\s*[:：](?!//)\s*(?P<value>.*)")
_ITEM = re.compile(r"(?P<indent> *)(?:-\s+|-(?=[^\W\d])|[*•]\s+)(?P<value>.*)")
_QUOTED = r""""[^"]*"|'[^']*'|[“”„][^“”]*[“”"]|[‘’].*?[‘’](?!\w)"""
_CURLY = re.compile(r"[“”„]([^“”]*)[“”\"]|[‘’]([^‘]*)[‘’]")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$")  # `#12` and `#api` are text
_BLOCK_MARK = re.compile(r"[|>][+\d-]{0,2}(\s+#.*)?")
_LEFT_TO_YAML = re.compile(r"""\[(\s*+("([^"\\]|\\.)*"|'[^']*')\s*+,?)*\]|[*&{].*""")
_SEPARATORS = ",;|，、；"


def as_meant(lines: list[str]) -> list[str]:
    """Return the lines, mending what YAML would accept and misread: `#`, curly quotes and lists of tags."""
    mended = []
    for group in _groups(lines):
        field = _FIELD.fullmatch(group[0])
        if field is None or _BLOCK_MARK.fullmatch(field["value"]):
            mended += group
            continue
        key, value = field["key"], _COMMENT.sub("", field["value"]).strip()
        stands_alone = not any(_has_content(line) for line in group[1:])
        if key.lower() in ("tag", "tags"):
            # YAML would keep only the last of two lines of tags.
            mended += _tag_lines(f"{TAGS}{len(mended)}", value, group[1:])
        elif stands_alone and _is_misread(key.lower(), value):
            mended += [f"{key}: {_literal(value)}", *group[1:]]
        else:
            mended += group
    return mended


def _is_misread(key: str, value: str) -> bool:
    if _CURLY.fullmatch(value):
        return True
    return key == "title" and bool(re.match(r"[^\"'].*#|[#\[{!]|&\w", value))


def _tag_lines(key: str, value: str, below: list[str]) -> list[str]:
    """Return a field of tags, given the text after its colon and the lines below."""
    filled = [line for line in below if _has_content(line) or re.match(r"\s+#\S", line)]
    if not value and len(filled) == 1 and not (_ITEM.fullmatch(filled[0]) or _FIELD.fullmatch(filled[0])):
        value, filled, below = filled[0].strip(), [], [""] * len(below)
    if filled or _LEFT_TO_YAML.fullmatch(value):
        return [f"{key}: {value}", *map(_tag_item, below)]
    return [f"{key}: {json.dumps(_tags(value), ensure_ascii=False)}", *below]


def _tag_item(line: str) -> str:
    item = _ITEM.fullmatch(line)
    if item is None:
        return line
    if re.match(r"[#“”„‘’]", item["value"]):
        return f"{item['indent']}- {_literal(item['value'])}"
    return f"{item['indent']}- {item['value']}"


def _tags(value: str) -> list[str]:
    """Return the tags in `a, b`, `[a; b]`, `#a #b` or `a b`. Spaces part tags only where nothing else does."""
    if re.fullmatch(r"\[\[.*\]\]", value):  # Wiki links
        return re.findall(r"\[\[(.*?)\]\]", value)
    is_bracketed = value.startswith("[")
    if is_bracketed:
        value = value[1:].removesuffix("]")
    if is_bracketed or re.search(f"[{_SEPARATORS}]", value):
        word = rf"[^\s{_SEPARATORS}](?:(?!\s#)[^{_SEPARATORS}])*"
    else:
        word = r"\S+"
    tags = [_unquoted(tag.strip()) for tag in re.findall(f"{_QUOTED}|{word}", value)]
    return [part.strip() for tag in tags for part in tag.split(",")]


def made_valid(lines: list[str], is_valid: Callable[[str], bool]) -> list[str]:
    """Return the lines, with each field that is no valid YAML read as plain text."""
    mended = []
    for group in _groups([_with_spaces(line) for line in lines]):
        if group[0].startswith(" ") or not is_valid("\n".join(group)):
            group = list(_plain_lines(group, is_valid))
        mended += group
    return as_meant(mended)


def _with_spaces(line: str) -> str:
    text = line.lstrip()
    return line[: len(line) - len(text)].replace("\t", "  ").replace("\xa0", " ") + text


def _plain_lines(group: list[str], is_valid: Callable[[str], bool]) -> Iterator[str]:
    limit = 0  # A field can be indented further only below one that has no value
    for line in group:
        if field := _FIELD.fullmatch(line):
            indent, value = field["indent"][:limit], field["value"]
            if field["key"].lower() not in ("tag", "tags") and not is_valid(f"key: {value}"):
                value = _literal(value)
            limit = len(indent) if _COMMENT.sub("", value).strip() else len(indent) + 80
            yield f"{indent}{field['key']}: {value}"
        elif item := _ITEM.fullmatch(line):
            yield f"{' ' * min(limit, 40)}- {_literal(item['value'])}"
        else:
            yield line


def _groups(lines: list[str]) -> list[list[str]]:
    """Return each top-level field's lines."""
    groups: list[list[str]] = []
    for line in lines:
        if not groups or (not line[:1].isspace() and _FIELD.fullmatch(line)):
            groups.append([])
        groups[-1].append(line)
    return groups


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _literal(value: str) -> str:
    return json.dumps(_unquoted(_COMMENT.sub("", value).strip()), ensure_ascii=False)


def _unquoted(value: str) -> str:
    if re.fullmatch(r"\"[^\"]*\"|'.*'", value) or _CURLY.fullmatch(value):
        return value[1:-1]
    return value
