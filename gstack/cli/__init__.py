"""The command line. A command is the `command` of the module that bears its name, loaded when it is used.

A command parses its arguments, calls one use case in `gstack.api`, and prints. It imports the use case inside its
function, so that `--help` stays light.
"""

import gc
import importlib
import io
import keyword
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

import click

from gstack import hooks
from gstack.cli import output
from gstack.errors import GstackError, unknown

_SHARED = {"__init__", "options", "output", "wording"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = {file.stem for file in Path(__file__).parent.glob("*.py")} - _SHARED
        return sorted(module.rstrip("_") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            if ctx.resilient_parsing:
                return None
            raise unknown("command", cmd_name, self.list_commands(ctx))
        module = f"{cmd_name}_" if keyword.iskeyword(cmd_name) or cmd_name == "list" else cmd_name
        command: click.Command = importlib.import_module(f"gstack.cli.{module}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="gstack-planning", prog_name="gstack")
def gstack() -> None:
    """Planning skills for coding agents, with a memory that is checked.

    \b
    Examples:
      gstack setup
      gstack context rate limits for the public API
      gstack save docs/plans/limits.md --skill plan-eng-review --feature "Rate limits"
    """


def run(arguments: list[str]) -> int:
    """Runs one command line. The one place where an error becomes a last line and an exit status."""
    if hooks.is_called(arguments):  # It must exit 0 even where click would refuse an option
        from gstack.hooks import process

        return process.run(arguments[1:])
    output.reset(as_json="--json" in arguments)
    try:
        return int(gstack.main(arguments, prog_name="gstack", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "gstack"
        return output.fail(f"{error.format_message()} See `{where} --help`.", 2)
    except click.ClickException as error:
        return output.fail(error.format_message(), error.exit_code)
    except click.Abort:
        return output.fail("Stopped.", 130)
    except GstackError as error:
        return output.fail(str(error), error.exit_status)
    except UnicodeEncodeError as error:
        return output.fail(f"{error.object[:200]!r} is not valid UTF-8. Rename or retype it.", 1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return output.fail(f"{where}{error.strerror or error}. Mend that and run the command again.", 1)


def main(*prefix: str) -> NoReturn:
    gc.set_threshold(50_000)  # Imports make many objects and no garbage, and a command is mostly imports
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Hosts stop commands with these. Unwinding ends our children and frees their locks.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    if os.environ.get("_GSTACK_COMPLETE"):
        gstack.main(prog_name="gstack")
    status = run([*prefix, *sys.argv[1:]])
    gc.freeze()  # Spares a last collection
    sys.exit(status)


def config_main() -> NoReturn:
    main("config")
