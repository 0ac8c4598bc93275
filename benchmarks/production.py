"""What production waits for, from Python."""

import statistics
import time
import timeit
from concurrent.futures import ThreadPoolExecutor

from harness import endpoint, secondchair
from projects import Shape, project

from secondchair import Gate, Live


def production():
    with endpoint() as url, project(Shape(1000, agreement=1), url) as folder:
        for words in ("backtest", "probe", "approve --by Benchmark --share 0.5"):
            secondchair(folder, words)
        started = time.perf_counter()
        with Live.load(folder) as live, ThreadPoolExecutor(32) as callers:
            yield f"Live.load: {time.perf_counter() - started:.2f} s"

            def decide(number):
                began = time.perf_counter()
                found = live.decide({"Id": f"L-{number}", "Text": "Late say:approve", "Amount": "19.99"})
                assert found.route.code in ("execute", "audit"), found
                return time.perf_counter() - began

            yield f"Live.decide, one at a time: {1000 * statistics.median(map(decide, range(200))):.1f} ms"
            started = time.perf_counter()
            tickets = len(list(callers.map(decide, range(200, 2200))))
            yield f"Live.decide, from 32 threads: {tickets / (time.perf_counter() - started):.0f} tickets/s"
        route = Gate(folder / ".secondchair/permit.json").route
        seconds = timeit.timeit(lambda: route(ticket_id="L-1", decision="approve", version=live.version), number=10**6)
        yield f"Gate.route: {seconds:.1f} microseconds a call"
