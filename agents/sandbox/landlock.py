"""Linux's Landlock, which holds for code written in C too. See landlock(7)."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
PR_SET_NO_NEW_PRIVS = 38
PATH_RULE, PORT_RULE = 1, 2
EXECUTE, WRITE_FILE, REFER, TRUNCATE = 1 << 0, 1 << 1, 1 << 13, 1 << 14
REMOVE_OR_MAKE = sum(1 << bit for bit in range(4, 13))
CONNECT_TCP = 1 << 1
SCOPE_SOCKETS_AND_SIGNALS = 0b11
NETWORK_ABI = 4


def abi() -> int:
    """The kernel's Landlock version, or 0 where there is none."""
    try:
        return _call(CREATE_RULESET, 0, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


def restrict_this_thread(writable: Iterable[str], ports: Iterable[int]) -> None:
    """From now on this thread, and any that it starts, runs no program and changes no other file."""
    version = abi()
    changing = WRITE_FILE | REMOVE_OR_MAKE | REFER * (version >= 2) | TRUNCATE * (version >= 3)
    handled = (changing | EXECUTE, CONNECT_TCP * (version >= NETWORK_ABI), SCOPE_SOCKETS_AND_SIGNALS * (version >= 6))
    attributes = struct.pack("=3Q", *handled)
    rules = _call(CREATE_RULESET, attributes, len(attributes), 0)
    for path in filter(os.path.exists, writable):
        place = os.open(path, os.O_PATH)
        rights = changing if Path(path).is_dir() else changing & (WRITE_FILE | TRUNCATE)
        _call(ADD_RULE, rules, PATH_RULE, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    for port in ports if version >= NETWORK_ABI else ():
        _call(ADD_RULE, rules, PORT_RULE, struct.pack("=2Q", CONNECT_TCP, port), 0)
    ctypes.CDLL(None).prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call(RESTRICT_SELF, rules, 0)
    os.close(rules)


def _call(*arguments: int | bytes) -> int:
    words = (ctypes.c_long(word) if isinstance(word, int) else word for word in arguments)
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
