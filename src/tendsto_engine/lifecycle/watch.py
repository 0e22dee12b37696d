"""Watch the answers for a change of taste."""

import datetime as dt
from functools import cache
from pathlib import Path

import msgspec
import polars as pl

from tendsto.catalog import positions_of
from tendsto.drift import ANSWERS, Rules, Verdict, check
from tendsto.drift.signals import kind_of, topic_of
from tendsto.preference import StoredItem
from tendsto.records import backlog, runs
from tendsto_engine.engine import Engine

MAX_PEOPLE = 5_000
"""More would tell no more, since changes too small for these to show are allowed anyway."""


def check_tastes(engine: Engine, day: dt.date) -> tuple[Verdict, Path | None]:
    """Have Evidently compare the windows up to `day`. Returns the verdict and any report."""
    from tendsto.drift.report import Reports

    with engine.records.reading() as connection:
        last = runs.last_retraining(connection, day.toordinal())
    retrained, reports = dt.date.fromordinal(last) if last else None, Reports(day)
    verdict = check(_answers(engine, day), day, retrained=retrained, compare=reports.compare)
    page = reports.save(engine.settings.workspace or engine.home / "workspace")
    with engine.records.writing() as connection:
        runs.put_check(connection, day.toordinal(), msgspec.json.encode(verdict).decode())
    return verdict, page


def move_reference(engine: Engine, day: dt.date) -> None:
    """The change that the check of `day` found has been trained on. The cool-down begins."""
    with engine.records.writing() as connection:
        runs.note_retraining(connection, day.toordinal())


def last_verdict(engine: Engine) -> Verdict | None:
    with engine.records.reading() as connection:
        stored = runs.last_check(connection)
    return msgspec.json.decode(stored, type=Verdict) if stored else None


def _answers(engine: Engine, day: dt.date) -> pl.DataFrame:
    rules, last = Rules(), day.toordinal()

    @cache
    def named(slots: tuple[str, ...]) -> tuple[str, str]:
        positions = positions_of(slots)
        return kind_of(positions), topic_of(positions)

    parts = [pl.DataFrame(schema=ANSWERS)]
    with engine.records.reading() as connection:
        lately = last - rules.persistence * rules.longest_window + 1
        persons = backlog.who_answered(connection, lately, last, MAX_PEOPLE)
        for batch in backlog.answers_of(connection, persons, last - rules.days_needed + 1, last):
            rows = [
                (who, *named(StoredItem.unpack(it).slots), *rest) for who, _, it, *rest in batch
            ]
            parts.append(pl.DataFrame(rows, ANSWERS, orient="row"))
    return pl.concat(parts, rechunk=True)
