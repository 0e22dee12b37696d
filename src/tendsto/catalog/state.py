"""The state vector: 220 binary slots that say what a card is about.

Findings and stored answers name their slots. Only models see positions, and each preference model
records the names that it was trained with. So a layout can change without losing either.
"""

from collections.abc import Iterable
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from tendsto.catalog.measure import OWN_EVENT_SLOTS, OWN_MEASURE_SLOTS, Topic

LAYOUT_VERSION = 2
STATE_SIZE = 220

_MEASURES = """steps distance active_minutes sedentary_minutes calories_burned calorie_intake
    protein carbohydrate fat resting_heart_rate hrv sleep_duration sleep_latency bedtime wake_time
    weight mood ambient_light ambient_temperature ambient_sound other"""
_EVENTS = """walk run bike swim hike workout strength yoga sport stairs meditation nap coffee
    alcohol late_meal travel illness other"""
_MONTHS = "january february march april may june july august september october november december"
_MOMENTS = """standout record streak milestone recovery regularity goal_pace reminder review
    baseline ruled_out experiment"""
_GROUPS = [
    ("kind", "calendar period measure event description"),
    ("topic", " ".join(get_args(Topic))),
    ("measure", _MEASURES),
    ("driver", _MEASURES),
    ("event", _EVENTS),
    ("day", "monday tuesday wednesday thursday friday saturday sunday"),
    ("summary", _MOMENTS),
    (
        "context",
        """weekend weekday day_of_week holiday workday month recent high low same_day next_day
        with_event event_against_event""",
    ),
    ("direction", "higher lower"),
    ("valence", "healthier less_healthy"),
    ("effect", "small medium large"),
    (
        "summary",
        """week_evaluation days_evaluation weekday_pattern goal_evaluation goal_assistance trend
        if_then weekday_if_then week_comparison goal_comparison cluster_description cluster_pattern
        standard_pattern qualified_evaluation general_if_then group""",
    ),
]
_OWN = {"measure": OWN_MEASURE_SLOTS, "driver": OWN_MEASURE_SLOTS, "event": OWN_EVENT_SLOTS}
_FURTHER = """deep_sleep rem_sleep awake_time breathing_rate blood_oxygen skin_temperature vo2_max
    sleep_score readiness_score stress_level stress_management_score stress energy pain anxiety
    sleep_quality caffeine alcohol water screen_time time_outdoors systolic_pressure blood_glucose
    body_fat"""
_ADDED = (
    "summary:other",
    "status:emerging",
    "status:faded",
    *(f"measure:{name}" for name in _FURTHER.split()),
)
"""A new name goes here, in the place of a spare slot. That needs no new version."""


def _layout(groups: list[tuple[str, str]], added: tuple[str, ...]) -> tuple[str, ...]:
    named = [f"{group}:{name}" for group, names in groups for name in names.split()]
    named += [f"{group}:own_{n}" for group, count in _OWN.items() for n in range(1, count + 1)]
    spare = range(len(added) + 1, STATE_SIZE - len(named) + 1)
    return (*named, *added, *(f"spare:{n}" for n in spare))


SLOT_NAMES = _layout(_GROUPS, _ADDED)
SLOTS = {name: position for position, name in enumerate(SLOT_NAMES)}
LAYOUT_1 = _layout([("month", _MONTHS) if it[1] == _MOMENTS else it for it in _GROUPS], ())
"""The names behind the bare positions of what was stored in layout 1."""


def positions_of(names: Iterable[str]) -> tuple[int, ...]:
    """A name with no slot of its own shares its group's `other`, where the group has one.

    >>> [SLOT_NAMES[it] for it in positions_of(["event:sauna", "topic:mood", "month:may"])]
    ['topic:mood', 'event:other']
    """
    found = (SLOTS.get(it, SLOTS.get(f"{it.partition(':')[0]}:other")) for it in names)
    return tuple(sorted({position for position in found if position is not None}))


def state_vector(slots: Iterable[int]) -> NDArray[np.float32]:
    """The dense form of the slots that are set."""
    vector = np.zeros(STATE_SIZE, np.float32)
    vector[list(slots)] = 1
    return vector
