"""Export a person, and erase one.

An erasure is first written to a ledger, a folder with an empty file for each keyed hash. It lies
outside the database, so restoring a backup does not undo it, and an erasure that was cut short is
finished from it.
"""

import datetime as dt
import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from tendsto.annotation.summary import SensorSummary
from tendsto.catalog import SLOT_NAMES, format_clock
from tendsto.errors import NotFoundError, UnavailableError
from tendsto.history import History
from tendsto.records import erasure, people, series

if TYPE_CHECKING:
    from tendsto_engine.engine import Engine


def export(engine: "Engine", user_id: str) -> dict[str, Any]:
    """Every record of a person. `observations` are in the form that the write route takes."""
    engine.showings.flush()
    with engine.records.reading() as connection:
        if (person := people.find(connection, [user_id]).get(user_id)) is None:
            raise NotFoundError("user_id: there is no such person")
        tables = erasure.rows_of(connection, person.id)
    blocks = [(row["name"], row["block"], row["days"]) for row in tables.pop("series")]
    history = series.history_of(user_id, blocks)
    return {
        "user_id": user_id,
        "profile": msgspec.json.decode(person.profile),
        "observations": _observations(engine, history) if history else [],
        **{
            name: [
                dict(_readable(it) for it in row.items() if it != ("answered_at", None))
                for row in rows
            ]
            for name, rows in tables.items()
        },
    }


def _observations(engine: "Engine", history: History) -> list[dict[str, Any]]:
    clocks = {name for name, it in engine.catalog.measures.items() if it.style == "clock"}
    return [
        {
            "user_id": history.user_id,
            "date": dt.date.fromordinal(day),
            "measure": name,
            "value": format_clock(value) if name in clocks else value,
        }
        for name, days, values in series.changes_of(history)
        for day, value in zip(days.tolist(), values.tolist(), strict=True)
    ]


def _readable(column: tuple[str, Any]) -> tuple[str, Any]:
    match column:
        case "day" | "first_day" | "last_day" | "held_until" as name, int(day):
            return name.replace("day", "date"), dt.date.fromordinal(day)
        case "features_at" | "received_at" | "answered_at" as name, int(microseconds):
            return name, dt.datetime.fromtimestamp(microseconds / 1e6, dt.UTC)
        case "insight_ids", ids:
            return "insight_ids", ids.split("\n")
        case "item", packed:
            return "item", _item(msgspec.msgpack.decode(packed))
        case "items", packed:
            return "items", [*map(_item, msgspec.msgpack.decode(packed))]
        case "finding", text:
            return "finding", _finding(msgspec.json.decode(text))
        case "guess", text:
            return "guess", msgspec.json.decode(text)
        case "summary", packed:
            return "sensors", _sensors(msgspec.msgpack.decode(packed))
        case "annotator", packed:
            state = msgspec.msgpack.decode(packed)
            examples = [
                {"label": label, "sensors": _sensors(it)} for label, it in state["examples"]
            ]
            return "annotator", {"examples": examples, "questions": state["questions"]}
    return column


def _finding(case: dict[str, Any]) -> dict[str, Any]:
    for it in case["standouts"]:
        it["measure"], it["date"] = it.pop("channel"), dt.date.fromordinal(it.pop("step"))
        it["dates"] = [*map(dt.date.fromordinal, it.pop("steps"))]
    return {name: case[name] for name in ("score", "chance", "standouts", "evidence", "cues")}


def _sensors(summary: dict[str, Any]) -> dict[str, Any]:
    """The mean and deviation of each feature of each sensor."""
    return {
        name: dict(zip(("means", "deviations"), SensorSummary(*it).moments.tolist(), strict=True))
        for name, it in summary["sensors"].items()
    }


def _item(item: dict[str, Any]) -> dict[str, Any]:
    histograms = np.frombuffer(item["counts"], "<u2").reshape(2, -1).tolist()
    return {"slots": [SLOT_NAMES[slot] for slot in item["slots"]], "histograms": histograms}


def erase(engine: "Engine", user_id: str) -> bool:
    """Remove a person from every store, and refuse their id from now on. True if known."""
    with engine.records.reading() as connection:
        digest = people.digests_of(connection, [user_id])[user_id]
    _enter(engine.settings.ledger, [digest])
    known = bool(_bury(engine, [digest]))
    # The records may have been restored to before the person joined.
    if not known and engine.features.online.read([user_id]):
        with engine.records.writing():
            engine.features.erase(user_id)
        engine.records.scrub()
    return known


def finish_erasures(engine: "Engine") -> None:
    """Erase again whoever a restored backup brought back, and finish what a crash cut short."""
    ledger = engine.settings.ledger
    with engine.records.reading() as connection:
        buried = erasure.buried(connection)
    entered = {file.name for file in ledger.glob("[0-9a-f]" * 64)}
    if lost := buried.keys() - entered:
        _enter(ledger, lost)
    if undone := [digest for digest in entered | lost if not buried.get(digest)]:
        _bury(engine, undone)


def _bury(engine: "Engine", digests: Collection[str]) -> int:
    features, count = engine.features, 0
    for digest in digests:
        # The features go inside the transaction: until it commits, we still know whose they are.
        with engine.records.writing() as connection:
            if (user_id := erasure.bury(connection, digest)) is not None:
                features.erase(user_id)
                count += 1
    with engine.records.reading() as connection:
        unscrubbed = erasure.unscrubbed(connection)
    if unscrubbed:
        engine.records.scrub()
        with engine.records.writing() as connection:
            erasure.mark_scrubbed(connection, unscrubbed)
    return count


def _enter(ledger: Path, digests: Collection[str]) -> None:
    try:
        ledger.mkdir(0o700, parents=True, exist_ok=True)
        for digest in digests:
            (ledger / digest).touch(0o600)
        folder = os.open(ledger, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        raise UnavailableError(f"cannot write to the tombstones ({error.strerror})") from None
