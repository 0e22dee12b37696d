"""The fields that several requests have."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from msgspec import Meta, Struct

from tendsto.errors import InputError

FIRST_DAY = dt.date(1970, 1, 2)
_ONE_LINE = r"^[^\x00-\x1f\x7f]+(?![\s\S])"

UserId = Annotated[str, Meta(min_length=1, max_length=256, pattern=_ONE_LINE, examples=["ana"])]
Name = Annotated[str, Meta(min_length=1, max_length=300, pattern=_ONE_LINE)]
Instant = Annotated[dt.datetime, Meta(tz=True)]


class Request(Struct, forbid_unknown_fields=True):
    """A misspelt field is an error, and not silently a default."""


def check_day(day: dt.date) -> None:
    """A clock that was never set says 1970, and a slip of the finger says 2062."""
    if not FIRST_DAY <= day <= dt.datetime.now(dt.UTC).date() + dt.timedelta(days=366):
        raise InputError(f"date: {day} is not between {FIRST_DAY} and a year from now")


def time_of_answer(given: dt.datetime | None, latest: int | None) -> int:
    """When an answer counts as given, in microseconds since 1970. It stands if not before `latest`.

    One with no time, or from a clock that is ahead, counts as the newest when it arrives. Otherwise
    a fast clock would make an answer that nothing can change.
    """
    now, epoch = dt.datetime.now(dt.UTC), dt.datetime.fromtimestamp(0, dt.UTC)
    if given and given < now:
        return max((given - epoch) // dt.datetime.resolution, 0)
    return max((now - epoch) // dt.datetime.resolution, latest or 0)


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Put the name of the field before the message of a caller's mistake."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{field}: {error}") from None
