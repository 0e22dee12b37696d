"""A person's head, brought level with their feedback log."""

import datetime as dt

import sqlalchemy as sa

from tendsto.preference import Answer, BeliefHead, Preference, StoredItem
from tendsto.records import feedback
from tendsto.records.feedback import Logged, Stored
from tendsto.records.people import Person


def answer_of(user_id: str, logged: Logged) -> Answer:
    item = StoredItem.unpack(logged.item).item
    return Answer(user_id, dt.date.fromordinal(logged.day), item, logged.liked)


def level_head(
    connection: sa.Connection, model: Preference, person: Person, stored: Stored
) -> BeliefHead:
    """The stored head after the answers that it has yet to take, which for a new model is all."""
    head = model.new_head() if stored.state is None else model.head_from(stored.state)
    if stored.answers < person.answers and (
        log := feedback.log_of(connection, person, after=stored.answers)
    ):
        model.replay(head, [answer_of(person.user_id, logged) for logged in log])
    return head
