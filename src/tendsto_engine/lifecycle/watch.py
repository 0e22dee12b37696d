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

    previous = last_verdict(engine, day)
    if previous and previous.lasting and _answered_since(engine, previous):
        note_retraining(engine, previous.day, promoted=True)
    with engine.records.reading() as connection:
        last = runs.last_retraining(connection, day.toordinal())
    retrained, reports = dt.date.fromordinal(last) if last else None, Reports(day)
    answers = _answers(engine, day, previous.reference_for(day, Rules()) if previous else None)
    verdict = check(answers, day, retrained=retrained, previous=previous, compare=reports.compare)
    page = reports.save(engine.settings.workspace or engine.home / "workspace", verdict)
    _keep(engine, verdict)
    return verdict, page


def _answered_since(engine: Engine, verdict: Verdict) -> bool:
    """Whether the champion was trained on the change, and came by `train`, a trial or by hand."""
    if not verdict.challenged or verdict.challenged <= (verdict.reference_end or dt.date.max):
        return False  # No retraining has lost since this change began.
    versions = engine.models.registry.versions("preference")
    return any(
        it.champion and it.lineage.get("day", "") >= str(verdict.challenged) for it in versions
    )


def note_retraining(engine: Engine, day: dt.date, promoted: bool) -> None:
    """The cool-down begins. Only a promotion answers the change, and so moves the reference."""
    if promoted:
        with engine.records.writing() as connection:
            runs.note_retraining(connection, day.toordinal())
    elif verdict := last_verdict(engine, day):
        _keep(engine, msgspec.structs.replace(verdict, challenged=day))


def last_verdict(engine: Engine, until: dt.date = dt.date.max) -> Verdict | None:
    with engine.records.reading() as connection:
        stored = runs.last_check(connection, until=until.toordinal())
    return msgspec.json.decode(stored, type=Verdict) if stored else None


def _keep(engine: Engine, verdict: Verdict) -> None:
    with engine.records.writing() as connection:
        runs.put_check(connection, verdict.day.toordinal(), msgspec.json.encode(verdict).decode())


def _answers(engine: Engine, day: dt.date, reference_end: dt.date | None) -> pl.DataFrame:
    rules, last = Rules(), day.toordinal()
    first = (reference_end or day).toordinal() - rules.days_needed + 1

    @cache
    def named(slots: tuple[str, ...]) -> tuple[str, str]:
        positions = positions_of(slots)
        return kind_of(positions), topic_of(positions)

    parts = [pl.DataFrame(schema=ANSWERS)]
    with engine.records.reading() as connection:
        lately = last - rules.persistence * rules.longest_window + 1
        persons = backlog.who_answered(connection, lately, last, MAX_PEOPLE)
        for batch in backlog.answers_of(connection, persons, first, last):
            rows = [
                (who, *named(StoredItem.unpack(it).slots), *rest) for who, _, it, *rest in batch
            ]
            parts.append(pl.DataFrame(rows, ANSWERS, orient="row"))
    return pl.concat(parts, rechunk=True)
