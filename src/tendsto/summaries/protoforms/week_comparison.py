"""The level of the latest week against that of the week before."""

from collections.abc import Iterator

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import DIRECTIONS, Diary, Series, direction
from tendsto.summaries.quality import Quality


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        if claim := compare(series, diary):
            yield claim


def compare(series: Series, diary: Diary) -> Claim | None:
    week = series.latest
    if not week or (change := series.sequel(week - 1)) is None:
        return None
    if not (series.has_mean(week) and series.has_mean(week - 1)):
        return None
    before, after = series.week_means[week - 1 : week + 1]
    # The outer levels have no end, so a weight can fall for weeks within "very low".
    by_levels = DIRECTIONS[change] != "same" or not series.moved(week - 1)
    change = change if by_levels else direction(after, before)
    way, measure = DIRECTIONS[change], series.measure
    scale = diary.catalog.language.scale(measure)
    if way != "same" and scale.rounded(after) == scale.rounded(before):
        return None  # Two means on either side of a cut, which would be written alike.
    steps = abs(series.week_levels[week] - series.week_levels[week - 1]) + 2 * (not by_levels)
    matters = way != "same" and abs(after - before) >= measure.min_effect
    return Claim(
        type="week_comparison",
        form="same" if way == "same" else "moved",
        series=(series,),
        facts={
            "week": diary.week(week),
            "previous_week": diary.week(week - 1),
            "direction": way,
            "mean": series.figure(after),
            "previous_mean": series.figure(before),
        },
        quality=Quality.of_statement(),
        days=series.days_of(week - 1) + series.latest_days,
        split=(series.latest_days, series.days_of(week - 1)),
        interest=0.32 + 0.14 * steps if matters else 0.1,
        by_levels=by_levels,
    )
