"""A moment as programs write it: ISO 8601, or near to it."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from tendsto.errors import InputError

_MOMENT = re.compile(
    r"(?i)(\d{4}-\d\d-\d\d)(?:[T ](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?(?:([ap])m)?"
    r" ?(Z|[+-]\d\d(?::?\d\d)?)?)?"
)


class Instant(NamedTuple):
    """Seconds since 1970, and how far ahead of UTC the local clock was, unless it is given in UTC.

    A time without either is `floating`: it is local, and is counted as if that were UTC.
    """

    seconds: float
    offset: int | None
    floating: bool = False

    def plus(self, seconds: float) -> "Instant":
        return self._replace(seconds=self.seconds + seconds)

    def midnight(self) -> "Instant":
        return self.plus(-((self.seconds + (self.offset or 0)) % 86_400))


def instant(text: str) -> Instant:
    """The moment in `text`. A date alone stands for its noon.

    >>> instant("1970-01-01 1:30:00 AM +0100")
    Instant(seconds=1800.0, offset=3600, floating=False)
    """
    try:
        if not (match := _MOMENT.fullmatch(text.strip())):
            raise ValueError
        day, hours, rest, half, zone = match.groups()
        hour = int(hours or 12) if not half else int(hours) % 12 + 12 * (half.lower() == "p")
        time = datetime.fromisoformat(f"{day}T{hour:02}{rest or ''}{(zone or '').upper()}")
    except ValueError:
        raise InputError(f"{text[:60]!r} is not a time such as 2026-01-31T23:40:00+01:00") from None
    if (offset := time.utcoffset()) is None:
        return Instant(time.replace(tzinfo=UTC).timestamp(), 0, floating=True)
    return Instant(time.timestamp(), None if zone in "Zz" else int(offset.total_seconds()))
