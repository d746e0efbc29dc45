"""The hosts, as data. Adding one is adding a row to HOSTS.

A place is a list of alternatives separated by `|`: the first whose variables are all set counts.
"""

import contextlib
import os
from pathlib import Path
from string import Template
from typing import NamedTuple

from gstack.errors import GstackError, unknown

AGENTS = "~/.agents/skills"
CLAUDE = "~/.claude/skills"
_ARGUMENTS = r"\$ARGUMENTS|!`[^`\n]+`"


class Event(NamedTuple):
    """A moment at which a host runs hooks."""

    name: str
    matcher: str = ""  # A pattern for the tools that it is about, in the host's own syntax

    def __str__(self) -> str:
        return f"{self.name} (matcher {self.matcher})" if self.matcher else self.name


class Hook(NamedTuple):
    """How a host runs a command at the end of a turn, and how that command makes the agent go on."""

    file: str  # In the host's home, or beside its project folder
    events: tuple[Event, ...] = (Event("Stop"),)
    reply: tuple[tuple[str, str], ...] = (("decision", "block"),)  # The fixed keys of our reply
    message_key: str = "reason"  # The key of the reply that has the message for the agent
    grouped: bool = True  # Whether commands sit in groups, each with a `hooks` list
    required: tuple[tuple[str, int], ...] = ()  # Top-level keys without which the file is invalid
    overridden_by: str = ""  # A file of bare events that, where it exists, is read instead
    advice: str = ""  # What the user must still do once the hook is added


class Host(NamedTuple):
    """A coding agent that loads skills."""

    name: str
    label: str
    programs: tuple[str, ...]  # Any of these on PATH shows that it is installed
    home: str  # The place of its settings
    project: str  # Its folder of skills in a repository. Empty where it reads none
    user: str = ""  # The place of the user's skills, where that is not `skills` in its home
    also_reads: tuple[str, ...] = ()  # Other hosts' user folders
    shares: str = ""  # The host whose copy of a skill may win over its own, and so serves both
    alone_with: tuple[str, ...] = ()  # Variables with which it reads no other host's folder
    invoke: str = "/{}"  # What the user types to start a skill
    ask_tool: str = ""  # The tool with which the agent asks the user a question
    subagent_tool: str = ""  # The tool with which the agent starts another that has a fresh context
    substitutes: str = ""  # A pattern for the text that it replaces or runs in a skill's body
    always_blocks: bool = False  # Whether it gets the brain blocks even where no brain is found
    triggers: bool = False  # Whether it routes by that key, which the Agent Skills format forbids
    sandboxed: bool = False  # By default
    hook: Hook | None = None

    def user_folder(self) -> Path:
        return locate(self.user_place())

    def user_place(self) -> str:
        return self.user or " | ".join(f"{choice.strip()}/skills" for choice in self.home.split("|"))

    def is_alone(self) -> bool:
        return any(os.environ.get(variable) for variable in self.alone_with)

    def places_read(self) -> list[str]:
        if self.is_alone():
            return [self.user_place()]
        return [self.user_place(), *self.also_reads]

    def folders_read(self) -> list[Path]:
        return [locate(place) for place in self.places_read()]


