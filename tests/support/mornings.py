"""Replay a person's days through a server, as their app would: upload, read the feed, answer."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np

from tendsto.catalog import format_clock, load_catalog


class Morning(NamedTuple):
    """Day 1 is the first day with data, so the first morning is day 2."""

    day: int
    date: object
    cards: list


def observations(history, user_id, day):
    """What is known of one day."""
    clocks = {name for name, it in load_catalog().measures.items() if it.style == "clock"}
    values = {
        name: format_clock(value) if name in clocks else value
        for name, value in zip(history.measures, history.values[:, day].tolist(), strict=True)
        if not np.isnan(value)
    }
    values |= {
        f"event:{it}": 1
        for it, on in zip(history.events, history.occurred[:, day], strict=True)
        if on
    }
    about = {"user_id": user_id, "date": str(history.date_of(day))}
    return [about | {"measure": name, "value": value} for name, value in values.items()]


def replay(post, history, user_id, mornings, likes=None, top=3):
    """Each morning the app uploads yesterday and last night. `post(path, body)` gives the reply.

    `likes(card)` is the person's answer to each card. Without it they never answer.
    """
    nightly = {name for name, it in load_catalog().measures.items() if it.night}
    for day in range(1, min(mornings, history.days) + 1):
        today = history.start + timedelta(day)
        batch = observations(history, user_id, day - 1)
        if day < history.days:
            batch += [it for it in observations(history, user_id, day) if it["measure"] in nightly]
        if batch:
            post("/v1/observations", {"observations": batch})
        request = {"user_id": user_id, "top": top, "date": str(today)}
        [feed] = post("/v1/models/insights:predict", {"instances": [request]})["predictions"]
        about = {"user_id": user_id, "date": str(today)}
        answers = [
            about | {"id": f"{day}-{k}", "insight_id": card["id"], "liked": bool(likes(card))}
            for k, card in enumerate(feed["insights"] if likes else ())
        ]
        if answers:
            post("/v1/feedback", {"feedback": answers})
        yield Morning(day + 1, today, feed["insights"])
