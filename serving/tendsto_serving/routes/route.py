"""A route is a function from a typed body to an answer. The types also make the OpenAPI page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tendsto_engine import Engine
from tendsto_serving.admission import CALLER, decode
from tendsto_serving.tokens import Caller, Role
from tendsto_serving.waiting import wait_for

_Handler = TypeVar("_Handler", bound=Callable[[Engine, Caller, Any], Any])


@dataclass(frozen=True)
class Route:
    path: str
    roles: tuple[Role, ...]
    handler: Callable[[Engine, Caller, Any], Any]
    body: type
    answer: type
    slow: bool

    async def respond(self, request: Request) -> Response:
        caller = CALLER.get()
        caller.must_be(*self.roles)
        engine, body = request.app.state.engine, await request.body()
        return Response(await wait_for(self._run, engine, caller, body, slow=self.slow))

    def _run(self, engine: Engine, caller: Caller, text: bytes) -> bytes:
        return msgspec.json.encode(self.handler(engine, caller, decode(text, self.body)))


ROUTES: list[Route] = []


def post(path: str, *roles: Role, slow: bool = False) -> Callable[[_Handler], _Handler]:
    """Serve `handler(engine, caller, body)` in a thread, to callers with one of these roles."""

    def register(handler: _Handler) -> _Handler:
        types = get_type_hints(handler)
        ROUTES.append(Route(path, roles, handler, types["body"], types["return"], slow))
        return handler

    return register
