"""Make a person's features again from their records."""

import datetime as dt
import time
from collections.abc import Collection
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tendsto.history import EVENT_PREFIX, History
from tendsto.mining import Findings, mine
from tendsto.preference import ITEM, NEVER, Answer, Item
from tendsto.records import cases, people, series
from tendsto.records.people import Person
from tendsto.summaries import Summaries, Summary, summarize
from tendsto_engine.engine import Engine
from tendsto_engine.people.profiles import Profile, profile_of
from tendsto_features.row import Entry, Row

DESCRIPTIONS = 15
SUMMARIES = 5
NO_DATA = "There are no measurements for this person yet."


class Refreshed(NamedTuple):
    """The new rows, and the error of each person for whom none could be made."""

    rows: dict[str, Row]
    failures: dict[str, Exception]


def refresh(engine: Engine, user_ids: Collection[str]) -> Refreshed:
    """Mine and summarise up to a few hundred people, and write the result to Feast.

    No lock is held while mining. A row is written only if the person is still there and unchanged,
    so a slow run neither replaces a newer row nor brings back someone who was erased.
    """
    features = engine.features
    with engine.records.reading() as connection:
        found = people.find(connection, user_ids)  # First: the days are then at least this new.
        blocks = series.read(connection, found.values())
        engine.check_units(connection)
        left_out = cases.days_left_out(connection, [it.id for it in found.values()])
    rows: dict[str, Row] = {}
    failures: dict[str, Exception] = {}
    for user_id, person in found.items():
        try:
            history = history_for(engine, person, blocks[person.id], left_out[person.id])
            rows[user_id] = _row(engine, person, history)
        except Exception as error:  # One person's data must not cost the others their insights.
            failures[user_id] = error
    if not rows:
        return Refreshed(rows, failures)
    with engine.records.writing() as connection:
        present = people.find(connection, rows, lock=True)
        same = [it for it in present.values() if it.revision == rows[it.user_id].revision]
        # History first, and also of rows that are only served once, so that all shown is in it.
        features.offline.append([rows[user_id] for user_id in present])
        features.online.write([rows[it.user_id] for it in same])
        final = [it for it in same if not rows[it.user_id].unfinished]
        people.mark_mined(connection, final, engine.recipe)
    return Refreshed({user_id: rows[user_id] for user_id in present}, failures)


def history_for(
    engine: Engine, person: Person, blocks: series.Blocks, left_out: Collection[int] = ()
) -> History | None:
    """The days that may be spoken of: nothing muted, and nothing that the catalogue has dropped.

    The days `left_out` have no measurements.
    """
    muted, known = profile_of(person.profile).muted, engine.catalog.measures
    wanted = [
        block
        for block in blocks
        if block[0] not in muted and (block[0] in known or block[0].startswith(EVENT_PREFIX))
    ]
    if (history := series.history_of(person.user_id, wanted)) and left_out:
        days = history.start.toordinal() + np.arange(history.days)
        history.values[:, np.isin(days, list(left_out))] = np.nan
    return history


def read_history(engine: Engine, user_id: str) -> tuple[Profile, History] | None:
    """One person's profile and `history_for`, if they have any days."""
    with engine.records.reading() as connection:
        if (person := people.find(connection, [user_id]).get(user_id)) is None:
            return None
        blocks = series.read(connection, [person])[person.id]
        engine.check_units(connection)
        left_out = cases.days_left_out(connection, [person.id])[person.id]
    history = history_for(engine, person, blocks, left_out)
    return (profile_of(person.profile), history) if history else None


def findings_of(engine: Engine, profile: Profile, history: History) -> Findings:
    found = mine(history, engine.catalog, calendar=profile.calendar(engine.catalog))
    kept = tuple(insight for insight in found.insights if insight.id not in profile.muted)
    return msgspec.structs.replace(found, insights=kept)


def summaries_of(
    engine: Engine, profile: Profile, history: History, top: int = DESCRIPTIONS, **options: Any
) -> Summaries:
    found = summarize(
        history, engine.catalog, goals=profile.goals, top=top, today=profile.today(), **options
    )
    kept = tuple(summary for summary in found.summaries if summary.id not in profile.muted)
    return msgspec.structs.replace(found, summaries=kept)


def no_summaries(user_id: str) -> bytes:
    line: dict[str, Any] = {"user_id": user_id, "as_of": None, "note": NO_DATA, "summaries": []}
    return msgspec.json.encode(line)


def _row(engine: Engine, person: Person, history: History | None) -> Row:
    lines: list[tuple[dict[str, Any], Item]] = []
    note, summaries = NO_DATA, no_summaries(person.user_id)
    profile = profile_of(person.profile)
    unfinished = history is not None and history.end == profile.today()
    if history is not None:
        findings = findings_of(engine, profile, history)
        said = summaries_of(engine, profile, history)
        lines += [(insight.to_dict(), Item.of(insight)) for insight in findings.insights]
        lines += [(_description(summary), Item(summary.slots)) for summary in said.summaries]
        note = findings.note or "Everything that there is to say has been muted."
        digest = msgspec.structs.replace(said, summaries=said.summaries[:SUMMARIES])
        summaries = msgspec.json.encode(digest.to_dict())
    model = engine.models.preference.model
    return Row(
        user_id=person.user_id,
        revision=person.revision,
        recipe=engine.recipe,
        made_at=time.time_ns() // 1000,
        as_of=history.end if history else None,
        unfinished=unfinished,
        note=None if lines else note,
        entries=[
            Entry(line["id"], msgspec.json.encode(line), msgspec.Raw(msgspec.msgpack.encode(item)))
            for line, item in lines
        ],
        model=model.fingerprint,
        embedded=model.embed([item for _, item in lines]).tobytes(),
        summaries=summaries,
    )


def rehearse(engine: Engine) -> None:
    """Run the kernels on a simulated person, so that no request waits for them to compile."""
    from tendsto.simulation import simulate_people

    row = _row(engine, Person(0, "", '{"goals": ["steps>=8000"]}', 0, 0), next(simulate_people(1)))
    model = engine.models.preference.model
    head = model.new_head()
    model.replay(head, [Answer("", dt.date.max, row.entries[0].item, True)])
    for it in (head, model.head_from(head.to_bytes())):  # Numba compiles anew for read-only arrays.
        it.feed(np.frombuffer(row.embedded, ITEM), [NEVER] * len(row.entries), today=1)


def _description(summary: Summary) -> dict[str, Any]:
    *drivers, measure = summary.measures
    return {
        "id": summary.id,
        "kind": "description",
        "type": summary.type,
        "measure": measure,
        "driver": drivers[0] if drivers else None,
        "text": summary.text,
    }


def current_rows(engine: Engine, persons: Collection[Person], *, wait: bool) -> dict[str, Row]:
    """The rows that are up to date. With `wait`, the others are made now."""
    stored = engine.features.online.read([it.user_id for it in persons]) if persons else {}
    rows = {
        it.user_id: row
        for it in persons
        if (row := stored.get(it.user_id))
        and (row.revision, row.recipe) == (it.revision, engine.recipe)
        and not (row.unfinished and row.as_of != profile_of(it.profile).today())
    }
    if wait and (behind := [it.user_id for it in persons if it.user_id not in rows]):
        made, failures = refresh(engine, behind)
        for error in failures.values():
            raise error
        rows |= made
    return rows
