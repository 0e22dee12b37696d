"""HealthKit's names, which stand in Apple's export, in FHIR and in the samples that apps send."""

from tendsto.catalog import fold
from tendsto.readers.days.samples import (
    ACTIVE_ENERGY,
    ASLEEP,
    AWAKE,
    EVENT,
    RESTING_ENERGY,
    SLEEP,
    WORKOUT,
)

_QUANTITIES = {
    "StepCount": "steps",
    "DistanceWalkingRunning": "distance",
    "AppleExerciseTime": "active_minutes",
    "ActiveEnergyBurned": ACTIVE_ENERGY,
    "BasalEnergyBurned": RESTING_ENERGY,
    "DietaryEnergyConsumed": "calorie_intake",
    "DietaryProtein": "protein",
    "DietaryCarbohydrates": "carbohydrate",
    "DietaryFatTotal": "fat",
    "RestingHeartRate": "resting_heart_rate",
    "HeartRateVariabilitySDNN": "hrv",
    "BodyMass": "weight",
}
_EVENTS = {"HKCategoryTypeIdentifierMindfulSession": "meditation"}
WORKOUT_TYPE = "HKWorkoutTypeIdentifier"
KINDS = {
    **{f"HKQuantityTypeIdentifier{name}": kind for name, kind in _QUANTITIES.items()},
    **dict.fromkeys(_EVENTS, EVENT),
    "HKCategoryTypeIdentifierSleepAnalysis": SLEEP,
    WORKOUT_TYPE: WORKOUT,
}
"""The kind of sample that each type is."""
_AWAKE_CODES, _ASLEEP_CODES = ("0", "2"), ("1", "3", "4", "5")


def word_of(type_: str, value: str | None) -> str | None:
    """What a sample that is no quantity says: a stage of sleep, a sport or an event."""
    if KINDS[type_] == SLEEP:
        return stage_of(value or "")
    if KINDS[type_] == WORKOUT:
        return (value or "Other").removeprefix("HKWorkoutActivityType")
    return _EVENTS.get(type_)


def stage_of(value: str) -> str | None:
    """Whether a stage is sleep, by its name or its number in `HKCategoryValueSleepAnalysis`.

    >>> [stage_of(it) for it in ("HKCategoryValueSleepAnalysisAsleepREM", "In Bed", "Deep", "x")]
    ['asleep', 'awake', 'asleep', None]
    """
    stage = fold(value.removeprefix("HKCategoryValueSleepAnalysis"))
    if stage in ("inbed", "awake", "awakeinbed", "outofbed", *_AWAKE_CODES):
        return AWAKE
    stages = ("", "core", "light", "deep", "rem", "unspecified", "sleeping", *_ASLEEP_CODES)
    return ASLEEP if stage and stage.removeprefix("asleep") in stages else None
