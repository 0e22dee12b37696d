"""Turn the rows of one table into days, as its layout says."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tendsto.catalog import Catalog, Measure, fold
from tendsto.errors import InputError
from tendsto.history import EVENT_PREFIX
from tendsto.names import tidy
from tendsto.readers.cells import words
from tendsto.readers.cells.dates import Times
from tendsto.readers.cells.numbers import Amounts, is_numeric
from tendsto.readers.cells.units import can_convert, is_unit
from tendsto.readers.cells.words import Indices
from tendsto.readers.days.collecting import Days
from tendsto.readers.days.nights import Sleep, nights
from tendsto.readers.days.parts import Part, join, part_of
from tendsto.readers.days.values import Values
from tendsto.readers.files.rows import Rows
from tendsto.readers.options import Options
from tendsto.readers.tables.layout import (
    UNIT,
    Column,
    Condition,
    Header,
    Layout,
    Long,
    Sleeps,
    each,
    split_unit,
)

_NOT_A_DAY = r"(?i)^(grand )?(totals?|sum|average|mean)\b|^(#|```|yyyy|dd|mm)"
_PART_OF_A_DAY = r"(?i)\bpart\b|meal|food|time|hour|period|activity|exercise|workout|session|type"
_Found = Iterator[tuple[Measure, Values | pl.Series, Indices | None]]


class Mapping:
    """One table on its way to days. It uses the rows up."""

    def __init__(self, rows: Rows, layout: Layout, catalog: Catalog, options: Options) -> None:
        self.rows, self.layout, self.catalog, self.options = rows, layout, catalog, options
        self.header = Header(rows.frame.columns)
        self.amounts = Amounts(rows, options.decimal)
        self.times = Times(options, utc_is_local=layout.utc_is_local)
        self.remarks = Counter[str]()
        self.person = layout.person
        self.used = set(self.header.all([layout.source, *layout.ignore]))
        self.unused: list[str] = []
        self.units = _units_row(rows.frame)

    def read(self) -> Part:
        self.rows = self.rows.where(self._holds(self.layout.only))
        self.rows = self.rows.where(self._has_date())
        for name, reason in self.layout.ignore.items():
            if column := self.header.find(name):
                self.remarks[f"column {column} left out, as {reason}"] = self._column(name).count()
        self._settle_person()
        parts = []
        for share in self._by_source():
            self.rows = share
            parts += self._nights(self.layout.sleeps) if self.layout.sleeps else []
            parts.append(self._days())
        part = join(self.catalog, parts)
        others = (column for column in self.rows.frame if column.name not in self.used)
        unused = dict.fromkeys([*self.unused, *(it.name for it in others if is_numeric(it))])
        return replace(part, remarks=part.remarks + self.remarks, unused=list(unused))

    def _by_source(self) -> list[Rows]:
        """The rows of each person's first source, second and so on, which must not be added."""
        if not (source := self.header.find(self.layout.source)) or self.rows.frame.is_empty():
            return [self.rows]
        # The whole column tells how its dates are written, so they are read before it is split.
        times = self.times.local(self.rows, self._dates).alias(self._dates.name)
        rows = replace(self.rows, frame=self.rows.frame.with_columns(times))
        frame = pl.select(source=self._column(source), person=pl.lit(self._people()))
        frame = frame.with_row_index().with_columns(pl.col("index").min().over("source"))
        ranks = frame.select(pl.col("index").rank("dense").over("person") - 1)
        return [rows.take(group) for group in words.groups(ranks.to_series().to_numpy())]

    def _days(self) -> Part:
        layout, people = self.layout, self._people()
        dates = self.times.days(self.rows, self._dates, timedelta(hours=layout.shift_hours))
        days = Days(self.catalog, people, dates, None if layout.repeats_count else self._originals)
        stepless: list[Indices] = [np.arange(0)]
        for measure, values, at in (
            self._long(days, layout.long) if layout.long else self._wide(days)
        ):
            days.add(measure, values, at)
            if measure.name == "steps":
                steps = np.asarray(values)
                few = ~(steps >= layout.least_steps) if layout.least_steps else steps == 0
                stepless.append(np.flatnonzero(few) if at is None else at[few])
        days.drop_unworn(np.concatenate(stepless), layout.least_steps)
        if layout.wear and (columns := self.header.all(each(layout.wear.column))):
            active = self.catalog.measures["active_minutes"]  # Any measure in minutes will do.
            minutes = [np.asarray(self._sum(Column(column=name), active)) for name in columns]
            short = np.nansum(minutes, axis=0) < layout.wear.least_minutes
            days.drop_part_worn(np.flatnonzero(short), layout.wear.least_minutes)
        self._events(days)
        if self.person is None and not (days.has_a_row_each or layout.recognise or layout.long):
            self._refuse_unnamed_people(dates)
        return part_of(days)

    def _refuse_unnamed_people(self, dates: pl.Series | NDArray[np.generic]) -> None:
        """Rows that share a day are added, which must not happen to those of different people."""
        for column in self.rows.frame:
            if column.name in self.used or re.search(_PART_OF_A_DAY, column.name):
                continue
            pairs = pl.DataFrame({"day": dates, "who": column})
            recurs = 1 < column.n_unique() <= len(column) / 2 and not column.has_nulls()
            if recurs and not is_numeric(column) and not pairs.is_duplicated().any():
                raise InputError(
                    f"{self.rows.name}: the rows of a day differ in {column.name!r}. Rename it "
                    "`user_id` if they are people, `source` if devices, or `part` to add them up"
                )

    def _column(self, name: str) -> pl.Series:
        if (found := self.header.find(name)) is None:
            raise InputError(f"{self.rows.name}: {self.layout.label} needs a column {name!r}")
        self.used.add(found)
        column = self.rows.frame[found]
        is_list = column.dtype == pl.List and name in self.layout.event_names
        if (column.dtype.is_nested() and not is_list) or column.dtype in (pl.Object, pl.Binary):
            raise InputError(f"{self.rows.name}: column {found!r} holds neither text nor numbers")
        return column

    @property
    def _dates(self) -> pl.Series:
        return self._column(self.layout.date or "date")

    def _holds(self, condition: Condition) -> pl.Series:
        holds = pl.repeat(True, self.rows.frame.height, eager=True)
        for name, wanted in condition.items():
            kinds = words.text(self._column(name)).str.to_lowercase()
            holds &= kinds.is_in([kind.lower() for kind in wanted]).fill_null(False)
        return holds

    def _has_date(self) -> pl.Series:
        """False on empty rows, totals, repeated headers and other rows without a date."""
        undated = self._dates.is_null()
        if not self._dates.dtype.is_temporal():
            codes, spelled = words.distinct(self._dates)
            spelled = words.text(spelled)
            no_day = (
                spelled.is_null() | spelled.str.contains(_NOT_A_DAY) | (spelled == self._dates.name)
            )
            undated = no_day.gather(codes) if no_day.any() else undated
        filled = self.rows.frame.filter(undated).select(pl.any_horizontal(pl.all().is_not_null()))
        self.remarks["rows without a date left out"] = int(filled.to_series().sum())
        return ~undated

    def _people(self) -> pl.Series | str:
        if self.person is None:
            return self.options.user_id
        return words.ids(self.rows, self._column(self.person))

    def _settle_person(self) -> None:
        if self.person and fold(self.person) == "id":
            ids = self._column(self.person)
            if ids.n_unique() == len(ids) and self._dates.n_unique() > 7:
                remark = "ids taken for row numbers; if they are people, use user_id"
                self.person, self.remarks[remark] = None, len(ids)

    def _originals(self) -> NDArray[np.bool_]:
        """The rows that repeat no earlier one, whatever their row number and their events."""
        aside = self.header.all(["unnamed", "unnamed: 0", "index", *self.layout.event_names])
        frame = self.rows.frame.drop(*set(aside)).with_columns(pl.col(pl.String).str.strip_chars())
        if not self._dates.dtype.is_temporal():  # A day is the same however it is spelled.
            times = self.times.local(self.rows, self._dates)
            frame = frame.with_columns(times.alias(self._dates.name))
        return frame.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()

    def _values(
        self, rows: Rows, column: pl.Series, measure: Measure, unit: str | None
    ) -> Values | pl.Series:
        if column.dtype == pl.Float64 and not unit:
            return column
        if measure.style == "clock":
            return self.times.minutes(rows, column)
        return self.amounts.read(rows, column, measure, unit)

    def _sum(self, place: Column, measure: Measure) -> Values | pl.Series:
        terms = [self._term(self._column(name), measure, place.unit) for name in each(place.column)]
        return terms[0] if len(terms) == 1 else np.sum([np.asarray(term) for term in terms], axis=0)

    def _term(self, column: pl.Series, measure: Measure, unit: str | None) -> Values | pl.Series:
        """A wide column's values. A unit beside a value beats the one above it."""
        unit = unit or self.units.get(column.name)
        name = split_unit(column.name, self.catalog)[0]
        if beside := self.header.find(*(f"{name} {word}" for word in UNIT), *UNIT):
            codes, spellings = words.distinct(self._column(beside))
            units = words.text(spellings)
            # A column that is named only "unit" belongs to the measures that it can describe.
            if fold(beside) not in UNIT or any(can_convert(it, measure) for it in units if it):
                values = np.full(len(column), np.nan)
                for own, at in zip(units, words.groups(codes), strict=True):
                    if (share := column[at]).count():
                        values[at] = self._values(self.rows.take(at), share, measure, own or unit)
                return values
        return self._values(self.rows, column, measure, unit)

    def _wide(self, days: Days) -> _Found:
        uses = Counter(self.header.all(self.layout.measure_columns))
        for name in self.layout.measures:
            measure = self.catalog.measures[name]
            places = list(self.layout.places(name))
            if self.layout.recognise:
                # An export's columns vary, and of two definitions only the first found is used.
                places = [place for place in places if self.header.has(place.column)][:1]
            for place in places:
                yield measure, self._sum(place, measure), None
                for column in self.header.all(each(place.column)):
                    uses[column] -= 1
                    if days.has_a_row_each and not uses[column]:
                        self.rows.frame.drop_in_place(column)  # So a large table is held once.

    def _long(self, days: Days, long: Long) -> _Found:
        labels, column = self._column(long.measure), self._column(long.value)
        if long.unit:
            units = self._column(long.unit).cast(pl.String).fill_null("")
            labels = labels.cast(pl.String) + "\t" + units
        codes, spellings = words.distinct(labels)
        amounts = replace(self.rows, frame=column.rechunk().to_frame())
        found: dict[tuple[str, str], list[tuple[Values, Indices]]] = {}
        for spelling, at in zip(spellings.str.normalize("NFKC"), words.groups(codes), strict=True):
            label, _, own_unit = map(tidy, (spelling or "").partition("\t"))
            name, unit = split_unit(label, self.catalog)
            rows = amounts.take(at)
            if label.casefold().startswith(EVENT_PREFIX):
                days.mark(label[len(EVENT_PREFIX) :], at[words.flags(rows, rows.frame.to_series())])
            elif measure := self.catalog.find_measure(name):
                # Beside a unit column, brackets may hold something else: "Weight (Withings)".
                unit = own_unit or (None if long.unit and not can_convert(unit, measure) else unit)
                values = self._values(rows, rows.frame.to_series(), measure, unit)
                found.setdefault((measure.name, fold(label)), []).append((np.asarray(values), at))
            elif label:
                self.unused.append(label)
            else:
                self.remarks["rows without a measure left out"] += len(at)
        # Two names for a measure, such as "Sleep (ring)" and "Sleep (watch)", are two sources.
        for (name, _), pieces in found.items():
            values, at = (reduce(np.append, arrays) for arrays in zip(*pieces, strict=True))
            yield self.catalog.measures[name], values, at

    def _events(self, days: Days) -> None:
        cut = re.compile(self.layout.event_cut or "^$")
        for column in self.layout.event_names:
            if self.header.has(column):
                for name, at in words.listed(self._column(column), cut).items():
                    days.mark(name, at)
        for name, columns in self.layout.events.items():
            for column in self.header.all(each(columns)):
                days.mark(name, np.flatnonzero(words.flags(self.rows, self._column(column))))

    def _nights(self, sleeps: Sleeps) -> list[Part]:
        """Each person's nights. Only the main sleep of a day stays, to give the other measures."""
        people = self._people()
        frame = pl.select(
            person=pl.lit(people),
            start=self.times.local(self.rows, self._column(sleeps.start)),
            end=self.times.local(self.rows, self._dates),
            minutes=pl.Series(self._sum(sleeps.asleep, self.catalog.measures["sleep_duration"])),
            nap=~self._holds(sleeps.night),
        ).fill_nan(None)
        rank = (pl.col("minutes").fill_null(0) * ~pl.col("nap")).rank("ordinal", descending=True)
        main = (rank.over("person", pl.col("end").dt.date()) == 1) & ~pl.col("nap")
        self.rows = self.rows.where(frame.select(main).to_series())
        return [
            nights(self.catalog, person, [Sleep(**row) for row in own.drop("person").to_dicts()])
            for (person,), own in frame.drop_nulls().group_by("person")
        ]


def _units_row(frame: pl.DataFrame) -> dict[str, str]:
    """Each column's unit, where the row below the header gives one."""
    first = frame.select(pl.col(pl.String)).head(1).to_dicts()
    spelled = {name: (cell or "").strip("()[] ") for row in first for name, cell in row.items()}
    return {name: word for name, word in spelled.items() if is_unit(word)}
