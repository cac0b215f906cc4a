"""Makes every write safe to send twice: a repeat has no effect, and gets the first one's reply.

A request is a repeat if it has a key, and the same sender, address and body as an earlier one. Every form that posts
is given a key when its page is drawn. A script sends its own, in the header Idempotency-Key.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

import anyio
from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.lab.trial.capacity import file_too_large
from app.services import receipts
from app.services.receipts import TICKET, AlreadySentError, Earlier, Ticket
from app.services.workspace import Workspace
from app.web.pages import KEY_FIELD, REPEAT_COOKIE, failure

LONGEST_ANSWER = timedelta(minutes=3)
"""A first sending that has no reply by then never will: its process was stopped."""
DOUBLE_CLICK = timedelta(seconds=10)
CHUNK = 2**20
_HAS_KEY = re.compile(rf'(?:^|&){KEY_FIELD}=|name="{KEY_FIELD}"'.encode())


class Once:
    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self.app, self.engine = app, workspace.engine

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        with SpooledTemporaryFile(CHUNK) as body:
            try:
                async for chunk in request.stream():
                    body.write(chunk)
            except ClientDisconnect:
                return None
            except HTTPException as error:  # It is past the limit, and didn't declare its length.
                return await failure(request, error.status_code, file_too_large())(scope, receive, send)
            fingerprint = await run_in_threadpool(_fingerprint, request, body)
            if fingerprint is None:
                return await self.app(scope, _from_start(body, receive), send)
            response = await self._answer(request, body, Ticket(fingerprint))
        return await response(scope, receive, send)

    async def _answer(self, request: Request, body: IO[bytes], ticket: Ticket) -> Response:
        look_up = partial(run_in_threadpool, receipts.look_up, self.engine, ticket)
        while True:
            earlier = await look_up()
            if earlier is None:
                response = await self._do(request, body, ticket)
                if ticket.holds_receipt or await look_up() is None:
                    return response
                # A twin got there first, and its reply is the true one.
            elif earlier.reply is not None:
                return _repeated(earlier.reply, earlier)
            elif earlier.age > LONGEST_ANSWER:
                return failure(request, 409, AlreadySentError())
            else:
                await anyio.sleep(0.05)

    async def _do(self, request: Request, body: IO[bytes], ticket: Ticket) -> Response:
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        token = TICKET.set(ticket)
        try:
            await self.app(dict(request.scope), _from_start(body, request.receive), collect)
        finally:
            TICKET.reset(token)
        start, *parts = messages
        headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in start["headers"]]
        reply = json.dumps([start["status"], headers]).encode() + b"\n" + b"".join(part["body"] for part in parts)
        if ticket.holds_receipt and start["status"] < 400:
            await run_in_threadpool(receipts.keep_reply, self.engine, ticket, reply)
        elif ticket.holds_receipt:
            await run_in_threadpool(receipts.withdraw, self.engine, ticket)
        return _response(reply)


def _fingerprint(request: Request, body: IO[bytes]) -> bytes | None:
    """Identify a request by its key and content. None for a request with no key, which is taken as meant each time."""
    key, user = request.headers.get("idempotency-key"), request.state.user
    about = [key, user and user.id, request.method, request.url.path, request.url.query]
    digest, has_key = hashlib.sha256(json.dumps(about).encode()), bool(key)
    for line in _content(request, body):
        digest.update(line)
        has_key = has_key or bool(_HAS_KEY.search(line))
    return digest.digest() if has_key else None


def _content(request: Request, body: IO[bytes]) -> Iterator[bytes]:
    """The body without the boundaries between its parts, which are drawn at random for each sending."""
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
    body.seek(0)
    # Whole lines, so that no boundary is cut in two.
    while chunk := body.read(CHUNK) + body.readline(CHUNK):
        yield chunk.replace(b"--" + boundary, b"") if boundary else chunk


def _from_start(body: IO[bytes], receive: Receive) -> Receive:
    """Gives the app a body that has been read already."""
    body.seek(0)
    is_over = False

    async def again() -> Message:
        nonlocal is_over
        if is_over:
            return await receive()
        chunk = body.read(CHUNK)
        is_over = len(chunk) < CHUNK
        return {"type": "http.request", "body": chunk, "more_body": not is_over}

    return again


def _response(reply: bytes) -> Response:
    head, _, content = reply.partition(b"\n")
    status, headers = json.loads(head)
    response = Response(content, status)
    response.raw_headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
    return response


def _repeated(reply: bytes, earlier: Earlier) -> Response:
    response = _response(reply)
    # Someone who goes Back and presses again may mean it, so the next page says that nothing more was done.
    if earlier.age > DOUBLE_CLICK and "location" in response.headers:
        response.set_cookie(REPEAT_COOKIE, "1", max_age=10, httponly=True)
    return response
