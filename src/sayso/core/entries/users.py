"""Entries for what operators and users do to an account."""

from sayso.core.entries.base import Actor, Fact
from sayso.core.rules import Cap


class UserCreated(Fact):
    kind = "user.created"
    actor = Actor.OPERATOR
    zone: str


class UserErased(Fact):
    """The user was erased. This is the last entry under their key, which is then destroyed."""

    kind = "user.erased"
    actor = Actor.OPERATOR


class Restored(Fact):
    """The log was restored from a backup that ended just before this."""

    kind = "log.restored"
    actor = Actor.OPERATOR


class Admitted(Fact):
    """The operator invited the user, or shut them out."""

    kind = "user.admitted"
    actor = Actor.OPERATOR
    welcome: bool


class Joined(Fact):
    """An invitation was spent."""

    kind = "user.joined"
    actor = Actor.USER
    channel: str


class HostConnected(Fact):
    """The user allowed a host to connect, or that connection was ended. Its tokens are never in the log."""

    kind = "host.connected"
    actor = Actor.USER
    connection: str
    name: str
    """What the host calls itself."""
    site: str
    ended: str | None = None
    """Why it was ended, if it was."""


class LimitSet(Fact):
    """The operator set or removed the user's spending limit."""

    kind = "user.limited"
    actor = Actor.OPERATOR
    limit: Cap | None


class MemoryOffered(Fact):
    kind = "memory.offered"


class Linked(Fact):
    """The user's own account at a provider was linked, or unlinked. Its tokens are never in the log."""

    kind = "account.linked"
    actor = Actor.USER
    account: str
    """The provider, its mode, and the operator's account there."""
    linked: bool = True


class SecretSet(Fact):
    """The user put a secret of their own in their vault, or dropped it. The secret is never in the log."""

    kind = "secret.set"
    actor = Actor.USER
    name: str
    """Its name in the vault."""
    kept: bool