_ROWS = (
    Host(
        "claude",
        "Claude Code",
        ("claude",),
        "$CLAUDE_CONFIG_DIR | ~/.claude",
        ".claude/skills",
        ask_tool="AskUserQuestion",
        subagent_tool="Agent",
        substitutes=_ARGUMENTS + r"|(?<!\\)\$\d+|\$\{CLAUDE_\w+\}",
        hook=Hook("settings.json"),
    ),
    Host(
        "codex",
        "Codex",
        ("codex",),
        "$CODEX_HOME | ~/.codex",
        ".agents/skills",
        user=AGENTS,
        also_reads=("$CODEX_HOME/skills | ~/.codex/skills",),
        invoke="${}",
        ask_tool="request_user_input",
        subagent_tool="spawn_agent",
        sandboxed=True,
        hook=Hook("hooks.json", advice="Codex runs a new hook once you have trusted it in /hooks."),
    ),
    Host(
        "opencode",
        "OpenCode",
        ("opencode",),
        "$XDG_CONFIG_HOME/opencode | ~/.config/opencode",
        ".opencode/skills",
        user="$OPENCODE_CONFIG_DIR/skills | $XDG_CONFIG_HOME/opencode/skills | ~/.config/opencode/skills",
        also_reads=(CLAUDE, AGENTS, "~/.opencode/skills"),
        shares="generic",
        alone_with=("OPENCODE_DISABLE_EXTERNAL_SKILLS",),
        ask_tool="question",
        subagent_tool="task",
        substitutes=_ARGUMENTS + r"|\$\d+",
    ),
    Host(
        "gemini",
        "Gemini CLI",
        ("gemini",),
        "$GEMINI_CLI_HOME/.gemini | ~/.gemini",
        ".gemini/skills",
        also_reads=(f"$GEMINI_CLI_HOME/.agents/skills | {AGENTS}",),
        shares="generic",
        ask_tool="ask_user",
        hook=Hook("settings.json", events=(Event("AfterAgent"),), reply=(("decision", "deny"),)),
    ),
    Host(
        "cursor",
        "Cursor",
        ("cursor", "cursor-agent"),
        "~/.cursor",
        ".cursor/skills",
        also_reads=(AGENTS, CLAUDE, "~/.codex/skills"),
        sandboxed=True,
        hook=Hook(
            "hooks.json",
            events=(Event("stop"),),
            reply=(),
            message_key="followup_message",
            grouped=False,
            required=(("version", 1),),
        ),
    ),
    Host(
        "copilot",
        "Copilot CLI",
        ("copilot",),
        "$COPILOT_HOME | ~/.copilot",
        ".github/skills",
        also_reads=(AGENTS,),
        ask_tool="ask_user",
    ),
    Host(
        "hermes",
        "Hermes",
        ("hermes",),
        "$HERMES_HOME | ~/.hermes",
        "",
        ask_tool="clarify",
        subagent_tool="delegate_task",
        substitutes=r"\$\{HERMES_\w+\}|!`[^`\n]+`",
        always_blocks=True,
    ),
    Host(
        "openclaw",
        "OpenClaw",
        ("openclaw",),
        "$OPENCLAW_STATE_DIR | $OPENCLAW_HOME/.openclaw | ~/.openclaw",
        "",
        also_reads=(AGENTS,),
        shares="generic",
        alone_with=("OPENCLAW_STATE_DIR",),
        ask_tool="ask_user",
        subagent_tool="sessions_spawn",
        substitutes=r"\{baseDir\}",
    ),
    Host(
        "factory",
        "Factory Droid",
        ("droid",),
        "$FACTORY_HOME_OVERRIDE/.factory | ~/.factory",
        ".factory/skills",
        also_reads=(AGENTS,),
        ask_tool="AskUser",
        hook=Hook("settings.json", overridden_by="hooks.json"),
    ),
    Host("kiro", "Kiro", ("kiro-cli",), "$KIRO_HOME | ~/.kiro", ".kiro/skills"),
    Host("slate", "Slate", ("slate",), "~/.slate", ".slate/skills", also_reads=(AGENTS, CLAUDE)),
    # No program marks this one: gbrain holds skills for another agent to run.
    Host(
        "gbrain",
        "gbrain",
        (),
        "~/.gbrain",
        "skills",
        user="$GBRAIN_SKILLS_DIR | $OPENCLAW_WORKSPACE/skills | ~/.openclaw/workspace/skills",
        invoke="{}",
        always_blocks=True,
        triggers=True,
    ),
    Host("generic", "any host", (), "~/.agents", ".agents/skills", user=AGENTS, invoke="{}"),
)
HOSTS = {host.name: host for host in _ROWS}


def find(name: str) -> Host:
    if name not in HOSTS:
        raise unknown("host", name, HOSTS)
    return HOSTS[name]


def locate(place: str) -> Path:
    """Return a place's real path, so that two hosts whose folders are linked are seen to share one."""
    return real_path(expand(place))


def expand(place: str) -> Path:
    """Return the path that a place stands for, with its links left as they are."""
    variables = {name: value for name, value in os.environ.items() if value}
    choices = (Template(choice.strip()) for choice in place.split("|"))
    chosen = next(choice for choice in choices if set(choice.get_identifiers()) <= set(variables))
    return Path(os.path.expanduser(chosen.substitute(variables)))  # noqa: PTH111 (it never raises)


def real_path(path: Path) -> Path:
    """Return the absolute path, with `~` and links resolved."""
    try:
        expanded = path.expanduser()
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            return expanded.resolve(strict=True)  # From Python 3.13, only this notices a loop of links
        return expanded.resolve()
    except (RuntimeError, OSError) as error:
        raise GstackError(f"Cannot follow the path {path} ({str(error).rstrip('.')}). Mend it.") from error


def readers(host: Host) -> list[Host]:
    """Return the host, then the others that load skills from its default folder."""
    default = host.user_place().split("|")[-1].strip()
    return [host, *(other for other in _ROWS if default in other.also_reads and other.name != host.name)]
