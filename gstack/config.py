"""Settings: flat `key: value` lines in config.yaml, which the TypeScript gstack shares.

The file is edited by line, so comments and unknown keys stay. The last line for a key wins.
"""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from gstack import files, paths
from gstack.errors import GstackError, UsageError, unknown


class Setting(NamedTuple):
    default: str
    help: str
    choices: tuple[str, ...] = ()


TRUST = "brain_trust_policy"
SETTINGS = {
    "brain": Setting("auto", "Where plans are saved.", ("auto", "builtin", "gbrain", "off")),
    "brain_url": Setting("", "A gbrain HTTP MCP address. Its token comes from GSTACK_BRAIN_TOKEN."),
    f"{TRUST}@<hash>": Setting(
        "", "Whether only you read the brain with this endpoint hash.", ("personal", "shared", "unset")
    ),
    "brain_calibration_writeback": Setting(
        "false", "Copy bets to a personal brain. BRAIN_CALIBRATION_WRITEBACK overrides it.", ("true", "false")
    ),
    "plans_dir": Setting("docs/plans", "Where the skills write plans, from the repository's root."),
    "private_prefixes": Setting(
        "personal/, family/, therapy/, journal/, health/", "Slug prefixes that context and search leave out."
    ),
    "skill_dirs": Setting("", "Folders of your own skill templates, separated by commas."),
}

_LINE = re.compile(
    r"""[ \t]*([\w@.-]+)[ \t]*:(?:[ \t]*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|.*?))??([ \t]+#.*)?\s*"""
)
_SYNONYMS = {"on": "true", "yes": "true", "1": "true", "off": "false", "no": "false", "0": "false"}


def path() -> Path:
    return paths.settings() / "config.yaml"


def _lines() -> list[str]:
    try:
        text = path().read_bytes().decode("utf-8-sig", "surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return []
    if "\0" in text:
        raise GstackError(f"{path()} is not UTF-8, which the TypeScript gstack needs too. Save it as UTF-8.")
    return text.splitlines(keepends=True)


def _unquote(value: str) -> str:
    if re.fullmatch(r"'.*'|\".*\"", value):
        return value[1:-1].replace("''", "'") if value[0] == "'" else re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value


def stored() -> dict[str, str]:
    """Every key in the file, the TypeScript gstack's too."""
    matches = (_LINE.fullmatch(line) for line in _lines())
    return {match[1]: _unquote(match[2] or "") for match in matches if match}


def setting_for(key: str) -> Setting | None:
    return SETTINGS.get(re.sub(r"@[a-z0-9]+$", "@<hash>", key))


def _choice(key: str, value: str, setting: Setting) -> str:
    if not setting.choices:
        return value
    for spelling in (value.lower(), _SYNONYMS.get(value.lower())):
        if spelling in setting.choices:
            return spelling
    raise unknown(f"value for {key}", value, setting.choices)


def get(key: str) -> str:
    values, setting = stored(), setting_for(key)
    if setting is None:
        if key not in values:
            raise unknown("setting", key, [*SETTINGS, *values])
        return values[key]
    try:
        return _choice(key, values[key], setting) if values.get(key) else setting.default
    except UsageError as error:
        raise GstackError(f"{path()}: {error} Mend it with `gstack config set {key} VALUE`.") from error


def get_list(key: str) -> list[str]:
    items = (_unquote(item.strip()) for item in get(key).removeprefix("[").removesuffix("]").split(","))
    return [item for item in items if item]


def is_on(key: str) -> bool:
    """A switch, which the environment variable of the same name overrides."""
    override = os.environ.get(key.upper())
    return (_choice(key.upper(), override, SETTINGS[key]) if override else get(key)) == "true"


def put(key: str, value: str) -> None:
    setting = setting_for(key)
    if setting is None and key not in stored():
        raise unknown("setting", key, [*SETTINGS, *stored()])
    if not value.isprintable():
        raise UsageError(f"The value for {key} has a line break or a control character. Give one plain line.")
    value = _choice(key, value, setting) if setting else value
    plain = re.fullmatch(r"[\w/~.][^#'\"]*", value) and not re.search(r": |[: ]$", value)
    entry = f"{key}: {value if plain else json.dumps(value, ensure_ascii=False)}"
    with files.locked(paths.make_settings(), 10):
        text = "".join(_replaced(_lines(), key, entry))
        files.write_atomic(path(), text.encode("utf-8", "surrogateescape"), 0o600)


def _replaced(lines: list[str], key: str, entry: str) -> list[str]:
    end = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    for index in reversed(range(len(lines))):
        match = _LINE.fullmatch(lines[index])
        if match and match[1] == key:
            return [*lines[:index], entry + (match[3] or "").rstrip() + end, *lines[index + 1 :]]
    return [*(line.rstrip("\r\n") + end for line in lines), entry + end]
