"""Every command and page, on a project with two versions of so many outcomes each."""

from harness import counts, endpoint, secondchair
from pages import pages
from projects import Shape, edit, fill, project, thread_project, write_tickets
from traffic import REQUESTS, endpoints, log_routes

SHAPES = (
    Shape(100, segments=5, scope=True),
    Shape(1_000_000, segments=5, scope=True),
    Shape(1_000_000, decisions=46, scope=True),
    Shape(200_000, segments=100, decisions=40),
)
READING = (
    *("--help", "readiness", "gate", "version", "metrics", "import", "backtest", "compare {old} panel"),
    *("report -o report.html", "export -o out.parquet", "export -o out.csv"),
)


def importing():
    for tickets in (100_000, 1_000_000):
        with project(Shape(tickets)) as folder:
            size, run = (folder / "tickets.csv").stat().st_size, secondchair(folder, "import", watch_memory=True)
            yield f"{tickets:,} rows, {size >> 20} MB: {run.seconds:.1f} s, {run.megabytes:.0f} MB"


def threads(tickets=100_000):
    with thread_project(Shape(tickets), messages=10) as folder:
        size, run = (folder / "threads.jsonl").stat().st_size, secondchair(folder, "import --json", watch_memory=True)
        assert run.json["imported"] == tickets
        yield f"{tickets:,} threads of 10 messages, {size >> 20} MB: {run.seconds:.1f} s, {run.megabytes:.0f} MB"


def commands():
    for shape in SHAPES:
        with endpoint() as url, project(shape, url) as folder:
            yield f"{shape.tickets:,} outcomes, {shape.segments} segments, {shape.decisions} decisions"
            old = fill(folder)
            edit(folder, "the policy", "our policy")
            fill(folder)
            yield f"  backtest, which only learns the scope: {secondchair(folder, 'backtest').seconds:.2f}"
            counts(url)
            for words in READING:
                best = min(secondchair(folder, words.format(old=old)).seconds for _ in range(2))
                yield f"  {words}: {best:.2f}"
            assert counts(url)["served"] == 0
            yield from (f"  {line}" for line in _in_use(folder, shape))


def _in_use(folder, shape):
    """Where a slice is GO, as many tickets again are routed. A twentieth are decided, and a day's not yet imported."""
    taken = shape.rows

    def once(words, about=""):
        return f"{words}{about}: {secondchair(folder, words).seconds:.2f}"

    def more(tickets):
        nonlocal taken
        taken += tickets
        return range(taken - tickets, taken)

    yield once("init tickets.csv --config guessed.toml")
    yield once("try -n 1")
    yield once("probe")
    if secondchair(folder, "readiness --json").json["coverage"]:
        yield once("approve --by Benchmark")
        write_tickets(folder / "tickets-audited.csv", shape, audited := more(shape.tickets // 20))
        log_routes(folder, shape, audited)
        log_routes(folder, shape, more(shape.tickets - len(audited)))
        fill(folder)
        secondchair(folder, "audit")
        log_routes(folder, shape, more(shape.tickets // 300), with_transcripts=True)
    yield from pages(folder)
    yield once("audit")
    yield from endpoints(folder, shape, more(2 * REQUESTS))
    yield once("revoke")
    write_tickets(folder / "tickets-later.csv", shape, more(100))
    yield once("backtest", ", with a new export of 100")
    yield once(f"forget T-{shape.rows - 1}")
