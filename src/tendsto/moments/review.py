"""The week in review when it ends and as it goes, and the month: each measure that moved."""

from collections.abc import Iterator
from datetime import timedelta

from tendsto.findings import Finding
from tendsto.findings.finding import direction_of
from tendsto.moments.morning import Morning, Track
from tendsto.statistics import plain

NEWS_DAYS = 5
"""How long after its end a week or a month is news, while newer days keep coming."""
FEWEST_WEEK_DAYS, FEWEST_MONTH_DAYS = 5, 15

SO_FAR_DAYS = (4, 5, 6)
"""With so many days of a week over, they are set against the same days of the week before."""

_SO_FAR_SPREADS, _WEEK_SPREADS, _MONTH_SPREADS = 0.45, 0.35, 0.2


def findings(morning: Morning) -> Iterator[Finding]:
    end = morning.day - morning.into_week
    if morning.history.days - end < NEWS_DAYS:
        weeks = range(end - 14, end - 7), range(end - 7, end)
        yield from _moved(morning, "week", *weeks, FEWEST_WEEK_DAYS, _WEEK_SPREADS)
    if morning.into_week in SO_FAR_DAYS:
        spans = range(end - 7, morning.day - 7), range(end, morning.day)
        fresh = (
            it
            for it in morning.fresh
            if it.measure.style != "clock"
            and not it.goal
            and not it.measure.delicate
            and not it.background
        )
        reviews = (
            _review(morning, it, "so_far", *spans, len(spans[1]), _SO_FAR_SPREADS) for it in fresh
        )
        yield from (it for it in reviews if it and "direction" in it.facts)
    end = morning.day - morning.today.day + 1
    if morning.history.days - end < NEWS_DAYS:
        last = morning.today.replace(day=1) - timedelta(1)
        start = end - last.day
        months = range(start - (last - timedelta(last.day)).day, start), range(start, end)
        yield from _moved(morning, "month", *months, FEWEST_MONTH_DAYS, _MONTH_SPREADS)


def _moved(
    morning: Morning, period: str, before: range, days: range, fewest: int, spreads: float
) -> list[Finding]:
    """If none moved, the first measure is told as it was, so that the period still has its card."""
    told = [
        it
        for track in morning.tracks
        if (it := _review(morning, track, period, before, days, fewest, spreads))
    ]
    quiet = period + "_steady", "week_first"  # A newcomer has just been told their usual.
    return [it for it in told if it.form not in quiet] or told[:1]


def _review(
    morning: Morning,
    track: Track,
    period: str,
    before: range,
    days: range,
    fewest: int,
    spreads: float,
) -> Finding | None:
    earlier, values = (track.between(it[0], it[-1]) for it in (before, days))
    waiting = track.days[-1] < days[-1] == morning.history.days - 1  # Its last day may yet come.
    if (
        len(values) < fewest
        or not track.has_mean(values)
        or (waiting and morning.day - days[-1] < 3)
    ):
        return None
    mean, form, interest = plain.mean(values), "first", 0.4
    facts = {
        "month" if period == "month" else "week": str(morning.date_of(days[0])),
        "mean": track.figure(mean),
        "days": len(values),
    } | ({"last_week": morning.is_current} if period == "week" else {})
    if len(earlier) >= fewest and track.has_mean(earlier):
        change = mean - plain.mean(earlier)
        spread = track.norm.spread if track.norm else 0.0
        facts["previous_mean"], form = track.figure(plain.mean(earlier)), "steady"
        if abs(change) >= max(track.measure.least, spreads * spread, track.background * spread):
            facts["direction"] = form = direction_of(change)
            form = "moved" if track.measure.style == "clock" else form
            interest = min(0.45 + 0.15 * abs(change) / max(spread, track.measure.least), 0.75)
    if track.background and "direction" not in facts:
        return None
    return morning.finding(
        "review",
        track,
        facts,
        (day for day in days if day >= 0),
        id=f"review:{track.measure.name}:{period}",
        form=f"{period}_{form}",
        chart_from=morning.date_of(before[0]),
        split=morning.split(days, before if "previous_mean" in facts else ()),
        once=True,
        interest=interest,
    )
