"""Starts the dashboard's server, on loopback only."""

import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from pathlib import Path

from secondchair.errors import SecondchairError

HOST = "127.0.0.1"
USUAL_PORTS = range(8501, 8600)
OPTIONS = {
    "server.address": HOST,
    "server.allowedHosts": [HOST, "localhost"],
    "server.headless": True,
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "logger.hideWelcomeMessage": True,
    "logger.level": "error",
    "global.developmentMode": False,
}


def launch(config: Path, port: int | None, say: Callable[[str], None]) -> None:
    """Serves until the process is stopped."""
    from streamlit import config as streamlit_config
    from streamlit.web import bootstrap

    port = _free_port(port)
    app = str(Path(__file__).resolve().with_name("app.py"))
    options = {name.replace(".", "_"): value for name, value in OPTIONS.items()} | {"server_port": port}
    streamlit_config._main_script_path = app  # where Streamlit's own command tells it to look for the theme
    bootstrap.load_config_options(options)
    threading.Thread(target=_announce, args=(port, say), daemon=True).start()
    bootstrap.run(app, False, [str(config)], options)


def _free_port(asked: int | None) -> int:
    for port in [asked] if asked else USUAL_PORTS:
        try:
            socket.create_server((HOST, port)).close()
        except OSError:
            continue
        return port
    raise SecondchairError(f"Port {asked or USUAL_PORTS.start} is in use. Choose another with --port.")


def _announce(port: int, say: Callable[[str], None]) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                break
        time.sleep(0.1)
    url = f"http://{HOST}:{port}"
    say(f"The dashboard is at {url} (Ctrl-C stops it).")
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if has_screen and sys.stdout.isatty():
        webbrowser.open(url)
