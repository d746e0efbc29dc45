"""Finding which gbrain a folder leads to, from files alone."""

import json
import os
import re
import shutil
import stat
from pathlib import Path
from typing import Any

from gstack import config
from gstack.brain.address import Address, Credentials, Engine, without_credentials
from gstack.brain.gbrain import hosts
from gstack.text import digest

ID = r"[a-z0-9](?:[a-z0-9-]{0,30}[a-z0-9])?"  # Of a source or a mount
TOKEN_VARIABLE = "GSTACK_BRAIN_TOKEN"
_HASH_LENGTH = 8


def home() -> Path:
    """Return gbrain's own folder."""
    return Path(os.environ.get("GBRAIN_HOME") or Path.home()) / ".gbrain"


def config_file() -> Path:
    return home() / "config.json"


def host_entries(cwd: Path) -> list[dict[str, Any]]:
    """Return the `gbrain` MCP servers that the user's agent hosts have in this folder."""
    return hosts.entries(cwd)


def has_trace(cwd: Path) -> bool:
    """Return whether anything shows that the user has gbrain, working or not."""
    configured = config.get("brain_url") or os.environ.get("GBRAIN_DATABASE_URL") or config_file().exists()
    return bool(configured or shutil.which("gbrain") or host_entries(cwd))


def address(cwd: Path) -> Address:
    """Return the gbrain that this folder leads to. If its settings cannot be read, the address has a `problem`."""
    if url := config.get("brain_url"):
        return _http(url, _credentials_for(url, cwd))
    try:
        return _mounted(cwd) or _configured(cwd)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"gbrain's configuration in {home()} cannot be read ({type(error).__name__})."
        return _own_pglite({})._replace(problem=f"{cause} Mend it; `gbrain doctor` helps.")


def own_brain() -> Address:
    """Return the database of this machine's gbrain, whichever URL gstack is set to use."""
    try:
        return _own_database(_read_json(config_file()))
    except (OSError, ValueError, TypeError):
        return _own_pglite({})


def _configured(cwd: Path) -> Address:
    """Return gbrain's own remote server; else one that a host uses; else this machine's database."""
    settings = _read_json(config_file())
    if remote := settings.get("remote_mcp"):
        secret = os.environ.get("GBRAIN_REMOTE_CLIENT_SECRET") or remote.get("oauth_client_secret", "")
        client = Credentials(
            issuer=remote["issuer_url"], client_id=remote["oauth_client_id"], client_secret=secret
        )
        return _http(remote["mcp_url"], client)
    for entry in host_entries(cwd):
        if url := hosts.url_of(entry):
            return _http(url, _credentials_for(url, cwd))
    return _own_database(settings)


def _own_database(settings: dict[str, Any]) -> Address:
    """Return the database in gbrain's settings. GBRAIN_DATABASE_URL overrides it; an app's DATABASE_URL never does."""
    if url := os.environ.get("GBRAIN_DATABASE_URL", ""):
        return _postgres(url)
    if settings.get("database_url") and settings.get("engine") != Engine.PGLITE:
        return _postgres(settings["database_url"])
    return _own_pglite(settings)


def _own_pglite(settings: dict[str, Any]) -> Address:
    return Address(Engine.PGLITE, str(settings.get("database_path") or home() / "brain.pglite"))


def _postgres(url: str) -> Address:
    label = without_credentials(url)
    user = re.sub(r"(?s)^\w+://([^:@]*).*", r"\1", url)
    return Address(Engine.POSTGRES, label, digest(label, _HASH_LENGTH), account=digest(user, _HASH_LENGTH))


def _http(url: str, credentials: Credentials) -> Address:
    label = without_credentials(url)
    return Address(Engine.HTTP, label, digest(url, _HASH_LENGTH), url=url, credentials=credentials)


def _mounted(cwd: Path) -> Address | None:
    """Return the mounted brain that is chosen for this folder, or None for the user's own."""
    file = Path(os.environ.get("GBRAIN_MOUNTS_PATH") or Path.home() / ".gbrain" / "mounts.json")
    listed = _read_json(file).get("mounts", [])
    mounts = {mount["id"]: mount for mount in listed if mount.get("enabled") is not False}
    name = os.environ.get("GBRAIN_BRAIN_ID") or dotfile(".gbrain-mount", cwd) or _mount_around(cwd, mounts)
    if name == "host":
        return None
    if name not in mounts:
        problem = f"gbrain has no mount '{name}'. See `gbrain mounts list`."
        return Address(Engine.PGLITE, f"mount {name}", digest(name, _HASH_LENGTH), name, problem=problem)
    if mounts[name]["engine"] == Engine.POSTGRES:
        return _postgres(mounts[name]["database_url"])._replace(mount=name)
    path = mounts[name]["database_path"]
    return Address(Engine.PGLITE, path, digest(path, _HASH_LENGTH), name)


def _mount_around(cwd: Path, mounts: dict[str, Any]) -> str:
    """Return the innermost mount whose path holds this folder, or `host`, gbrain's name for the user's own brain."""
    here = cwd.resolve()
    around = [name for name, mount in mounts.items() if here.is_relative_to(Path(mount["path"]).resolve())]
    return max(around, key=lambda name: len(mounts[name]["path"]), default="host")


def dotfile(name: str, cwd: Path) -> str:
    """Return the id in the nearest file of this name that gbrain would trust, or ""."""
    for folder in (cwd, *cwd.parents):
        file = folder / name
        try:
            if not _is_trusted(file):
                continue
            text = file.read_bytes().decode("utf-8-sig", "replace")
        except OSError:
            continue
        first_line = text.strip().partition("\n")[0].strip()
        if re.fullmatch(ID, first_line):
            return first_line
    return ""


def _is_trusted(file: Path) -> bool:
    """Return whether this is a plain file of the user's or root's, which others cannot write."""
    status = file.lstat()
    others_can_write = status.st_mode & stat.S_IWOTH
    return stat.S_ISREG(status.st_mode) and not others_can_write and status.st_uid in (0, os.getuid())


def _credentials_for(url: str, cwd: Path) -> Credentials:
    """Return the token for this URL. A host's token is used only for the very URL that the host has it for."""
    tokens = [hosts.token_of(entry) for entry in host_entries(cwd) if hosts.url_of(entry) == url]
    # The variable goes with the setting. Without the setting it may be meant for another brain.
    if url == config.get("brain_url"):
        tokens.insert(0, os.environ.get(TOKEN_VARIABLE, ""))
    else:
        tokens.append(os.environ.get(TOKEN_VARIABLE, ""))
    return Credentials(next(filter(None, tokens), "").strip())


def _read_json(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
