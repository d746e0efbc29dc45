"""Why a brain did not do what was asked. The outbox turns on these.

BrainError
  Throttled, Locked, TimedOut, Unavailable    worth trying later
    Unavailable > Garbled                     no usable reply: a write may have happened
  Rejected                                    will not work until something is changed
    Rejected > Unsupported                    this route or credential lacks the operation
  Conflict                                    the page changed since it was read
    Conflict > FileChanged                    in its source's folder
"""

from gstack.errors import GstackError
from gstack.states import Reason


class BrainError(GstackError):
    exit_status = 4
    reason = Reason.UNAVAILABLE
    retry_after = 0.0


class Throttled(BrainError):
    reason = Reason.THROTTLED

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Locked(BrainError):
    reason = Reason.LOCKED


class TimedOut(BrainError):
    reason = Reason.TIMEOUT

    def __init__(self, message: str = "gbrain did not answer in time; a longer --timeout may help.") -> None:
        super().__init__(message)


class Unavailable(BrainError):
    pass


class Garbled(Unavailable):
    pass


class Rejected(BrainError):
    reason = Reason.REJECTED


class Unsupported(Rejected):
    pass


class Conflict(BrainError):
    pass


class FileChanged(Conflict):
    pass
