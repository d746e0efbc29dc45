"""The `gbrain` MCP servers in the user's Claude Code and Codex settings, with their URLs and tokens.

A repository's own .mcp.json is not read: whoever wrote it would get the plans and the token.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def entries(cwd: Path) -> list[dict[str, Any]]:
    """Return the entries that apply in this folder: Claude Code's, the nearest first, and then Codex's."""
    claude = _settings(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    codex = _settings(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml")
    found = [
        _table(claude, "projects", str(folder), "mcpServers", "gbrain") for folder in (cwd, *cwd.parents)
    ]
    found.append(_table(claude, "mcpServers", "gbrain"))
    found.append(_table(codex, "mcp_servers", "gbrain"))
    return [entry for entry in found if entry]


def url_of(entry: dict[str, Any]) -> str:
    """Return the entry's URL, or "" if it starts a program."""
    return _expand(str(entry.get("url") or _table(entry, "transport").get("url") or ""))


def token_of(entry: dict[str, Any]) -> str:
    """Return the entry's token, or "". Claude Code keeps it in `headers`, and Codex in any of the rest."""
    candidates = [
        _expand(_authorization(entry, "headers")),
        os.environ.get(str(entry.get("bearer_token_env_var")), ""),
        str(entry.get("bearer_token", "")),
        os.environ.get(_authorization(entry, "env_http_headers"), ""),
        _authorization(entry, "http_headers"),
    ]
    for candidate in candidates:
        if candidate and not _VARIABLE.search(candidate):
            return re.sub(r"(?i)^bearer(\s+|$)", "", candidate)
    return ""


def _authorization(entry: dict[str, Any], key: str) -> str:
    headers = {name.lower(): str(value) for name, value in _table(entry, key).items()}
    return headers.get("authorization", "")


def _expand(text: str) -> str:
    """Fill in `${NAME}` and `${NAME:-default}`, as Claude Code does. An unset name with no default stays."""

    def value(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        if default is None:
            return os.environ.get(name, reference[0])
        return os.environ.get(name) or default

    return _VARIABLE.sub(value, text)


def _settings(file: Path) -> dict[str, Any]:
    """Return a host's settings, or nothing if they cannot be read or do not name gbrain."""
    try:
        data = file.read_bytes()
        if b"gbrain" not in data:  # These files grow to megabytes, which are slow to parse
            return {}
        if file.suffix == ".json":
            return _table(json.loads(data))
        import tomllib

        return tomllib.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _table(value: Any, *keys: str) -> dict[str, Any]:
    """Return the table that these keys lead to, or an empty one."""
    for key in keys:
        if not isinstance(value, dict):
            return {}
        value = value.get(key)
    return value if isinstance(value, dict) else {}
