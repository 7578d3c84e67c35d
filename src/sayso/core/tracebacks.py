"""Where an error came from, without its message or any variable, which may hold a user's words or a secret."""

import traceback
from pathlib import PurePath

_MOST_CAUSES = 5
_FOLDERS_SHOWN = 3


def frames_of(error: BaseException) -> tuple[str, ...]:
    """The frames, outermost first, and then the type. After them come those of each error that led to this one."""
    lines: list[str] = []
    link: BaseException | None = error
    for _ in range(_MOST_CAUSES):
        if link is None:
            break
        for frame, line in traceback.walk_tb(link.__traceback__):
            file = "/".join(PurePath(frame.f_code.co_filename).parts[-_FOLDERS_SHOWN:])
            lines.append(f"{file}:{line} in {frame.f_code.co_name}")
        lines.append(type(link).__name__)
        link = link.__cause__ or link.__context__
    return tuple(lines)
