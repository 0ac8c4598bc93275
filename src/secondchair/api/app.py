"""The service's endpoints."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.telemetry import TelemetryConfig
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from secondchair.api.direct_route import DirectRoute
from secondchair.api.guard import OPEN_PATHS, Guard
from secondchair.api.messages import Answer, DecideBody, DoneBody, Ended, HealthAnswer, RouteBody
from secondchair.api.own_team import OwnTeam, answer_of
from secondchair.config import Config
from secondchair.gate.route import CANCELLED
from secondchair.gate.router import Router
from secondchair.gate.store import StoreError
from secondchair.gate.stores import store_of
lazy from secondchair.rollout.live import Live

STORE_THREADS = 16
WITH_TOKEN: dict[str, object] = {"security": [{"token": []}]}
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
"""FastAPI would hand each request, with its ticket, to any OpenTelemetry provider in the process."""


class Service:
    def __init__(self, config: Config, live: Live | None) -> None:
        """Without `live` it only routes."""
        self._live, self._router = live, live.router if live else Router(store_of(config.paths))
        self._own_team, self._threads = OwnTeam(config, self._router), ThreadPoolExecutor(STORE_THREADS)
        self._registry = registry = CollectorRegistry()
        self._routes = Counter("secondchair_routes", "Answers, by code.", ["endpoint", "code"], registry=registry)
        self._seconds = Histogram("secondchair_route_seconds", "Time to answer.", ["endpoint"], registry=registry)
        self._unfinished = Gauge("secondchair_unfinished_routes", "Routes that a person must check.", registry=registry)

    async def decide(self, body: DecideBody, request: Request) -> Answer:
        """Runs the team, and its actions if the permit covers them. None starts once the caller has gone."""
        if self._live is None:
            raise HTTPException(404, "This service only routes. Start it without --route-only to run the team.")
        started, deciding = time.monotonic(), asyncio.create_task(self._live.decide_async(body.ticket))
        gone = asyncio.ensure_future(request.receive())  # the body has been read, so only a disconnection is left
        try:
            await asyncio.wait([deciding, gone], return_when=asyncio.FIRST_COMPLETED)
        finally:
            gone.cancel()
            was_cancelled = deciding.cancel()
        if was_cancelled:
            return self._counted("decide", started, answer_of(CANCELLED, None, None))
        found = deciding.result()
        more = {"actions": list(found.actions), "answer": found.answer}
        return self._counted(
            "decide", started, answer_of(found.route, found.decision, found.claim).model_copy(update=more)
        )

    async def route(self, body: RouteBody) -> Answer:
        """Says whether the caller may carry out its own team's proposal. If it has actions, report to /v1/done."""
        started = time.monotonic()
        answer = await asyncio.get_running_loop().run_in_executor(self._threads, self._own_team.route, body)
        return self._counted("route", started, answer)

    def done(self, body: DoneBody) -> Ended:
        """Reports how the actions that /v1/route allowed have ended. It is safe to repeat."""
        if (claim := self._own_team.done(body)) is None:
            raise HTTPException(404, "No ticket with this id has been routed.")
        return Ended(state=claim.state)

    def healthz(self, response: Response) -> HealthAnswer:
        """200 only while it can decide, and otherwise 503."""
        if self._live is None:
            self._router.store.permit_stamp()
        ok, reason = self._live.health() if self._live else (True, "")
        response.status_code = 200 if ok else 503
        return HealthAnswer(ok=ok, reason=reason)

    def metrics(self) -> Response:
        """In Prometheus's text format."""
        self._unfinished.set(float("nan"))
        with suppress(StoreError):
            self._unfinished.set(sum(claim.needs_a_person for claim in self._router.store.unfinished()))
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def _counted(self, endpoint: str, started: float, answer: Answer) -> Answer:
        self._routes.labels(endpoint, answer.code).inc()
        self._seconds.labels(endpoint).observe(time.monotonic() - started)
        return answer


def create_app(service: Service, token: str) -> Guard:
    # No interactive pages: they would load scripts from another site.
    app = FastAPI(
        title="Secondchair", version=version("secondchair"), docs_url=None, redoc_url=None, telemetry=NO_TELEMETRY
    )
    for method, path, endpoint in (
        ("POST", "/v1/route", service.route),
        ("POST", "/v1/decide", service.decide),
        ("POST", "/v1/done", service.done),
        ("GET", "/healthz", service.healthz),
        ("GET", "/metrics", service.metrics),
    ):
        extra = None if path in OPEN_PATHS else WITH_TOKEN
        app.router.add_api_route(
            path,
            endpoint,
            methods=[method],
            operation_id=endpoint.__name__,
            openapi_extra=extra,
            route_class_override=DirectRoute if endpoint == service.route else None,
        )
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(StoreError)(_no_store)
    app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return Guard(app, token)


def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """Without the input, which FastAPI would send back."""
    return JSONResponse({"detail": [{key: e[key] for key in ("loc", "msg", "type")} for e in error.errors()]}, 422)


def _no_store(_: Request, error: StoreError) -> JSONResponse:
    return JSONResponse({"ok": False, "reason": str(error)}, 503)
