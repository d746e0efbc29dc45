"""The hook's answers, in the keys that the hosts know. Codex takes any other key for an error."""

from typing import Any

from gstack.hooks.events import Event

Reply = dict[str, Any]  # An empty one is silence


def add_context(event: Event, text: str) -> Reply:
    """Return the reply that puts a text before the model."""
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def send_back(event: Event, reason: str) -> Reply:
    """Return the reply that keeps the model at work: it denies a tool, or does not let the turn end."""
    if event.name == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **denial}}

    from gstack.render import hosts

    hook = hosts.find(event.host).hook
    return {**dict(hook.reply), hook.message_key: reason} if hook else {}


def reload_skills(event: Event) -> Reply:
    """Return the reply that has Claude Code read its skills again, at the start of a conversation."""
    return {"hookSpecificOutput": {"hookEventName": event.name, "reloadSkills": True}}


def tell_user(text: str) -> Reply:
    """Return the reply that the host shows to the user, without another turn of the model's."""
    return {"systemMessage": text}


def with_warnings(reply: Reply, warnings: list[str]) -> Reply:
    """Return a reply that also shows these lines to the user."""
    if not warnings:
        return reply
    return reply | tell_user("\n".join(filter(None, [*warnings, reply.get("systemMessage")])))
