"""Turns a request away before its body is read: for want of the token, or for its size."""

import hmac

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 8 * 2**20
TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES >> 20} MB."
OPEN_PATHS = ("/healthz", "/openapi.json")


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        received = 0

        async def counting() -> Message:
            """For a body that is sent in chunks, whose length is not known beforehand."""
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise HTTPException(413, TOO_LARGE)
            return message

        await (refusal or self._app)(scope, counting, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = dict(scope["headers"])
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        if scope["path"] not in OPEN_PATHS and not (
            scheme.lower() == b"bearer" and hmac.compare_digest(token, self._token)
        ):
            return JSONResponse(
                {"detail": "Send the token as: Authorization: Bearer TOKEN"}, 401, {"WWW-Authenticate": "Bearer"}
            )
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return JSONResponse({"detail": TOO_LARGE}, 413)
        return None
