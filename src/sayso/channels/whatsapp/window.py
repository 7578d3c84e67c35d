"""The 24 hours after a user's last message, outside which only a template reaches them."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sayso.store import Store

_LENGTH = timedelta(hours=24) - timedelta(minutes=5)  # short, so that a message does not race the end
_KEPT = timedelta(days=3650)
_HEARD, _CLOSED, _KNOCKED = "whatsapp heard", "whatsapp closed", "whatsapp knocked"


class Window:
    """The window as it was when this was made. Making it and each `note_` method wait for the database.

    Each mark holds the time of the message that it followed, so a newer message clears them all at once.
    """

    def __init__(self, store: Store, clock: Callable[[], datetime], user: str) -> None:
        self._marks = store.secrets_of(user)
        self._clock = clock
        self._heard = int(self._marks.get(_HEARD) or 0)
        self._set = {mark for mark in (_CLOSED, _KNOCKED) if self._marks.get(mark) == str(self._heard)}

    @property
    def is_open(self) -> bool:
        return self._clock().timestamp() - self._heard < _LENGTH.total_seconds() and _CLOSED not in self._set

    @property
    def knocked(self) -> bool:
        """Whether the template has gone since the user last wrote."""
        return _KNOCKED in self._set

    def note_message(self, unix_seconds: int) -> None:
        if (heard := min(unix_seconds, int(self._clock().timestamp()))) > self._heard:
            self._heard = heard
            self._mark(_HEARD)

    def note_closed(self, unix_seconds: int | None = None) -> None:
        """WhatsApp said so at that time, which is old news if the user has written since."""
        if unix_seconds is None or unix_seconds >= self._heard:
            self._mark(_CLOSED)

    def note_knock(self) -> None:
        self._mark(_KNOCKED)

    def _mark(self, mark: str) -> None:
        self._marks.put(mark, str(self._heard), self._clock() + _KEPT)
