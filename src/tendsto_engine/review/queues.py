"""Build a reviewer's queue, and hold its cases for them.

Nothing about a reviewer is stored but their cases. What they know is learned again from those for
each request, so every worker agrees, and an erased person leaves no trace in it.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from tendsto.errors import LimitError
from tendsto.history import History
from tendsto.records import cases, people
from tendsto.records.cases import Raised
from tendsto.records.people import Person
from tendsto.review import HOLD_STEPS, MEMORY, WINDOW_STEPS, Answer, Case, ReviewQueue, window_of
from tendsto_engine.engine import Engine
from tendsto_engine.feed.refresh import history_for
from tendsto_engine.fields import Name, Request, check_day
from tendsto_engine.people.profiles import profile_of
from tendsto_engine.review import reviews

MAX_PEOPLE = 5000
"""Assigned to one reviewer."""

_COLLEAGUES = 8
_TRIES = 3


class QueueRequest(Request):
    """`date` is the day to review: by default yesterday, in UTC. Only a service names a `reviewer`.

    `top` is the most unanswered cases to give.
    """

    reviewer: Name | None = None
    top: Annotated[int, msgspec.Meta(ge=1, le=100)] = 10
    date: dt.date | None = None


class Queued(NamedTuple):
    """A case, with the days that its reviewer may see."""

    raised: Raised
    history: History


class Queue(NamedTuple):
    """`people` counts those who are assigned. `answered` has the reviewer's answers of this day."""

    reviewer: str
    date: dt.date
    people: int
    model_version: str
    open: list[Queued]
    answered: list[Queued]


def build_queue(engine: Engine, reviewer: str, top: int = 10, date: dt.date | None = None) -> Queue:
    """The cases that the reviewer already holds for the day, filled up with new ones.

    No lock is held while ranking. A case is held only if it is still free under its person's lock.
    """
    check_day(date := date or dt.date.fromordinal(reviews.today() - 1))
    day, (detector, version) = date.toordinal(), engine.models.reviews
    with engine.records.reading() as connection:
        assigned = _assigned(connection, reviewer)
        histories = _histories(engine, connection, assigned, date)
        colleagues = _colleagues(connection, reviewer, assigned, day)
        log = [it for name in (reviewer, *colleagues) for it in _answers(connection, name, day)]
    windows = {
        it: _window(engine, assigned[it], history, date) for it, history in histories.items()
    }

    for _ in range(_TRIES):
        with engine.records.reading() as connection:
            known = cases.current(connection, [it.id for it in assigned.values()], day)
        taken = {
            user_id
            for user_id, person in assigned.items()
            if not _is_free(known[person.id], person, reviewer)
        }
        queue = ReviewQueue(detector)
        queue.replay(log)
        picks = queue.cases(reviewer, windows, top, step=day, held=taken, colleagues=colleagues)
        involved = [
            user_id
            for user_id, person in assigned.items()
            if any(raised.reviewer == reviewer for raised in known[person.id])
        ]
        own = _hold(engine, reviewer, day, picks, involved, top)
        if len(own.held) >= top or all(case.entity in own.held for case in picks):
            break  # Otherwise a colleague was quicker, and there may be other cases instead.

    def queued(raised: Mapping[str, Raised]) -> list[Queued]:
        return [Queued(it, histories[id_]) for id_, it in raised.items() if id_ in histories]

    answered = queued(own.answered)
    return Queue(reviewer, date, len(assigned), version, queued(own.held)[:top], answered)


def _assigned(connection: sa.Connection, reviewer: str) -> dict[str, Person]:
    found = [it for it in cases.mentioning(connection, reviewer) if reviews.watches(reviewer, it)]
    if len(found) > MAX_PEOPLE:
        raise LimitError(f"a reviewer may have at most {MAX_PEOPLE:,} people assigned")
    return {person.user_id: person for person in found}


