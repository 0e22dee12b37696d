"""What every request passes: the token, the limits, and the turning of errors into answers."""

import asyncio
import logging
import time
import traceback
from collections import Counter
from collections.abc import Collection
from contextvars import ContextVar
from typing import Any

import msgspec
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tendsto.errors import InputError, LimitError, RateError, TendstoError, UnauthenticatedError
from tendsto_serving.metrics import REQUEST_SECONDS
from tendsto_serving.tokens import Caller, Tokens

MAX_BODY_BYTES = 16 * 2**20
MAX_REQUESTS_A_MINUTE = 6000
"""For each person, reviewer or editor, on each worker. A service has no such limit."""

BINARY_TENSORS = "inference-header-content-length"
CALLER: ContextVar[Caller] = ContextVar("caller")

_log = logging.getLogger("tendsto")
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
]


class Admission:
    """ASGI middleware. Only `open_paths` need no token, and only `known_paths` name a metric."""

    def __init__(
        self,
        app: ASGIApp,
        tokens: Tokens,
        open_paths: Collection[str],
        known_paths: Collection[str],
    ) -> None:
        self._app, self._tokens = app, tokens
        self._open, self._known = frozenset(open_paths), frozenset({*open_paths, *known_paths})
        self._minute, self._requests = 0, Counter[Caller]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], [*message["headers"], *_HEADERS]
                if not any(name == b"content-type" for name, _ in headers):
                    headers.append((b"content-type", b"application/json"))
                message["headers"] = headers
            await send(message)

        route = scope["path"] if scope["path"] in self._known else "other"
        try:
            await self._app(scope, await self._admit(scope, receive), answer)
        except Exception as error:
            if not isinstance(error, TendstoError):
                log_failure(route, error)
                error = TendstoError("something went wrong on our side")
            if not status:
                response = refusal(error.status, str(error), reason=error.reason, about=error.about)
                await response(scope, receive, answer)
        REQUEST_SECONDS.labels(route, status).observe(time.perf_counter() - started)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        if scope["path"] in self._open:
            return receive
        headers = dict(scope["headers"])
        CALLER.set(await self._caller(headers.get(b"authorization", b"").decode("latin-1")))
        body = await _body(receive, int(headers.get(b"content-length", 0)))
        # KServe would answer a CloudEvent with one.
        scope["headers"] = [it for it in headers.items() if it[0] == BINARY_TENSORS.encode()]
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay

    async def _caller(self, authorization: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthenticatedError("send a token as `Authorization: Bearer TOKEN`")
        tokens = self._tokens
        caller = tokens.recall(token) or (
            await asyncio.to_thread(tokens.verify, token)
            if tokens.may_block
            else tokens.verify(token)
        )
        if caller.role != "service":
            if (minute := int(time.monotonic() // 60)) != self._minute:
                self._minute, self._requests = minute, Counter()
            self._requests[caller] += 1
            if self._requests[caller] > MAX_REQUESTS_A_MINUTE:
                raise RateError(f"at most {MAX_REQUESTS_A_MINUTE:,} requests a minute")
        return caller


async def _body(receive: Receive, announced: int) -> bytes:
    body, more = bytearray(), True
    while more and max(announced, len(body)) <= MAX_BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise InputError("the body was cut short")
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(announced, len(body)) > MAX_BODY_BYTES:
        raise LimitError(f"a body has at most {MAX_BODY_BYTES >> 20} MiB")
    return bytes(body)


def decode(body: bytes, kind: Any) -> Any:
    """JSON of one type. Reading stops at the first misfit, so junk costs little."""
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(str(error)) from None
    except RecursionError:
        raise LimitError("the body is nested too deeply") from None


def refusal(status: int, cause: str, **codes: str | None) -> Response:
    hints = {
        401: {"www-authenticate": "Bearer"},
        429: {"retry-after": "60"},
        503: {"retry-after": "2"},
    }
    body = {"error": cause[:1000]} | {name: it for name, it in codes.items() if it is not None}
    return Response(msgspec.json.encode(body), status, hints.get(status))


def log_failure(where: str, error: BaseException) -> None:
    """The kind of error and, if unforeseen, its stack. Its message may quote someone's data."""
    if isinstance(error, TendstoError):
        _log.warning("%s in %s", type(error).__name__, where)
        return
    stack = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s in %s\n%s", type(error).__name__, where, stack)
