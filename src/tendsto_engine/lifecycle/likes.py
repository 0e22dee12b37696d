"""What people like, by type of card, measure, status and version."""

import datetime as dt
from collections import Counter, defaultdict
from functools import lru_cache

import msgspec

from tendsto.feed.trial import LEAST_PEOPLE
from tendsto.preference import StoredItem
from tendsto.records import backlog, runs
from tendsto_engine.engine import Engine

GROUPINGS = "type", "measure", "status", "version"
DAYS = 28
MAX_PEOPLE = 20_000


class Group(msgspec.Struct, frozen=True):
    """`wanted_share` is the share of its answers that are likes."""

    by: str
    group: str
    people: int
    answers: int
    wanted_share: float


def count_likes(engine: Engine, day: dt.date, days: int = DAYS) -> list[Group]:
    """Of the `days` up to `day`, the best liked first. A group of too few people is left out."""
    people, answers = defaultdict[tuple[str, str], set[int]](set), Counter[tuple[str, str]]()
    likes, span = answers.copy(), (day.toordinal() - days + 1, day.toordinal())
    with engine.records.reading() as connection:
        persons = backlog.who_answered(connection, *span, MAX_PEOPLE)
        for batch in backlog.answers_of(connection, persons, *span):
            for person, version, item, _, liked, _ in batch:
                names = *_names(StoredItem.unpack(item).slots), version
                for key in zip(GROUPINGS, names, strict=True):
                    people[key].add(person)
                    answers[key] += 1
                    likes[key] += liked
    groups = [
        Group(*key, len(own), answers[key], likes[key] / answers[key])
        for key, own in people.items()
        if len(own) >= LEAST_PEOPLE
    ]
    return sorted(groups, key=lambda it: (GROUPINGS.index(it.by), -it.wanted_share, it.group))


@lru_cache(maxsize=10_000)
def _names(slots: tuple[str, ...]) -> tuple[str, str, str]:
    """From the slots, which hold no name that a person chose."""
    named = {group: name for group, _, name in (it.partition(":") for it in slots)}
    kind = named.get("kind", "other")
    status = named.get("status", "description" if kind == "description" else "confirmed")
    return named.get("summary", kind), named.get("measure", "other"), status


def note_likes(engine: Engine, day: dt.date) -> None:
    """For the servers' metrics."""
    groups = msgspec.json.encode(count_likes(engine, day)).decode()
    with engine.records.writing() as connection:
        runs.put_likes(connection, day.toordinal(), groups)


def last_likes(engine: Engine) -> list[Group]:
    with engine.records.reading() as connection:
        return msgspec.json.decode(runs.last_likes(connection) or "[]", type=list[Group])
