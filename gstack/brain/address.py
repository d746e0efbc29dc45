"""Which brain, exactly: what an entry is bound to, and what trust is given to."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gstack import config


class Credentials(NamedTuple):
    token: str = ""
    issuer: str = ""
    client_id: str = ""
    client_secret: str = ""

    def __repr__(self) -> str:
        return "Credentials(...)"


class Address(NamedTuple):
    engine: str  # builtin, pglite, postgres or http
    label: str  # A path or URL, without credentials
    endpoint_hash: str = "local"
    mount: str = ""
    url: str = ""  # As configured, so not for printing
    credentials: Credentials = Credentials()
    account: str = ""  # A digest of the database user, by which a pooler may tell brains apart
    problem: str = ""  # Why its configuration cannot work

    @staticmethod
    def name_of(key: str) -> str:
        return "builtin" if key == "builtin" else "gbrain"

    @property
    def name(self) -> str:
        return self.name_of(self.key)

    @property
    def key(self) -> str:
        """The built-in brain's has no path, so that it moves with the state folder."""
        return (
            "builtin"
            if self.engine == "builtin"
            else f"{self.engine} {self.label} {self.account or self.endpoint_hash}"
        )

    @property
    def data_folder(self) -> Path | None:
        return Path(self.label) if self.engine == "pglite" else None

    @property
    def trust_key(self) -> str:
        return f"{config.TRUST}@{self.endpoint_hash}"

    def trust(self) -> str:
        policy = config.get(self.trust_key) or "unset"
        return "personal" if policy == "unset" and self.endpoint_hash == "local" else policy


def without_credentials(url: str) -> str:
    """Drops the user, password and query, where secrets travel."""
    scheme, slashes, rest = url.partition("://")
    try:
        return urlsplit(scheme + slashes + rest.rpartition("@")[2])._replace(query="", fragment="").geturl()
    except ValueError:
        return "(a malformed URL)"
