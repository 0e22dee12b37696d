"""The population model's data: sums over shards of people, and the people who are held out."""

import datetime as dt
from collections.abc import Container, Iterable, Iterator

from tendsto.mining import effects_of
from tendsto.population import HELD_OUT, MIN_PEOPLE, Member, Tally
from tendsto.records import population
from tendsto.statistics.holdout import lot_of
from tendsto_engine.engine import Engine
from tendsto_engine.lifecycle.members import drawn, for_each, ids_of
from tendsto_engine.operations.upkeep import Done

MAX_HELD_OUT = 2_000


def population_rows(engine: Engine, day: dt.date) -> tuple[list[Member | Tally], str]:
    """One tally of everyone who is trained on, and some of those who are held out."""
    total = _tally(engine, 0, 1, day, Done())
    held_out = drawn(filter(_is_held_out, ids_of(engine)), MAX_HELD_OUT)
    members = _members(engine, held_out, day, Done())
    return [total, *members], f"the days of {total.people} people up to {day}"


def _tally(engine: Engine, shard: int, shards: int, day: dt.date, done: Done) -> Tally:
    """Habits that too few people log are not even tested, or each would take its own memory."""
    with engine.records.reading() as connection:
        shared = population.shared_names(connection, shard, shards, MIN_PEOPLE)
    training = (it for it in ids_of(engine, shard, shards) if not _is_held_out(it))
    members = _members(engine, training, day, done, shared)
    return Tally.of(it.effects for it in members if it.telling)


def _members(
    engine: Engine,
    user_ids: Iterable[str],
    day: dt.date,
    done: Done,
    only: Container[str] | None = None,
) -> Iterator[Member]:
    return for_each(
        engine,
        user_ids,
        day,
        lambda it, calendar: Member(it.user_id, effects_of(it, engine.catalog, calendar)),
        done,
        only,
    )


def _is_held_out(user_id: str) -> bool:
    return lot_of(user_id) < HELD_OUT
