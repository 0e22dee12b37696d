"""Simulated tastes, and the answers of people who read a feed with them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple, Self

import numpy as np

from tendsto.catalog import SLOT_NAMES, SLOTS
from tendsto.errors import InputError
from tendsto.preference import NEVER, Answer, HeadModel, Item, Policy
from tendsto.preference.feed import DEFAULT_POLICY
from tendsto.statistics.compiled import Bools

INTEREST_GROUPS = ("topic", "measure", "kind", "context", "event", "driver")


@dataclass(frozen=True)
class Taste:
    """Wants an item that has any of the `interests` and none of the `aversions`.

    Each is a slot's name, or several joined by `+` that must all be set. `flips` is the share of
    answers that say the opposite of what the person wants.

    >>> taste = Taste(("topic:sleep+context:weekend", "measure:mood"))
    >>> taste.wants([SLOTS["measure:mood"]]), taste.wants([SLOTS["topic:sleep"]])
    (True, False)
    """

    interests: tuple[str, ...]
    aversions: tuple[str, ...] = ()
    flips: float = 0.1

    def __post_init__(self) -> None:
        for name in "+".join((*self.interests, *self.aversions)).split("+"):
            if name and name not in SLOTS:
                raise InputError(f"taste: no slot is named {name!r}")

    @classmethod
    def draw(
        cls,
        items: Sequence[Item],
        rng: np.random.Generator,
        count: int = 1,
        *,
        groups: Collection[str] = INTEREST_GROUPS,
        shares: tuple[float, float] = (0.05, 0.4),
        unlike: Collection[str] = (),
    ) -> Self:
        """Up to `count` interests from these groups of slots, none of them in `unlike`.

        Each covers a share of the person's items within `shares`.
        """
        seen = Counter(SLOT_NAMES[slot] for item in items for slot in item.slots)
        names = sorted(
            name
            for name, times in seen.items()
            if name.partition(":")[0] in groups
            and name not in unlike
            and shares[0] <= times / len(items) <= shares[1]
        )
        return cls(tuple(names[k] for k in rng.permutation(len(names))[:count]))

    def wants(self, slots: Iterable[int]) -> bool:
        names = {SLOT_NAMES[slot] for slot in slots}
        drawn, put_off = (
            any(names.issuperset(stance.split("+")) for stance in stances)
            for stances in (self.interests, self.aversions)
        )
        return drawn and not put_off

    def likes(self, slots: Iterable[int], rng: np.random.Generator) -> bool:
        """The answer that the person gives."""
        return self.wants(slots) != (rng.random() < self.flips)


class Visit(NamedTuple):
    """One day's feed: the positions of its items, which were wanted and which were liked."""

    day: date
    shown: list[int]
    wanted: Bools
    liked: Bools


def simulate_visits(
    model: HeadModel,
    items: Sequence[Item],
    tastes: Iterable[Taste],
    rng: np.random.Generator,
    *,
    start: date = date(2026, 7, 1),
    top: int = 5,
    policy: Policy = DEFAULT_POLICY,
) -> Iterator[Visit]:
    """A newcomer reads a feed and answers all of it, one day for each of `tastes`."""
    head, embedded = model.new_head(), model.embed(items)
    last_shown = np.full(len(items), NEVER)
    for number, taste in enumerate(tastes):
        day = start + timedelta(days=number)
        shown = head.feed(embedded, last_shown, day.toordinal(), top, policy).positions
        wanted = np.array([taste.wants(items[k].slots) for k in shown], np.bool_)
        liked = wanted != (rng.random(len(shown)) < taste.flips)
        head.learn(embedded[shown], liked, day.toordinal())
        last_shown[shown] = day.toordinal()
        yield Visit(day, shown, wanted, liked)


def answers_of(person: str, items: Sequence[Item], visits: Iterable[Visit]) -> list[Answer]:
    """The feedback log that these visits leave."""
    return [
        Answer(person, visit.day, items[position], liked)
        for visit in visits
        for position, liked in zip(visit.shown, visit.liked.tolist(), strict=True)
    ]
