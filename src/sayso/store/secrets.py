"""Providers' tokens, encrypted under the master key. They are never in the log."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Engine, bindparam, select

from sayso.store.database import transaction
from sayso.store.keys import Key
from sayso.store.tables import secrets

_NAMED = secrets.c.name == bindparam("secret")
_GET = select(secrets.c.body).where(_NAMED, secrets.c.expires_at > bindparam("now"))


class Secrets:
    def __init__(self, engine: Engine, master: Key, clock: Callable[[], datetime]) -> None:
        self._engine = engine
        self._master = master
        self._clock = clock

    def get(self, name: str) -> str | None:
        with transaction(self._engine) as connection:
            sealed = connection.scalar(_GET, {"secret": name, "now": self._clock()})
        return self._master.open(sealed, f"the token {name}").decode() if sealed else None

    def put(self, name: str, secret: str, expires_at: datetime) -> None:
        sealed = self._master.seal(secret.encode(), f"the token {name}")
        with transaction(self._engine, writing=True) as connection:
            connection.execute(secrets.delete().where(_NAMED), {"secret": name})
            connection.execute(secrets.insert(), {"name": name, "body": sealed, "expires_at": expires_at})
