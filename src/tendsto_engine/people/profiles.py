"""What a person has told us about themselves."""

import datetime as dt
import zoneinfo
from functools import cache, lru_cache
from typing import Annotated, get_args

import msgspec
from msgspec import UNSET, Meta, UnsetType

from tendsto.catalog import Calendar, Catalog
from tendsto.catalog.goal import check_safe, goals_by_measure
from tendsto.catalog.languages import Choices, Clock
from tendsto.catalog.measure import Topic
from tendsto.catalog.units import System
from tendsto.errors import ErasedError, InputError
from tendsto.feed import Reader
from tendsto.findings.finding import Kind
from tendsto.history import EVENT_PREFIX
from tendsto.names import check_new_id
from tendsto.records import people, units
from tendsto_engine.engine import Engine
from tendsto_engine.fields import Name, Request, UserId, blaming

Names = Annotated[tuple[Name, ...], Meta(max_length=200)]


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """`muted` holds what is never to be spoken of: measures, card ids, and names after `event:`,
    `type:` or `topic:`. `units`, `clock` and `first_day` follow the `locale` unless they are set.
    """

    time_zone: str = "UTC"
    locale: str | None = None
    units: System | None = None
    clock: Clock | None = None
    first_day: str | None = None
    country: str | None = None
    weekend: tuple[str, ...] | None = None
    goals: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()

    def today(self) -> dt.date:
        return dt.datetime.now(zoneinfo.ZoneInfo(self.time_zone)).date()

    def end_of(self, day: dt.date) -> int | None:
        """The midnight that ends a day of theirs, in microseconds since 1970, if it ever comes."""
        if day == dt.date.max:
            return None
        midnight = dt.datetime.combine(
            day + dt.timedelta(1), dt.time(), zoneinfo.ZoneInfo(self.time_zone)
        )
        return int(midnight.timestamp()) * 10**6

    def localised(self, catalog: Catalog) -> Catalog:
        """The catalogue in their language, units and clock. All that they read comes from it."""
        return catalog.localised(self.locale, self.units, self.clock, self.first_day)

    def reader(self, catalog: Catalog) -> Reader:
        return Reader(self.calendar(catalog), goals_by_measure(self.goals, catalog), self.muted)

    def calendar(self, catalog: Catalog) -> Calendar:
        return catalog.calendar.with_changes(self.weekend, self.country)


class ProfileChange(Request):
    """A field that is left out stays as it is, and `null` puts the default back."""

    user_id: UserId
    time_zone: Name | UnsetType | None = UNSET
    locale: Name | UnsetType | None = UNSET
    units: System | UnsetType | None = UNSET
    clock: Clock | UnsetType | None = UNSET
    first_day: Name | UnsetType | None = UNSET
    country: Name | UnsetType | None = UNSET
    weekend: Names | UnsetType | None = UNSET
    goals: Names | UnsetType | None = UNSET
    muted: Names | UnsetType | None = UNSET
    reviewers: Names | UnsetType | None = UNSET


@lru_cache(maxsize=1024)
def profile_of(stored: str) -> Profile:
    return msgspec.json.decode(stored, type=Profile)


def change_profile(engine: Engine, change: ProfileChange) -> Profile:
    given = msgspec.to_builtins(change)
    with engine.records.writing() as connection:
        if (person := people.admit(connection, [change.user_id]).get(change.user_id)) is None:
            raise ErasedError("user_id: this person was erased")
        before = profile_of(person.profile)
        merged = {k: v for k, v in (msgspec.to_builtins(before) | given).items() if v is not None}
        profile = _checked(msgspec.convert(merged, Profile), engine.catalog)
        with blaming("goals"):
            added = [goal for goal in profile.goals if goal not in before.goals]
            check_safe(goals_by_measure(added, engine.catalog).values(), engine.catalog)
        with blaming("reviewers"):
            for reviewer in {*profile.reviewers} - {*before.reviewers}:
                check_new_id(reviewer)
        if profile != before:
            aimed_at = goals_by_measure(profile.goals, engine.catalog)
            units.claim(connection, [engine.catalog.measures[name] for name in aimed_at])
            people.set_profile(connection, person, msgspec.json.encode(profile).decode())
    return profile


def _checked(profile: Profile, catalog: Catalog) -> Profile:
    if profile.time_zone not in _time_zones():
        raise InputError(f"time_zone: {profile.time_zone!r} is not a zone such as Europe/Berlin")
    weekend = profile.calendar(catalog).weekend
    with blaming("goals"):
        goals_by_measure(profile.goals, catalog)
    plain = Choices(profile.locale, first_day=profile.first_day).checked()
    return msgspec.structs.replace(
        profile,
        locale=plain.locale,
        first_day=plain.first_day,
        weekend=None if profile.weekend is None else weekend,
        muted=tuple(_mutable(name, catalog) for name in profile.muted),
    )


def _mutable(name: str, catalog: Catalog) -> str:
    if name.startswith(EVENT_PREFIX):
        return EVENT_PREFIX + catalog.event(name.removeprefix(EVENT_PREFIX)).name
    types = {*catalog.language.entry("cards"), *catalog.language.entry("summaries.sentences")}
    groups = {"topic": set(get_args(Topic)), "type": types | set(get_args(Kind))}
    group, _, member = name.partition(":")
    if group in groups and member not in groups[group]:
        raise InputError(f"muted: {name!r} is not one of {', '.join(sorted(groups[group]))}")
    if member:
        return name
    if measure := catalog.find_measure(name):
        return measure.name
    for group, members in groups.items():
        if name in members:
            return f"{group}:{name}"
    raise InputError(f"muted: {name!r} is not a measure, a topic, a type, an `event:NAME` or an id")


_time_zones = cache(zoneinfo.available_timezones)
