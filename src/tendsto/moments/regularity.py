"""A week of bedtimes, or other clock times, that was much steadier than usual, or much less so."""

from collections.abc import Iterator

import numpy as np

from tendsto.findings import Finding
from tendsto.moments.morning import Morning
from tendsto.moments.review import FEWEST_WEEK_DAYS, NEWS_DAYS

EARLIER_WEEKS, FEWEST_EARLIER_WEEKS = 8, 3
RATIO = 1.8
LEAST_MINUTES = 30


def findings(morning: Morning) -> Iterator[Finding]:
    if morning.into_week >= NEWS_DAYS:
        return
    first = morning.day - morning.into_week - 7
    for track in (it for it in morning.tracks if it.measure.style == "clock"):
        week, *earlier = (
            track.between(day, day + 6) for day in range(first, first - 7 * (EARLIER_WEEKS + 1), -7)
        )
        ranges = [np.ptp(it) for it in earlier if len(it) >= FEWEST_WEEK_DAYS]
        if len(week) < FEWEST_WEEK_DAYS or len(ranges) < FEWEST_EARLIER_WEEKS:
            continue
        now, usual = float(np.ptp(week)), float(np.median(ranges))
        if abs(now - usual) >= LEAST_MINUTES and max(now, usual) >= RATIO * min(now, usual):
            yield morning.finding(
                "regularity",
                track,
                {
                    "week": str(morning.date_of(first)),
                    "last_week": morning.is_current,
                    "range": round(now),
                    "usual_range": round(usual),
                },
                range(first, first + 7),
                form="steadier" if now < usual else "less_steady",
                rest_days=0 if now < usual else 13,
                interest=0.6 if now < usual else 0.45,
            )
