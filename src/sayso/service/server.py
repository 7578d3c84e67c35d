"""What `sayso serve` answers over HTTP: its health, its metrics, providers' webhooks and sign-ins, and each channel."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import quote

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from sayso.channels.bodies import BodyError, read_body
from sayso.channels.serving import Service
from sayso.kit import ForgedError
from sayso.scaffold.inbound import webhooks
from sayso.scaffold.turns import account_linking
from sayso.service import logs
from sayso.service.metrics import Metrics
from sayso.service.runner import Runner
from sayso.service.wiring import App
from sayso.store import StoreError

_LONGEST_CODE = 2048
_HEALTH_SECONDS = 3
_UNAVAILABLE = {"status": "the database cannot be used"}
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def create_server(
    app: App, runner: Runner, services: Sequence[Service] = (), is_stopping: Callable[[], bool] = lambda: False
) -> Starlette:
    """Build the HTTP server. Streams end once `is_stopping`, as the server waits for every open answer."""
    deps, store = app.deps, app.store
    registry = CollectorRegistry(auto_describe=False)
    registry.register(measured := Metrics(deps, store.blocking, runner))
    store.blocking.listeners += (measured.observe, logs.log_entries)
    ProcessCollector(registry=registry)

    async def health(_: Request) -> Response:
        if not await store.answers_within(_HEALTH_SECONDS):
            return JSONResponse(_UNAVAILABLE, 503)
        if runner.is_stalled or store.is_locked_out:
            return JSONResponse({"status": "stalled"}, 503)
        return JSONResponse({"status": "ok", "owns_the_work": runner.owns_the_work})

    async def metrics(_: Request) -> Response:
        return Response(await store.read(lambda _: generate_latest(registry)), media_type=CONTENT_TYPE_LATEST)

    async def webhook(request: Request) -> Response:
        try:
            await webhooks.receive(
                store, deps, request.path_params["provider"], request.headers, await read_body(request)
            )
        except webhooks.NoWebhookError:
            return PlainTextResponse("No provider of that name has a webhook_secret here.", 404)
        except ForgedError:
            return PlainTextResponse("The signature does not hold.", 401)
        except ValueError:
            return PlainTextResponse("The body is not an event that can be read.", 400)
        return Response()

    async def signed_in(request: Request) -> Response:
        name, state, code = request.path_params["provider"], *map(request.query_params.get, ("state", "code"))
        if not (state and code and len(code) <= _LONGEST_CODE):
            return PlainTextResponse("The sign-in was not completed, so nothing is linked.", 400, _PRIVATE)
        if "issuer" in request.path_params:  # a tool server's client checks the whole address, and not only the code
            code = f"{deps.public_url}/link/{name}/{quote(request.path_params['issuer'])}?{request.url.query}"
        if (short := await store.write("the sign-ins", account_linking.come_back, deps, name, state, code)) is None:
            return PlainTextResponse("This link has expired or been used. Ask Sayso for another.", 400, _PRIVATE)
        warning = "If you did not ask Sayso for this yourself, close this page and give the code to nobody."
        return PlainTextResponse(f"To finish, send Sayso this:\n\n/link {short}\n\n{warning}", headers=_PRIVATE)

    routes: list[BaseRoute] = [
        Route("/healthz", health),
        Route("/metrics", metrics),
        Route("/webhooks/{provider}", webhook, methods=["POST"]),
        Route("/link/{provider}", signed_in),
        Route("/link/{provider}/{issuer}", signed_in),
    ]
    routes += (route for service in services for route in service.routes)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for service in services:
                await stack.enter_async_context(service.running())
            yield

    server = Starlette(
        routes=routes, lifespan=lifespan, exception_handlers={StoreError: _unavailable, BodyError: _refused}
    )
    server.state.is_stopping = is_stopping
    return server


async def _unavailable(_: Request, _error: Exception) -> Response:
    return JSONResponse(_UNAVAILABLE, 503)


async def _refused(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), error.status if isinstance(error, BodyError) else 400)
