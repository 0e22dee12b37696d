"""What we ask of a Redis: one primary, which takes writes and may evict."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from tendsto.errors import InputError, UnavailableError

_TIMEOUTS = {"socket_timeout": 3, "socket_connect_timeout": 1}
# Most services come with `volatile-lru`, which evicts only keys that expire.
_LIFE_SECONDS = 20 * 365 * 86_400
_ONE_PRIMARY = "give the address of one primary, as Redis Cluster and Sentinel are not supported"


def connect(url: str) -> redis.Redis:
    """Nothing is sent yet. Options in the URL's query, such as certificates, are redis-py's."""
    try:
        # One more try mends a dropped connection. By default a call sleeps for seconds between
        # tries, and all requests wait behind it.
        return redis.Redis(**_options(url), retry=Retry(NoBackoff(), 1))
    except (TypeError, exceptions.RedisError):
        raise InputError("TENDSTO_REDIS_URL: redis-py does not know one of its options") from None


def feast_config(url: str) -> dict[str, Any]:
    options = _options(url)
    address = f"{options.pop('host', 'localhost')}:{options.pop('port', 6379)}"
    # Feast expands $NAME, splits at commas and then reads each value as JSON.
    escapes = {ord(","): r"\u002c", ord("$"): r"\u0024"}
    listed = (f"{key}={json.dumps(value).translate(escapes)}" for key, value in options.items())
    return {
        "type": "tendsto_features.sdk.RedisOnlineStore",
        "connection_string": ",".join([address, *listed]),
        "key_ttl_seconds": _LIFE_SECONDS,
        # Writers hold the person's lock, which orders them. Feast would order them by their clocks.
        "skip_dedup": True,
    }


def _options(url: str) -> dict[str, Any]:
    scheme, _, rest = url.partition("://")
    if "sentinel" in scheme or "cluster" in scheme or "," in rest.rpartition("@")[2].split("/")[0]:
        raise InputError(f"TENDSTO_REDIS_URL: {_ONE_PRIMARY}")
    with suppress(ValueError):
        if scheme in ("redis", "rediss"):
            options = redis.connection.parse_url(url)
            options["ssl"] = bool(options.pop("connection_class", None))
            return _TIMEOUTS | dict(options)
    raise InputError("a Redis URL is redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss://")


def try_a_write(client: redis.Redis, prefix: str) -> None:
    """Of two keys at once, which any node of a cluster refuses."""
    client.mset({f"{prefix}:probe:{number}": "" for number in (1, 2)})


def is_evicting(client: redis.Redis) -> bool:
    with suppress(redis.ResponseError):  # A service may keep INFO to itself.
        state = cast(dict[str, Any], client.info())
        return bool(state["evicted_keys"] and 0 < 0.9 * state["maxmemory"] < state["used_memory"])
    return False


@contextmanager
def our_errors(client: redis.Redis) -> Iterator[None]:
    """Redis's own messages can quote a key, and so an id."""
    try:
        yield
    except exceptions.RedisError as error:
        match error:
            case exceptions.ReadOnlyError():
                # Its name may lead to the new primary by now.
                client.connection_pool.disconnect(inuse_connections=False)
                reason = "it is a replica"
            case exceptions.OutOfMemoryError():
                reason = "it is full and cannot evict: set maxmemory-policy to allkeys-lru"
            case (
                exceptions.AskError()
                | exceptions.ClusterError()
                | exceptions.ClusterCrossSlotError()
            ):
                reason = _ONE_PRIMARY
            case exceptions.ResponseError() if "unknown command" in str(error):
                reason = _ONE_PRIMARY
            case _:
                reason = type(error).__name__
        raise UnavailableError(f"the online store is not available ({reason})") from None
