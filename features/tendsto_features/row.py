"""The packed row: all that a request needs about one person, read in one go."""

from datetime import date

import msgspec
import numpy as np
from numpy.typing import NDArray

from tendsto.catalog import STATE_SIZE
from tendsto.preference import Item
from tendsto.statistics.two_sample import BINS


class Entry(msgspec.Struct, frozen=True, array_like=True):
    """An insight or a description. `line` is its public JSON, and `packed_item` is an `Item`."""

    id: str
    line: bytes
    packed_item: msgspec.Raw

    @property
    def item(self) -> Item:
        return msgspec.msgpack.decode(self.packed_item, type=Item)


class Row(msgspec.Struct, frozen=True, kw_only=True):
    """What mining and summarising made of revision `revision` of a person's records.

    `made_at` is in microseconds since 1970. `embedded` holds the entries as the shared preference
    model with the fingerprint `model` sees them. `summaries` is that endpoint's answer, as JSON.
    If the day `as_of` was `unfinished`, the summaries leave it out, and hold only until it is over.
    """

    user_id: str
    revision: int
    recipe: int
    made_at: int
    as_of: date | None
    unfinished: bool
    note: str | None
    entries: list[Entry]
    model: int
    embedded: bytes
    summaries: bytes


def unpack(entries: list[Entry]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The state vectors `[entry, 220]` and the histograms `[side, entry, 100]`."""
    states = np.zeros((len(entries), STATE_SIZE), np.int32)
    histograms = np.zeros((2, len(entries), BINS), np.int32)
    for k, entry in enumerate(entries):
        item = entry.item
        states[k, list(item.slots)] = 1
        if item.counts:
            histograms[:, k] = np.frombuffer(item.counts, "<u2").reshape(2, BINS)
    return states, histograms
