"""Tools on other people's servers: what the operator has said of each, and how the scaffold reaches them."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Protocol

from pydantic import JsonValue

from sayso.kit import Frozen, TextField

DOMAIN_PREFIX = "tool:"
SEPARATOR = "__"
"""Between a server's name and its tool's."""
USE_TOOL = "use_tool"
CALL = "CALL"
"""What the log has in place of an HTTP method."""
RESULT = "result"
"""The key in a booking's `private` of all that its call returned."""
TOOL = TextField(name="tool", label="Tool", question="")
ARGUMENTS = TextField(name="arguments", label="Arguments", question="")
"""The fields of a write. Its arguments are one JSON object."""


class ToolServer(Frozen):
    """One server, as `sayso.toml` describes it. It holds no secret."""

    name: str
    identity: str
    """Changes with its command, address or plain settings, so that a card never goes to another of the same name."""
    users: tuple[str, ...]
    """User names, or "*" for everyone."""
    read_only: tuple[str, ...] = ()
    """Every other tool is a write, whatever it says of itself."""
    free: tuple[str, ...] = ()
    """The writes that cost nothing."""
    errors_are_refusals: bool = False
    timeout: timedelta = timedelta(seconds=60)
    is_linkable: bool = False
    """Whether a user may sign in to it with an account of their own."""

    @property
    def key(self) -> str:
        """Return the prefix that sets this server's tokens and links apart from any other's."""
        return f"{self.name} tools {self.identity} "

    def is_for(self, user: str) -> bool:
        return bool({user, "*"} & set(self.users))


class OutsideTool(Frozen):
    """A tool's definition, as the operator accepted it."""

    name: str
    description: str
    parameters: dict[str, JsonValue]
    """A JSON Schema."""
    digest: str
    """Of the whole definition, annotations included."""


class Returned(Frozen):
    """What a call gave back. It is bounded, valid Unicode, and holds none of the server's credentials."""

    text: str
    is_error: bool = False


class ToolServers(Protocol):
    """The connections to the servers. Errors are the kit's, and a `Refusal` means that no call left."""

    servers: Mapping[str, ToolServer]

    async def names(self, server: str, user: str) -> tuple[str, ...]:
        """Name the accepted tools, or none if the server has never answered. This never waits for the server."""

    async def tools(self, server: str, user: str) -> Mapping[str, OutsideTool | None]:
        """Ask the server for its tools now. One that is new or changed since it was accepted is None: withheld."""

    async def call(self, server: str, user: str, tool: str, arguments: Mapping[str, JsonValue]) -> Returned:
        """Send one call, once. A time-out or a broken stream is a `ProviderError` that is no `Refusal`."""

    async def begin_link(self, server: str, user: str, return_url: str) -> tuple[str, str]:
        """Return where the user signs in, and the state that their browser will bring to a page under `return_url`."""

    async def finish_link(self, server: str, user: str, returned_to: str) -> None:
        """Get the user's tokens, given the whole address that their browser came back to."""

    async def unlink(self, server: str, user: str) -> None:
        """Drop the user's tokens."""


def domain_of(server: str) -> str:
    """Name the domain of a server's writes. Each has its own, so that a call never falls back to another server."""
    return DOMAIN_PREFIX + server


def linkable_for(servers: ToolServers | None, user: str) -> list[ToolServer]:
    """List the servers at which a user may sign in with an account of their own."""
    return [server for server in servers_for(servers, user).values() if server.is_linkable]


def servers_for(servers: ToolServers | None, user: str) -> dict[str, ToolServer]:
    return {name: it for name, it in servers.servers.items() if it.is_for(user)} if servers else {}
