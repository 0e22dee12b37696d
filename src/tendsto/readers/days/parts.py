"""What one source gave, how several are joined, and the few lines that say so."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from tendsto.catalog import Catalog
from tendsto.names import tidy
from tendsto.readers.days.collecting import Days
from tendsto.readers.reading import Reading

HOW_TO_ADD = (
    'To add a measure, put [measures.NAME] with label = "..." in a TOML file and pass '
    "--catalog FILE; to read a column as a known measure, pass --layout FILE."
)
_MOST_UNUSED = 40


@dataclass(frozen=True, kw_only=True)
class Part:
    """The days that one source gave. `remarks` counts what was left out or decided.

    `origin` names the table of an export, and `owner` its account, where it has such. Of the parts
    of one kind in one download, that of the lower `rank` is believed first.
    """

    table: pl.DataFrame
    name: str = ""
    kind: str = ""
    remarks: Counter[str] = field(default_factory=Counter)
    unused: Sequence[str] = ()
    unused_text: Sequence[str] = ()
    origin: str = ""
    owner: str | None = None
    rank: int = 0

    def notes(self) -> list[str]:
        reading, dates = Reading(self.table), self.table["date"]
        found = "no days"
        if len(dates):
            people = f" of {reading.people:,} people" if reading.people > 1 else ""
            events = [f"events ({some(reading.events)})"] if reading.events else []
            found = (
                f"{len(dates):,} day{'s' * (len(dates) > 1)}{people} from {dates.min()!s} to "
                f"{dates.max()!s}: {', '.join([*reading.measures, *events])}"
            )
        lists = {"unused": self.unused, "unused text": self.unused_text}
        unused = [
            f"  {label}: {some(names, _MOST_UNUSED)}" for label, names in lists.items() if names
        ]
        return [f"{self.name}: {self.kind}, {found}", *remark_lines(self.remarks), *unused]


def part_of(days: Days) -> Part:
    return Part(table=days.table(), remarks=days.remarks)


def join(catalog: Catalog, parts: Sequence[Part]) -> Part:
    """One part from several, whose tables are used up. It has the name and kind of the first."""
    if len(parts) == 1:
        return parts[0]
    keys = pl.concat(part.table.select("user_id", "date") for part in parts)
    days, first_row = Days(catalog, keys["user_id"], keys["date"]), 0
    for part in parts:
        days.take(part.table, first_row)
        days.remarks.update(part.remarks)
        first_row += part.table.height
    unused = list(dict.fromkeys(name for part in parts for name in part.unused))
    text = list(dict.fromkeys(name for part in parts for name in part.unused_text))
    return replace(
        parts[0], table=days.table(), remarks=days.remarks, unused=unused, unused_text=text
    )


def remark_lines(remarks: Counter[str]) -> list[str]:
    return [f"  {remark} ({count:,})" for remark, count in (+remarks).items()]


def some(names: Iterable[str], most: int = 10) -> str:
    """The first few of `names`, fit for a terminal.

    >>> some("abcd", most=2)
    'a, b and 2 more'
    """
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(tidy(name)[:60] for name in names[:most]) + more
