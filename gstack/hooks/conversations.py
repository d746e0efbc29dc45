"""What the hook remembers of one conversation: paths, checksums and counts, and no text of a prompt or a plan."""

import contextlib
from collections.abc import Iterable, Iterator

from gstack.hooks import notes
from gstack.hooks.events import Event

MAX_ITEMS = 400  # In one list. The oldest give way
MAX_SUBAGENTS = 8


class Conversation:
    def __init__(self, note: notes.Note, agent: str, *, is_kept: bool) -> None:
        self.is_kept = is_kept  # If not, whatever is to be said once must not be said at all
        self.was_sent_back: bool = note.get("was_sent_back", False)  # Since the last approval
        self.request: str = note.get("request", "")  # A checksum of the prompt that began the present plan
        self.transcript_read: int = note.get("transcript_read", 0)  # Bytes
        self.draft: str = note.get("draft", "")  # Claude Code's file for the plan, if it is in the tree
        self._approvals: list[str] = note.get("approvals", [])
        # For the main agent and each subagent, which has a context of its own: what it has been told.
        self._told: dict[str, list[str]] = note.get("told", {})
        self._agent = agent

    @property
    def told(self) -> frozenset[str]:
        """The records that the present agent has been shown, and the occasions on which it was."""
        return frozenset(self._told.get(self._agent, ()))

    def tell(self, subjects: Iterable[str]) -> None:
        everything = dict.fromkeys([*self._told.get(self._agent, ()), *subjects])
        self._told[self._agent] = list(everything)[-MAX_ITEMS:]
        subagents = [agent for agent in self._told if agent]
        for agent in subagents[:-MAX_SUBAGENTS]:
            del self._told[agent]

    def forget_what_was_told(self) -> None:
        self._told.pop(self._agent, None)

    def has_approval(self, name: str) -> bool:
        return name in self._approvals

    def add_approval(self, name: str) -> None:
        self._approvals = [*self._approvals, name][-MAX_ITEMS:]
        self.was_sent_back = False
        self.request = ""

    def note(self) -> notes.Note:
        return {
            "version": notes.VERSION,
            "was_sent_back": self.was_sent_back,
            "request": self.request,
            "transcript_read": self.transcript_read,
            "draft": self.draft,
            "approvals": self._approvals,
            "told": self._told,
        }


@contextlib.contextmanager
def opened(event: Event) -> Iterator[Conversation]:
    """Hold the event's conversation against other runs of the hook, and store it before any reply is printed."""
    file = notes.file_for("conversation", event.conversation)
    with notes.locked(file) as is_kept:
        conversation = Conversation(notes.read(file), event.agent, is_kept=is_kept)
        yield conversation
        if is_kept:
            notes.write(file, conversation.note())
