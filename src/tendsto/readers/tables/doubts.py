"""What a table of unknown origin must not be taken for, whatever its columns are named."""

import re
from typing import cast

import numpy as np
import polars as pl

from tendsto.catalog import Measure, fold
from tendsto.errors import InputError
from tendsto.readers.cells.numbers import is_numeric
from tendsto.readers.cells.words import text
from tendsto.readers.days.parts import some
from tendsto.readers.days.values import Values
from tendsto.readers.files.rows import DoubtfulError, Rows
from tendsto.readers.tables.layout import Header, Layout, each

PART_OF_A_DAY = r"(?i)\bpart\b|meal|food|time|hour|period|activity|exercise|workout|session|type"

_OF_A_WORKOUT = {"steps", "distance", "calories_burned", "active_minutes", "weight"}
_SIGN_OF_A_LOG = re.compile(
    r"(total)?(reps|repetitions|sets|laps)|set(order|index|number)?|rpe|(avg|average|best)?pace.*"
    r"|(elapsed|moving)time.*|duration.*|(activity|exercise|workout|sport)(name|title|type|id)"
)
_HINT_OF_A_LOG = re.compile(r"activity|exercise|workout|sport|type|title|lift|movement")
"""A diary may have such a column too, so it counts only beside what a diary seldom has."""
_HINT_OF_A_RUN = re.compile(r"time|minutes|mins?|speed")
_LEAST_UNKNOWN = 4
_LIKELIER_POUNDS = 120


def refuse_guesses(rows: Rows, layout: Layout) -> None:
    """Raise unless a plain wide table is likely to be what the names of its columns suggest."""
    header = Header(rows.frame.columns)
    known = header.all(
        [*layout.measure_columns, *(n for it in layout.events.values() for n in each(it))]
    )
    taken = {*known, *header.all([layout.date, layout.person, layout.source, *layout.ignore])}
    others = [column for column in rows.frame.head(200) if column.name not in taken]
    unknown = [column for column in others if is_numeric(column)]
    keys = rows.frame.head(200).select(header.all([layout.person, layout.date]))
    names = [column.name for column in others]
    if sign := _sign_of_a_log(names, set(layout.measures), keys.is_duplicated().any()):
        cause = (
            f"with {sign!r} it looks like a log of workouts or sets, whose values are not a day's"
        )
    elif len(unknown) >= _LEAST_UNKNOWN and len(unknown) > 2 * len(known):
        cause = f"most of its columns are unknown ({some(it.name for it in unknown)})"
    elif known and _are_shares([*rows.frame.head(200).select(*set(known)), *unknown]):
        cause = "all its values lie between 0 and 1, like scores"
    else:
        return
    assumed = (f"{it.column!r} as {name}" for name in layout.measures for it in layout.places(name))
    raise DoubtfulError(
        f"{rows.name}: not read, as {cause}. It would have taken {some(assumed) or 'its events'}. "
        "To confirm that, pass --rows days (a row is a whole day) or --rows parts (a day's rows "
        "are added); to read it otherwise, pass --layout FILE"
    )


def _sign_of_a_log(columns: list[str], measures: set[str], days_repeat: bool) -> str | None:
    if not measures or not measures <= _OF_A_WORKOUT:
        return None
    signs = [_SIGN_OF_A_LOG]
    like_a_diary = measures & {"steps", "weight"} and not {"steps", "distance"} <= measures
    if not like_a_diary or (days_repeat and "weight" in measures):
        signs.append(_HINT_OF_A_LOG)
    if measures == {"distance"} and not days_repeat:
        signs.append(_HINT_OF_A_RUN)
    return next((name for sign in signs for name in columns if sign.fullmatch(fold(name))), None)


def _are_shares(columns: list[pl.Series]) -> bool:
    if not all(map(is_numeric, columns)):
        return False
    words = pl.concat(text(column).alias("") for column in columns).drop_nulls()
    shares = words.str.contains(r"^(0([.,]\d+)?|1([.,]0+)?)$")
    return len(columns) > 1 and shares.all() and words.str.contains(r"[.,]\d{2}").any()


def refuse_pounds(
    rows: Rows, cells: pl.Series, measure: Measure, values: Values | pl.Series
) -> None:
    """Far more people weigh 181 pounds than 181 kilograms."""
    if measure.name != "weight" or measure.unit != "kg":
        return
    weights = np.asarray(values)
    heavy = np.count_nonzero(weights > _LIKELIER_POUNDS)
    if heavy > np.count_nonzero(weights > 0) / 2 and not text(cells).str.contains(r"\pL").any():
        cause = "names no unit, and may be in pounds; name it weight (lb) or weight (kg)"
        rows.refuse(pl.Series(weights > _LIKELIER_POUNDS), cells, cause)


def names_people(rows: Rows, ids: pl.Series, dates: pl.Series) -> bool:
    """Whether a column that is only called `id` or `name` holds people, or else row numbers.

    People share days, or follow each other with several rows each. Titles do neither.
    """
    pairs = pl.DataFrame({"id": ids, "date": dates})
    count = ids.n_unique()
    is_id = fold(ids.name) == "id"
    if is_id and 1 < count == len(ids):
        return dates.n_unique() <= min(7, len(ids) - 1)
    if is_id or count == 1 or pairs.n_unique() > dates.n_unique():
        return True
    runs = ids.rle().struct.field("len")
    if len(runs) > count or cast(int, runs.min()) < 2:
        raise InputError(
            f"{rows.name}: {ids.name!r} may hold people, or the titles of entries. Rename it "
            "`user_id` if they are people, or `part` if the rows are parts of one person's days"
        )
    return True


def added_people(rows: Rows, layout: Layout) -> str | None:
    """An export's `id` numbers its rows. One that spans days was added, to tell people apart."""
    names = Header(rows.frame.columns).all(["id", layout.date])
    if len(names) < 2 or any(rows.frame[name].dtype.is_nested() for name in names):
        return None
    pairs = rows.frame.select(names).drop_nulls().unique()
    return names[0] if pairs.height >= 2 * pairs[names[0]].n_unique() > 0 else None


def refuse_unnamed_people(rows: Rows, used: set[str], dates: pl.Series) -> None:
    """Rows that share a day are joined, which must not happen to those of different people."""
    for column in rows.frame:
        if column.name in used or re.search(PART_OF_A_DAY, column.name):
            continue
        pairs = pl.DataFrame({"day": dates, "who": column})
        recurs = 1 < column.n_unique() <= len(column) / 2 and not column.has_nulls()
        if recurs and not is_numeric(column) and not pairs.is_duplicated().any():
            raise InputError(
                f"{rows.name}: the rows of a day differ in {column.name!r}. Rename it "
                "`user_id` if they are people, `source` if devices, or `part` to add them up"
            )
