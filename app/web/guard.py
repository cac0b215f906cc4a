"""Keeps other web sites out. On this computer there is no login, so Host and Origin are the only lock."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.lab.capacity import MAX_BYTES, file_too_large
from app.settings import is_loopback
from app.web.pages import page

MAX_BODY = MAX_BYTES + 64 * 1024
HEADERS = {
    # Plotly lays charts out with inline styles, draws heat maps as data: images and downloads through blob:.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not is_loopback(_host_name(headers.get("host", ""))):
            return PlainTextResponse("Explant doesn't answer to this host name.", 400)
        if scope["method"] not in ("GET", "HEAD") and _is_foreign(headers):
            return PlainTextResponse("Explant doesn't take changes from other web sites.", 403)
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > MAX_BODY:
            return page(Request(scope), "error.html", status=413, title="Too large", error=file_too_large())
        return None


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_foreign(headers: Headers) -> bool:
    origin = headers.get("origin")
    if origin is not None:
        return origin.partition("://")[2] != headers["host"]
    return headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
