"""Judge a preference model by the feeds that it would have served.

Each person's logged mornings are scheduled again with the model, which remembers what it showed
itself. A card that the person was in fact shown that week counts with their real answer. For the
others the champion's forecast stands in, corrected by how wrong it was on such cards when a probe
showed them, each weighted by the inverse of its propensity. That is the doubly robust estimator
(Dudík, Langford and Li 2011, arXiv:1103.4601), self-normalised. Intervals are from a Bayesian
bootstrap over people.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import msgspec
import numpy as np

from tendsto.feed.schedule import Memory, Offer, schedule
from tendsto.feed.trial import LEAST_KEPT
from tendsto.model import need
from tendsto.preference import Answer, HeadModel, Item
from tendsto.preference.interface import MIN_PEOPLE
from tendsto.statistics.compiled import Floats
from tendsto.statistics.sequential import Interval

_DRAWS = 2_000
_NEGLIGIBLE = 0.01
_LEAST_PROPENSITY = 0.05
"""Weights are truncated, so that no one probe decides."""
_QUANTILES = 0.025, 0.975


class Morning(NamedTuple):
    """A logged feed. `shown` has any answer to each id in it, and `refused` is as of its eve."""

    day: int
    top: int
    offers: Sequence[Offer]
    items: Sequence[Item]
    propensities: Sequence[float]
    shown: Mapping[str, bool | None]
    refused: Collection[int] = ()


class Week(NamedTuple):
    """One person's mornings in order, and their memory and answers before the first."""

    mornings: Sequence[Morning]
    memory: Memory
    earlier: Sequence[Answer]


class Estimate(msgspec.Struct, frozen=True):
    """The share of answers that would have been likes, and likes a visit. Intervals are of 95%."""

    people: int
    wanted_share: Interval
    champion_wanted_share: Interval
    wanted_share_gain: Interval
    likes: Interval
    champion_likes: Interval
    likes_kept: Interval
    """As a multiple of the champion's."""

    @property
    def harm(self) -> str | None:
        if self.wanted_share_gain.high < 0:
            return f"its wanted share differs from the champion's by {self.wanted_share_gain:+.3f}"
        if self.likes_kept.high < LEAST_KEPT["likes"]:
            return f"it keeps {self.likes_kept:.0%} of the champion's likes"
        return None

    @property
    def doubtful(self) -> bool:
        """Whether the feeds are more likely a little worse than not."""
        return self.wanted_share_gain.value < -_NEGLIGIBLE or not self._keeps_likes

    @property
    def better(self) -> bool:
        return self.wanted_share_gain.low > 0 and self._keeps_likes

    @property
    def _keeps_likes(self) -> bool:
        return self.likes_kept.value >= LEAST_KEPT["likes"]


class _Sums(NamedTuple):
    """Over the cards that a model would have shown one person."""

    answers: float
    likes: float
    """Both as given, or else as forecast."""
    unseen: float
    """The answers among those that are only forecast."""
    weight: float
    squares: float
    error: float
    """Of the answered probes: their weights, those squared, and the weighted error of forecast."""


def estimate(
    model: HeadModel, champion: HeadModel, weeks: Iterable[Week], movement: float = 0.0
) -> Estimate:
    """Raises `TooLittleDataError`.

    `movement` is how far everyone's wanted share has moved since the week before. While heads are
    learning or tastes shifting, the next week may differ from this one by as much.
    """
    sums, visits, answering = [], [], 0
    for week in weeks:
        own, theirs = list(_replay(model, week)), list(_replay(champion, week))
        forecasts = [chances for _, chances in theirs]
        sums.append([_sums(week, [it for it, _ in both], forecasts) for both in (own, theirs)])
        visits.append(len(week.mornings))
        answering += any(liked is not None for it in week.mornings for liked in it.shown.values())
    need("held-out people who answered a logged feed", answering, MIN_PEOPLE)

    rng = np.random.default_rng(0)
    counts = np.vstack([np.ones(len(sums)), rng.exponential(size=(_DRAWS, len(sums)))])
    # One made-up probe, as wrong as can be either way, so that few probes give a wide interval.
    doubt = np.append(1, rng.exponential(size=_DRAWS)), np.append(0, rng.uniform(-1, 1, _DRAWS))
    (share, likes), (their_share, their_likes) = (
        _totals(counts, table, *doubt) for table in np.array(sums).swapaxes(0, 1)
    )
    moved, mornings = np.append(0, rng.normal(0, abs(movement), _DRAWS)), counts @ visits
    return Estimate(
        people=len(sums),
        wanted_share=_interval(share + moved).within(0, 1),
        champion_wanted_share=_interval(their_share + moved).within(0, 1),
        wanted_share_gain=_interval(share - their_share),
        likes=_interval(likes / mornings),
        champion_likes=_interval(their_likes / mornings),
        likes_kept=_interval((likes + 1) / (their_likes + 1)),
    )


