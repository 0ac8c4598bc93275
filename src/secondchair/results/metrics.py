"""Readiness, team health and the permit as Prometheus metrics, read afresh at each scrape."""

from collections.abc import Callable, Iterator
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge, Metric, generate_latest, start_http_server
from prometheus_client.registry import Collector

from secondchair.backtest.score import last_readiness
from secondchair.config import Config, load_config
from secondchair.errors import SecondchairError
from secondchair.gate.permits import Permits
from secondchair.gate.stores import store_of
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import COUNT_FIELDS
from secondchair.warehouse import health
from secondchair.warehouse.connection import Warehouse

HOST = "127.0.0.1"


class _Scrape(Collector):
    def __init__(self, config: Path) -> None:
        self._config = config

    def collect(self) -> Iterator[Metric]:
        gauges: dict[str, Gauge] = {}

        def put(name: str, about: str, value: float | None, **labels: str) -> None:
            """A rate of no tickets is left out, never shown as 0."""
            if value is not None:
                gauge = gauges.setdefault(name, Gauge(f"secondchair_{name}", about, list(labels), registry=None))
                (gauge.labels(**labels) if labels else gauge).set(value)

        try:
            config = load_config(self._config)
            for team in config.teams:
                _team(config, team, put)
            permit = Permits(store := store_of(config.paths)).read()
            waiting = sum(claim.needs_a_person for claim in store.unfinished())
            put("unfinished_routes", "Routes that a person must check.", waiting)
            for grant in permit.slices if permit else ():
                place = {"segment": grant.segment, "decision": grant.decision}
                put("permit_share", "The share of a slice that is automated.", grant.share, **place)
                put("permit_expiry_timestamp_seconds", "When it lapses.", grant.expires_at.timestamp(), **place)
            put("up", "Whether the project could be read.", 1)
        except SecondchairError:
            put("up", "Whether the project could be read.", 0)
        for gauge in gauges.values():
            yield from gauge.collect()


def _team(config: Config, team: str, put: Callable[..., None]) -> None:
    with Warehouse(config.paths.warehouse).transaction() as db:
        readiness = last_readiness(db, config, team)
        behaviour = health.overall(db, readiness.version)
    for verdict in Verdict:
        put("verdict", "1 for the whole queue's verdict.", readiness.verdict is verdict, team=team, verdict=verdict)
    for outcome in COUNT_FIELDS[1:]:
        put("tickets", "Tickets by outcome.", getattr(readiness, outcome), team=team, outcome=outcome)
    for name in ("consistency", "lower_bound", "unknown_rate", "error_rate", "coverage"):
        put(name, f"The whole queue's {name.replace('_', ' ')}.", getattr(readiness, name), team=team)
    for part in readiness.slices:
        place = {"team": team, "segment": part.segment, "decision": part.decision}
        put("slice_ready", "1 if the slice is GO.", part.verdict is Verdict.GO, **place)
        put("slice_lower_bound", "The slice's proved consistency.", part.lower_bound, **place)
    put("config_changed", "1 if the config has changed since the team was scored.", bool(readiness.stale), team=team)
    put("robustness", "The probe's score.", readiness.robustness.score, team=team)
    put("stability", "How often it agrees with itself.", readiness.stability.rate, team=team)

    put("tool_success_rate", "Tool calls that did not fail.", behaviour.tool_success, team=team)
    for total in ("turns", "tokens", "seconds", "role_drifts"):
        put(f"{total}_per_ticket", f"Mean {total.replace('_', ' ')}.", behaviour.each(total), team=team)


def metrics_text(config: Path) -> str:
    return generate_latest(_registry(config)).decode()


def serve_metrics(config: Path, port: int | None) -> str:
    """Serves them from a thread, and returns their address."""
    try:
        server, _ = start_http_server(port or 0, HOST, _registry(config))
    except OSError:
        raise SecondchairError(f"Port {port} is in use. Choose another in schedule.metrics_port.") from None
    return f"http://{HOST}:{server.server_port}/metrics"


def _registry(config: Path) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Scrape(config))
    return registry
