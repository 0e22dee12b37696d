"""Which of a morning's cards a person sees, given their taste and what they have been told."""

import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from tendsto.findings import Card, Finding
from tendsto.preference import NEVER, Embedded, Feed, Head, Policy
from tendsto.preference.feed import choose
from tendsto.statistics.compiled import Floats

REPEAT_DAYS = 14
"""Neither the same news nor the same words return within this many days."""
REFUSAL_DAYS = 90
"""How long it counts that a person refused a card."""

_PACED = frozenset({"review", "baseline", "ruled_out"})


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def subject_checksum(subject: str) -> int:
    """A pattern and its reminders rest together, and are refused together."""
    return checksum(subject.removesuffix("/reminder"))


class Rules(NamedTuple):
    """A card has lost its place once its chance of a like is under `floor` times a newcomer's.

    One such card gets a place every `probe_days`, since tastes change. A finding is told again only
    after `old_news_days` with no word of its subject. Each batch of paced cards
    takes at most a share `backlog` of the places. `policy` orders what is left.
    """

    floor: float = 0.5
    probe_days: int = 10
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
    keep refusing, and `answered` their answers of today by id.
    """

    lately: Sequence[tuple[int, Told]] = ()
    ever: Mapping[int, int] = {}
    refused: Collection[int] = ()
    answered: Mapping[str, bool] = {}


class Scheduled(NamedTuple):
    """A `Feed`, and whether each of its cards is new to the person."""

    positions: list[int]
    scores: list[float]
    new: list[bool]


def schedule(
    offers: Sequence[Offer],
    items: Embedded,
    head: Head,
    newcomer: Floats,
    memory: Memory,
    today: int,
    top: int,
    *,
    peek: bool = False,
    rules: Rules = Rules(),  # noqa: B008
) -> Scheduled:
    """Up to `top` cards. `newcomer` holds the chances of a like from someone of unknown taste.

    What is shown today changes nothing today. With `peek`, places that are left go to the standing
    findings that are resting or refused. Cards that are due come first, even past `top`.
    """
    before = [(day, told) for day, told in memory.lately if today - REPEAT_DAYS <= day < today]
    heard = {told.news for _, told in before} | {told.words for _, told in before}
    last_on = {told.subject: day for day, told in sorted(before, key=lambda it: it[0])}
    chances = head.chances(items)
    unwanted = (chances < rules.floor * newcomer).tolist()
    places, probe = Counter[str](), today % rules.probe_days == 0
    new = [
        it.told.news not in heard and memory.ever.get(it.told.news, today) >= today for it in offers
    ]
    # The root keeps taste above interest. A card that was liked today stays where it can be seen.
    worth = [
        (it.interest if fresh else it.interest / 2) ** 0.5 * (1 + memory.answered.get(it.id, False))
        for it, fresh in zip(offers, new, strict=True)
    ]
    interest, taken = np.zeros(len(offers)), set[int]()
    for k in np.argsort(-chances * worth, kind="stable").tolist():
        if (it := offers[k]).due:
            continue
        rest_days = it.rest_days if new[k] else rules.old_news_days
        resting = (
            today - last_on.get(it.told.subject, NEVER) <= rest_days or it.told.subject in taken
        )
        if it.told.news in heard or it.told.words in heard or resting or (it.once and not new[k]):
            continue
        if it.told.subject in memory.refused or (unwanted[k] and it.id not in memory.answered):
            if not probe or it.told.subject in last_on:
                continue
            probe = False
        if it.paced:
            if places[it.paced] >= rules.backlog * top:
                continue
            places[it.paced] += 1
        interest[k] = worth[k]
        taken.add(it.told.subject)
    shown = np.full(len(offers), NEVER)
    feed = choose(items, chances, shown, today, top, rules.policy, head.keenness(), interest)
    if peek:
        rest = [k for k, it in enumerate(offers) if it.standing and k not in feed.positions]
        positions = [*feed.positions, *sorted(rest, key=lambda k: -chances[k])][:top]
        feed = Feed(positions, np.minimum.accumulate(chances[positions]).tolist())
    if due := [k for k, it in enumerate(offers) if it.due and (new[k] or not it.once)]:
        room, score = max(top - len(due), 0), max([float(chances[due].max()), *feed.scores])
        feed = Feed(due + feed.positions[:room], [score] * len(due) + feed.scores[:room])
    return Scheduled(*feed, [new[position] for position in feed.positions])
