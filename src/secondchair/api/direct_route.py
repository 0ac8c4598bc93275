"""Serves /v1/route without FastAPI's dependency resolution, which costs a tenth of the request."""

from collections.abc import Callable, Coroutine
from typing import override

from fastapi import Request, Response
from fastapi.routing import APIRoute

from secondchair.api.messages import RouteBody


class DirectRoute(APIRoute):
    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[object, object, Response]]:
        usual = super().get_route_handler()

        async def handle(request: Request) -> Response:
            if request.headers.get("content-type") != "application/json":
                return await usual(request)
            try:
                body = RouteBody.model_validate(await request.json())
            except ValueError, RecursionError:
                return await usual(request)  # which refuses it as every other endpoint would
            return Response((await self.endpoint(body)).model_dump_json(), media_type="application/json")

        return handle
