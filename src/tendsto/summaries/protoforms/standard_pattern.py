"""What followed the most recent week that was like the latest."""

from collections.abc import Iterator

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import DIRECTIONS, Diary
from tendsto.summaries.quality import Quality


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        if series.latest is None or not series.similar_weeks:
            continue
        similar = series.similar_weeks[-1]
        if (change := series.sequel(similar)) is None:
            continue
        if DIRECTIONS[change] == "same" and series.moved(similar):
            continue
        weeks = sorted({similar, similar + 1, series.latest})
        yield Claim(
            type="standard_pattern",
            form="same" if DIRECTIONS[change] == "same" else "moved",
            series=(series,),
            facts={
                "week": diary.week(series.latest),
                "similar_week": diary.week(similar),
                "direction": DIRECTIONS[change],
            },
            quality=Quality.of_statement(),
            days=[day for week in weeks for day in series.days_of(week)],
            interest=0.1,
        )
