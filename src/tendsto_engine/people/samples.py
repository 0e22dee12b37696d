"""Take in timed samples: in any order, late, repeated, corrected or deleted."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import sqlalchemy as sa

from tendsto.catalog import Catalog, OwnMeasure
from tendsto.catalog.own import own_measure
from tendsto.errors import ErasedError, LimitError
from tendsto.history import OWN_PREFIX
from tendsto.readers.cells.units import convert
from tendsto.records import changes, people, samples, series, units
from tendsto.records.people import Person
from tendsto.records.samples import DAY, Stored
from tendsto_engine.engine import Engine
from tendsto_engine.fields import agreed, blaming
from tendsto_engine.people.profiles import Profile, describe, described_by, profile_of
from tendsto_engine.people.sample_fields import Sample, microseconds, to_stored
from tendsto_engine.people.sampled_days import Difference, differences, on_settled_days

OPEN_DAYS = 30
"""How long a day's samples are waited for."""
MAX_KEPT = 500_000
_NO_HOME = Profile().time_zone
_LATE = "late"


class Taken(msgspec.Struct):
    """How many samples count, each repeat once, and how many came after their day was settled."""

    stored: int
    late: int


class _Plan(NamedTuple):
    """What to write for one person, if their samples and their profile are still as in `basis`.

    `own` has the units that these samples give to own measures that had none.
    """

    basis: tuple[int, Profile]
    own: dict[str, OwnMeasure]
    changed: list[Stored]
    days: list[Difference]
    late: int


def take_samples(engine: Engine, sent: Sequence[Sample]) -> Taken:
    """Store all of them or none, and change the days that they bear on."""
    checked = []
    for position, it in enumerate(sent):
        with blaming(f"samples[{position}]"):
            stored = to_stored(it, engine.catalog)
        checked.append(((it.user_id, it.id, stored.version, it.deleted), stored))
    distinct = agreed("samples", "user_id, id and version", checked)
    by_person = defaultdict(list)
    for key in sorted(distinct):
        by_person[key[0]].append(distinct[key])
    late = _write(engine, by_person)
    return Taken(len(distinct) - late, late)


def follow_time_zone(engine: Engine, user_id: str) -> None:
    """Date again the samples that came before the person's profile named a zone."""
    with engine.records.reading() as connection:
        person = people.find(connection, [user_id]).get(user_id)
        is_due = person and samples.sampling_of(connection, person.id).home == _NO_HOME != _home(
            person
        )
    if is_due:
        _write(engine, {user_id: []})


def settle_old_days(engine: Engine) -> None:
    """Delete the samples of days that are no longer waited for. A write does so for its people."""
    horizon = _now() - OPEN_DAYS * DAY
    with engine.records.reading() as connection:
        holders = samples.holders_before(connection, horizon)
    for user_id in holders:
        more = True
        while more:
            engine.records.give_way()
            with engine.records.writing() as connection:
                person = people.find(connection, [user_id], lock=True).get(user_id)
                more = person is not None and samples.settle(connection, person.id, horizon)


def _write(engine: Engine, by_person: dict[str, list[Stored]]) -> int:
    """Days are made before any lock is taken, and again under it only if someone came between."""
    catalog, now = engine.catalog, _now()
    with engine.records.reading() as connection:
        known = people.find(connection, by_person)
        plans = {
            user_id: _plan(connection, catalog, known.get(user_id), own)
            for user_id, own in by_person.items()
        }
    with engine.records.writing() as connection:
        admitted = people.admit(connection, by_person)
        if erased := by_person.keys() - admitted.keys():
            raise ErasedError(f"user_id: {min(erased)!r} was erased")
        for user_id, person in admitted.items():
            if plans[user_id].basis != (
                samples.sampling_of(connection, person.id).edition,
                profile_of(person.profile),
            ):
                plans[user_id] = _plan(connection, catalog, person, by_person[user_id])
            samples.put(connection, person.id, plans[user_id].changed, _home(person), now)
            samples.settle(connection, person.id, now - OPEN_DAYS * DAY)
            describe(connection, person, plans[user_id].own, catalog)
        changes.apply(connection, dict.fromkeys(plans, ()))  # Brings in what an ingest has staged.
        stored = series.read(connection, admitted.values())
        days = {
            user_id: [it.change(stored[admitted[user_id].id]) for it in plan.days]
            for user_id, plan in plans.items()
        }
        names = {change.name for own in days.values() for change in own} & catalog.measures.keys()
        units.claim(connection, [catalog.measures[name] for name in names])
        changes.apply(connection, days)
    return sum(plan.late for plan in plans.values())