def _histories(
    engine: Engine, connection: sa.Connection, assigned: Mapping[str, Person], date: dt.date
) -> dict[str, History]:
    ids, day = [person.id for person in assigned.values()], date.toordinal()
    blocks = cases.blocks_between(connection, ids, day - WINDOW_STEPS + 1, day)
    found = (history_for(engine, person, blocks[person.id]) for person in assigned.values())
    return {it.user_id: it.until(date) for it in found if it and it.start <= date}


def _window(engine: Engine, person: Person, history: History, date: dt.date) -> NDArray[np.float64]:
    finished = date < profile_of(person.profile).today()
    return window_of(history, date, engine.catalog, finished=finished)


def _colleagues(
    connection: sa.Connection, reviewer: str, assigned: Mapping[str, Person], day: int
) -> dict[str, set[str]]:
    """Of those who share the most people, whoever had cases the day before and none yet of this."""
    shared: dict[str, set[str]] = defaultdict(set)
    for user_id, person in assigned.items():
        for name in set(profile_of(person.profile).reviewers) - {reviewer}:
            shared[name].add(user_id)
    closest = sorted(shared, key=lambda name: (-len(shared[name]), name))[:_COLLEAGUES]
    return {it: shared[it] for it in closest if cases.last_day_of(connection, it, day) == day - 1}


def _answers(connection: sa.Connection, reviewer: str, day: int) -> list[Answer]:
    """An unanswered case of an earlier day is silence. One of this day can still be answered."""
    return [
        reviews.answer_of(user_id, raised)
        for user_id, raised in cases.log_of(connection, reviewer, day, MEMORY)
        if raised.day < day or raised.relevant is not None
    ]


def _is_free(known: list[Raised], person: Person, reviewer: str) -> bool:
    """Whether this reviewer has yet to answer the day, and no colleague stands in the way."""
    answered = any(it.reviewer == reviewer and it.relevant is not None for it in known)
    others = [it for it in known if it.reviewer != reviewer]
    return not answered and not reviews.is_taken(others, person)


class _Own(NamedTuple):
    held: dict[str, Raised]
    answered: dict[str, Raised]


def _hold(
    engine: Engine, reviewer: str, day: int, picks: list[Case], involved: list[str], top: int
) -> _Own:
    """Let go of other days, and hold the picks that there is room for. Best first."""
    own, order = _Own({}, {}), [*(case.entity for case in picks), *involved]
    if not order:
        return own
    with engine.records.writing() as connection:
        locked = people.find(connection, set(order), lock=True)
        assigned = {id_: it for id_, it in locked.items() if reviews.watches(reviewer, it)}
        known = cases.current(connection, [it.id for it in assigned.values()], day)
        for user_id, person in assigned.items():
            for raised in (it for it in known[person.id] if it.reviewer == reviewer):
                if raised.day != day:
                    cases.release(connection, [person.id])
                elif raised.relevant is not None:
                    own.answered[user_id] = raised
                elif reviews.is_held(raised, person):
                    own.held[user_id] = raised
        for case in picks:
            if case.entity not in assigned or case.entity in own.held or len(own.held) >= top:
                continue
            person = assigned[case.entity]
            if _is_free(known[person.id], person, reviewer):
                own.held[case.entity] = _raised(person, case)
                cases.release(connection, [person.id])  # Any hold that is left has lapsed.
                cases.put(connection, own.held[case.entity])
    return own._replace(held={id_: own.held[id_] for id_ in order if id_ in own.held})


def _raised(person: Person, case: Case) -> Raised:
    """The days in question are the unbroken run on which the leading measure stood out."""
    first = last = case.step
    for standout in case.standouts[:1]:
        first = last = standout.step
        while first - 1 in standout.steps:
            first -= 1
        while last + 1 in standout.steps:
            last += 1
    finding = msgspec.json.encode(msgspec.structs.replace(case, entity=None)).decode()
    until = reviews.today() + HOLD_STEPS
    return Raised(person.id, case.step, case.reviewer, first, last, finding, until)


def rehearse(engine: Engine) -> None:
    """Run the detector's kernels, so that no request waits for them to compile."""
    detector = engine.models.reviews.model
    ReviewQueue(detector).cases("", {"": np.ones((WINDOW_STEPS, len(detector.channels)))})
