"""The log of everyone's changes of finding."""

from tendsto_engine import Engine
from tendsto_engine.feed.news import Changes, ChangesRequest, changes_after
from tendsto_serving.routes.route import post
from tendsto_serving.tokens import Caller


@post("/v1/changes", "service")
def changes(engine: Engine, caller: Caller, body: ChangesRequest) -> Changes:
    """Whose findings are new, confirmed or faded, so that no feed need be polled."""
    return changes_after(engine, body)
