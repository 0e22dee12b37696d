"""The fields that several requests have."""

import datetime as dt
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from tendsto.errors import InputError
from tendsto.names import MAX_ID_CHARACTERS, ONE_LINE

FIRST_DAY = dt.date(1970, 1, 2)

UserId = Annotated[
    str, Meta(min_length=1, max_length=MAX_ID_CHARACTERS, pattern=ONE_LINE, examples=["ana"])
]
Name = Annotated[str, Meta(min_length=1, max_length=300, pattern=ONE_LINE)]
Instant = Annotated[dt.datetime, Meta(tz=True)]

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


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


class blaming(AbstractContextManager[None, None]):  # noqa: N801 (it is used like `suppress`)
    """Put the name of the field before the message of a caller's mistake."""

    def __init__(self, field: str) -> None:
        self._field = field

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, InputError):
            message = f"{self._field}: {error}"
            raise type(error)(message, reason=error.reason, about=error.about) from None


def agreed(batch: str, key: str, entries: Iterable[tuple[_Key, _Value]]) -> dict[_Key, _Value]:
    """A batch's value for each key. It may repeat itself, but not contradict itself."""
    first: dict[_Key, tuple[int, _Value]] = {}
    for position, (which, value) in enumerate(entries):
        earlier, said = first.setdefault(which, (position, value))
        if earlier != position and said != value:
            raise InputError(
                f"{batch}[{position}]: contradicts {batch}[{earlier}], which has the same {key}"
            )
    return {which: value for which, (_, value) in first.items()}
