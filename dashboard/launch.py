"""Starts the dashboard's server: on loopback, unless people must sign in."""

import gc
import os
import socket
import sys
import threading
import time
import webbrowser
from contextlib import redirect_stdout, suppress
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from typing import TextIO

lazy from streamlit import config as streamlit_config
lazy from streamlit.web import bootstrap

from secondchair.config.models import is_loopback
from secondchair.dashboard.settings import remember
from secondchair.errors import ConfigError, SecondchairError
from secondchair.project import Project

USUAL_PORTS = range(8501, 8600)
OPTIONS: dict[str, object] = {
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.headless": True,
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "global.developmentMode": False,
}


def launch(project: Project, address: str | None, port: int | None) -> None:
    """Serves until the process is stopped."""
    settings, config = project.config.dashboard, project.config.paths.config
    address = address or settings.address
    if (settings.hosts or not is_loopback(address)) and not settings.has_sign_in:
        raise ConfigError(
            "Reached from other machines, the dashboard would show tickets to anyone and let them approve. Under "
            "[dashboard], list the approvers, and set login = true or a trusted proxy's user_header."
        )
    secrets = config.parent / ".streamlit" / "secrets.toml"
    if settings.login and not (secrets.is_file() and find_spec("authlib")):
        raise ConfigError(f"dashboard.login needs the login extra, and your provider's [auth] table in {secrets}.")

    port = _free_port(address, port)
    app = str(Path(__file__).resolve().parent / "app" / "script.py")
    own: dict[str, object] = {"server.port": port, "server.address": address, "secrets.files": [str(secrets)]}
    own["server.allowedHosts"] = ["127.0.0.1", "localhost", address, *settings.hosts]
    options = {name.replace(".", "_"): value for name, value in (OPTIONS | own).items()}
    os.environ["FORWARDED_ALLOW_IPS"] = ""  # the peer's own address tells whether it is the proxy
    streamlit_config._main_script_path = app  # where Streamlit's own command tells it to look for the theme
    bootstrap.load_config_options(options)
    remember(project.config)
    _warm_up()
    threading.Thread(target=_announce, args=(address, port, sys.stdout), daemon=True).start()
    with redirect_stdout(StringIO()):  # Streamlit prints as it stops, and does not stop if that fails
        bootstrap.run(app, False, [str(config), address], options)


def _warm_up() -> None:
    """These take over a second to load, which would fall on the first page."""
    for module in ("secondchair.dashboard.navigation", "scipy.special", "pandas", "pyarrow"):
        import_module(module)
    gc.freeze()  # Streamlit collects after every page


def _free_port(address: str, asked: int | None) -> int:
    for port in [asked] if asked else USUAL_PORTS:
        try:
            socket.create_server((address, port)).close()
        except OSError:
            continue
        return port
    raise SecondchairError(f"Port {asked or USUAL_PORTS.start} of {address} is not free. Choose another with --port.")


def _announce(address: str, port: int, output: TextIO) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((address, port)) == 0:
                break
        time.sleep(0.1)
    url = f"http://{address}:{port}"
    with suppress(OSError):
        print(f"The dashboard is at {url} (Ctrl-C stops it).", file=output, flush=True)
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if has_screen and output.isatty():
        webbrowser.open(url)
