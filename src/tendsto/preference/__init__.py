"""Which true things a person wants to read: a shared model, and a small head for each person.

PyTorch is imported only by `training`, `batch` and the published head.
"""

from tendsto.preference.feed import NEVER, Feed, Policy
from tendsto.preference.head import BeliefHead, Head, HeadModel
from tendsto.preference.items import ITEM, Answer, Embedded, Item, StoredItem
from tendsto.preference.model import Preference, StaleHeadError, hold_out
from tendsto.preference.published.confusion import Confusion

evaluate = HeadModel.evaluate

__all__ = [
    "ITEM",
    "NEVER",
    "Answer",
    "BeliefHead",
    "Confusion",
    "Embedded",
    "Feed",
    "Head",
    "HeadModel",
    "Item",
    "Policy",
    "Preference",
    "StaleHeadError",
    "StoredItem",
    "evaluate",
    "hold_out",
]