def _plan(
    connection: sa.Connection, catalog: Catalog, person: Person | None, sent: list[Stored]
) -> _Plan:
    number, profile = (person.id, profile_of(person.profile)) if person else (-1, Profile())
    home, own = profile.time_zone, _units_of_own(profile, sent)
    catalog = catalog.with_own(described_by(profile, own).measures)
    state = samples.sampling_of(connection, number)
    held = samples.with_ids(connection, number, {it.id for it in sent})
    if state.home == _NO_HOME != home:
        held |= {it.id: it for it in samples.from_home(connection, number, _NO_HOME)}
    standing = {
        id_: it._replace(home=home) if it.home == _NO_HOME == state.home else it
        for id_, it in held.items()
    }
    # A sample keeps its first home. A deletion is of the day of the sample that it removes.
    homes = {id_: it.home for id_, it in standing.items() if it.home}
    sent = [it._replace(home=homes.get(it.id, home)) if it.kind else it for it in sent]
    dated = [it if it.kind else standing.get(it.id, it) for it in sent]
    settled = on_settled_days(connection, number, state, dated)
    timely = [it for it, own in zip(sent, dated, strict=True) if own not in settled]
    late = len(sent) - len(timely)
    for it in timely:
        known = standing.get(it.id)
        # An unknown id may be that of a sample that went with its day, or of one still to come.
        is_unknown = known is None or (not known.kind and known.word == _LATE)
        is_late = not it.kind and is_unknown and state.last_day is not None
        late += is_late
        standing[it.id] = _newer(known, it._replace(word=_LATE) if is_late else it)
    new = [it for id_, it in standing.items() if it != held.get(id_)]
    added = len(standing) - len(held)
    if added and samples.count(connection, number) + added > MAX_KEPT:
        raise LimitError(
            f"samples: at most {MAX_KEPT:,} are kept for a person. Send older days as observations"
        )
    old = [held[it.id] for it in new if it.id in held]
    days = differences(connection, catalog, number, state, old, new)
    return _Plan((state.edition, profile), own, new, days, late)


def _units_of_own(profile: Profile, sent: list[Stored]) -> dict[str, OwnMeasure]:
    """An own measure takes the first unit that comes for it, and later ones are converted."""
    new: dict[str, OwnMeasure] = {}
    for kind, unit in dict.fromkeys((it.kind, it.unit) for it in sent):
        if kind and unit and kind.startswith(OWN_PREFIX):
            about = profile.measures.get(kind)
            if not (about and about.unit):
                about = new.setdefault(kind, OwnMeasure(unit=unit))
            with blaming("unit"):
                convert(np.zeros(0), unit, own_measure(kind, about))
    return new


def _newer(held: Stored | None, sent: Stored) -> Stored:
    """The higher version, or else a deletion, or else the later."""
    if sent.version < 0:
        sent = sent._replace(version=held.version if held else 0)
    if held and (held.version, held.kind is None) > (sent.version, sent.kind is None):
        return held
    return sent


def _home(person: Person) -> str:
    return profile_of(person.profile).time_zone


def _now() -> int:
    return microseconds(dt.datetime.now(dt.UTC))
