"""Settings: `key: value` lines in config.yaml, which the TypeScript gstack shares.

The file is edited by line, so comments and unknown keys stay. The last line for a key wins.
"""

import functools
import os
import re
from pathlib import Path
from typing import NamedTuple

from gstack import config_file, files, paths, settings_copy
from gstack.errors import GstackError, UsageError, nearest, unknown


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
    "keep_plans": Setting(
        "brain",
        "Where approved plan-mode plans are kept. `repo` also writes them to plans_dir.",
        ("brain", "repo", "off"),
    ),
    "plan_check": Setting(
        "on", "Whether a plan-mode plan is sent back once if it passes over a decision.", ("on", "off")
    ),
    "plans_dir": Setting("docs/plans", "Where the skills write plans, from the repository's root."),
    "private_prefixes": Setting(
        "personal/, family/, therapy/, journal/, health/",
        "Folders or globs of slugs that context and search leave out.",
    ),
    "shared_projects": Setting(
        "", "Patterns such as `github.com/acme/*`. Projects that match the same one see each other's pages."
    ),
    "skill_dirs": Setting("", "Folders of your own skill templates, separated by commas."),
}

# The TypeScript gstack's keys with its defaults. Its skills run whichever `gstack-config` is first on PATH.
THEIR_DEFAULTS = {
    "artifacts_sync_mode": "off",
    "artifacts_sync_mode_prompted": "false",
    "auto_upgrade": "false",
    "brain_trust_policy": "unset",
    "checkpoint_mode": "explicit",
    "checkpoint_push": "false",
    "codex_reviews": "enabled",
    "cross_project_learnings": "",
    "explain_level": "default",
    "founder_resources": "true",
    "gstack_contributor": "false",
    "pair_agent": "off",
    "plan_tune_hooks": "prompt",
    "proactive": "true",
    "question_tuning": "false",
    "redact_prepush_hook": "false",
    "redact_repo_visibility": "",
    "repo_mode": "",
    "routing_declined": "false",
    "salience_allowlist": "",
    "skill_prefix": "false",
    "skip_eng_review": "false",
    "team_mode": "false",
    "telemetry": "off",
    "transcript_ingest_mode": "off",
    "update_check": "true",
    "user_slug_at_<hash>": "",
    "workspace_root": "~/conductor/workspaces",
}

# To pass over a mistyped one of these would save or show what the user meant to keep back.
_GUARDS = ("brain", "private_prefixes", f"{TRUST}@<hash>")
_WHICH_HASH = "`gstack config endpoint-hash` prints the hash."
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


@functools.lru_cache(maxsize=1)
def _assignments(lines: tuple[str, ...]) -> list[config_file.Assignment]:
    """Return the file's assignments, with our keys in their usual spelling."""
    return [found._replace(key=_usual_spelling(found.key)) for found in config_file.assignments(list(lines))]


def _usual_spelling(key: str) -> str:
    """Return `private_prefixes` for `Private-Prefixes` or `privatePrefixes`, and a key that is not ours as it is."""
    name, at, endpoint = key.lower().partition("@")
    for known in SETTINGS:
        known_name, known_at, _ = known.partition("@")
        if re.sub(r"[-_. ]", "", name) == known_name.replace("_", "") and at == known_at:
            return known_name + at + endpoint
    return key


def _general(key: str) -> str:
    return re.sub(r"(@|^user_slug_at_)[a-z0-9]+$", r"\1<hash>", key)


def _in_file() -> dict[str, str]:
    return {found.key: found.value for found in _assignments(tuple(_lines()))}


def _refresh_copy(in_file: dict[str, str]) -> settings_copy.Choices:
    ours = {key: value for key, value in in_file.items() if setting_for(key) and not mistyped(key, value)}
    return settings_copy.refresh(ours)


def lost() -> settings_copy.Choices:
    """Return the settings and policies that went with a removed settings folder. They are still obeyed."""
    return _refresh_copy(_in_file())


def stored() -> dict[str, str]:
    """Return every key in the file, the TypeScript gstack's too, and those of ours that were lost."""
    in_file = _in_file()
    return _refresh_copy(in_file).settings | in_file


def setting_for(key: str) -> Setting | None:
    return SETTINGS.get(_general(key))


def is_known(key: str) -> bool:
    """Return whether the key is ours or the TypeScript gstack's."""
    return _general(key) in SETTINGS or _general(key) in THEIR_DEFAULTS


@functools.cache
def mistyped(key: str, value: str = "") -> str | None:
    """Return the setting of ours that an unknown key, or a line that would have no effect, was meant to be."""
    if _distrusts_no_brain(key, value):
        return f"{TRUST}@<hash>"
    if is_known(key):
        return None
    if key.lower().startswith("privat"):
        return "private_prefixes"
    return nearest(_general(key.lower()), SETTINGS, 0.8)


