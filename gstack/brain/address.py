"""Which brain, exactly: what a waiting save is bound to, and what trust is given to."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gstack import config

OWN_ENDPOINT = "local"  # The endpoint hash of the built-in brain, and of the user's own PGLite


class Engine(StrEnum):
    """How a brain is stored or reached. All but the first are gbrain."""

    BUILTIN = "builtin"
    PGLITE = "pglite"
    POSTGRES = "postgres"
    HTTP = "http"


class Trust(StrEnum):
    """Who reads a brain, by the user's word."""

    PERSONAL = "personal"
    SHARED = "shared"
    UNSET = "unset"


class Credentials(NamedTuple):
    """A static token, or else an OAuth client."""

    token: str = ""
    issuer: str = ""
    client_id: str = ""
    client_secret: str = ""

    def __repr__(self) -> str:
        return "Credentials(...)"


class Address(NamedTuple):
    engine: Engine
    label: str  # A path or URL, without credentials
    endpoint_hash: str = OWN_ENDPOINT
    mount: str = ""
    url: str = ""  # As configured, so not for printing
    credentials: Credentials = Credentials()
    account: str = ""  # A digest of the database user, by which a pooler may tell brains apart
    problem: str = ""  # Why its configuration cannot work

    @property
    def name(self) -> str:
        return "builtin" if self.engine is Engine.BUILTIN else "gbrain"

    @property
    def key(self) -> str:
        """The brain's name in the store. The built-in brain's has no path, so that it can move with the store."""
        if self.engine == Engine.BUILTIN:
            return "builtin"
        return f"{self.engine} {self.label} {self.account or self.endpoint_hash}"

    @property
    def data_folder(self) -> Path | None:
        """The folder of a PGLite brain's database, or None for any other brain."""
        return Path(self.label) if self.engine == Engine.PGLITE else None

    @property
    def trust_key(self) -> str:
        """The name of the setting that says whether this brain is trusted."""
        return f"{config.TRUST}@{self.endpoint_hash}"

    def trust(self) -> Trust:
        """Return the trust policy. The user's own brain is `personal` unless they have said otherwise."""
        policy = Trust(config.get(self.trust_key) or Trust.UNSET)
        if policy is Trust.UNSET and self.endpoint_hash == OWN_ENDPOINT:
            return Trust.PERSONAL
        return policy


def without_credentials(url: str) -> str:
    """Return the URL without its user, password and query, where secrets travel."""
    scheme, slashes, rest = url.partition("://")
    after_password = rest.rpartition("@")[2]
    try:
        return urlsplit(scheme + slashes + after_password)._replace(query="", fragment="").geturl()
    except ValueError:
        return "(a malformed URL)"
