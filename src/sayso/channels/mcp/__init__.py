"""Sayso's tools for another assistant, whose model does the reasoning. Only the user can confirm, and not from here."""

from collections.abc import Sequence

from starlette.routing import Route

from sayso.agent.reasoner import Tool
from sayso.channels.mcp.endpoint import Endpoint
from sayso.channels.mcp.oauth.routes import routes
from sayso.channels.mcp.tokens import issue_token
from sayso.channels.serving import Service
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

__all__ = ["issue_token", "service"]


def service(deps: Deps, store: AsyncStore, tools: Sequence[Tool]) -> Service:
    return Service(routes=[Route("/mcp", Endpoint(deps, store, tools), methods=["POST"]), *routes(deps, store)])
