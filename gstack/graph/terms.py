"""The fixed sets of words in Agent Graph's documents. Messages offer the choices in this order."""

from enum import StrEnum


class Release(StrEnum):
    """A series of Agent Graph versions that share one format. An earlier one compares as less."""

    V0_1 = "0.1"
    V0_2 = "0.2"
    V0_3 = "0.3"


class NodeKind(StrEnum):
    ACTION = "action"
    GATE = "gate"
    SUBGRAPH = "subgraph"
    TERMINAL = "terminal"


class EdgeKind(StrEnum):
    FLOW = "flow"
    CONSUMES = "consumes"
    REQUIRES = "requires"
    GATED_BY = "gatedBy"
    REPEAT = "repeat"


class Join(StrEnum):
    """How many of the edges into a node must hold before it is reached."""

    ALL = "all"
    ANY = "any"


class Outcome(StrEnum):
    COMPLETED = "completed"
    PARTIAL = "partial"
    FAILED = "failed"
    UNVERIFIED = "unverified"
    SKIPPED = "skipped"
    PENDING = "pending"
    BLOCKED = "blocked"
    WAITING_USER = "waiting-user"


class Effect(StrEnum):
    """What an Action may change."""

    READ = "read"
    WRITE = "write"
    EXTERNAL = "external"


class Runner(StrEnum):
    """What carries out an Action."""

    COMMAND = "command"
    SCRIPT = "script"
    AGENT = "agent"
    HOST = "host"


class Runtime(StrEnum):
    """What runs a script. `shell` always means `sh`."""

    NODE = "node"
    BUN = "bun"
    PYTHON = "python"
    SHELL = "shell"


class CodeKind(StrEnum):
    """What a code in a Provider's catalog explains."""

    ROUTE_REASON = "route-reason"
    DIAGNOSTIC = "diagnostic"
