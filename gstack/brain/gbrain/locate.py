"""Finding which gbrain a folder leads to, from files alone."""

import json
import os
import re
import shutil
import stat
from pathlib import Path
from typing import Any

from gstack import config
from gstack.brain.address import Address, Credentials, without_credentials
from gstack.text import digest

ID = r"[a-z0-9](?:[a-z0-9-]{0,30}[a-z0-9])?"
TOKEN = "GSTACK_BRAIN_TOKEN"
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def home() -> Path:
    return Path(os.environ.get("GBRAIN_HOME") or Path.home()) / ".gbrain"


def config_file() -> Path:
    return home() / "config.json"


def has_trace(cwd: Path) -> bool:
    configured = config.get("brain_url") or os.environ.get("GBRAIN_DATABASE_URL") or config_file().exists()
    return bool(configured or shutil.which("gbrain") or host_entries(cwd))


def address(cwd: Path) -> Address:
    """An app's DATABASE_URL is never heeded; gbrain's own GBRAIN_DATABASE_URL is, when it is exported."""
    if url := config.get("brain_url"):
        return _http(url, _token_for(url, cwd))
    try:
        return _mounted(cwd) or _configured(cwd)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"gbrain's configuration in {home()} cannot be read ({type(error).__name__})."
        return _own_pglite({})._replace(problem=f"{cause} Mend it; `gbrain doctor` helps.")


def _configured(cwd: Path) -> Address:
    settings = _json(config_file())
    if remote := settings.get("remote_mcp"):
        secret = os.environ.get("GBRAIN_REMOTE_CLIENT_SECRET") or remote.get("oauth_client_secret", "")
        return _http(
            remote["mcp_url"], Credentials("", remote["issuer_url"], remote["oauth_client_id"], secret)
        )
    if url := next(filter(None, map(_url, host_entries(cwd))), ""):
        return _http(url, _token_for(url, cwd))
    return _database(settings)


def own_brain() -> Address:
    """Return the database of this machine's gbrain, whichever URL gstack is set to use."""
    try:
        return _database(_json(config_file()))
    except (OSError, ValueError, TypeError):
        return _own_pglite({})


def _database(settings: dict[str, Any]) -> Address:
    if url := os.environ.get("GBRAIN_DATABASE_URL", ""):
        return _postgres(url)
    if settings.get("database_url") and settings.get("engine") != "pglite":
        return _postgres(settings["database_url"])
    return _own_pglite(settings)


def _own_pglite(settings: dict[str, Any]) -> Address:
    return Address("pglite", str(settings.get("database_path") or home() / "brain.pglite"))


def _postgres(url: str) -> Address:
    label, user = without_credentials(url), re.sub(r"(?s)^\w+://([^:@]*).*", r"\1", url)
    return Address("postgres", label, digest(label, 8), account=digest(user, 8))


def _http(url: str, credentials: Credentials) -> Address:
    return Address("http", without_credentials(url), digest(url, 8), url=url, credentials=credentials)


def _mounted(cwd: Path) -> Address | None:
    file = Path(os.environ.get("GBRAIN_MOUNTS_PATH") or Path.home() / ".gbrain" / "mounts.json")
    mounts = {
        mount["id"]: mount for mount in _json(file).get("mounts", []) if mount.get("enabled") is not False
    }
    around = [
        key for key, mount in mounts.items() if cwd.resolve().is_relative_to(Path(mount["path"]).resolve())
    ]
    name = os.environ.get("GBRAIN_BRAIN_ID") or dotfile(".gbrain-mount", cwd)
    name = name or max(around, key=lambda key: len(mounts[key]["path"]), default="host")
    if name == "host":
        return None
    if name not in mounts:
        problem = f"gbrain has no mount '{name}'. See `gbrain mounts list`."
        return Address("pglite", f"mount {name}", digest(name, 8), name, problem=problem)
    if mounts[name]["engine"] == "postgres":
        return _postgres(mounts[name]["database_url"])._replace(mount=name)
    return Address("pglite", mounts[name]["database_path"], digest(mounts[name]["database_path"], 8), name)


def dotfile(name: str, cwd: Path) -> str:
    """The id in the nearest file of this name that gbrain would trust."""
    for file in (folder / name for folder in (cwd, *cwd.parents)):
        try:
            info = file.lstat()
            if (
                stat.S_ISREG(info.st_mode)
                and not info.st_mode & stat.S_IWOTH
                and info.st_uid in (0, os.getuid())
            ):
                value = file.read_bytes().decode("utf-8-sig", "replace").strip().partition("\n")[0].strip()
                if re.fullmatch(ID, value):
                    return value
        except OSError:
            continue
    return ""


def host_entries(cwd: Path) -> list[dict[str, Any]]:
    """The `gbrain` MCP servers in the user's Claude Code and Codex settings.

    A repository's own .mcp.json is not read: whoever wrote it would get the plans and the token.
    """
    claude = _host_settings(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    codex = _host_settings(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml")
    scopes = [*(_dig(claude, "projects", str(folder)) for folder in (cwd, *cwd.parents)), claude]
    entries = [
        *(_dig(scope, "mcpServers", "gbrain") for scope in scopes),
        _dig(codex, "mcp_servers", "gbrain"),
    ]
    return [entry for entry in entries if entry]


def _host_settings(file: Path) -> dict[str, Any]:
    try:
        data = file.read_bytes()
        if b"gbrain" not in data:  # These files grow to megabytes
            return {}
        if file.suffix == ".json":
            return _dig(json.loads(data))
        import tomllib

        return tomllib.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _dig(value: Any, *keys: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return _dig(value.get(keys[0]), *keys[1:]) if keys else value


def _url(entry: dict[str, Any]) -> str:
    return _expand(str(entry.get("url") or _dig(entry, "transport").get("url") or ""))


def _expand(text: str) -> str:
    """Fill in `${NAME}` and `${NAME:-default}`, as Claude Code does. An unset name with no default stays."""

    def value(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        if default is None:
            return os.environ.get(name, reference[0])
        return os.environ.get(name) or default

    return _VARIABLE.sub(value, text)


def _token_for(url: str, cwd: Path) -> Credentials:
    """Return the token for this URL. A host's token is used only for the very URL that the host has it for."""
    tokens = [_token_of(entry) for entry in host_entries(cwd) if _url(entry) == url]
    # The variable goes with the setting. Without the setting it may be meant for another brain.
    if url == config.get("brain_url"):
        tokens.insert(0, os.environ.get(TOKEN, ""))
    else:
        tokens.append(os.environ.get(TOKEN, ""))
    return Credentials(next(filter(None, tokens), "").strip())


def _token_of(entry: dict[str, Any]) -> str:
    """Return the token in a host's entry, or "". Claude Code keeps it in `headers`, and Codex in any of the rest."""
    tokens = [
        _expand(_authorization(entry, "headers")),
        os.environ.get(str(entry.get("bearer_token_env_var")), ""),
        str(entry.get("bearer_token", "")),
        os.environ.get(_authorization(entry, "env_http_headers"), ""),
        _authorization(entry, "http_headers"),
    ]
    token = next((token for token in tokens if token and not _VARIABLE.search(token)), "")
    return re.sub(r"(?i)^bearer(\s+|$)", "", token)


def _authorization(entry: dict[str, Any], table: str) -> str:
    headers = {name.lower(): str(value) for name, value in _dig(entry, table).items()}
    return headers.get("authorization", "")


def _json(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
