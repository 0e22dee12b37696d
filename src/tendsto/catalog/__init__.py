"""The validated candidates, as data: measures, events, contexts, goals and the state vector."""

from tendsto.catalog.calendar import WEEKDAYS, Calendar
from tendsto.catalog.catalog import Catalog, built_in_catalog, fold, load_catalog
from tendsto.catalog.clock import format_clock, unwrap_clock
from tendsto.catalog.goal import Goal
from tendsto.catalog.measure import Event, Measure
from tendsto.catalog.own import OwnMeasure, own_name
from tendsto.catalog.state import (
    LAYOUT_VERSION,
    SLOT_NAMES,
    SLOTS,
    STATE_SIZE,
    positions_of,
    state_vector,
)

__all__ = [
    "LAYOUT_VERSION",
    "SLOTS",
    "SLOT_NAMES",
    "STATE_SIZE",
    "WEEKDAYS",
    "Calendar",
    "Catalog",
    "Event",
    "Goal",
    "Measure",
    "OwnMeasure",
    "built_in_catalog",
    "fold",
    "format_clock",
    "load_catalog",
    "own_name",
    "positions_of",
    "state_vector",
    "unwrap_clock",
]
