"""People who read and answer their feeds, and a second model to serve them with."""

import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tendsto.preference import Preference
from tendsto_engine.feed.answers import Feedback, take_feedback
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.feed.refresh import refresh


def answer_feeds(engine, tastes, days, rng):
    """On each of `days`, each person of `tastes` reads their feed and answers all of it."""
    for day in days:
        rows, answers = refresh(engine, tastes, day).rows, []
        for feed in build_feeds(engine, [FeedRequest(who, date=day) for who in tastes]):
            who = feed.user_id
            entries = {it.id: it for it in rows[who].entries}
            for card in feed.insights:
                liked = bool(tastes[who].likes(entries[card.id].item.slots, rng))
                answers.append(Feedback(f"{day}:{card.id}", who, card.id, liked, day))
        take_feedback(engine, answers)


def another_preference(folder, shift=0.5):
    """Saves a model that differs from the shipped one, and so has heads of its own."""
    shipped = Preference.load()
    weights = {**shipped.weights, "item_bias": shipped.weights["item_bias"] + np.float32(shift)}
    replace(shipped, weights=weights).save(folder)
    return folder


@contextmanager
def under_load(server, user_ids, clients=4):
    """Asks for feeds without a pause. Counts the answers by model version, and the failures."""
    seen, stop, token = [Counter() for _ in range(clients)], threading.Event(), server.token()

    def ask(client):
        rng = np.random.default_rng(client)
        while not stop.is_set():
            try:
                feed = server.predict("insights", token, user_id=str(rng.choice(user_ids)))
                seen[client][feed["model_version"] if feed["as_of"] else "failed"] += 1
            except Exception:
                seen[client]["failed"] += 1

    threads = [threading.Thread(target=ask, args=[client]) for client in range(clients)]
    for thread in threads:
        thread.start()
    try:
        yield lambda: sum((it.copy() for it in seen), Counter())
    finally:
        stop.set()
        for thread in threads:
            thread.join()
