"""A feed and the rest of the person's digest, for a page."""

from tendsto.findings import Card, render
from tendsto_engine.engine import Engine
from tendsto_engine.feed.feeds import FeedLine, FeedRequest, build_feeds
from tendsto_engine.feed.histories import composed, read_history


def feed_cards(engine: Engine, request: FeedRequest) -> tuple[FeedLine, list[Card]]:
    """The packed row holds the digest without charts, so it is worked out again."""
    [feed] = build_feeds(engine, [request])
    assert feed is not None
    if feed.as_of is None or (known := read_history(engine, request.user_id)) is None:
        return feed, []
    profile, history = known
    it = composed(engine, profile, history, request.date or profile.today())
    catalog = profile.localised(engine.catalog)
    said = {card.subject for card in feed.insights}
    week = [summary.finding for summary in it.digest.summaries]
    return feed, [render(found, it.history, catalog) for found in week if found.subject not in said]
