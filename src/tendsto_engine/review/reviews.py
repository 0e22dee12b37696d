"""Reviewers' answers: taking them, and giving them back to learn from."""

import datetime as dt
from collections.abc import Iterable, Sequence

import msgspec

from tendsto.errors import InputError, NotFoundError
from tendsto.records import cases, people
from tendsto.records.cases import LEFT_OUT, Raised, Verdict
from tendsto.records.people import Person
from tendsto.review import Answer, Case
from tendsto_engine.engine import Engine
from tendsto_engine.fields import Name, Request, UserId, blaming
from tendsto_engine.people.profiles import profile_of

_MAX_VERDICTS = 100_000
_CASES = msgspec.json.Decoder(Case)


class Review(Request):
    """Whether a case was the reviewer's field, and what it was. It replaces an earlier answer.

    `date` is the case's. Only a service has to name the `reviewer`.
    """

    user_id: UserId
    date: dt.date
    relevant: bool
    verdict: Verdict | None = None
    reviewer: Name | None = None


def take_reviews(engine: Engine, batch: Sequence[Review], *, withdrawn_too: bool = False) -> int:
    """Store all of them or none. Returns how many changed anything.

    With `withdrawn_too`, a case can be answered for a reviewer who is no longer assigned.
    """
    changed, revised = 0, {}
    with engine.records.writing() as connection:
        locked = people.find(connection, {it.user_id for it in batch}, lock=True)
        for position, it in enumerate(batch):
            with blaming(f"reviews[{position}]"):
                person, day = locked.get(it.user_id), it.date.toordinal()
                known = cases.current(connection, [person.id], day)[person.id] if person else []
                by_reviewer = {raised.reviewer: raised for raised in known if raised.day == day}
                before = by_reviewer.pop(it.reviewer or "", None)
                # One message for all three, so that it does not tell who exists.
                if not (person and before and (withdrawn_too or watches(before.reviewer, person))):
                    raise NotFoundError("this reviewer has no such case")
                after = before._replace(held_until=None, relevant=it.relevant, verdict=it.verdict)
                if after == before:
                    continue
                if not before.settled and is_taken(by_reviewer.values(), person):
                    raise InputError("this case has passed to a colleague")
            cases.put(connection, after)
            changed += 1
            if (before.verdict in LEFT_OUT) != (after.verdict in LEFT_OUT):
                revised[person.id] = person
        people.revise(connection, revised.values())
    return changed


def verdicts(engine: Engine) -> list[Answer]:
    """The latest answers that have a verdict, of all reviewers."""
    with engine.records.reading() as connection:
        return [answer_of(*it) for it in cases.judged(connection, _MAX_VERDICTS)]


def case_of(user_id: str, raised: Raised) -> Case:
    return msgspec.structs.replace(_CASES.decode(raised.finding), entity=user_id)


def answer_of(user_id: str, raised: Raised) -> Answer:
    unusual = None if raised.verdict is None else raised.verdict != "false_alarm"
    return Answer(case_of(user_id, raised), bool(raised.relevant), unusual)


def watches(reviewer: str, person: Person) -> bool:
    return reviewer in profile_of(person.profile).reviewers


def is_held(raised: Raised, person: Person) -> bool:
    """A hold lapses by the clock, and ends with the reviewer's assignment."""
    return (raised.held_until or 0) > today() and watches(raised.reviewer, person)


def is_taken(others: Iterable[Raised], person: Person) -> bool:
    return any(raised.settled or is_held(raised, person) for raised in others)


def today() -> int:
    return dt.datetime.now(dt.UTC).toordinal()
