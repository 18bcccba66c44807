"""Keeps other sites and other users of the machine out of the studio."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob:; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


class Guard:
    """The page itself needs no token, since it is the same for everyone."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or not (cause := self._objection(HTTPConnection(scope))):
            await self._app(scope, receive, stamped)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await JSONResponse({"error": cause}, 403)(scope, receive, stamped)

    def _objection(self, request: HTTPConnection) -> str | None:
        if (host := request.headers.get("host")) not in self._hosts:
            return "the studio answers only at its own address"
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "the studio answers only its own page"
        token = request.query_params.get("token", "").encode(errors="replace")
        if request.scope["path"].startswith("/api") and not secrets.compare_digest(token, self._token):
            return "this page's token is not the studio's: open the address that it printed"
        return None
