"""The pages: an empty shell that anyone may load, and the content that needs a token."""

import datetime as dt
import mimetypes
from dataclasses import replace
from importlib.resources import files

import jinja2
import msgspec
from starlette.responses import Response

from tendsto.catalog import Catalog
from tendsto.report import Panel, render
from tendsto_engine import Engine
from tendsto_engine.feed.answers import standing_answers
from tendsto_engine.feed.cards import feed_cards
from tendsto_engine.feed.feeds import FeedRequest
from tendsto_engine.feed.histories import catalog_for
from tendsto_serving.routes.route import post
from tendsto_serving.tokens import Caller

_POLICY = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'",
    "referrer-policy": "no-referrer",
}


class Cards(msgspec.Struct):
    """`feed` and `week` are HTML, in which all of a person's text is escaped.

    `answers` are those that stand on `date`, by insight id. A page times its taps from `now`, since
    its own clock may be wrong. `locale` is the one in which all of it is written.
    """

    as_of: dt.date | None
    note: str | None
    feed: str
    week: str
    date: dt.date | None
    answers: dict[str, bool]
    now: dt.datetime
    locale: str


@post("/v1/cards", "user", "service")
def cards(engine: Engine, caller: Caller, body: FeedRequest) -> Cards:
    """A person's feed and week, each sentence with a chart of its evidence."""
    caller.must_reach(body.user_id)
    feed, week = feed_cards(engine, body)
    date, answers = standing_answers(engine, body.user_id, body.date)
    catalog, now = catalog_for(engine, body.user_id), dt.datetime.now(dt.UTC)
    panels = [
        replace(Panel.of(it, catalog), advice=it.advice.text, sample=it.advice.sample)
        if it.advice
        else Panel.of(it, catalog)
        for it in feed.insights
    ]
    feed_html, week_html = (
        render("cards.html", catalog.language, cards=it) if it else ""
        for it in (panels, [Panel.of(card, catalog) for card in week])
    )
    return Cards(
        feed.as_of, feed.note, feed_html, week_html, date, answers, now, catalog.language.tag
    )


def shell(catalog: Catalog) -> dict[str, Response]:
    """The answer for each path under `/app`."""
    contents = {it.name: it.read_bytes() for it in (files("tendsto_serving") / "static").iterdir()}
    language, languages = catalog.language, catalog.languages
    words = {name: language.words[name] for name in ("page", "review", "library")}
    words["locale"] = language.tag
    words["languages"] = {code: languages.words(code)["page"] for code in languages.codes}
    contents["words.json"] = msgspec.json.encode(words)
    index = jinja2.Template(contents["index.html"].decode(), autoescape=True)
    contents["index.html"] = index.render(words).encode()
    contents["style.css"] = render("style.css", language).encode()
    pages = {
        f"/app/{name}": Response(content, 200, _POLICY, mimetypes.guess_type(name)[0])
        for name, content in contents.items()
    }
    return pages | dict.fromkeys(("/app", "/app/"), pages["/app/index.html"])
