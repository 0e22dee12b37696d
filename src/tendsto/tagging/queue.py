"""The order in which to label texts, so that each teaches the most (the paper's section 7)."""

from collections.abc import Iterable

import numpy as np

from tendsto.tagging.examples import Floats32


def labelling_order(scores: Floats32, counts: Iterable[int]) -> list[int]:
    """The rows of `scores`: first those that the tagger is unsure of, or that may be rare.

    `counts` has each label's number of training texts. A text is worth the entropy of each of its
    labels, over the root of that label's count. Each pick counts as if it had been answered as
    expected, so the head of the queue is not filled with one label.

    >>> sure, unsure, rare = [0.99, 0.01, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5]
    >>> labelling_order(np.array([sure, unsure, rare]), counts=[100, 100, 1])
    [2, 1, 0]
    """
    chance = np.clip(scores, 1e-6, 1 - 1e-6)
    entropy = -chance * np.log(chance) - (1 - chance) * np.log1p(-chance)
    expected = np.fromiter(counts, np.float32) + 1
    order: list[int] = []
    waiting = np.arange(len(scores))
    while len(waiting):
        ranked = waiting[np.argsort(-entropy[waiting] @ expected**-0.5, kind="stable")]
        # Picks grow with the queue, so a long one takes few passes and its head is still exact.
        picked, waiting = np.split(ranked, [1 + len(order) // 10])
        order += picked.tolist()
        expected += chance[picked].sum(axis=0)
    return order
