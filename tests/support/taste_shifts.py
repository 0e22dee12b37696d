"""The answers of simulated people, whose tastes or feeds change on a known day."""

import datetime as dt
from dataclasses import replace
from functools import cache

import numpy as np

from tendsto.catalog import load_catalog
from tendsto.drift.signals import topic_of
from tendsto.mining import mine
from tendsto.preference import NEVER, Item, Preference
from tendsto.simulation import simulate_people
from tendsto.simulation.taste import Taste
from tendsto.summaries import summarize

START, DAYS, CHANGE = dt.date(2026, 7, 1), 28, 22
"""Whatever changes does so on day number `CHANGE`."""


@cache
def shelves(count=150):
    """What each of some simulated people can be shown: ids, items and embedded items."""
    model, catalog, found = Preference.load(), load_catalog(), []
    for history in simulate_people(count, 365):
        items = {it.id: Item.of(it) for it in mine(history, catalog).insights}
        items |= {it.id: Item(it.slots) for it in summarize(history, catalog, top=15).summaries}
        found.append(([*items], [*items.values()], model.embed([*items.values()])))
    return model, found


def reader(person, kind, seed, shelf_count=150):
    """One person's answers. The same `person` and `seed` have the same past in every `kind`."""
    model, stock = shelves(shelf_count)
    rng = np.random.default_rng([seed, person])
    ids, items, embedded = stock[person % len(stock)]
    topics = np.array([topic_of(item.slots) for item in items])

    def wants(taste):
        return np.array([taste.wants(item.slots) for item in items])

    taste = Taste.draw(items, rng, rng.integers(1, 3))
    head, wanted, last_shown = model.new_head(), wants(taste), np.full(len(items), NEVER)
    days, shown_on, likes, chances = [], [], [], []
    for number in range(DAYS):
        day, changed = START.toordinal() + number, number >= CHANGE
        own_turn = rng.random() < 1 / 30 and kind == "turnover"
        if own_turn or (number == CHANGE and kind == "own shifts"):
            taste = Taste.draw(items, rng, len(taste.interests), unlike=taste.interests)
            wanted = wants(taste)
        if number == CHANGE and kind in ("one shift", "very active"):
            wanted = wants(replace(taste, interests=("topic:sleep",)))
        shown = np.array(head.feed(embedded, last_shown, day).positions)
        if changed and kind == "random feed":
            shown = rng.permutation(len(items))[:5]
        elif changed and kind == "narrow feed":
            shown = np.argsort(topics != "activity", kind="stable")[:5]
        elif changed and kind == "very active":
            shown = rng.integers(len(items), size=500)
        liked = wanted[shown] != (rng.random(len(shown)) < taste.flips)
        chances.append(head.learn(embedded[shown], liked, day))
        last_shown[shown] = day
        days.append(np.full(len(shown), day))
        shown_on.append(shown)
        likes.append(liked)
    at = np.concatenate(shown_on)
    columns = np.full(len(at), person), np.array(ids)[at], topics[at]
    return [*columns, *map(np.concatenate, (days, likes, chances))]
