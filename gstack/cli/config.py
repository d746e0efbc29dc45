from pathlib import Path

import click

from gstack.cli import options, output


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
    from gstack import config

    value = config.get(key)
    if key.startswith(f"{config.TRUST}@") and not value:
        value = "personal" if key.endswith("@local") else "unset"
    output.emit(as_json, {"key": key, "value": value}, value)


@command.command("set")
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
    from gstack.brain.address import without_credentials

    config.put(key, value)
    shown = without_credentials(value) if key == "brain_url" else config.get(key)
    output.emit(as_json, {"key": key, "value": shown}, f"{key}: {shown}")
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
    from gstack import config
    from gstack.brain.address import without_credentials

    values = {
        key: setting.default for key, setting in config.SETTINGS.items() if "@" not in key
    } | config.stored()
    values["brain_url"] = without_credentials(values["brain_url"])
    output.emit(as_json, values, [f"{key}: {value}".rstrip() for key, value in values.items()])


@command.command("endpoint-hash")
@options.as_json
def endpoint_hash(as_json: bool) -> None:
    """Print the hash that names the current brain in brain_trust_policy@<hash>.

    \b
    Example:
      gstack config endpoint-hash
    """
    from gstack.brain import destination

    address = destination.choose(Path.cwd()) or destination.builtin()
    document = {"endpoint_hash": address.endpoint_hash, "brain": address.name, "trust": address.trust()}
    output.emit(as_json, document, address.endpoint_hash)


@command.command("gbrain-refresh")
@options.timeout
@options.as_json
def gbrain_refresh(timeout: float, as_json: bool) -> None:
    """Detect gbrain again, and re-render the installed skills.

    \b
    Example:
      gstack config gbrain-refresh
    """
    from gstack.brain import detect
    from gstack.install import installer

    state = detect.refresh(min(timeout, detect.PATIENCE))
    blocks = detect.blocks_on()
    rows = installer.refresh(blocks)
    document = {detect.KEY: state, "blocks": blocks, "installed": [row._asdict() for row in rows]}
    output.emit(
        as_json,
        document,
        [f"gbrain: {state}. Brain blocks are {'on' if blocks else 'off'}.", *output.table(rows)],
    )
