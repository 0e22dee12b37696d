"""A morning's feed: everything that could be said, and what has earned a place today."""

from tendsto.feed.composition import Composition, Reader, compose, proposals_for
from tendsto.feed.schedule import Memory, Offer, Told, schedule

__all__ = [
    "Composition",
    "Memory",
    "Offer",
    "Reader",
    "Told",
    "compose",
    "proposals_for",
    "schedule",
]
