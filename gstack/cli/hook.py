import click

from gstack.cli import options


@click.command("hook")
@click.option(
    "--host", metavar="HOST", help="Whose event it is, or `auto` to tell by the event. Default: claude."
)
@click.option("--plans", is_flag=True, help="Check and save plans at a turn's end, whatever is installed.")
@click.option("--verbose", is_flag=True, help="Say on standard error why an event could not be handled.")
@options.as_json
def command(**_: object) -> None:
    """Answer one of a host's events, given on standard input.

    Hosts run this after `gstack setup --hook`, or through the plugin. In the plan mode of Claude Code and
    Codex it adds the decisions that bear on a request, sends back a plan that passes over one, and saves the
    approved plan. It mentions the decision that governs a file, and at the end of a turn a plan that is
    unsaved or held. It is otherwise silent, and always exits 0.

    \b
    Example:
      echo '{"hook_event_name": "Stop", "cwd": "."}' | gstack hook --host claude
    """
    # This is only the help. Any other call goes to gstack.hooks.process before click sees it.
