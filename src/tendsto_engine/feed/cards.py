"""A feed with the charts of its evidence, for a page."""

from dataclasses import replace

import msgspec

from tendsto.report import Card, Section, insight_card, summary_card
from tendsto_engine.engine import Engine
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.feed.refresh import SUMMARIES, findings_of, read_history, summaries_of


def feed_cards(engine: Engine, request: FeedRequest) -> tuple[Section | None, list[Card]]:
    """The feed, and the rest of the person's digest. No section if there are no measurements.

    The packed row has no room for charts, so their data is worked out again.
    """
    [feed] = build_feeds(engine, [request])
    if feed is None or (known := read_history(engine, request.user_id)) is None:
        return None, []
    catalog, history = engine.catalog, known[1]
    insights = {it.id: it for it in findings_of(engine, *known).insights}
    summaries = {it.id: it for it in summaries_of(engine, *known).summaries}

    lines = {line["id"]: line for line in map(msgspec.json.decode, feed.insights)}

    def card(id_: str) -> Card:
        if id_ not in insights:
            return summary_card(summaries[id_], history, catalog)
        made, advice = insight_card(insights[id_], catalog), lines[id_].get("advice")
        return replace(made, advice=advice["text"], sample=advice["sample"]) if advice else made

    cards = [card(id_) for id_ in lines if id_ in insights or id_ in summaries]
    week = [card(id_) for id_ in list(summaries)[:SUMMARIES] if id_ not in lines]
    return Section(request.user_id, history.end, feed.note, cards), week
