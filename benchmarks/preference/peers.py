"""Vowpal Wabbit, chance and an oracle, behind the interface of the heads.

Each object serves one reader, as model and as head.
"""

from collections.abc import Sequence
from itertools import combinations
from weakref import finalize

import numpy as np
from vowpalwabbit import Workspace

from tendsto.catalog import SLOT_NAMES
from tendsto.preference import ITEM, Head, HeadModel, Item
from tendsto.preference.feed import choose
from tendsto.preference.items import outline
from tendsto.simulation.taste import Taste
from tests.support.readers import PERIOD

_NUMBERED = np.dtype([*ITEM.descr, ("number", "<i4")])


class _Peer(HeadModel, Head):
    def embed(self, items):
        rows = outline(items, _NUMBERED)
        rows["number"] = np.arange(len(items))
        return rows

    def new_head(self):
        return self


class Oracle(_Peer):
    """Knows each day's taste. It misses only when all that is wanted is resting."""

    def __init__(self, items: Sequence[Item], tastes: list[Taste]):
        wanted = {id(taste): taste for taste in tastes}
        wanted = {key: [taste.wants(item.slots) for item in items] for key, taste in wanted.items()}
        self._days = [np.array(wanted[id(taste)], float) for taste in tastes]

    def chances(self, items):
        return self._days[0][items["number"]]

    def learn(self, items, liked, days):
        return self._days.pop(0)[items["number"]]


class Chance(_Peer):
    def __init__(self, seed: int):
        self._rng = np.random.default_rng(seed)

    def chances(self, items):
        return self._rng.random(len(items))

    def learn(self, items, liked, days):
        return self.chances(items)


class Wabbit(_Peer):
    """Regression on the slots. A like counts `emphasis` times as much as a dislike.

    Topics have the value 1 and other slots `detail`, so that tuning can find what the shared model
    learns from other people: that some slots matter more.
    """

    def __init__(self, items: Sequence[Item], options: str, detail: float = 1, emphasis: float = 1):
        value = [1 if name.startswith("topic:") else detail for name in SLOT_NAMES]
        self._lines = ["| " + " ".join(f"{k}:{value[k]}" for k in item.slots) for item in items]
        self._workspace, self._emphasis = Workspace(f"--quiet -b 10 {options}"), emphasis
        self._examples = self._parse()

    def _parse(self):
        """Parsed once, for speed. Vowpal Wabbit frees an example only when it is finished."""
        examples = [self._workspace.parse(line) for line in self._lines]
        for example in examples:
            finalize(self, self._workspace.finish_example, example)
        return examples

    def chances(self, items):
        scores = [self._workspace.predict(self._examples[k]) for k in items["number"].tolist()]
        return (1 + np.tanh(scores)) / 2

    def learn(self, items, liked, days):
        chances = self.chances(items)
        for number, like in zip(items["number"], liked, strict=True):
            label = f"1 {self._emphasis}" if like else "-1 1"
            self._workspace.learn(f"{label} {self._lines[number]}")
        return chances


class Bandit(Wabbit):
    """`--cb_explore_adf`. A feed is drawn from its odds, without replacement.

    Each answer is logged as one of the day's five actions at equal odds. That spares the learner
    the variance of inverse odds, and gives it the five answers a day that the others get.
    """

    def __init__(self, items: Sequence[Item], options: str, detail: float = 1, emphasis: float = 1):
        super().__init__(items, f"--cb_explore_adf {options}", detail, emphasis)
        self._rng = np.random.default_rng(0)

    def _parse(self):
        examples = self._workspace.parse(self._lines)
        finalize(self, self._workspace.finish_example, examples)
        return examples

    def chances(self, items):
        return np.array(self._workspace.predict([self._examples[k] for k in items["number"]]))

    def feed(self, items, last_shown, today, top, policy):
        rested, odds = today - last_shown > policy.rest_days, np.zeros(len(items))
        odds[rested] = self.chances(items[rested]) / self._rng.exponential(size=rested.sum())
        return choose(items, odds, last_shown, today, top, policy)

    def learn(self, items, liked, days):
        chances, lines = self.chances(items), [self._lines[k] for k in items["number"]]
        for k, like in enumerate(liked):
            label = f"0:{-self._emphasis if like else 1}:{1 / len(lines)} "
            self._workspace.learn([*lines[:k], label + lines[k], *lines[k + 1 :]])
        return chances


class Enumerator(_Peer):
    """Bayes' rule over every taste that the simulation can draw, with its true rates.

    It is told how tastes are made but not which one holds, so it shows what the answers can teach.
    """

    def __init__(self, items: Sequence[Item], interests: Sequence[str], counts: Sequence[int]):
        covers = np.array(
            [[Taste((name,)).wants(item.slots) for item in items] for name in interests]
        )
        sets = [list(combinations(range(len(interests)), count)) for count in counts]
        wants = np.vstack([covers[np.array(chosen)].any(1) for chosen in sets])
        self._likes = np.where(wants, 1 - Taste.flips, Taste.flips)
        self._prior = np.concatenate([np.full(len(s), 1 / len(s) / len(sets)) for s in sets])
        self._belief = self._prior

    def chances(self, items):
        return (self._belief @ self._likes)[items["number"]]

    def learn(self, items, liked, days):
        chances, likes = self.chances(items), self._likes[:, items["number"]]
        belief = self._belief * np.where(liked, likes, 1 - likes).prod(1)
        self._belief = (1 - 1 / PERIOD) * belief / belief.sum() + self._prior / PERIOD
        return chances
