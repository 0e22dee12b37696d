"""Which of a morning's cards a person sees, given their taste and what they have been told."""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from tendsto.findings import Card, Finding
from tendsto.preference import NEVER, Embedded, Head, Policy
from tendsto.preference.feed import choose
from tendsto.statistics.compiled import Floats
from tendsto.statistics.holdout import lot_of

REPEAT_DAYS = 14
"""Neither the same news nor the same words return within this many days."""
REFUSAL_DAYS = 90
"""How long it counts that a person refused a card."""

_PACED = frozenset({"review", "baseline", "ruled_out"})
_LEAST_ODDS = 0.02


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def subject_checksum(subject: str) -> int:
    """A pattern and its reminders rest together, and are refused together."""
    return checksum(subject.removesuffix("/reminder"))


class Rules(NamedTuple):
    """A card has lost its place once its chance of a like is under `floor` times its yardstick.

    On a share `probes` of each person's mornings, one of the cards that were left out is drawn by
    lot, the likelier more often, and gets a place. Tastes change, and another model can be judged
    only by cards that had some chance to be shown. That share rises by up to `searching` where a
    place is free and the head knows of nothing that the person is keen on.

    A finding is told again only after `old_news_days` with no word of its subject. Each batch of
    paced cards takes at most a share `backlog` of the places. `policy` orders what is left.
    """

    floor: float = 0.5
    probes: float = 0.06
    searching: float = 0.2
    old_news_days: int = 10
    backlog: float = 1 / 3
    policy: Policy = Policy(rest_days=0, variety=0.6, curiosity=0.2)


class Told(Struct, frozen=True, array_like=True):
    """Checksums of a card's subject, its news and its words."""

    subject: int
    news: int
    words: int


class Offer(Struct, frozen=True, array_like=True):
    """What the schedule needs to know of a card. A `standing` one is a finding that holds.

    Cards that are `paced` under one name come in batches, and are given out a few a day.
    """

    id: str
    told: Told
    interest: float
    rest_days: int
    once: bool
    standing: bool
    paced: str | None
    due: bool = False

    @classmethod
    def of(cls, finding: Finding, card: Card) -> Self:
        facts = finding.facts
        occasion = finding.occasion or facts.get("date") or facts.get("week") or facts.get("month")
        news = f"{finding.subject} {finding.status} {occasion}"
        told = Told(subject_checksum(finding.subject), checksum(news), checksum(card.text))
        standing = finding.status in ("confirmed", "emerging")
        paced = "finding" if standing else finding.type if finding.type in _PACED else None
        pace = finding.rest_days, finding.once, standing, paced, finding.due
        return cls(finding.id, told, finding.interest, *pace)

    @property
    def remembered(self) -> bool:
        """Whether it can be offered for longer than `REPEAT_DAYS`."""
        return self.once or self.standing


class Memory(NamedTuple):
    """What a person has been told and has answered. Days are ordinals.

    `lately` holds each card of the last `REPEAT_DAYS` with its day, and `ever` the day on which
    each remembered piece of news was first told. `refused` are checksums of the subjects that they
    keep refusing, and `answered` their answers of today by id. `person` seeds their lots, and
    `visited` says whether they have had a feed today, be it an empty one.
    """

    lately: Sequence[tuple[int, Told]] = ()
    ever: Mapping[int, int] = {}
    refused: Collection[int] = ()
    answered: Mapping[str, bool] = {}
    person: str = ""
    visited: bool = False


class Scheduled(NamedTuple):
    """A `Feed`, and whether each of its cards is new to the person.

    `propensities` holds, for every offer, the chance that the day's lots put it in the feed.
    """

    positions: list[int]
    scores: list[float]
    new: list[bool]
    propensities: list[float]


class _Lot(NamedTuple):
    """A card's odds in the draw for a probe, and the card whose place it would take."""

    odds: float
    displaces: int | None


