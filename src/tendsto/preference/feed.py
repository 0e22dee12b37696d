"""From chances of a like to the list that a person sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tendsto.errors import InputError
from tendsto.preference.items import PADDING, Embedded
from tendsto.statistics.compiled import Floats, Ints, brief_kernel

NEVER = 0
"""The day on which an item that was never shown was last shown."""


class Policy(NamedTuple):
    """How a feed departs from the order of the chances.

    An item that was shown in the last `rest_days` days waits while others are available. Its worth
    is divided by 1 + `variety` for each item on its measure that is already in the list.
    `curiosity` is the worth of asking about a doubtful interest that the list does not yet touch.
    """

    rest_days: int = 3
    variety: float = 0.25
    curiosity: float = 0.3


DEFAULT_POLICY = Policy()


class Feed(NamedTuple):
    """The positions of the items to show, best first.

    A score is the chance of a like, capped at the score before it, so scores keep the list's order.
    """

    positions: list[int]
    scores: list[float]


def choose(
    items: Embedded,
    chances: Floats,
    last_shown: ArrayLike,
    today: int,
    top: int,
    policy: Policy = DEFAULT_POLICY,
    keenness: Floats | None = None,
    interest: Floats | None = None,
) -> Feed:
    """Up to `top` items. Nothing is random, and of equals the one that comes first wins.

    Whatever is resting waits while anything else is left. An item's worth is multiplied by its
    `interest`, and one with none is left out.

    `today` is a date's ordinal. `last_shown` holds, for each item, the last day *before* today on
    which it was shown, or `NEVER`. So showing today's list does not change it.
    """
    shown = np.asarray(last_shown, np.int64)
    if not shown.shape == chances.shape == items.shape:
        raise InputError(f"last_shown: one day is needed for each of the {len(items)} items")
    if top < 1:
        raise InputError("top: must be at least 1")
    keenness = np.zeros(PADDING + 1) if keenness is None else keenness
    interest = np.ones(len(items)) if interest is None else interest
    top = min(top, int(np.count_nonzero(interest)))
    positions = _choose(items, chances, keenness, interest, shown, today, top, *policy)
    return Feed(positions.tolist(), np.minimum.accumulate(chances[positions]).tolist())


@brief_kernel
def _choose(
    items: Embedded,
    chances: Floats,
    keenness: Floats,
    interest: Floats,
    last_shown: Ints,
    today: int,
    top: int,
    rest_days: int,
    variety: float,
    curiosity: float,
) -> Ints:
    doubt, repeats = keenness * (1 - keenness), np.zeros(PADDING + 1)
    taken, chosen = np.zeros(len(items), np.bool_), np.empty(top, np.int64)
    for place in range(top):
        best, best_key = 0, (-np.inf, -np.inf)
        for i, item in enumerate(items):
            tier = -1.0 * (0 < today - last_shown[i] <= rest_days)
            if taken[i] or not interest[i] or tier < best_key[0]:
                continue
            worth = chances[i]
            for k in range(item["count"]):
                worth += curiosity * doubt[item["slots"][k]]
            key = (tier, worth * interest[i] / (1 + variety * repeats[item["measure"]]))
            if key > best_key:
                best, best_key = i, key
        taken[best], chosen[place] = True, best
        repeats[items[best]["measure"]] += 1
        for slot in items[best]["slots"]:
            doubt[slot] = 0
    return chosen
