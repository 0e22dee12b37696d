"""The commonest daily level of the latest week."""

from collections.abc import Iterator

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import LEVELS, MODERATE, Diary
from tendsto.summaries.quality import Quality
from tendsto.summaries.quantifier import select


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        if series.latest is None or not series.spread:
            continue
        levels = series.latest_levels
        selection = select([levels.count(level) for level in range(len(LEVELS))])
        label = selection.label
        days = [day for day, it in zip(series.latest_days, levels, strict=True) if it == label]
        yield Claim(
            type="days_evaluation",
            series=(series,),
            facts={"week": diary.week(series.latest), "level": LEVELS[label]} | selection.facts(),
            quality=Quality.of_selection(selection),
            days=days,
            split=(days, [day for day in series.latest_days if day not in days]),
            interest=selection.share * (0.4 + 0.22 * abs(label - MODERATE)),
        )
