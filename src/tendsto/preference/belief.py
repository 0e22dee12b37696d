"""What a head believes about a person, and how one answer changes that.

A person takes a stance on every slot: neutral, mild, keen or averse. They want an item if its own
appeal or any slot draws them and no slot puts them off (a noisy OR with vetoes), and now and then
they press the wrong button. The belief is a chance for each stance on each slot, updated by Bayes'
rule one answer at a time (assumed-density filtering).

Tastes change. So a head holds a few rival stories, each with a belief and a weight: that the taste
is settled, or that it changed before the last round of answers, or before the one before, and so on
(Adams and MacKay 2007, arXiv:0710.3742, with the older run lengths merged).

`tendsto.preference.batch` is the same computation on tensors.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tendsto.preference.items import PADDING, Embedded
from tendsto.statistics.compiled import Bools, Floats, Ints, kernel

STANCES = ("neutral", "mild", "keen", "averse")
KEEN = STANCES.index("keen")
STORIES = 4
"""Story 0 says that the taste is settled. Story 1 is the newest change, and the last the oldest."""
LEAST_WEIGHT = 1e-12
"""No story is ruled out, so merging two never divides by zero."""
ROUND = 8
"""A round is a day's answers, or this many. Only rounds age a belief; silence does not."""

_STANCE_COUNT = len(STANCES)
STATE = np.dtype(
    [
        ("model", "<u8"),
        ("day", "<i4"),
        ("in_round", "<i4"),
        ("weights", "<f4", STORIES),
        ("beliefs", "<f4", (STORIES, PADDING + 1, _STANCE_COUNT)),
    ]
)
"""All of a head. `model` is the fingerprint of its shared model."""
States = NDArray[np.void]

CHANGE, KEPT, FADE, SLIP = range(4)
"""The rates: a round's chance of a change, the share of stances that outlast one, the share that
are forgotten in any round, and the chance of a like for what is not wanted."""

_Array = TypeVar("_Array")


class Nature(NamedTuple, Generic[_Array]):
    """What people have in common, as the shared model has learned it.

    `prior[slot, stance]` is a newcomer's belief. `effects[0, stance]` is the chance that the stance
    does not put a person off, and `effects[1, stance]` that it neither puts off nor draws them.
    """

    prior: _Array
    effects: _Array
    rates: _Array


@kernel
def _expected(effects: Floats, row: int, stances: NDArray[np.float32]) -> float:
    total = 0.0
    for stance in range(_STANCE_COUNT):
        total += effects[row, stance] * stances[stance]
    return total


@kernel
def _fate(item: np.void, belief: NDArray[np.float32], effects: Floats) -> tuple[float, float]:
    """The chance that nothing in the item puts the person off, and that nothing draws them too."""
    allowed, ignored = 1.0, 1.0 - item["appeal"]
    for k in range(item["count"]):
        stances = belief[item["slots"][k]]
        allowed *= _expected(effects, 0, stances)
        ignored *= _expected(effects, 1, stances)
    return allowed, ignored


@kernel
def _like(item: np.void, allowed: float, ignored: float, rates: Floats) -> float:
    return float(rates[SLIP] + (item["ceiling"] - rates[SLIP]) * (allowed - ignored))


@kernel
def chances_of(states: States, items: Embedded, effects: Floats, rates: Floats) -> Floats:
    """Each item's chance of a like, from the one state in `states`."""
    weights, beliefs = states[0]["weights"], states[0]["beliefs"]
    chances = np.zeros(len(items))
    for i, item in enumerate(items):
        for story in range(STORIES):
            allowed, ignored = _fate(item, beliefs[story], effects)
            chances[i] += weights[story] * _like(item, allowed, ignored, rates)
    return chances


@kernel
def keenness_of(states: States) -> Floats:
    """For each slot, the chance that the person is keen on it."""
    weights, beliefs = states[0]["weights"], states[0]["beliefs"]
    keen = np.zeros(PADDING + 1)
    for story in range(STORIES):
        for slot in range(PADDING):
            keen[slot] += weights[story] * beliefs[story, slot, KEEN]
    return keen


@kernel
def take_answers(
    states: States, items: Embedded, liked: Bools, days: Ints, nature: Nature[Floats]
) -> Floats:
    """Update the one state in place. Returns each item's chance of a like before its answer."""
    state, chances = states[0], np.empty(len(items))
    for i, item in enumerate(items):
        if count_answer(state, days[i]):
            _begin_round(state["weights"], state["beliefs"], nature)
        chances[i] = _take(state["weights"], state["beliefs"], item, liked[i], nature)
    return chances


@kernel
def count_answer(state: np.void, day: int) -> bool:
    """Count an answer into the state's rounds, and say whether it begins one."""
    begins = day > state["day"] or state["in_round"] == ROUND
    state["day"] = max(day, state["day"])
    state["in_round"] = 1 if begins else state["in_round"] + 1
    return bool(begins)


@kernel
def _begin_round(
    weights: NDArray[np.float32], beliefs: NDArray[np.float32], nature: Nature[Floats]
) -> None:
    """The oldest story of a change joins the settled one, the others age, and a new one starts."""
    change, kept, fade = nature.rates[CHANGE], nature.rates[KEPT], nature.rates[FADE]
    settled = float(weights[0]) + weights[-1]
    joining = weights[-1] / settled
    prior, flat = nature.prior.ravel(), beliefs.reshape(STORIES, -1)
    for k in range(len(prior)):
        overall = 0.0
        for story in range(STORIES):
            overall += float(weights[story]) * flat[story, k]
        merged = (1 - joining) * flat[0, k] + joining * flat[-1, k]
        flat[0, k] = (1 - fade) * merged + fade * prior[k]
        for story in range(STORIES - 1, 1, -1):
            flat[story, k] = flat[story - 1, k]
        flat[1, k] = kept * overall + (1 - kept) * prior[k]
    for story in range(STORIES - 1, 1, -1):
        weights[story] = (1 - change) * weights[story - 1]
    weights[0], weights[1] = (1 - change) * settled, change


@kernel
def _take(
    weights: NDArray[np.float32],
    beliefs: NDArray[np.float32],
    item: np.void,
    liked: bool,
    nature: Nature[Floats],
) -> float:
    effects, rates = nature.effects, nature.rates
    chance, evidence, updated = 0.0, np.empty(STORIES), np.empty(_STANCE_COUNT)
    for story in range(STORIES):
        allowed, ignored = _fate(item, beliefs[story], effects)
        like = _like(item, allowed, ignored, rates)
        chance += weights[story] * like
        evidence[story] = weights[story] * (like if liked else 1 - like)
        for k in range(item["count"]):
            stances = beliefs[story, item["slots"][k]]
            rest_allow = allowed / _expected(effects, 0, stances)
            rest_ignore = ignored / _expected(effects, 1, stances)
            for s in range(_STANCE_COUNT):
                like = _like(item, rest_allow * effects[0, s], rest_ignore * effects[1, s], rates)
                updated[s] = stances[s] * (like if liked else 1 - like)
            total = updated.sum()
            for s in range(_STANCE_COUNT):
                stances[s] = updated[s] / total
    for story in range(STORIES):
        weights[story] = evidence[story] / evidence.sum() + LEAST_WEIGHT
    return chance
