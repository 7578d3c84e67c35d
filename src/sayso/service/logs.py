"""The operator's log of the server, one JSON object a line. It says what kind of thing happened, and quotes nobody."""

import json
import logging
from datetime import UTC, datetime

from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.tracebacks import frames_of

_LEVELS: dict[type[facts.Fact], int] = {
    **dict.fromkeys((facts.Joined, facts.Attached, facts.TurnEnded, facts.Claimed, facts.Succeeded), logging.INFO),
    **dict.fromkeys((facts.Refused, facts.Rejected, facts.Tracked, facts.Ended), logging.INFO),
    **dict.fromkeys((facts.Lost, facts.WentSilent, facts.FellBehind, facts.Missed), logging.WARNING),
    **dict.fromkeys((facts.NotTold, facts.ModelFailed), logging.WARNING),
    facts.Faulted: logging.ERROR,
}

logger = logging.getLogger(__name__)


def log_entries(user: str, entries: list[Entry]) -> None:
    """Log a line for each entry that operators care about. Its `seq` finds the whole entry in `sayso log export`."""
    for entry in entries:
        if level := _LEVELS.get(type(entry.fact)):
            about = {"user": user, "plan": entry.fact.about(), "seq": entry.seq}
            logger.log(level, entry.fact.kind, extra={"about": about})


class JsonLines(logging.Formatter):
    """A formatter that writes each record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {
            "at": at,
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "about", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):  # never its message, which may quote anything
            line |= {"error": type(error).__name__, "frames": frames_of(error)}
        return json.dumps({name: value for name, value in line.items() if value is not None})


def to_stderr() -> None:
    """Send Sayso's log and the HTTP server's errors to stderr, as JSON lines.

    Other libraries' logs are left out, since they may hold URLs, and with them tokens.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    for name, level in (("sayso", logging.INFO), ("uvicorn.error", logging.ERROR)):
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).setLevel(level)
