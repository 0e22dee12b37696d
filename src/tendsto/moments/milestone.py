"""A running total that has just passed a round figure, in the unit shown."""

from collections.abc import Iterator

from tendsto.findings import Finding
from tendsto.moments.morning import Morning


def findings(morning: Morning) -> Iterator[Finding]:
    for track in morning.fresh:
        if not (marks := track.measure.milestones):
            continue
        scale = morning.catalog.language.scale(track.measure)
        total = scale.factor * float(track.values.sum())
        passed = total // marks[-1] * marks[-1] or max(
            (it for it in marks if it <= total), default=0
        )
        if total - scale.factor * track.latest < passed:
            facts = {
                "total": round(passed / scale.factor, 9),
                "since": str(morning.date_of(track.days[0])),
            }
            facts = morning.latest_facts(track) | facts
            yield morning.finding("milestone", track, facts, track.days[-1:], interest=0.7)
