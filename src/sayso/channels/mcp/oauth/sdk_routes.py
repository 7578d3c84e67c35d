"""The SDK's OAuth routes. Two are amended so that each answer to a host names its issuer (RFC 9207)."""

from functools import partial

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import (
    AUTHORIZATION_PATH,
    build_metadata,
    cors_middleware,
    create_auth_routes,
    create_protected_resource_routes,
)
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import request_response
from starlette.types import ASGIApp

from sayso.channels.mcp import addresses
from sayso.channels.mcp.oauth import consent
from sayso.channels.mcp.oauth.provider import Provider

_OPTIONS = ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True)


def app_at(path: str, provider: Provider) -> ASGIApp:
    issuer, resource = provider.issuer, AnyHttpUrl(addresses.resource_at(provider.site))
    if path == AUTHORIZATION_PATH:
        return request_response(partial(_authorize, provider))
    if path == addresses.SERVER_METADATA:
        metadata = build_metadata(issuer, None, *_OPTIONS)
        metadata.authorization_response_iss_parameter_supported = True
        return cors_middleware(MetadataHandler(metadata).handle, ["GET", "OPTIONS"])
    routes = create_protected_resource_routes(resource, [issuer], resource_name="Sayso")
    routes += create_auth_routes(provider, issuer, None, *_OPTIONS)
    return next(route.app for route in routes if route.path == path)


async def _authorize(provider: Provider, request: Request) -> Response:
    response = await AuthorizationHandler(provider).handle(request)
    location = response.headers.get("location")
    if location and not location.startswith(f"{provider.site}{consent.PATH}?"):  # it is an error, for the host
        response.headers["location"] = construct_redirect_uri(location, iss=str(provider.issuer))
    return response
