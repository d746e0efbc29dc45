"""Choosing the brain and the source, and connecting."""

import os
import re
from pathlib import Path

from gstack import config
from gstack.brain.address import Address, Engine
from gstack.brain.gbrain import locate
from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.errors import UsageError
from gstack.store import db


def builtin() -> Address:
    return Address(Engine.BUILTIN, str(db.path()))


def choose(cwd: Path) -> Address | None:
    """Return the brain that the settings lead to, or None for `brain: off`.

    Any trace of gbrain makes it the destination, whether or not it works.
    """
    setting = config.get("brain")
    if setting == "off":
        return None
    if setting == "builtin" or (setting == "auto" and not locate.has_trace(cwd)):
        return builtin()
    return locate.address(cwd)


def bound(key: str, folder: Path) -> Address | None:
    """Return the brain that an entry was made for, if the settings still lead to it from the entry's folder."""
    if config.get("brain") == "off":
        return None
    address = builtin() if key == builtin().key else locate.address(folder)
    return address if address.key == key else None


def named_source(address: Address, flag: str | None, cwd: Path) -> str:
    """Return the source that the flag, gbrain's variable or its dotfile names, if any."""
    if flag is not None and not re.fullmatch(locate.ID, flag):
        raise UsageError(
            f"'{flag}' is no source id. Use 1 to 32 lower-case letters, digits and inner hyphens."
        )
    if flag or address.name != "gbrain":
        return flag or ""
    return os.environ.get("GBRAIN_SOURCE") or locate.dotfile(".gbrain-source", cwd)


def connect(address: Address, store: db.Store, source: str, folder: Path, deadline: Deadline) -> Brain:
    """Return the backend for an address. It starts nothing until it is first asked, and only it is imported."""
    if address.name == "builtin":
        from gstack.brain.builtin import Builtin

        return Builtin(store, source)
    from gstack.brain.gbrain.backend import connect as gbrain

    return gbrain(address, store, source, folder, deadline)