def _replay(model: HeadModel, week: Week) -> Iterator[tuple[list[float], Floats]]:
    """For each morning, the model's propensities and its head's chances.

    The head takes no answer to a card that it may yet show, or it would pick what was liked.
    """
    model.replay(head := model.new_head(), week.earlier)
    # With the lots of the log, it would seem to have foreseen each probe.
    memory = Memory(week.memory.lately, week.memory.ever, person=f"{week.memory.person} again")
    waiting: list[tuple[int, Answer]] = []
    for morning in week.mornings:
        open_news = {it.told.news for it in morning.offers} - {*memory.lately["news"].tolist()}
        if known := [answer for news, answer in waiting if news not in open_news]:
            model.replay(head, known)
        waiting = [it for it in waiting if it[0] in open_news]
        memory = memory._replace(refused=morning.refused)
        yardsticks = model.yardsticks(items := model.embed(morning.items))
        feed = schedule(morning.offers, items, head, yardsticks, memory, morning.day, morning.top)
        memory = memory.after(morning.day, [morning.offers[k] for k in feed.positions])
        waiting += [
            (offer.told.news, Answer("", date.fromordinal(morning.day), item, liked))
            for offer, item in zip(morning.offers, morning.items, strict=True)
            if (liked := morning.shown.get(offer.id)) is not None
        ]
        yield feed.propensities, head.chances(items)


def _sums(week: Week, propensities: Sequence[list[float]], forecasts: Sequence[Floats]) -> _Sums:
    """A piece of news counts as one card, on whichever day either model would show it."""
    wanted, forecast, logged = defaultdict[int, float](float), dict[int, float](), {}
    missed = defaultdict[int, float](lambda: 1.0)
    for morning, own, chances in zip(week.mornings, propensities, forecasts, strict=True):
        for k, offer in enumerate(morning.offers):
            wanted[news := offer.told.news] += own[k]
            if news not in logged:
                forecast.setdefault(news, float(chances[k]))
                missed[news] *= 1 - morning.propensities[k]
                if offer.id in morning.shown:
                    logged[news] = morning.shown[offer.id]
    given = [it is not None for it in logged.values()]
    answering = float(np.mean(given)) if given else float(bool(week.earlier))
    sums = np.zeros(len(_Sums._fields))
    for news, times in wanted.items():
        if news not in logged:
            sums[:3] += times * answering * np.array([1, forecast[news], 1])
        elif (liked := logged[news]) is not None:
            # The odds against its being shown: how many unseen cards like it this one stands for.
            weight = times * missed[news] / max(1 - missed[news], _LEAST_PROPENSITY)
            sums += times, times * liked, 0, weight, weight**2, weight * (liked - forecast[news])
    return _Sums(*sums)


def _totals(counts: Floats, table: Floats, doubt: Floats, doubted: Floats) -> tuple[Floats, Floats]:
    """The wanted share and the likes, for each row of `counts`, which weighs the people."""
    answers, likes, unseen, weight, _, error = (counts @ table).T
    whole = _Sums(*table.sum(axis=0))
    made_up = doubt * (whole.squares + 1) / (whole.weight + 1)
    correction = (error + made_up * doubted) / np.maximum(weight + made_up, 1e-9)
    likes = (likes + unseen * correction).clip(0, answers)
    return likes / np.maximum(answers, 1e-9), likes


def _interval(draws: Floats) -> Interval:
    """The first is the estimate itself."""
    return Interval(float(draws[0]), *np.quantile(draws[1:], _QUANTILES).tolist())
