"""A person's head, brought level with their feedback log."""

import datetime as dt
from collections.abc import Collection, Mapping

import sqlalchemy as sa

from tendsto.preference import Answer, PreferenceModel, ServedHead, StoredItem
from tendsto.records import feedback
from tendsto.records.feedback import Logged, Stored
from tendsto.records.people import Person
from tendsto_engine.lifecycle.lineup import Lineup


def answer_of(user_id: str, logged: Logged) -> Answer:
    item = StoredItem.unpack(logged.item).item
    return Answer(user_id, dt.date.fromordinal(logged.day), item, logged.liked)


def level_head(
    connection: sa.Connection, model: PreferenceModel, person: Person, stored: Stored
) -> ServedHead:
    """The stored head after the answers that it has yet to take, which for a new model is all."""
    head = model.new_head() if stored.state is None else model.head_from(stored.state)
    if stored.answers < person.answers and (
        log := feedback.log_of(connection, person, after=stored.answers)
    ):
        model.replay(head, [answer_of(person.user_id, logged) for logged in log])
    return head


def stored_heads(
    connection: sa.Connection, lineup: Lineup, user_ids: Collection[str]
) -> dict[str, tuple[Person, Stored]]:
    """Those who are known, each with their head for the model that serves them."""
    found: dict[str, tuple[Person, Stored]] = {}
    for fingerprint, own in lineup.by_fingerprint(user_ids).items():
        found |= feedback.people_with_heads(connection, own, fingerprint)
    return found


def store_heads(connection: sa.Connection, lineup: Lineup, states: Mapping[Person, Stored]) -> None:
    """Of people who are locked."""
    by_id = {person.user_id: person for person in states}
    for fingerprint, own in lineup.by_fingerprint(by_id).items():
        feedback.put_heads(connection, fingerprint, {by_id[it].id: states[by_id[it]] for it in own})
