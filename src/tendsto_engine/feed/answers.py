"""Take feedback."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from tendsto.errors import NotFoundError
from tendsto.records import feedback, people, shown
from tendsto.records.feedback import Logged, Stored, Tap
from tendsto.records.people import Person
from tendsto_engine.engine import Engine
from tendsto_engine.feed.heads import answer_of, level_head, store_heads, stored_heads
from tendsto_engine.feed.refresh import current_rows
from tendsto_engine.fields import (
    Instant,
    Name,
    Request,
    UserId,
    agreed,
    blaming,
    check_day,
    time_of_answer,
)
from tendsto_engine.lifecycle.lineup import Lineup
from tendsto_engine.people.profiles import profile_of
from tendsto_features.row import Row


class Feedback(Request):
    """A tap. It replaces the person's answer for that insight and date, if they have one.

    `id` is the client's own and new for each tap, so that one which is sent again counts once.
    With `answered_at`, a tap that arrives late does not replace a later one.
    """

    id: Name
    user_id: UserId
    insight_id: Name
    liked: bool
    date: dt.date | None = None
    answered_at: Instant | None = None


class _Seen(NamedTuple):
    """An insight as it was when the person saw it."""

    features_at: int
    model_version: str
    item: bytes


class _Sent(NamedTuple):
    """A tap, with its day and what it answers."""

    given: Feedback
    day: int
    seen: _Seen


def take_feedback(engine: Engine, batch: Sequence[Feedback]) -> int:
    """Store the taps and teach the heads, in one transaction. Returns how many taps were new."""
    return engine.trials.serve(lambda lineup: _take(engine, lineup, batch))


def _take(engine: Engine, lineup: Lineup, batch: Sequence[Feedback]) -> int:
    fresh = _new_taps(engine, batch)
    taps: list[Tap] = []
    answers: list[Logged] = []
    states: dict[Person, Stored] = {}
    with engine.records.writing() as connection:
        locked = people.find(connection, fresh, lock=True)
        for user_id, (person, state) in stored_heads(connection, lineup, locked).items():
            own, model = fresh[user_id], lineup.of(user_id).model
            taken = feedback.ids_taken(connection, person.id, own)  # Another worker may have.
            sent = [it for id_, it in own.items() if id_ not in taken]
            before = feedback.answered_at(connection, person.id, {it.day for it in sent})
            timed, last = _last_taps(person, sent, before)
            taps += timed
            if not last:
                continue
            if changed := last.keys() & before.keys():
                feedback.withdraw(connection, person, changed)
                state = Stored(0, None)
            head = level_head(connection, model, person, state)
            log = [
                Logged(person.id, number, it.id, it.insight_id, it.liked, day, 0, *seen)
                for number, (it, day, seen) in enumerate(last.values(), person.answers + 1)
            ]
            chances = model.replay(head, [answer_of(user_id, it) for it in log]).tolist()
            answers += [it._replace(chance=p) for it, p in zip(log, chances, strict=True)]
            states[person] = Stored(log[-1].number, head.to_bytes())
        feedback.add_taps(connection, taps)
        if answers:
            feedback.add(connection, answers)
            people.count_answers(connection, {who.id: it.answers for who, it in states.items()})
            store_heads(connection, lineup, states)
    return len(taps)


def _last_taps(
    person: Person, sent: Sequence[_Sent], before: Mapping[tuple[int, str], int]
) -> tuple[list[Tap], dict[tuple[int, str], _Sent]]:
    """Every tap with its time, and by day and insight id the taps that are to stand, in order."""
    taps, latest, last = [], dict(before), dict[tuple[int, str], _Sent]()
    for it in sent:
        given, card = it.given, (it.day, it.given.insight_id)
        at = time_of_answer(given.answered_at, latest.get(card))
        taps.append(Tap(person.id, given.id, given.insight_id, given.liked, it.day, at))
        if at >= latest.get(card, 0):
            last.pop(card, None)
            latest[card], last[card] = at, it
    return taps, last


def standing_answers(
    engine: Engine, user_id: str, date: dt.date | None
) -> tuple[dt.date | None, dict[str, bool]]:
    """The date, which by default is the person's today, and whether they liked each insight id."""
    with engine.records.reading() as connection:
        if (person := people.find(connection, [user_id]).get(user_id)) is None:
            return date, {}
        date = date or profile_of(person.profile).today()
        [liked] = feedback.standing(connection, [(person, date.toordinal())]).values()
    return date, liked


def _new_taps(engine: Engine, batch: Sequence[Feedback]) -> dict[str, dict[str, _Sent]]:
    """Each person's taps by id, without those that are stored already."""
    agreed("feedback", "user_id and id", (((it.user_id, it.id), it) for it in batch))
    engine.showings.flush()
    fresh: dict[str, dict[str, _Sent]] = {}
    with engine.records.reading() as connection:
        found = people.find(connection, {it.user_id for it in batch})
        for position, it in enumerate(batch):
            with blaming(f"feedback[{position}]"):
                if (person := found.get(it.user_id)) is None:
                    people.refuse_erased(connection, it.user_id)
                    raise NotFoundError("user_id: there is no such person")
                if it.id in fresh.get(it.user_id, ()):
                    continue
                if feedback.ids_taken(connection, person.id, [it.id]):
                    continue
                check_day(day := it.date or profile_of(person.profile).today())
                seen = _seen(engine, connection, person, it.insight_id, day.toordinal())
            fresh.setdefault(it.user_id, {})[it.id] = _Sent(it, day.toordinal(), seen)
    return fresh


def _seen(
    engine: Engine, connection: sa.Connection, person: Person, insight_id: str, day: int
) -> _Seen:
    if showing := shown.last_holding(connection, person.id, insight_id, day):
        items = msgspec.msgpack.decode(showing.items, type=list[msgspec.Raw])
        item = items[showing.insight_ids.split("\n").index(insight_id)]
        return _Seen(showing.features_at, showing.model_version, bytes(item))
    # It was peeked at, or shown a moment ago by a worker that has not written that down yet.
    for row in _rows(engine, person, dt.date.fromordinal(day)):
        for entry in row.entries:
            if entry.id == insight_id:
                version = engine.trials.lineup().of(person.user_id).version
                return _Seen(row.made_at, version, bytes(entry.packed_item))
    raise NotFoundError("insight_id: this person has no such insight")


def _rows(engine: Engine, person: Person, date: dt.date) -> Iterator[Row]:
    yield from engine.features.online.read([person.user_id]).values()
    yield from current_rows(engine, [(person, date)], wait=True).values()
