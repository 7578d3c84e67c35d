"""Where an error came from, without its message or any variable, which may hold a user's words or a secret."""

import traceback
from pathlib import PurePath

_MOST_CAUSES = 5
_FOLDERS_SHOWN = 3


def without_values(error: BaseException, causes: int = _MOST_CAUSES) -> BaseException:
    """A stand-in with the error's name and frames alone. Pass it as `exc_info`, so that any log handler is safe."""
    blank: BaseException = type(type(error).__name__, (Exception,), {"__module__": "builtins"})()
    if causes and (cause := error.__cause__ or error.__context__):
        blank.__cause__ = without_values(cause, causes - 1)
    return blank.with_traceback(error.__traceback__)


def frames_of(error: BaseException) -> tuple[str, ...]:
    """The frames, outermost first, and then the type. After them come those of each error that led to this one."""
    lines: list[str] = []
    link: BaseException | None = without_values(error)
    while link:
        for frame, line in traceback.walk_tb(link.__traceback__):
            file = "/".join(PurePath(frame.f_code.co_filename).parts[-_FOLDERS_SHOWN:])
            lines.append(f"{file}:{line} in {frame.f_code.co_name}")
        lines.append(type(link).__name__)
        link = link.__cause__
    return tuple(lines)
