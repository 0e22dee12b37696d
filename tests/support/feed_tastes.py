"""Kinds of reader of a server's feed, and a count of what they were shown."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from tendsto.preference import Item, Preference
from tendsto.simulation.taste import Taste
from tests.support.feed_readers import EVERYTHING, MORNINGS, Newsstand

FROM, CHANGE, READERS_A_LIFE = 14, 28, 4
Tastes = Callable[[list[Item], np.random.Generator], list[Taste]]


def _draw(items, rng, *groups, count=1, **rules) -> Taste:
    return Taste.draw(items, rng, count, groups=groups, shares=(0.05, 0.7), **rules)


def _likes(*groups: str, count: int = 1) -> Tastes:
    return lambda items, rng: [_draw(items, rng, *groups, count=count)] * MORNINGS


def _dislikes(*groups: str) -> Tastes:
    return lambda items, rng: [Taste(EVERYTHING, _draw(items, rng, *groups).interests)] * MORNINGS


def _changes(items, rng) -> list[Taste]:
    old = _draw(items, rng, "topic")
    new = _draw(items, rng, "topic", unlike=old.interests)
    return [old] * CHANGE + [new] * (MORNINGS - CHANGE)


READERS: dict[str, tuple[Tastes, int]] = {
    "Likes one topic": (_likes("topic"), FROM),
    "Likes one measure": (_likes("measure"), FROM),
    "Likes one type of card": (_likes("summary"), FROM),
    "Likes good news, or bad": (_likes("valence"), FROM),
    "Likes two things": (_likes("topic", "measure", "summary", count=2), FROM),
    "Dislikes one topic": (_dislikes("topic"), FROM),
    "Dislikes one type of card": (_dislikes("summary"), FROM),
    "Likes everything": (_dislikes(), FROM),
    "Refuses all for three mornings, then likes all": (
        lambda *_: [Taste((), flips=0)] * 3 + [Taste(EVERYTHING)] * (MORNINGS - 3),
        3,
    ),
    "Takes to another topic on day 29": (_changes, CHANGE + 7),
}
"""Each kind of reader, and the first morning that counts."""


def broken(model: Preference) -> Preference:
    """It takes nearly every answer for a slip, and so learns next to nothing."""
    rates = model.weights["rates"] + np.float32([0, 0, 0, 10])
    weights = {**model.weights, "rates": rates, "strengths": np.float32([-6, -6, -6])}
    return replace(model, weights=weights)


def tally(stands: Iterable[Newsstand], tastes_of: Tastes, first: int, answering: float = 1.0):
    """Cards a morning, and wanted cards a morning."""
    shown = wanted = mornings = 0
    for number, stand in enumerate(stands):
        for reader in range(READERS_A_LIFE):
            rng = np.random.default_rng([number, reader, 5])
            cards = stand.read(tastes_of(stand.items, rng), rng, answering=answering)
            counted = [it.wanted for it in cards if it.number >= first]
            shown, wanted = shown + len(counted), wanted + sum(counted)
            mornings += MORNINGS - first
    return shown / mornings, wanted / mornings
