"""What one record's own files say, before it is set against the others. The cache stores these."""

import json
from typing import NamedTuple

from gstack.records.record import Reference, Relation, Status, Unreadable


class Facts(NamedTuple):
    title: str = ""
    date: str = ""
    status: Status = Status.UNKNOWN
    format: str = ""
    files: tuple[str, ...] = ()  # Those that may be shown. None, if the lead is private or cannot be read
    affects: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    aliases: tuple[str, ...] = ()  # Ids and labels by which others may refer to it
    feature: str = ""
    skill: str = ""
    verdict: str = ""
    has_proof: bool = False  # Whether it states a status that we know, or has the sections of a decision
    has_shape: bool = False  # Whether it has any field or section of a decision, which a guide lacks
    is_template: bool = False
    skimmed: bool = False  # Only searched for a status, and found to have none
    private_files: tuple[str, ...] = ()
    problems: tuple[Unreadable, ...] = ()
    doubts: tuple[str, ...] = ()  # For each file in which bytes were read as U+FFFD, where and why

    def to_json(self) -> str:
        return json.dumps(self)

    @staticmethod
    def from_json(text: str) -> "Facts":
        stored = Facts(*json.loads(text))
        return stored._replace(
            status=Status(stored.status),
            files=tuple(stored.files),
            affects=tuple(stored.affects),
            references=tuple(Reference(Relation(row[0]), *row[1:]) for row in stored.references),
            aliases=tuple(stored.aliases),
            private_files=tuple(stored.private_files),
            problems=tuple(Unreadable(*row) for row in stored.problems),
            doubts=tuple(stored.doubts),
        )