def _distrusts_no_brain(key: str, value: str) -> bool:
    """Tell whether a line would hold saves back, if only its key named a brain.

    Other values do no harm there, and the TypeScript gstack knows the key without a hash.
    """
    name, _, endpoint = key.partition("@")
    names_a_brain = re.fullmatch(r"local|[0-9a-f]{8}|[0-9a-f]{16}", endpoint)
    return name == TRUST and not names_a_brain and value.lower() not in ("", "personal", "unset")


def _echoed(word: str) -> str:
    """Return a word for an error message. Anything else may be an address or a token, given by mistake."""
    if re.fullmatch(r"[A-Za-z_ -]{0,32}(@[a-z0-9]{1,16})?", word):
        return word
    return "…"


def _choice(key: str, value: str, setting: Setting) -> str:
    if not setting.choices:
        return value
    for spelling in (value.lower(), _SYNONYMS.get(value.lower())):
        if spelling in setting.choices:
            return spelling
    raise unknown(f"value for {key}", _echoed(value), setting.choices)


def _unknown_setting(key: str) -> UsageError:
    if meant := mistyped(key):
        return UsageError(f"Unknown setting '{_echoed(key)}'. Did you mean '{meant}'?")
    if nearest(key, THEIR_DEFAULTS, 0.8):
        return unknown("setting", _echoed(key), THEIR_DEFAULTS)
    return unknown("setting", _echoed(key), SETTINGS)


def mistyped_message(typed: str, meant: str) -> str:
    """Return the message for a mistyped key of the file, with its line."""
    line = next(found.lines[0] + 1 for found in _assignments(tuple(_lines())) if found.key == typed)
    message = f"{path()}, line {line}: '{typed}' is no setting. Change it to '{meant}', or remove it."
    return f"{message} {_WHICH_HASH}" if "@" in meant else message


def get(key: str) -> str:
    """Return a setting's value, or its default."""
    values, setting = stored(), setting_for(key)
    if setting is None:
        return _get_theirs(key, values)
    if _general(key) in _GUARDS:
        for typed, value in values.items():
            if mistyped(typed, value) == _general(key):
                raise GstackError(mistyped_message(typed, _general(key)))
    if not values.get(key):
        return setting.default
    try:
        return _choice(key, values[key], setting)
    except UsageError as error:
        raise GstackError(f"{path()}: {error} Mend it with `gstack config set {key} VALUE`.") from error


def _get_theirs(key: str, values: dict[str, str]) -> str:
    if key not in values and not is_known(key):
        raise _unknown_setting(key)
    default = THEIR_DEFAULTS.get(_general(key), "")
    return values.get(key) or default.replace("~", str(Path.home()))


def get_list(key: str) -> list[str]:
    """Return a setting's items, whether it is written as `a, b`, as `[a, b]` or with one item a line."""
    return config_file.items(get(key))


def is_on(key: str) -> bool:
    """Return a switch, which the environment variable of the same name overrides."""
    if override := os.environ.get(key.upper()):
        return _choice(key.upper(), override, SETTINGS[key]) == "true"
    return get(key) == "true"


def put(key: str, value: str, *, admit_new_key: bool = False) -> None:
    """Store a setting, and put back any that were lost.

    `admit_new_key` lets through a key that a later TypeScript gstack may have.
    """
    if not is_known(key) and key not in stored():
        could_be_theirs = re.fullmatch(r"[a-z0-9_]+(@[a-z0-9]+)?", key) and not mistyped(key)
        if not (admit_new_key and could_be_theirs):
            raise _unknown_setting(key)
    if _distrusts_no_brain(key, value):
        raise UsageError(f"'{_echoed(key)}' names no brain. Set '{TRUST}@<hash>'. {_WHICH_HASH}")
    if not value.isprintable():
        raise UsageError(f"The value for {key} has a line break or a control character. Give one plain line.")
    if setting := setting_for(key):  # The TypeScript gstack would take quotes for a part of its value
        value = config_file.quoted(_choice(key, value, setting))
    with files.locked(paths.make_settings(), 10):
        missing = lost()
        settings_copy.put_back_policies(missing.policies)
        lines = _lines()
        for lost_key, lost_value in missing.settings.items():
            lines = config_file.with_line(lines, f"{lost_key}: {config_file.quoted(lost_value)}", None)
        last = {found.key: found for found in _assignments(tuple(lines))}
        text = "".join(config_file.with_line(lines, f"{key}: {value}", last.get(key)))
        files.write_atomic(path(), text.encode("utf-8", "surrogateescape"), 0o600)
        _refresh_copy(_in_file())
