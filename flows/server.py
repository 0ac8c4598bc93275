"""Prefect's server, run as `python -m secondchair.flows.server [PORT]`: with no port, a temporary one.

Prefect would start one by itself, but only once it is needed, open to every local user, and
left behind after a kill. This one starts early, takes a password, and ends with its parent.
"""

import gc
import os
import socket
import sys
import threading

lazy import uvicorn
lazy from prefect.server.api.server import create_app


def main() -> None:
    # The port is announced at once: requests wait in the socket's queue until the server is up.
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0))
    print(listener.getsockname()[1], flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def follow_parent() -> None:
        sys.stdin.read()
        os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()
    gc.disable()

    app = create_app(ephemeral=not sys.argv[1:], final=True)
    gc.freeze()
    gc.enable()
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])


if __name__ == "__main__":
    main()
