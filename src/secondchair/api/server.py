"""Runs the service until it is told to stop."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import nullcontext

import uvicorn

from secondchair.api.app import Service, create_app
from secondchair.config import Config
from secondchair.errors import ConfigError, SecondchairError
lazy from secondchair.rollout.live import Live

TOKEN_VARIABLE = "SECONDCHAIR_API_TOKEN"
SHORTEST_TOKEN = 8


def serve_api(
    config: Config, team: str | None, address: tuple[str, int], say: Callable[[str], None], *, route_only: bool
) -> None:
    """On SIGTERM or Ctrl-C it takes no more requests, and finishes those that it has."""
    if len(token := os.environ.get(TOKEN_VARIABLE, "").strip()) < SHORTEST_TOKEN:
        raise ConfigError(
            f"Put a token of at least {SHORTEST_TOKEN} characters in {TOKEN_VARIABLE}, which callers must then send. "
            "`openssl rand -hex 32` makes one."
        )
    with nullcontext() if route_only else Live(config, team) as live:
        app = create_app(Service(config, live), token)
        host, port = address
        try:
            listener = socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise SecondchairError(
                f"It cannot listen on {host}, port {port}: {error.strerror}. Use another --port or --address."
            ) from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(
            uvicorn.Config(
                app, log_level="warning", access_log=False, lifespan="off", server_header=False, proxy_headers=False
            )
        )
        for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again once it has stopped
            signal.signal(stop, server.handle_exit)
        shown = f"[{host}]" if ":" in host else host
        say(f"The API is at http://{shown}:{listener.getsockname()[1]} (Ctrl-C stops it).")
        server.run([listener])
