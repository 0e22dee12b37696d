"""On how many days of the latest week a goal was met, or missed if that was more often."""

from collections.abc import Iterator

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import Diary
from tendsto.summaries.quality import Quality
from tendsto.summaries.quantifier import select

OUTCOMES = ("met", "missed")


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        if (
            series.latest is None
            or series.goal is None
            or not series.goal_is_harmless(series.latest)
        ):
            continue
        days: tuple[list[int], list[int]] = [], []
        for day in series.latest_days:
            days[series.goal.side(float(series.values[day]), series.usual) != 0].append(day)
        selection = select([len(days[0]), len(days[1])])
        facts = {
            "week": diary.week(series.latest),
            "goal": str(series.goal),
            "outcome": OUTCOMES[selection.label],
        }
        yield Claim(
            type="goal_evaluation",
            series=(series,),
            facts=facts | selection.facts(),
            quality=Quality.of_selection(selection),
            days=days[selection.label],
            split=(days[selection.label], days[1 - selection.label]),
            interest=1.0,
        )
