"""Many simulated people who read and answer an engine's feeds, morning after morning.

They share a few lives, each mined once. Each morning their rows are put into Feast, as `daily`
would put them. All that follows is the server's own code.
"""

import datetime as dt
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from tendsto.records import people
from tendsto.simulation.taste import Taste
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.answers import Feedback, take_feedback
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tests.support.feed_readers import FIRST_DAY, days_and_goals
from tests.support.taste_shifts import INTERESTS

TOP = 3


class Reader(NamedTuple):
    """`life` has a row for each date. They answer a share `answering` of their cards."""

    user_id: str
    life: dict
    taste: Taste
    answering: float = 1.0


class Read(NamedTuple):
    """A card that was shown. `liked` is None without an answer."""

    user_id: str
    version: str
    wanted: bool
    liked: bool | None


def day(number):
    return FIRST_DAY + dt.timedelta(number)


def lives(seeds, first, mornings):
    """Each life's row for the mornings from number `first` on."""
    with tempfile.TemporaryDirectory() as home, Engine(Settings(home=Path(home))) as engine:
        names = [str(seed) for seed in seeds]
        for name in names:
            history, goals = days_and_goals(int(name), day(first), mornings)
            ingest(engine, [replace(history, user_id=name)])
            change_profile(engine, ProfileChange(name, goals=tuple(goals)))
        rows = {
            day(first + n): refresh(engine, names, day(first + n)).rows for n in range(mornings)
        }
    return [{date: made[name] for date, made in rows.items()} for name in names]


def readers(name, count, lives, rng, answering=1.0):
    """Each likes one or two topics, measures, types of card or kinds of news."""
    items = [[it.item for row in life.values() for it in row.entries][::3] for life in lives]
    return [
        Reader(
            f"{name}-{n}",
            lives[k := n % len(lives)],
            Taste.draw(items[k], rng, rng.integers(1, 3), **INTERESTS),
            answering,
        )
        for n in range(count)
    ]


def publish_rows(engine, audience, date, history=False):
    """With `history`, Feast's offline store gets them too."""
    with engine.records.writing() as connection:
        found = people.admit(connection, [it.user_id for it in audience])
    recipe = engine.recipe
    rows = {
        it.user_id: msgspec.structs.replace(
            it.life[date], user_id=it.user_id, revision=found[it.user_id].revision, recipe=recipe
        )
        for it in audience
    }
    engine.features.online.write([*rows.values()])
    if history:
        engine.features.offline.append([*rows.values()])
        engine.flush_history()
    return rows


def morning(engine, audience, date, rng, history=False):
    """Everyone reads their feed and answers it."""
    rows, taps, cards = publish_rows(engine, audience, date, history), [], []
    feeds = build_feeds(engine, [FeedRequest(it.user_id, TOP, date) for it in audience])
    for (who, _, taste, answering), feed in zip(audience, feeds, strict=True):
        entries = {it.id: it for it in rows[who].entries}
        for card in feed.insights:
            wanted, liked = taste.wants(entries[card.id].item.slots), None
            if rng.random() < answering:
                liked = wanted != (rng.random() < taste.flips)
                taps.append(Feedback(f"{date}:{card.id}", who, card.id, liked, date))
            cards.append(Read(who, feed.model_version, wanted, liked))
    take_feedback(engine, taps)
    return cards


def registered(engine, model):
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch, "model"))
        return engine.models.registry.register(model.NAME, folder)


def liked_share(cards):
    return float(np.mean([it.liked for it in cards if it.liked is not None]))