def schedule(
    offers: Sequence[Offer],
    items: Embedded,
    head: Head,
    yardsticks: Floats,
    memory: Memory,
    today: int,
    top: int,
    *,
    peek: bool = False,
    rules: Rules = Rules(),  # noqa: B008
) -> Scheduled:
    """Up to `top` cards. `yardsticks` are those of the head's model.

    What is shown today changes nothing today, and the lots follow from the person and the day.
    With `peek`, places that are left go to the standing findings that are resting or refused.
    Cards that are due come first, even past `top`.
    """
    new, sayable = _sayable(offers, memory, today, rules)
    chances = head.chances(items)
    unwanted = (chances < rules.floor * yardsticks).tolist()
    # The root keeps taste above interest. A card that was liked today stays where it can be seen.
    worth = [
        (it.interest if fresh else it.interest / 2) ** 0.5 * (1 + memory.answered.get(it.id, False))
        for it, fresh in zip(offers, new, strict=True)
    ]
    most_paced = rules.backlog * top
    interest, places, taken = np.zeros(len(offers)), Counter[str](), set[int]()
    for k in sorted(sayable, key=(-chances * worth).tolist().__getitem__):
        if (it := offers[k]).told.subject in taken or it.told.subject in memory.refused:
            continue
        if unwanted[k] and it.id not in memory.answered:
            continue
        if it.paced:
            if places[it.paced] >= most_paced:
                continue
            places[it.paced] += 1
        interest[k] = worth[k]
        taken.add(it.told.subject)
    due = [k for k, it in enumerate(offers) if it.due and (new[k] or not it.once)]
    room, shown = max(top - len(due), 0), np.full(len(offers), NEVER)
    keenness = head.keenness()
    feed = choose(items, chances, shown, today, top, rules.policy, keenness, interest)
    chosen = feed.positions[:room]

    probes = rules.probes
    if len(chosen) < room and keenness is not None:
        probes += rules.searching * (1 - float(keenness.max()))
    # A probe that was answered stays in the draw, so that no second one follows it.
    pool = [k for k in sayable if room and (k not in chosen or offers[k].id in memory.answered)]
    lots = {
        k: _Lot(float(chances[k]) + _LEAST_ODDS, _displaced(offers, k, chosen, room, most_paced))
        for k in pool
    }
    propensities = _propensities(len(offers), [*due, *chosen], lots, probes)
    if lots and lot_of(seed := f"{memory.person} {today}") < probes:
        # An exponential race, whose winner seldom changes when the field does.
        drawn = min(
            lots, key=lambda k: -math.log1p(-lot_of(f"{seed} {offers[k].id}")) / lots[k].odds
        )
        if drawn not in chosen:
            chosen = [*(k for k in chosen if k != lots[drawn].displaces), drawn]

    if peek:
        rest = [k for k, it in enumerate(offers) if it.standing and k not in chosen]
        chosen = [*chosen, *sorted(rest, key=lambda k: -chances[k])][:room]
    scores = np.minimum.accumulate(chances[chosen]).tolist()
    scores = [max([*chances[due].tolist(), *scores], default=0.0)] * len(due) + scores
    return Scheduled(due + chosen, scores, [new[k] for k in due + chosen], propensities)


def _sayable(
    offers: Sequence[Offer], memory: Memory, today: int, rules: Rules
) -> tuple[list[bool], list[int]]:
    """Whether each offer is new, and those that are neither due, repeats nor resting."""
    before = [(day, told) for day, told in memory.lately if today - REPEAT_DAYS <= day < today]
    heard = {told.news for _, told in before} | {told.words for _, told in before}
    last_on = {told.subject: day for day, told in sorted(before, key=lambda it: it[0])}
    new = [
        it.told.news not in heard and memory.ever.get(it.told.news, today) >= today for it in offers
    ]

    def waits(it: Offer, fresh: bool) -> bool:
        rest_days = it.rest_days if fresh else rules.old_news_days
        if it.told.subject in memory.refused:
            rest_days = REPEAT_DAYS
        resting = today - last_on.get(it.told.subject, NEVER) <= rest_days
        return resting or it.told.news in heard or it.told.words in heard or (it.once and not fresh)

    return new, [k for k, it in enumerate(offers) if not (it.due or waits(it, new[k]))]


def _propensities(
    offers: int, placed: Collection[int], lots: Mapping[int, _Lot], probes: float
) -> list[float]:
    propensities, total = (
        [float(k in placed) for k in range(offers)],
        sum(it.odds for it in lots.values()),
    )
    for k, (odds, displaces) in lots.items():
        propensities[k] += probes * odds / total
        if displaces is not None:
            propensities[displaces] -= probes * odds / total
    return propensities


def _displaced(
    offers: Sequence[Offer], probe: int, chosen: Sequence[int], room: int, most_paced: float
) -> int | None:
    """The card that makes way for a probe: that of its subject, of its full batch, or the last."""
    it = offers[probe]
    if same := [k for k in chosen if offers[k].told.subject == it.told.subject]:
        return same[0]
    if it.paced and len(batch := [k for k in chosen if offers[k].paced == it.paced]) >= most_paced:
        return batch[-1]
    return chosen[-1] if len(chosen) == room else None
