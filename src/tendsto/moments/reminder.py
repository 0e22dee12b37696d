"""A known pattern when it is about to apply, and when it has held for another week."""

from collections.abc import Iterator
from datetime import date, timedelta

from msgspec import structs

from tendsto.catalog import WEEKDAYS
from tendsto.findings import Facts, Finding
from tendsto.moments.morning import Morning
from tendsto.moments.review import NEWS_DAYS

KNOWN_AFTER_DAYS = 4


def findings(morning: Morning) -> Iterator[Finding]:
    if not morning.is_current:
        return
    for it in morning.patterns:
        measure = morning.catalog.measures[it.measure]
        if it.type != "pattern" or it.status == "faded" or measure.delicate or not it.record:
            continue
        if (morning.today - date.fromisoformat(it.facts["status_since"])).days < KNOWN_AFTER_DAYS:
            continue
        days = it.facts.get("weekdays", [it.facts.get("weekday")])
        coming = morning.today + timedelta(measure.night)  # Tonight has tomorrow's date.
        starts = WEEKDAYS[coming.weekday()] in days and WEEKDAYS[coming.weekday() - 1] not in days
        if starts:
            form = "sign_" * (it.status == "emerging") + ("tonight" if measure.night else "today")
            yield _about(morning, it, {"date": str(coming)}, form, 0.55)
        elif week := it.facts.get("latest_week"):
            held = week["difference"] * it.facts["difference"] > 0
            if held and (morning.today - date.fromisoformat(week["week"])).days < 7 + NEWS_DAYS:
                facts = week | {"count": it.record.held, "total": it.record.of, "last_week": True}
                form = "held" if it.status == "confirmed" else "sign_held"
                yield _about(morning, it, facts, form + "_once" * (it.record.of == 1), 0.6)


def _about(morning: Morning, pattern: Finding, facts: Facts, form: str, interest: float) -> Finding:
    kept = {
        key: it for key, it in pattern.facts.items() if key not in ("latest_week", "status_since")
    }
    sides = facts.get("sides", ())
    week = [date.fromisoformat(facts["week"]) + timedelta(day) for day in range(len(sides))]
    split = (tuple(day for day, it in zip(week, sides, strict=True) if it == on) for on in (1, -1))
    found = Finding.of(
        morning.catalog,
        "reminder",
        pattern.measures,
        kept | facts | {"pattern": pattern.id},
        id=f"reminder:{pattern.id}",
        driver=pattern.driver,
        form=form,
        split=tuple(split) if week else (),
        rest_days=2,
        interest=interest,
    )
    return structs.replace(found, evidence=pattern.evidence)
