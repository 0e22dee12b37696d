"""The files in which a Redis with persistence keeps keys that have been deleted."""

import logging
import time
from typing import Any, cast

import redis

_log = logging.getLogger("tendsto")
_PATIENCE_SECONDS = 2


def renew_files(client: redis.Redis) -> bool:
    """Have Redis write again the files that it has. False while an older write is under way."""
    try:
        if not (state := _once_idle(client)):
            return False
        if state.get("rdb_saves") or state.get("rdb_last_load_keys_loaded"):
            client.bgsave()
        if state.get("aof_enabled"):
            client.bgrewriteaof()  # Redis begins it when the snapshot is done.
        _once_idle(client)
    except redis.ResponseError:  # Managed services keep these commands to themselves.
        _log.warning("Redis would not rewrite its files, which keep erased rows until it does")
    return True


def _once_idle(client: redis.Redis) -> dict[str, Any] | None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    busy = "rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled"
    while time.monotonic() < deadline:
        state = cast(dict[str, Any], client.info("persistence"))
        if not any(state.get(it) for it in busy):
            return state
        time.sleep(0.05)
    return None
