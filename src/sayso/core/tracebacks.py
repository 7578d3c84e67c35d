"""Reports where an error came from, without its message or variables, which may hold a user's words or a secret."""

import traceback
from pathlib import PurePath

_MAX_CAUSES = 5
_PATH_PARTS_SHOWN = 3


def without_values(error: BaseException, causes: int = _MAX_CAUSES) -> BaseException:
    """Copy an error, keeping only its type's name, its frames and its causes.

    Pass the copy as `exc_info`, so that no log handler can print the message.
    """
    blank: BaseException = type(type(error).__name__, (Exception,), {"__module__": "builtins"})()
    if causes and (cause := error.__cause__ or error.__context__):
        blank.__cause__ = without_values(cause, causes - 1)
    return blank.with_traceback(error.__traceback__)


def frames_of(error: BaseException) -> tuple[str, ...]:
    """List an error's frames, outermost first, and then its type. Each error that led to it follows in the same way."""
    lines: list[str] = []
    link: BaseException | None = without_values(error)
    while link:
        for frame, line in traceback.walk_tb(link.__traceback__):
            file = "/".join(PurePath(frame.f_code.co_filename).parts[-_PATH_PARTS_SHOWN:])
            lines.append(f"{file}:{line} in {frame.f_code.co_name}")
        lines.append(type(link).__name__)
        link = link.__cause__
    return tuple(lines)
