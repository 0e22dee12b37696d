"""A route is a function from a typed body to an answer. The types also make the OpenAPI page."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, get_args, get_type_hints

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tendsto_engine import Engine
from tendsto_serving.admission import CALLER, decode
from tendsto_serving.batcher import Lane
from tendsto_serving.tokens import Caller, Role
from tendsto_serving.waiting import wait_for

_Body = TypeVar("_Body")
Calls = Sequence[tuple[Caller, _Body]]
"""Requests that arrived together."""

_Handler = TypeVar("_Handler", bound=Callable[[Engine, Caller, Any], Any])
_Together = TypeVar("_Together", bound=Callable[[Engine, Calls[Any]], Sequence[Any]])
_Endpoint = Callable[[Request], Awaitable[Response]]

_SMALL_BYTES = 32 * 1024
_BATCH_BYTES = 256 * 1024
_THREADS = 4


@dataclass(frozen=True)
class Route:
    path: str
    roles: tuple[Role, ...]
    handler: Callable[..., Any]
    body: type
    answer: type
    slow: bool = False
    together: bool = False

    def endpoint(self, engine: Engine) -> _Endpoint:
        run = partial(self._run, engine)
        lane = Lane(self.path, run, _BATCH_BYTES, _THREADS) if self.together else None

        async def respond(request: Request) -> Response:
            caller = CALLER.get()
            caller.must_be(*self.roles)
            text = await request.body()
            if lane and len(text) <= _SMALL_BYTES:  # A large one would hold up the others.
                return Response(await lane((caller, text), len(text)))
            [answer] = await wait_for(run, [(caller, text)], slow=self.slow)
            return Response(answer)

        return respond

    def _run(self, engine: Engine, texts: Calls[bytes]) -> list[bytes]:
        calls = [(caller, decode(text, self.body)) for caller, text in texts]
        if self.together:
            return [*map(msgspec.json.encode, self.handler(engine, calls))]
        return [msgspec.json.encode(self.handler(engine, *call)) for call in calls]


ROUTES: list[Route] = []


def post(path: str, *roles: Role, slow: bool = False) -> Callable[[_Handler], _Handler]:
    """Serve `handler(engine, caller, body)` in a thread, to callers with one of these roles."""

    def register(handler: _Handler) -> _Handler:
        types = get_type_hints(handler)
        ROUTES.append(Route(path, roles, handler, types["body"], types["return"], slow))
        return handler

    return register


def post_together(path: str, *roles: Role) -> Callable[[_Together], _Together]:
    """Serve `handler(engine, calls)`, which answers each call or else changes nothing."""

    def register(handler: _Together) -> _Together:
        types = get_type_hints(handler)
        (call,), (answer,) = get_args(types["calls"]), get_args(types["return"])
        ROUTES.append(Route(path, roles, handler, get_args(call)[1], answer, together=True))
        return handler

    return register
