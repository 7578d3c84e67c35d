"""`sayso serve` and `sayso sandbox serve`."""

import asyncio
import os
import signal
import socket
import sqlite3
from pathlib import Path
from types import FrameType

import uvicorn
from starlette.applications import Starlette

from sayso import sandbox
from sayso.cli.environment import address_file, read_settings
from sayso.cli.process import DEFAULT_USER, CommandError, collect_garbage_seldom, stop_in_any_case
from sayso.service import logs
from sayso.service.channels import services_for
from sayso.service.first_run import first_run_link
from sayso.service.runner import runner_for
from sayso.service.server import create_server
from sayso.service.settings import Settings
from sayso.service.wiring import open_app
from sayso.store import using_folder

_LOOPBACK = "127.0.0.1"  # the control routes have no authentication
_ANSWERING_SECONDS = 5
_SHUTDOWN_SECONDS = 1  # an answer held by a fault is not worth waiting for


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        stop_in_any_case()
        super().handle_exit(sig, frame)


def serve(host: str, port: int) -> None:
    settings = read_settings()
    logs.to_stderr()
    with _listening_on(host, port) as listener:
        asyncio.run(_serve(settings, listener))


async def _serve(settings: Settings, listener: socket.socket) -> None:
    async with open_app(settings) as app:
        runner, services = runner_for(app, settings), services_for(app, settings)
        config = uvicorn.Config(
            create_server(app, runner, services, lambda: server.should_exit),
            log_config=None,
            access_log=False,  # an invitation or a calendar feed has its secret in its path
            timeout_graceful_shutdown=_ANSWERING_SECONDS,
        )
        server: _Server = _Server(config)
        # uvicorn raises the signal again once it has stopped, which must not cut the runner's shutdown short.
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, server.handle_exit)
        async with runner.running([service.courier for service in services if service.courier]):
            url = _url_of(listener)
            address_file(settings).write_text(settings.public_url or _for_a_browser(url), encoding="utf-8")
            lines = [f"Sayso is at {url} until you press Ctrl-C."]
            if link := await app.store.write(
                DEFAULT_USER, first_run_link, app.deps, DEFAULT_USER, settings.new_users_zone, _for_a_browser(url)
            ):
                lines.append(f"To sign in as {DEFAULT_USER}, open this link, which works once: {link}")
            print("\n".join(lines), flush=True)
            collect_garbage_seldom()
            await server.serve([listener])


def serve_sandbox(port: int) -> None:
    home = read_settings().home
    with _listening_on(_LOOPBACK, port) as listener:
        config = uvicorn.Config(_sandbox_in(home), log_config=None, timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        server = uvicorn.Server(config)
        signal.signal(signal.SIGTERM, server.handle_exit)  # uvicorn sets this too, but only after the address is out
        url = _url_of(listener)
        print(f"The sandbox is at {url} until you press Ctrl-C. To use it: export SAYSO_SANDBOX_URL={url}", flush=True)
        server.run([listener])


def _url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _for_a_browser(url: str) -> str:
    """Browsers refuse the address that stands for every interface."""
    return url.replace("//0.0.0.0:", f"//{_LOOPBACK}:").replace("//[::]:", "//[::1]:")


def _listening_on(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no such address"
        raise CommandError(
            f"Cannot listen on {host[:60]}, port {port} ({cause}): choose another with --port."
        ) from None
    # Connections inherit this. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _sandbox_in(home: Path) -> Starlette:
    try:
        with using_folder(home):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            return sandbox.create_app(home / "sandbox.db")
    except sqlite3.Error as error:
        raise CommandError(f"Cannot use {home / 'sandbox.db'}: {error}.") from None
