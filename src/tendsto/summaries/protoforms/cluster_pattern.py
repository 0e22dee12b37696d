"""What most often followed the earlier weeks that were like the latest."""

from collections.abc import Iterator

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import DIRECTIONS, Diary
from tendsto.summaries.quality import Quality
from tendsto.summaries.quantifier import select

MIN_WEEKS = 3


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        sequels = {week: series.sequel(week) for week in series.similar_weeks}
        weeks = [[week for week in sequels if sequels[week] == way] for way in range(3)]
        selection = select([len(followed) for followed in weeks])
        if series.latest is None or selection.total < MIN_WEEKS:
            continue
        way, named = DIRECTIONS[selection.label], weeks[selection.label]
        if way == "same" and any(map(series.moved, named)):
            continue
        facts = {
            "week": diary.week(series.latest),
            "similar_weeks": [diary.week(week) for week in sequels if sequels[week] is not None],
            "direction": way,
        }
        yield Claim(
            type="cluster_pattern",
            form="same" if way == "same" else "moved",
            series=(series,),
            facts=facts | selection.facts(),
            quality=Quality.of_selection(selection),
            days=[day for week in (*named, series.latest) for day in series.days_of(week)],
            interest=0.25 * selection.share,
        )
