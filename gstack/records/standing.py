"""The status that a record gives itself, wherever it shows: a field, a banner, a tag, its title or its folder."""

import re

from gstack.records import dates, fields, names, statuses
from gstack.records.fields import Field
from gstack.records.finding import Candidate
from gstack.records.outline import Block, Kind
from gstack.records.record import Reference, Relation, Status

_ARCHIVES = ("archive", "archived", "archives", "attic")
# Folders that outrank a "Draft". An archive does not, since drafts that came to nothing go there too.
_DECIDED = ("accepted", "approved", "done", "completed", "implemented", "shipped")
# As a folder's name, these status words only say what kind of file it holds.
_KINDS_OF_FOLDER = ("rfc", "proposal", "review", "planning", "discussion", "active", "open")
_SUCCESSOR_FIELD = re.compile(r"\W*(?:super[sc]ee?ded|replaced|deprecated)(?:[ -]by)?[*_ ]*:", re.I)


def stated(header: list[Field]) -> Status:
    """Return what the status fields say. The first one counts, unless another tells of an ending."""
    return _weightiest(
        [statuses.of_field(field.value) for field in header if field.key in fields.STATUS_KEYS]
    )


def of(
    candidate: Candidate,
    blocks: list[Block],
    header: list[Field],
    references: list[Reference],
    in_title: Status,
) -> Status:
    """Return the record's own status. An ending counts wherever it shows, since the old word is often left."""
    said = stated(header)
    if said is Status.UNKNOWN and re.match(r"\W*archived\b", fields.value(header, "status"), re.I):
        said = _of_archived(candidate)
    if said is Status.UNKNOWN and (verdict := fields.value(header, "verdict")):
        said = statuses.of_verdict(verdict)
    by_place = _by_place(candidate)
    if said is Status.PROPOSED and names.stem(candidate.folder) in _DECIDED:
        said = by_place  # Moving the file was the decision, and the template's "Draft" stayed
    signs = [said, in_title, *_in_banners(blocks), *_in_other_fields(header), by_place]
    if any(reference.relation is Relation.REPLACED_BY for reference in references):
        signs.append(Status.SUPERSEDED)
    status = _weightiest(signs)
    if candidate.format.status_by_place and not status.dead:
        return candidate.format.status
    if status is not Status.UNKNOWN:
        return status
    if is_merged_rfc(header) and not fields.value(header, "status"):
        return Status.ACCEPTED
    return candidate.format.status


def is_merged_rfc(header: list[Field]) -> bool:
    """Return whether the header is that of Rust's RFCs, which are merged only once they are accepted."""
    keys = {field.key for field in header}
    return "startdate" in keys and bool(keys & {"featurename", "rfcpr"})


def _weightiest(signs: list[Status]) -> Status:
    dead = [status for status in signs if status.dead]
    known = [status for status in signs if status is not Status.UNKNOWN]
    return next(iter(dead + known), Status.UNKNOWN)


def _in_banners(blocks: list[Block]) -> list[Status]:
    found = []
    for block in fields.head(blocks):
        is_title = block.kind is Kind.HEADING and block.level == 1
        may_be_banner = block.kind in (Kind.PARAGRAPH, Kind.HTML, Kind.HEADING) and not is_title
        if block.quoted or (may_be_banner and not _SUCCESSOR_FIELD.match(block.text)):
            found.append(statuses.of_banner(block.text, stands_out=block.quoted))
    return found


def _in_other_fields(header: list[Field]) -> list[Status]:
    """Return the endings in tags, and in fields such as `deprecated: true` or `Withdrawn: 2024-03-09`."""
    words = []
    for field in header:
        if field.key in ("tags", "labels"):
            words += re.split(r"[,\n]", field.value)
        elif statuses.of_word(field.key).dead and (
            field.value.lower() == "true" or dates.first_day(field.value)
        ):
            words.append(field.key)
    return [status for status in map(statuses.of_word, words) if status.dead]


def _of_archived(candidate: Candidate) -> Status:
    return Status.RETIRED if candidate.format.archive_is_dead else Status.ACCEPTED


def _by_place(candidate: Candidate) -> Status:
    if candidate.format.status_by_place:
        return Status.UNKNOWN
    if suffix := re.search(r"(?<=[-_.])super[sc]eded$|(?<=\.)(?:deprecated|rejected)$", candidate.name):
        return statuses.of_word(suffix[0])
    folder = names.stem(re.sub(r"(?<=/)[\d-]+/$", "", candidate.folder)).lstrip("_.")  # Past `2024/`
    folder = re.sub(
        r"[-_](?:adrs?|decisions|rfcs|proposals)$|^(?:adrs?|decisions|rfcs|proposals)[-_]", "", folder
    )
    if folder in _ARCHIVES:
        return _of_archived(candidate)
    word = folder.removesuffix("s")
    if word in _KINDS_OF_FOLDER:
        return Status.UNKNOWN
    return statuses.of_word(word)
