"""Which of a person's measures and events may be shown: to them, and to their coach."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from tendsto.catalog import Catalog
from tendsto.findings import Finding
from tendsto.findings.days import WEAR_TIME
from tendsto.history import EVENT_PREFIX, History
from tendsto_engine.people.profiles import Profile

Rule = Callable[[str], bool]
"""Of a measure or an `event:NAME`."""


def unmuted_by(profile: Profile, catalog: Catalog) -> Rule:
    """A measure is also muted with its topic."""
    muted, catalog = catalog.silenced(profile.muted), catalog.with_own(profile.measures)

    def rule(name: str) -> bool:
        if (measure := catalog.measures.get(name)) is None:
            return catalog.renamed(name) not in muted
        return muted.isdisjoint((name, f"topic:{measure.topic}"))

    return rule


def mutes_all(profile: Profile, recorded: Iterable[str], catalog: Catalog) -> bool:
    """Whether they have a measure, and none that may be spoken of."""
    measures = {it for it in recorded if it in catalog.measures} - {WEAR_TIME}
    return bool(measures) and not any(map(unmuted_by(profile, catalog), measures))


def shared_by(profile: Profile, catalog: Catalog) -> Rule:
    unmuted = unmuted_by(profile, catalog)
    return lambda name: unmuted(name) and profile.coach_may_see(name, catalog)


def only(history: History, rule: Rule) -> History:
    measures = [row for row, it in enumerate(history.measures) if rule(it)]
    events = [row for row, it in enumerate(history.events) if rule(EVENT_PREFIX + it)]
    return replace(
        history,
        measures=tuple(history.measures[row] for row in measures),
        values=history.values[measures],
        events=tuple(history.events[row] for row in events),
        occurred=history.occurred[events],
    )


def allows(rule: Rule, finding: Finding) -> bool:
    events = (finding.facts[key] for key in ("event", "other_event") if key in finding.facts)
    return all(map(rule, (*finding.measures, *(EVENT_PREFIX + it for it in events))))
