"""Which way a measure would have to move, where the latest week's mean missed its goal."""

from collections.abc import Iterator

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import Diary
from tendsto.summaries.quality import Quality


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        if series.latest is None or series.goal is None or not series.has_mean(series.latest):
            continue
        mean = series.week_means[series.latest]
        side = series.goal.side(mean, series.usual)
        # A mean of 7,998 is written as 8,000, and would seem to meet a goal of 8,000.
        written = diary.catalog.language.scale(series.measure).rounded(mean)
        if not side or series.goal.side(round(written, 9), series.usual) != side:
            continue
        if series.measure.unsafe_side(mean) == -side:
            continue  # It would urge someone who is beyond the safe range to go further.
        yield Claim(
            type="goal_assistance",
            series=(series,),
            facts={
                "week": diary.week(series.latest),
                "goal": str(series.goal),
                "mean": series.figure(mean),
                "direction": "lower" if side > 0 else "higher",
            },
            quality=Quality.of_statement(),
            days=series.latest_days,
            interest=0.5,
        )
