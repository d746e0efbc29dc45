import sys
from pathlib import Path

import click

from gstack.cli import options, output
from gstack.errors import UsageError


@click.group("config")
def command() -> None:
    """Read and change settings. Also installed as gstack-config.

    \b
    Examples:
      gstack config list
      gstack config set brain builtin
    """


@command.command()
@click.argument("key")
@options.as_json
def get(key: str, as_json: bool) -> None:
    """Print a setting, or its default.

    \b
    Example:
      gstack config get plans_dir
    """
    from gstack.api import settings

    value = settings.get(key)
    output.emit(as_json, {"key": key, "value": value}, value)


@command.command()
@click.argument("key")
@options.as_json
def has(key: str, as_json: bool) -> int:
    """Exit 0 if the file sets a key, and 1 if it does not.

    \b
    Example:
      gstack config has plans_dir
    """
    from gstack.api import settings

    found = settings.is_set(key)
    output.emit(as_json, {"set": found}, [])
    return 0 if found else 1


@command.command("set", context_settings={"allow_extra_args": True})
@click.argument("key")
@click.argument("value")
@options.as_json
def set_value(key: str, value: str, as_json: bool) -> None:
    """Change a setting. Comments and other keys in the file stay.

    \b
    Example:
      gstack config set plans_dir docs/plans
    """
    from gstack import config
    from gstack.api import settings

    if click.get_current_context().args:  # Click's own message would repeat them, and one may be a secret
        raise UsageError("Give one key and one value. Put a value that has spaces in quotes.")
    shown = settings.put(key, value, admit_new_key=Path(sys.argv[0]).name == "gstack-config")
    output.emit(as_json, {"key": key, "value": shown}, f"{key}: {shown}")
    if not config.is_known(key):
        output.note(f"This gstack does not use {key}. It is kept for the TypeScript gstack.")
    if key in ("brain", "brain_url", "plans_dir", "skill_dirs"):
        output.note("`gstack config gbrain-refresh` brings installed skills up to date.")


@command.command("list")
@options.as_json
def list_values(as_json: bool) -> None:
    """Print every setting, with the file's other keys.

    \b
    Example:
      gstack config list
    """
    from gstack.api import settings

    values = settings.everything()
    output.emit(as_json, values, [f"{key}: {value}".rstrip() for key, value in values.items()])


@command.command()
@options.as_json
def defaults(as_json: bool) -> None:
    """Print each setting's default, with those of the TypeScript gstack's keys.

    \b
    Example:
      gstack config defaults
    """
    from gstack import config

    every = {key: setting.default for key, setting in config.SETTINGS.items()} | config.THEIR_DEFAULTS
    values = {key: value for key, value in every.items() if "<hash>" not in key}
    output.emit(as_json, values, [f"{key}: {value}".rstrip() for key, value in values.items()])


@command.command("endpoint-hash")
@options.as_json
def endpoint_hash(as_json: bool) -> None:
    """Print the hash that names the current brain in brain_trust_policy@<hash>.

    \b
    Example:
      gstack config endpoint-hash
    """
    from gstack.api import brains

    address = brains.current()
    document = {"endpoint_hash": address.endpoint_hash, "brain": address.name, "trust": address.trust()}
    output.emit(as_json, document, address.endpoint_hash)


@command.command("gbrain-refresh")
@options.timeout
@options.as_json
def gbrain_refresh(timeout: float, as_json: bool) -> int:
    """Detect gbrain again, and re-render the installed skills.

    \b
    Example:
      gstack config gbrain-refresh
    """
    from gstack.api import brains
    from gstack.text import plural

    state, blocks, rows, failures = brains.refresh(timeout)
    document = {"gbrain_local_status": state, "blocks": blocks, "installed": [row._asdict() for row in rows]}
    headline = f"gbrain: {state}. Brain blocks are {'on' if blocks else 'off'}."
    output.emit(as_json, document | {"failures": failures}, [headline, *output.table(rows)])
    if failures:
        return output.fail(f"{plural(len(failures), 'skill')} could not be refreshed.", 1)
    return 0
