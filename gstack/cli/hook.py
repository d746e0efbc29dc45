import json
import sys
from pathlib import Path

import click

from gstack.cli import options, output


@click.command("hook")
@click.option("--host", "host_name", default="claude", metavar="HOST", help="Whose format. Default: claude.")
@options.as_json
def command(host_name: str, as_json: bool) -> None:
    """Remind an agent of a plan that it has not saved.

    Hosts run this at the end of each turn, after `gstack setup --hook`, with their event on standard
    input. It speaks once for each such plan, is otherwise silent, and always exits 0.

    \b
    Example:
      echo '{"cwd": "."}' | gstack hook --host claude
    """
    try:
        reply = _reply(host_name)
    except Exception as error:  # A host shows any other status as an error, and takes 2 as "do not stop"
        output.note(f"No reminder: {error}")
        reply = {}
    output.emit(as_json, reply, [json.dumps(reply)] if reply else [])


def _reply(host_name: str) -> dict[str, str]:
    from gstack.api import unsaved
    from gstack.install import program
    from gstack.render import hosts

    hook = hosts.find(host_name).hook
    event = json.loads((b"" if sys.stdin.isatty() else sys.stdin.buffer.read()).strip() or "{}")
    # Not on a turn that a hook forced, or that the user cut short.
    if hook is None or event.get("stop_hook_active") or event.get("status", "completed") != "completed":
        return {}
    for folder in event.get("workspace_roots") or [event.get("cwd") or "."]:
        if reminder := unsaved.remind_once(Path(folder).absolute()):
            return {
                **dict(hook.reply),
                hook.message_key: reminder.replace("`gstack ", f"`{program.command()} "),
            }
    return {}
