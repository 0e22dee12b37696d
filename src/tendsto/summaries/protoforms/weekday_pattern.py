"""A weekday's commonest level, where that weekday differs from the others."""

from collections.abc import Iterator

from tendsto.catalog import WEEKDAYS
from tendsto.findings import Finding
from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import LEVELS, MODERATE, Diary
from tendsto.summaries.quality import Quality
from tendsto.summaries.quantifier import select


def claims(diary: Diary) -> list[Claim]:
    """These restate what mining has confirmed, so they cost nothing from the error budget."""
    found = {
        (claim.series, claim.detail): claim
        for pattern in reversed(diary.weekly_patterns)
        for weekday in pattern.facts.get("weekdays", [pattern.facts.get("weekday")])
        for claim in _claim(pattern, weekday, diary)
    }
    return sorted(
        found.values(), key=lambda it: (-it.quality.covering, WEEKDAYS.index(it.facts["weekday"]))
    )


def _claim(pattern: Finding, weekday: str, diary: Diary) -> Iterator[Claim]:
    series = next(it for it in diary.series if it.measure.name == pattern.measure)
    column, sign = (
        diary.column(WEEKDAYS.index(weekday)),
        1 if pattern.facts["direction"] == "higher" else -1,
    )
    if pattern.evidence is None:
        return
    levels = series.levels[column::7].tolist()
    selection = select([levels.count(level) for level in range(len(LEVELS))])
    if (selection.label - MODERATE) * sign <= 0:
        return  # The test is of higher or lower, and does not bear out any other level.
    facts = {"weekday": weekday, "level": LEVELS[selection.label]}
    test = {"p_value": pattern.evidence.p_value, "q_value": pattern.evidence.q_value}
    known = {7 * week + column: level for week, level in enumerate(levels) if level >= 0}
    days = [day for day, level in known.items() if level == selection.label]
    yield Claim(
        type="weekday_pattern",
        series=(series,),
        detail=(weekday,),
        facts=facts | selection.facts() | test,
        quality=Quality.of_selection(selection),
        days=days,
        split=(days, sorted(known.keys() - days)),
        interest=0.4 + 0.5 * selection.share,
    )
