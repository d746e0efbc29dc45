"""Where state and shipped data live."""

import os
from pathlib import Path


def home() -> Path:
    """The state folder, which may not exist yet."""
    return Path(os.environ.get("GSTACK_HOME") or "~/.gstack").expanduser().absolute()


def make_home() -> Path:
    folder = home()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # The TypeScript gstack makes it readable by all
        folder.chmod(folder.stat().st_mode & 0o700)
    return folder


def shipped(name: str) -> Path:
    """`skills` or `resolvers`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "_data" if (package / "_data").is_dir() else package.parent) / name
