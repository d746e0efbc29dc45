"""Where each format keeps its records. How they spell status and succession is read the same way for all."""

from enum import StrEnum
from typing import NamedTuple

from gstack.records.record import Status


class Proof(StrEnum):
    """What it takes for a file in a format's folder to be a record."""

    PLACE = "place"  # Nothing more
    SHAPE = "shape"  # A number, a status, or a section that gives a decision
    STATUS = "status"  # A status or an ADR's sections, or a number among files that have those


class Format(NamedTuple):
    name: str
    folder: str  # A pattern for a run of folders in lower case, each with its closing slash
    proof: Proof = Proof.PLACE
    leads: tuple[str, ...] = ()  # If given, the matched folder is one record, led by the first that it has
    data_file: str = ""  # Beside the lead, with further header fields
    status: Status = Status.UNKNOWN  # Of a record that states none
    status_by_place: bool = False  # Whether that also outranks what the record states, unless it is dead
    archive_is_dead: bool = False  # An archived decision is over, while an archived plan was carried out
    among_other_pages: bool = (
        False  # Whether guides lie there too, so that a date or one section is too little
    )


_CHANGE = ("proposal.md", "design.md", "tasks.md", "readme.md")
_ADR_FOLDERS = (
    r"(?:\d+[-_])?(?:\.?m?adrs?|[\w.]+[-_]adrs?|adr[-_](?:log|records)"
    r"|(?:[a-z]+[-_ ]){0,2}decisions?[-_ ]?(?:records?|logs?)|(?:[a-z]+[-_ ]?)?decisions)/"
)

OPENSPEC_ARCHIVE = Format(
    "openspec",
    r"openspec/changes/archive/[^/]+/",
    leads=_CHANGE,
    data_file=".openspec.yaml",
    status=Status.ACCEPTED,
    status_by_place=True,
)
OPENSPEC_CHANGE = OPENSPEC_ARCHIVE._replace(
    folder=r"openspec/changes/(?!archive/)[^/]+/", status=Status.PROPOSED
)
OPENSPEC_SPEC = OPENSPEC_ARCHIVE._replace(folder=r"openspec/specs/.+/", leads=("spec.md",), data_file="")
SPEC_KIT = Format("spec-kit", r"specs/\d{3,}-[^/]+/", leads=("spec.md", "plan.md"))
CONSTITUTION = Format("spec-kit", r"\.specify/memory/$", leads=("constitution.md",), status=Status.ACCEPTED)
KIRO = Format(
    "kiro",
    r"\.kiro/specs/(?:[_.]?(?:archived?|done|completed)/)?[^/]+/",
    leads=("requirements.md", "bugfix.md", "design.md", "tasks.md"),
    data_file="spec.json",
)
KEP = Format("kep", r"keps/(?:[^/]+/){0,2}?\d+-[^/]+/", leads=("readme.md",), data_file="kep.yaml")
ADR = Format("adr", _ADR_FOLDERS, Proof.SHAPE, archive_is_dead=True)
LOG4BRAINS = ADR._replace(name="log4brains")
COMPOUND = Format("compound-engineering", r"docs/(?:brainstorms|solutions)/", Proof.SHAPE)
PLAN = Format("plan", r"docs?/plans/")
RFC = Format("rfc", r"(?:rfcs?|rfds?)/", Proof.SHAPE, archive_is_dead=True)
PROPOSAL = Format(
    "proposal",
    r"(?:[a-z]+[-_])?(?:proposals?|enhancements|designs?|design[-_]?docs|plans|specs|keps)/",
    Proof.STATUS,
)
NUMBERED = Format("numbered", "", Proof.STATUS)  # Any other folder of numbered or dated files
# A file without a number outside a log's usual folders. Its text must be that of a decision.
LOOSE = Format("adr", "", Proof.SHAPE, archive_is_dead=True, among_other_pages=True)
LISTED = Format("listed", "")  # By `records` in .gstack.yaml
TYPESCRIPT = Format("gstack-ts", "")

# The first that matches a folder has it.
FORMATS = (
    OPENSPEC_ARCHIVE,
    OPENSPEC_CHANGE,
    OPENSPEC_SPEC,
    KIRO,
    SPEC_KIT,
    CONSTITUTION,
    KEP,
    Format("cursor", r"\.cursor/plans/"),
    Format("superpowers", r"superpowers/(?:specs|plans)/"),
    ADR,
    PLAN,
    COMPOUND,
    RFC,
    Format("pep", r"peps/", Proof.STATUS),
    Format("rfc", r"text/", Proof.STATUS),
    Format("proposal", r"(?:enhancement[-_])?proposals/", Proof.SHAPE),
    PROPOSAL,
)

# What a log is called, in the words of a repository's or folder's name, a README's title or its files' prefix.
LOG_NAMES = (
    (
        r"adrs?$|decisions$|decisions? ?(?:records?|logs?|register)\b|(?:architectur|design|tech)\w* decisions",
        ADR,
    ),
    (
        r"rf[cd]s?$|proposals$|requests? for (?:comments?|discussion)"
        r"|(?:enhancement|improvement|design|change) proposals|design doc(?:ument)?s$",
        RFC,
    ),
)
# Folders that may hold decisions without numbers among other pages.
MAY_HOLD_DECISIONS = (
    r"(?:^|/)(?:(?:[^/]*[-_ ])?(?:architecture|decisions?|adrs?)(?:[-_ ][^/]*)?"
    r"|accepted|approved|proposed|rejected|super[sc]eded|withdrawn)/"
)

# Dated or numbered files here are articles or steps, whatever status they carry. OpenSpec's are loose notes.
NOT_LOGS = (
    r"(?:_?blogs?|_?posts?|_drafts|news|articles|change-?logs?|releases?|release[-_]notes"
    r"|migrations?|tutorials?|lessons|chapters|meetings?|(?:meeting[-_ ]?)?minutes|meeting[-_ ]?notes"
    r"|issues|tasks|todos|tickets|stories|openspec|commands|prompts)/"
)


def has_known_folder(row: Format) -> bool:
    """Return whether pages have this format by their folder, and not by a guess of `evidence`."""
    return bool(row.folder)
