"""How often a measure rose, fell or stayed the same from one day to the next in the latest week.

Seven days in a row need not fill a calendar week. Until a week is summarised, this type speaks of
all the days so far, so that there is something to read.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import DIRECTIONS, Diary, direction
from tendsto.summaries.quality import Quality
from tendsto.summaries.quantifier import select

MIN_CHANGES = 3


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        days = series.latest_days or np.flatnonzero(~np.isnan(series.values)).tolist()
        values = series.values[days].tolist()
        moves: tuple[list[int], ...] = [], [], []
        for (eve, before), (day, after) in pairwise(zip(days, values, strict=True)):
            if day == eve + 1:
                moves[direction(after, before)].append(day)
        selection = select([len(move) for move in moves])
        if selection.total < MIN_CHANGES:
            continue
        way = DIRECTIONS[selection.label]
        form = "same" if way == "same" else "moved"
        if series.latest is None:
            form += "_in_span"
            first, last = diary.dates[days[0]], diary.dates[days[-1]]
            span = {"first": first.isoformat(), "last": last.isoformat()}
        else:
            span = {"week": diary.week(series.latest)}
        others = [day for move in moves if move is not moves[selection.label] for day in move]
        yield Claim(
            type="trend",
            form=form,
            series=(series,),
            facts=span | {"direction": way} | selection.facts(),
            quality=Quality.of_selection(selection),
            days=moves[selection.label],
            split=(moves[selection.label], others),
            interest=0.05 if way == "same" else 0.45 * selection.share**3,
        )
