"""The decorators that make a function one of our flows or tasks. Prefect is first imported here."""

import os
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from secondchair.errors import SecondchairError
from secondchair.flows.caller import CALLER
from secondchair.flows.telemetry import do_not_track

with do_not_track():
    import prefect  # eager
    from prefect.cache_policies import NO_CACHE  # eager


class TaskFailed(Exception):
    """All that Prefect is told of a failure. It stores messages, and the real one may quote a ticket."""


def flow[**P, R](name: str, run_name: str | None = None) -> Callable[[Callable[P, R]], prefect.Flow[P, R]]:
    def define(function: Callable[P, R]) -> prefect.Flow[P, R]:
        with do_not_track():
            return prefect.Flow(function, name=name, flow_run_name=run_name, persist_result=False)

    return define


def task[**P, R](name: str) -> Callable[[Callable[P, R]], prefect.Task[P, R]]:
    """A task takes paths, names and options, and returns counts. It is never given a ticket."""

    def define(function: Callable[P, R]) -> prefect.Task[P, R]:
        @wraps(function)
        def guarded(*arguments: P.args, **options: P.kwargs) -> R:
            try:
                return function(*arguments, **options)
            except Exception as error:
                cause = cause_for_logs(error)
                if caller := CALLER.get(None):
                    caller.failure = error
            raise TaskFailed(f"{name} failed: {cause}")  # outside the handler, so that it does not carry the real one

        return prefect.Task(guarded, name=name, cache_policy=NO_CACHE, persist_result=False)

    return define


def cause_for_logs(error: Exception) -> str:
    """Another library's message may hold anything, so only its kind and place are told."""
    if isinstance(error, SecondchairError):
        return error.for_logs + " Run the command by hand to see what was withheld." * (error.for_logs != str(error))
    if isinstance(error, OSError) and error.errno:
        return f"{os.strerror(error.errno)}{f' ({error.filename})' if error.filename else ''}."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}."
