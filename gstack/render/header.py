"""A skill's frontmatter, rewritten so that the strictest host loads it."""

import json
import re
import textwrap
from collections import Counter
from typing import Any, cast

import yaml

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.render.hosts import Host

MAX_NAME = 64
MAX_DESCRIPTION = 1024
_NO_WRAPPING = 2**30

# A description that is not quoted or a block scalar, with the indented lines that continue it.
_PLAIN_DESCRIPTION = re.compile(r"""^description:\s+?(?<=[ \t])([^\s"'|>#].*(?:\n+[ \t]+\S.*)*)""", re.M)


def check_name(name: str, where: str) -> None:
    """Refuse a name that some host would refuse."""
    if len(name) > MAX_NAME or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise GstackError(
            f"{where}: hosts refuse the skill name '{name}'. "
            f"Use up to {MAX_NAME} lower-case letters, digits and single hyphens."
        )


def rewrite(text: str, *, folder: str, name: str, host: Host, where: str) -> str:
    """Return the skill with its name set and its description quoted.

    `triggers` is kept only for hosts that use it. Other keys stay as they were written.
    """
    header, body = frontmatter.split(text)
    # People write "Review: the short form" and "issue #4" unquoted, and mean every character.
    header = _PLAIN_DESCRIPTION.sub(_quoted, textwrap.dedent(header or ""))
    fields = _load(header, where)
    check_name(name, where)
    if fields.get("name") != name:
        _check_folder(fields, folder, where)
    ours: dict[str, Any] = {"name": name, "description": _description(fields, where)}
    if host.triggers:
        triggers = fields.get("triggers") or name.replace("-", " ")
        ours["triggers"] = [triggers] if isinstance(triggers, str) else triggers
    dumped = yaml.dump(ours, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)
    others = _as_written(header, fields.keys() - {"name", "description", "triggers"})
    return f"---\n{dumped}{others}---\n{body}"


def check(text: str, folder: str, where: str) -> None:
    """Refuse a skill that the strictest host would not load as it stands."""
    fields = _load(frontmatter.split(text)[0] or "", where)
    _check_folder(fields, folder, where)
    _description(fields, where)


def _check_folder(fields: dict[str, Any], folder: str, where: str) -> None:
    if fields.get("name", folder) != folder:
        raise GstackError(f"{where}: the name '{fields['name']}' is not its folder's. Make it '{folder}'.")


def _quoted(match: re.Match[str]) -> str:
    """Return an unquoted description, of one line or several, as one quoted line."""
    lines = match[1].split("\n")
    # The line count is kept, so that a YAML error further down names the right line.
    value = json.dumps(" ".join(line.strip() for line in lines if line.strip()), ensure_ascii=False)
    return f"description: {value}" + "\n" * (match[0].count("\n"))


def _load(header: str, where: str) -> dict[str, Any]:
    """Return the frontmatter's fields. Refuse what is no block mapping, or has a key twice."""
    try:
        fields = frontmatter.load(header, where)
    except yaml.YAMLError as error:
        raise GstackError(f"{where}: the frontmatter is not valid YAML: {error}. Mend it.") from error
    if not isinstance(fields, dict) or header.lstrip().startswith("{"):
        raise GstackError(
            f"{where} has no frontmatter. Start it with `description: ...` between `---` lines."
        )
    mapping = cast(yaml.MappingNode, yaml.compose(header, yaml.CBaseLoader))
    for key, count in Counter(key.value for key, _ in mapping.value).items():
        if count > 1:
            raise GstackError(f"{where}: the frontmatter has '{key}' twice, which hosts refuse. Keep one.")
    return fields


def _description(fields: dict[str, Any], where: str) -> str:
    description = fields.get("description")
    if not isinstance(description, str) or not description.strip():
        raise GstackError(f"{where} has no description, by which hosts choose a skill. Add one.")
    if len(description.strip()) > MAX_DESCRIPTION:
        raise GstackError(
            f"{where}: the description has {len(description.strip()):,} characters, "
            f"over the limit of {MAX_DESCRIPTION:,}. Shorten it."
        )
    return description.strip()


def _as_written(header: str, keys: set[str]) -> str:
    """Return the text of these keys' entries. Loading and dumping would turn `1.10` into `1.1`."""
    if not keys:
        return ""
    mapping = cast(yaml.MappingNode, yaml.compose(header, yaml.BaseLoader))
    starts = [(key.start_mark.index, key.value) for key, _ in mapping.value]
    ends = [*(start for start, _ in starts[1:]), len(header)]
    return "".join(header[start:end] for (start, key), end in zip(starts, ends, strict=True) if key in keys)
