"""The interface of every head, and the default one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tendsto.catalog import STATE_SIZE
from tendsto.errors import InputError
from tendsto.preference.belief import Prior, States, chances_of, keenness_of, update_beliefs
from tendsto.preference.feed import DEFAULT_POLICY, Feed, Policy, choose
from tendsto.preference.items import Answer, Embedded, Item, by_person, distinct, verdicts_of
from tendsto.statistics.compiled import Bools, Floats, Ints

_ORDINARY_CHANCE = 0.4
_LEAST_CHANCE = 1e-6


class Head(ABC):
    """One person's taste, as far as their answers tell it. Days are ordinals of dates."""

    @abstractmethod
    def chances(self, items: Embedded) -> Floats:
        """Each item's chance of a like."""

    @abstractmethod
    def learn(self, items: Embedded, liked: ArrayLike, days: ArrayLike) -> Floats:
        """Take an answer for each item, in order. Returns the chance of a like before each.

        `liked` and `days` hold a value for each item, or one for all.
        """

    def keenness(self) -> Floats | None:
        """For each slot, the chance that the person is keen on it, if the head can say."""
        return None

    def feed(
        self,
        items: Embedded,
        last_shown: ArrayLike,
        today: int,
        top: int = 5,
        policy: Policy = DEFAULT_POLICY,
    ) -> Feed:
        """The list to show. `tendsto.preference.feed.choose` gives the rules."""
        return choose(items, self.chances(items), last_shown, today, top, policy, self.keenness())


class ServedHead(Head):
    """A head that can be stored between requests."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """Plain numbers, which its model's `head_from` reads."""


class HeadModel(ABC):
    """What all people's heads share."""

    @abstractmethod
    def embed(self, items: Sequence[Item]) -> Embedded:
        """The items in the form that this model's heads read. It is the same for every person."""

    @abstractmethod
    def new_head(self) -> Head:
        """A newcomer's head."""

    def yardsticks(self, items: Embedded) -> Floats:
        """What a person's chance of liking each item is set against, to tell if they want it.

        It is a newcomer's chance. But what nearly nobody likes must go too, so it is no less than
        an ordinary chance, unless the model expects that of nothing at all.
        """
        newcomer, least = self._newcomer
        return np.maximum(newcomer.chances(items), least)

    @cached_property
    def _newcomer(self) -> tuple[Head, float]:
        head, each_slot = self.new_head(), [Item((slot,)) for slot in range(STATE_SIZE)]
        return head, min(head.chances(self.embed(each_slot)).max(), _ORDINARY_CHANCE)

    def replay(self, head: Head, log: Sequence[Answer]) -> Floats:
        """Give a head answers in the order of the log. Returns the chance of a like before each."""
        items, positions = distinct(answer.item for answer in log)
        return head.learn(self.embed(items)[positions], *verdicts_of(log))

    def evaluate(self, answers: Iterable[Answer], *, since: date = date.min) -> dict[str, float]:
        """Replay each person's log, and score the chance that was given before each answer.

        Answers before `since` teach the heads and are not scored. Every person counts once, however
        much they answer. Compare versions by `log_loss`, where lower is better.
        """
        scores, count = [], 0
        for log in by_person(answers).values():
            liked, days = verdicts_of(log)
            if (scored := days >= since.toordinal()).any():
                chances = self.replay(self.new_head(), log)
                given = np.where(liked, chances, 1 - chances)[scored].clip(_LEAST_CHANCE)
                scores.append(
                    [-np.log(given).mean(), ((1 - given) ** 2).mean(), (given > 0.5).mean()]
                )
                count += len(given)
        if not scores:
            raise InputError("there are no answers to evaluate on")
        means = dict(
            zip(("log_loss", "brier", "accuracy"), np.mean(scores, 0).tolist(), strict=True)
        )
        return {**means, "people": len(scores), "answers": count}


def checked_verdicts(items: Embedded, liked: ArrayLike, days: ArrayLike) -> tuple[Bools, Ints]:
    """The arguments of `Head.learn`, with one value for each item."""
    try:
        return np.full(items.shape, liked, np.bool_), np.full(items.shape, days, np.int64)
    except (TypeError, ValueError):
        raise InputError("liked and days: give one for each item, and days as ordinals") from None


class BeliefHead(ServedHead):
    """The default head, of `tendsto.preference.belief`. Get one from a `Preference`."""

    def __init__(self, prior: Prior[Floats], state: States) -> None:
        self.prior = prior
        self.state = state

    def to_bytes(self) -> bytes:
        return self.state.tobytes()

    def chances(self, items: Embedded) -> Floats:
        return chances_of(self.state, items, self.prior.effects, self.prior.rates)

    def keenness(self) -> Floats:
        return keenness_of(self.state)

    def learn(self, items: Embedded, liked: ArrayLike, days: ArrayLike) -> Floats:
        verdicts = checked_verdicts(items, liked, days)
        self.state = self.state.copy()  # It may lie in the caller's bytes, or be shared.
        return update_beliefs(self.state, items, *verdicts, self.prior)
