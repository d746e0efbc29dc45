"""Reading and changing settings, without ever giving out a password that one holds."""

import re
from pathlib import Path

from gstack import config, git, repository_settings, secrets
from gstack.brain.address import Trust


def get(key: str) -> str:
    """Return a setting as it holds in this repository, or its default."""
    value = _without_secrets(key, _of_repository().get(key) or config.get(key))
    if key.startswith(f"{config.TRUST}@") and not value:
        return Trust.PERSONAL if key.endswith("@local") else Trust.UNSET
    return value


def is_set(key: str) -> bool:
    return key in config.stored()


def put(key: str, value: str, *, admit_new_key: bool = False) -> str:
    """Change a setting, and return its value as it may be shown."""
    config.put(key, value, admit_new_key=admit_new_key)
    return _without_secrets(key, config.stored()[key])


def everything() -> dict[str, str]:
    """Return every setting, with the file's other keys."""
    defaults = {key: setting.default for key, setting in config.SETTINGS.items() if "@" not in key}
    values = defaults | config.stored() | _of_repository()
    return {key: _without_secrets(key, value or defaults.get(key, "")) for key, value in values.items()}


def _of_repository() -> dict[str, str]:
    """Return the settings in which this repository's .gstack.yaml has a say."""
    settings = repository_settings.load(git.repository_root(Path.cwd()) or Path.cwd())
    return {"plans_dir": settings.plans_dir, "keep_plans": settings.keep_plans}


def _without_secrets(key: str, value: str) -> str:
    if value and re.search(r"(?i)(token|secret|password|passwd|api_?key)$", key):
        return "(hidden)"
    if key == "brain_url" or "://" in value:
        if re.search(r"[?#].*@", value):  # Either side of the @ may be the secret
            return "(an address with credentials)"
        value = re.sub(r"^(.*?://)?.*@", r"\1", value)
        value = re.sub(r"[?#].*", "", value)
        value = re.sub(r"(?<=[^/]/)(?=[\w-]*\d)[\w-]{24,}", "(hidden)", value)  # A token in the path
    return secrets.mask(value)
