"""Who may talk to the server, and how much they may send."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD = 200 * 2**20
TOO_LARGE = f"an upload may have {LARGEST_UPLOAD >> 20} MB at most; split the file"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
COOKIE = "inkdigit-token"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # a deleted batch must not live on in the browser
}


class Guard:
    """Without a token only loopback names are answered, which stops a web page from reaching the server through a
    name of its own. With one, the token is what counts, since a machine has many names."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > LARGEST_UPLOAD:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        return await (self._intercept(HTTPConnection(scope)) or self.app)(scope, counted, with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self.token and _name(host) not in LOOPBACK:
            return _refusal(403, "this server answers only to localhost")
        if origin is not None and origin.partition("://")[2] != host:
            return _refusal(403, "requests from other sites are refused")
        if self.token:
            if self._is_token(request.query_params.get("token")) and request.scope["path"] == "/":
                response = RedirectResponse("/", 303)  # which takes the token out of the address bar
                response.set_cookie(COOKIE, self.token, httponly=True, samesite="lax")
                return response
            bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
            if not any(map(self._is_token, (bearer, request.cookies.get(COOKIE), request.query_params.get("token")))):
                return _refusal(401, "open the link that the server printed, or send its token as a Bearer")
        length = request.headers.get("content-length", "")
        return _refusal(413, TOO_LARGE) if length.isdecimal() and int(length) > LARGEST_UPLOAD else None

    def _is_token(self, given: str | None) -> bool:
        return bool(given and self.token and secrets.compare_digest(given.encode(), self.token.encode()))


def _name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
