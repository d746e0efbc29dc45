"""Generates docs/reference.md: `scripts/reference` writes it, and a test fails when it is stale."""

import click

from gstack import cli, config

INTRODUCTION = """\
# Commands and settings

This page lists every setting, environment variable and command. `--help` prints the same text for one command, as in
`gstack save --help`. The [glossary](architecture.md#glossary) explains the words that it uses.
`scripts/reference` generates the page, so do not edit it by hand.

Every command takes `--json`, and then prints one JSON document. If it fails before it has a result, that document is
`{"error": "..."}`. Warnings and progress go to standard error. Exit status 2 means that the command line was wrong.

For shell completion, add `eval "$(_GSTACK_COMPLETE=bash_source gstack)"` to `~/.bashrc`, or the same with
`zsh_source` to `~/.zshrc`, below the line `autoload -Uz compinit && compinit`. In fish, run
`_GSTACK_COMPLETE=fish_source gstack | source`.
"""
VARIABLES = {
    "GSTACK_HOME": "One folder for all settings and data, as a full path. See [Files](files.md).",
    "GSTACK_BRAIN_TOKEN": "The bearer token for `brain_url`.",
    "BRAIN_CALIBRATION_WRITEBACK": "`true` or `false`; overrides `brain_calibration_writeback`.",
    "GBRAIN_SOURCE, GBRAIN_BRAIN_ID, GBRAIN_HOME, GBRAIN_DATABASE_URL, GBRAIN_REMOTE_CLIENT_SECRET": (
        "These are gbrain's own, and mean what they mean to gbrain. `DATABASE_URL` is ignored."
    ),
    "VOYAGE_API_KEY": "Makes `gstack eval` search by embeddings.",
}


def all_commands(name="gstack", command=cli.gstack):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from all_commands(f"{name} {child}", command.get_command(context, child))


def text():
    lines = [
        INTRODUCTION,
        "## Settings\n",
        "`gstack config set KEY VALUE` writes them to `config.yaml`, in [the settings folder](files.md).\n",
    ]
    lines += ["| Key | Default | Meaning |", "|---|---|---|"]
    for key, (default, meaning, choices) in config.SETTINGS.items():
        values = f" One of: {', '.join(choices)}." if choices else ""
        lines.append(f"| `{key}` | {default and f'`{default}`'} | {meaning}{values} |")
    lines += ["\n## Environment\n", "| Variable | Meaning |", "|---|---|"]
    lines += [f"| `{names.replace(', ', '`, `')}` | {meaning} |" for names, meaning in VARIABLES.items()]
    for name, command in all_commands():
        if name == "gstack" or not isinstance(command, click.Group):
            context = click.Context(command, info_name=name, terminal_width=110, help_option_names=[])
            lines.append(f"\n## {name}\n\n```text\n{command.get_help(context)}\n```")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(text(), end="")
