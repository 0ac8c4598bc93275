"""Puts the wall up, before any of the team's code is imported."""

import _posixsubprocess
import os
import platform
import socket
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from secondchair.agents.wall import landlock, threads
from secondchair.agents.wall.access import block
from secondchair.agents.wall.files import SINKS, FileGuard, Places
from secondchair.agents.wall.network import NetworkGuard
from secondchair.agents.wall.sqlite import SqliteGuard
from secondchair.agents.worker import Assignment
from secondchair.config.teams import PythonTeam
from secondchair.config.tools import Address, Lookup, address
from secondchair.text import shorten

PROCESS_EVENTS = (
    *("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty"),
    *("os.startfile", "pty.spawn", "webbrowser.open"),
)
OTHER_EVENTS = {"os.kill": "signal a process", "os.killpg": "signal a process", "syslog.syslog": "write to syslog"}


def raise_wall(assignment: Assignment, on_read: Callable[[str], None]) -> NetworkGuard:
    """Call it on the thread that will run the team. The worker's own temporary folder is its scratch."""
    blueprint = assignment.blueprint
    own = blueprint.team.writable if isinstance(blueprint.team, PythonTeam) else ()
    writable = Places([tempfile.gettempdir(), *(blueprint.folder / Path(path).expanduser() for path in own)])
    for path in map(Path, writable.paths):
        if not path.exists():  # Landlock can allow only what is there
            (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)
            path.touch()
    files = FileGuard(writable, Places(assignment.hidden), Places(assignment.history_files), on_read)
    lookups = [tool for tool in blueprint.tools.values() if isinstance(tool, Lookup)]
    hosts = [address(host) for tool in lookups for host in tool.hosts]
    models = [address(model.url) for model in blueprint.models.values()]
    network, databases = NetworkGuard(models, hosts), SqliteGuard(files)
    checks = files.checks | network.checks | databases.checks
    checks |= dict.fromkeys(PROCESS_EVENTS, _no_process) | dict.fromkeys(OTHER_EVENTS, _never)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if check := checks.get(event):
            check(event, arguments)

    platform.platform()  # model libraries call it, and its first call runs `uname`
    sys.dont_write_bytecode = True
    socket.getaddrinfo = network.getaddrinfo
    sqlite3.connect = sqlite3.dbapi2.connect = databases.connect
    vars(_posixsubprocess)["fork_exec"] = lambda *arguments: _no_process("", arguments)  # multiprocessing's way
    threads.carry_context_into_threads()
    if landlock.abi() >= landlock.NETWORK_ABI:
        threads.connect_through_doorkeepers()
    if landlock.abi():
        landlock.restrict_this_thread([*writable.paths, *SINKS], _ports([*hosts, *models]))
    sys.addaudithook(hook)
    return network


def _ports(addresses: list[Address]) -> set[int]:
    return {port or 443 for _, port in addresses}


def _no_process(event: str, arguments: tuple[Any, ...]) -> NoReturn:
    """Only the program is named: its arguments may hold a key."""
    program = arguments[0] if arguments else ""
    words = os.fsdecode(program).split() if isinstance(program, str | bytes | Path) else []
    raise block(f"start a process{f' ({shorten(words[0])})' if words else ''}")


def _never(event: str, arguments: tuple[Any, ...]) -> NoReturn:
    raise block(OTHER_EVENTS[event])
