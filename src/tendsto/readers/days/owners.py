"""Notice the exports of two people, which must never be joined as one person's."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from tendsto.catalog import Catalog
from tendsto.errors import InputError
from tendsto.readers.days.parts import Part

_TOLERANCE = 0.05
_LEAST_DAYS = 2


def two_people(first: str, second: str, evidence: str) -> InputError:
    return InputError(
        f"{first} and {second} seem to be of two people: {evidence}. "
        "Read each person's files on their own, with --user-id to name them"
    )


def refuse_two_people(parts: Sequence[Part], catalog: Catalog, user_id: str) -> None:
    """Two downloads of one account agree on the past, and those of two accounts do not."""
    accounts: dict[str, Part] = {}
    by_origin = defaultdict(list)
    for part in parts:
        if part.owner and (first := accounts.setdefault(part.kind, part)).owner != part.owner:
            raise two_people(first.name, part.name, "they name different accounts")
        by_origin[part.origin].append(part)
    for origin, same in by_origin.items():
        if origin and len(same) > 1 and not all(part.owner for part in same):
            _refuse_disagreement(same, catalog, user_id)


def _refuse_disagreement(parts: Sequence[Part], catalog: Catalog, user_id: str) -> None:
    measures = [name for name, it in catalog.measures.items() if it.style != "clock"]
    past = (pl.col("user_id") == user_id) & (pl.col("date") < pl.col("date").max())
    cells = pl.concat(
        (part.table.filter(past).with_columns(part=index) for index, part in enumerate(parts)),
        how="diagonal",
    )
    if not (measures := [name for name in measures if name in cells.columns]):
        return
    low, high = pl.col("value").min(), pl.col("value").max()
    disputes = (
        cells.unpivot(measures, index=["part", "date"])
        .drop_nulls()
        .group_by("date", "variable")
        .agg(a=pl.min("part"), b=pl.max("part"), differs=high - low > _TOLERANCE * high)
        .filter(pl.col("a") < pl.col("b"))
        .group_by("a", "b", "date")
        .agg(pl.any("differs"))
        .group_by("a", "b")
        .agg(pl.sum("differs"), shared=pl.len())
    )
    for a, b, differing, shared in disputes.sort("a", "b").iter_rows():
        if differing >= _LEAST_DAYS and differing > shared / 2:
            evidence = f"they disagree on {differing:,} of the {shared:,} past days that they share"
            raise two_people(parts[a].name, parts[b].name, evidence)
