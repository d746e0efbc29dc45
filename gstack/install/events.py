"""The events at which `setup --hook` has each host run gstack. plugin/hooks.json has the same for the plugin."""

from gstack.render import hosts
from gstack.render.hosts import Event

PLAN_MODE = {
    "claude": (
        Event("SessionStart"),
        Event("UserPromptSubmit"),
        Event("PreToolUse", "ExitPlanMode"),
        Event("PostToolUse", "EnterPlanMode|ExitPlanMode|Read"),
        Event("Stop"),
    ),
    "codex": (
        Event("SessionStart"),
        Event("UserPromptSubmit"),
        Event("PostToolUse", "Edit|Write"),
        Event("Stop"),
    ),
}
# Ends a command that works in plan mode. An older gstack exits 2 at the option, which would block the prompt.
PLANS_ENDING = " --plans || true"


def of_host(name: str) -> tuple[Event, ...]:
    """Return the events of the host's plan mode, or else just the end of its turn."""
    hook = hosts.find(name).hook
    return PLAN_MODE.get(name, hook.events if hook else ())
