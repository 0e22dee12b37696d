"""All that could be said on one morning, as it is logged to judge other models by."""

import msgspec

from tendsto.feed.schedule import Offer


class Offered(msgspec.Struct, frozen=True, array_like=True):
    """The `top` that was asked for, and each offer with its `StoredItem` and its propensity."""

    top: int
    offers: list[Offer]
    items: list[msgspec.Raw]
    propensities: list[float]

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def unpack(cls, packed: bytes) -> "Offered":
        return msgspec.msgpack.decode(packed, type=cls)
