"""`sayso sandbox serve`."""

import os
import socket
import sqlite3
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from sayso import sandbox
from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.store import using_folder

_LOOPBACK = "127.0.0.1"  # the control routes have no authentication
_SHUTDOWN_SECONDS = 1  # an answer held by a fault is not worth waiting for


def serve_sandbox(port: int) -> None:
    home = read_settings().home
    with _listening_on(port) as listener:
        config = uvicorn.Config(_sandbox_in(home), log_config=None, timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        url = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        print(f"The sandbox is at {url} until you press Ctrl-C. To use it: export SAYSO_SANDBOX_URL={url}", flush=True)
        uvicorn.Server(config).run([listener])


def _listening_on(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise CommandError(f"Cannot listen on port {port} ({cause}): choose another with --port.") from None
    # Connections inherit this. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _sandbox_in(home: Path) -> FastAPI:
    try:
        with using_folder(home):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            return sandbox.create_app(home / "sandbox.db")
    except sqlite3.Error as error:
        raise CommandError(f"Cannot use {home / 'sandbox.db'}: {error}.") from None
