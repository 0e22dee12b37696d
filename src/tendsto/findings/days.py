"""The days that findings may rest on."""

from dataclasses import replace
from datetime import date, datetime

import numpy as np

from tendsto.catalog import Catalog
from tendsto.findings.cycle import LUTEAL, PERIOD, luteal_days
from tendsto.history import History
from tendsto.statistics.compiled import Bools, Floats, Ints, kernel

WEAR_TIME = "wear_time"
"""Says how far other measures can be trusted, and is never spoken of itself."""

_FULL_DAY_MINUTES = 14 * 60
_LEAST_WEAR_SHARE = 0.75
_WEAR_DAYS = 14
_STRAY_DAYS = 7
_MISTYPED_RATIO = 1.5


def usable_days(history: History, catalog: Catalog, as_of: date | None = None) -> History:
    """The measured days up to `as_of`, without half-worn days' totals or mistyped weights.

    An event dated long after every measurement does not move the present, and neither do a few
    values dated in the future.
    """
    history = history.until(as_of) if as_of else history
    measured = np.flatnonzero(~np.isnan(history.values).all(axis=0))
    if not len(measured):
        return history
    past = measured[measured <= (datetime.now().astimezone().date() - history.start).days + 1]
    if as_of is None and len(past) and len(measured) - len(past) < _STRAY_DAYS:
        runs_on = len(measured) > len(past) and measured[-1] - past[-1] < 2 * _STRAY_DAYS
        measured = measured if runs_on else past
    logged = np.flatnonzero(history.occurred[:, measured[-1] :][:, :_STRAY_DAYS].any(axis=0))
    history = history.until(history.date_of(int(measured[-1] + logged.max(initial=0))))
    history = _with_contexts(history, catalog).last(history.days - int(measured[0]))
    history = _without_mistyped(history) if "weight" in history.measures else history
    return _without_unworn(history, catalog) if WEAR_TIME in history.measures else history


def _with_contexts(history: History, catalog: Catalog) -> History:
    """Each event once, whichever of its aliases it was stored by, and the phases of the cycle."""
    days: dict[str, Bools] = {}
    for name, row in zip(history.events, history.occurred, strict=True):
        name = catalog.event(name).name
        days[name] = days[name] | row if name in days else row
    if PERIOD in days and LUTEAL not in days:
        days[LUTEAL] = luteal_days(days[PERIOD])
    if tuple(days) == history.events:
        return history
    return replace(history, events=tuple(days), occurred=np.array([*days.values()]))


def _without_mistyped(history: History) -> History:
    """A weight that is far from those around it is in another unit, or is someone else's."""
    row = history.measures.index("weight")
    if not len(wild := _mistyped(history.values[row].copy())):
        return history
    values = history.values.copy()
    values[row, wild] = np.nan
    return replace(history, values=values)


@kernel
def _mistyped(weights: Floats) -> Ints:
    """Far from the median of five, which is to be far from three of the four beside it."""
    days = np.flatnonzero(~np.isnan(weights))
    wild, last = np.zeros(len(days), np.bool_), len(days) - 1
    for k in range(len(days) if last >= 2 else 0):
        over = under = 0
        for near in range(k - 2, k + 3):
            own, other = weights[days[k]], weights[days[last - abs(last - abs(near))]]
            over += own > _MISTYPED_RATIO * other
            under += other > _MISTYPED_RATIO * own
        wild[k] = max(over, under) >= 3
    return days[wild]


def _without_unworn(history: History, catalog: Catalog) -> History:
    """A day is half worn if it is short of 14 hours, and well short of the person's recent best."""
    worn = history.series(WEAR_TIME)
    padded = np.pad(np.nan_to_num(worn), (_WEAR_DAYS - 1, 0))
    best = np.lib.stride_tricks.sliding_window_view(padded, _WEAR_DAYS).max(axis=1)
    short = worn < np.minimum(_LEAST_WEAR_SHARE * best, _FULL_DAY_MINUTES)
    rows = [row for row, name in enumerate(history.measures) if name != WEAR_TIME]
    names, values = tuple(history.measures[row] for row in rows), history.values[rows]
    values[np.ix_([catalog.measure(name).needs_wear for name in names], short)] = np.nan
    return replace(history, measures=names, values=values)
