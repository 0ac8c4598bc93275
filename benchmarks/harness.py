"""Whole processes, timed from outside."""

import json
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
COMMAND = [str(Path(sys.executable).with_name("secondchair"))]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    """Of the process and its children."""
    megabytes: float
    """The peak of the sum over the process and its children."""
    output: str

    @property
    def json(self):
        return json.loads(self.output)


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(command, folder, watch_memory=False):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, cpu_before, peak = time.perf_counter(), children_cpu(), 0
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_info().rss for p in (top, *top.children(recursive=True))))
            time.sleep(0.1)
        code = process.wait()
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        assert code in (0, 3, 4), errors.read()
        return Run(seconds, children_cpu() - cpu_before, peak / 2**20, output.read())


def secondchair(folder, words, **options):
    return timed([*COMMAND, *words.split()], folder, **options)


@contextmanager
def endpoint(*options):
    command = [sys.executable, HERE / "endpoint.py", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{server.stdout.readline().strip()}/v1"
        finally:
            server.terminate()


@contextmanager
def served(command, folder):
    """Yields the address that it prints."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if word.startswith("http"))
        finally:
            server.terminate()


def counts(url):
    with urllib.request.urlopen(url) as response:
        return json.load(response)
