"""People with a year of data, who come back every morning."""

import random
import uuid
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from benchmarks.serving.load import request
from tendsto.feed.schedule import EVER, LATELY
from tendsto.progress import progress
from tendsto.records import people, shown
from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.answers import Feedback, take_together
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest
from tendsto_serving.tokens import Caller, Tokens
from tests.support.mornings import observations
from tests.support.processes import cluster_stores

FEED = "/v1/models/insights:predict"
YEAR = 365
PAST_DAYS = 30
_NEWS_A_LIST = 12  # A year's remembered news, over a month of lists.
_MORNINGS = 60
_AT_ONCE = 210


class Crowd:
    """A seventh of them live on each day of the week, since some mornings cost more than others.

    Each visited yesterday. They have a month of lists, which are that day's under other checksums,
    and an answer to each.
    """

    def __init__(self, engine, count):
        self.engine, self.settings = engine, engine.settings
        self.histories = [
            *simulate_people(count, YEAR + 7 + _MORNINGS, end=datetime.now(UTC).date())
        ]
        self.days = [YEAR + n % 7 for n in range(count)]
        tokens = Tokens(self.settings)
        self.tokens = [tokens.issue(Caller("user", it.user_id), 7200) for it in self.histories]
        known = zip(self.histories, self.days, strict=True)
        ingest(engine, [it.until(it.date_of(day - 1)) for it, day in known])
        self._rng, self._next = random.Random(0), 0
        for start in progress(range(0, count, _AT_ONCE), "filling"):
            self._give_a_past(range(start, min(start + _AT_ONCE, count)))

    def __len__(self):
        return len(self.histories)

    def today(self, n):
        return self.histories[n].date_of(self.days[n])

    def _give_a_past(self, numbers):
        engine = self.engine
        asked = [FeedRequest(self.histories[n].user_id, date=self.today(n)) for n in numbers]
        build_feeds(engine, asked)
        engine.showings.flush()
        with engine.records.writing() as connection:
            found = people.find(connection, [it.user_id for it in asked])
            ids = {it.id: it.user_id for it in found.values()}
            lists = {
                it._replace(
                    day=it.day - back, told=self._told(it.day - back, 5, LATELY), offered=None
                ): back
                for it in shown.between(connection, ids, 0, date.max.toordinal())
                for back in range(PAST_DAYS, 0, -1)
            }
            news = {it: self._told(it.day, _NEWS_A_LIST, EVER) for it in lists}
            shown.add(connection, news)
        turns = defaultdict(list)
        for it, back in lists.items():
            given = self._answer(
                ids[it.person], it.insight_ids.split("\n"), date.fromordinal(it.day)
            )
            # The last few come one by one, so that heads are at every stage between two writes.
            turns[min(back - 1, it.person % 11)].append(given)
        for _, answers in sorted(turns.items(), reverse=True):
            take_together(engine, [answers])

    def _told(self, day, count, kind):
        told = np.frombuffer(bytearray(self._rng.randbytes(count * kind.itemsize)), kind)
        told["day"] = day
        return told.tobytes()

    def _answer(self, user_id, insight_ids, day):
        tap = str(uuid.UUID(int=self._rng.getrandbits(128)))
        return Feedback(tap, user_id, self._rng.choice(insight_ids), self._rng.random() < 0.6, day)

    def upload(self, n):
        """It moves the person on to their next morning."""
        history, day = self.histories[n], self.days[n]
        self.days[n] += 1
        body = {"observations": observations(history, history.user_id, day)}
        return request("/v1/observations", body, self.tokens[n])

    def feed(self, n):
        instance = {"user_id": self.histories[n].user_id, "date": self.today(n)}
        return request(FEED, {"instances": [instance]}, self.tokens[n])

    def answer(self, n, reply):
        """To a card of the feed that the server replied with."""
        [feed] = msgspec.json.decode(reply)["predictions"]
        given = self._answer(feed["user_id"], [it["id"] for it in feed["insights"]], self.today(n))
        return request("/v1/feedback", {"feedback": [given]}, self.tokens[n])

    def visitors(self, count):
        """The next so many, going round everyone."""
        self._next += count
        return [n % len(self) for n in range(self._next - count, self._next)]

    def visits(self, count):
        return [[self.upload(n), self.feed(n)] for n in self.visitors(count)]

    def compose(self):
        """Everyone's cards for their morning, as the daily pipeline leaves them."""
        by_date, cards = {}, 0
        for n, history in enumerate(self.histories):
            by_date.setdefault(self.today(n), []).append(history.user_id)
        for day, user_ids in by_date.items():
            cards += sum(
                len(it.entries) for it in refresh(self.engine, user_ids, day).rows.values()
            )
        return cards / len(self)


@contextmanager
def on_sqlite(count):
    with TemporaryDirectory() as home, Engine(Settings(home=Path(home))) as engine:
        yield Crowd(engine, count)


@contextmanager
def on_servers(count):
    """The crowd, PostgreSQL and Redis."""
    with TemporaryDirectory() as home, cluster_stores() as (postgres, redis):
        urls = {"database_url": postgres.new_database(), "redis_url": redis.new_database()}
        with Engine(Settings(home=Path(home), **urls)) as engine:
            crowd = Crowd(engine, count)
            with engine.records.reading() as connection:
                connection.exec_driver_sql("VACUUM ANALYZE")
            yield crowd, postgres, redis
