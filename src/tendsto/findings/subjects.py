"""The subject of a finding: a key that is equal for two ways of saying one thing.

It is read from the id alone, since a person may have muted an id that they do not have today.
"""

import re
from functools import lru_cache

from tendsto.catalog import WEEKDAYS, Catalog

_BETWEEN_PARTS = re.compile(r"(?<!^own)(?<!:own)(?<!:high_own)(?<!:low_own):")
"""Any colon but that of an own measure's name."""


@lru_cache(maxsize=4096)
def subject_of(id: str, catalog: Catalog) -> str:
    """Steps and distance are one thing, a link is one from either end, and words do not count.

    >>> from tendsto.catalog import load_catalog
    >>> ids = "steps:saturday:other_days", "weekday_pattern:distance:saturday"
    >>> {subject_of(id, load_catalog()) for id in ids}
    {'steps/saturday'}
    """
    head, *parts = parts_of(id)
    if head in catalog.measures and parts:
        return _of_comparison(catalog.measures[head].lead, parts, catalog)
    if len(parts) > 2 and parts[0] in catalog.measures and head not in catalog.subjects:
        return f"{subject_of(compared_in(id), catalog)}/{head}"  # News of a comparison.
    story = catalog.subjects.get(head, head)
    measures = [catalog.measures[part] for part in parts if part in catalog.measures]
    # Each goal that a person has set deserves its word.
    things = sorted({it.name if story.startswith("goal") else it.lead for it in measures})
    details = [part for part in parts if part not in catalog.measures]
    if story == "weekday":
        return "/".join([*things, *details])
    if story == "link":
        return "/".join([*things, story])
    return "/".join([*things, story, *details])


def parts_of(id: str) -> list[str]:
    return _BETWEEN_PARTS.split(id)


def compared_in(id: str) -> str:
    """The id of the comparison that a piece of news is about."""
    return _BETWEEN_PARTS.split(id, maxsplit=1)[-1]


def _of_comparison(thing: str, contexts: list[str], catalog: Catalog) -> str:
    a, b = (context.removesuffix("_day_before") for context in (contexts[0], contexts[-1]))
    if a in WEEKDAYS or b in ("weekday", "workday", "other_days"):
        return f"{thing}/{a}"
    if b == "before" or b[:4].isdigit():
        return f"{thing}/change"
    if b.startswith("low_") and (driver := catalog.measures.get(b.removeprefix("low_"))):
        if driver.amount_of:  # How much coffee, and whether there was any, are one subject.
            return f"{thing}/event:{driver.amount_of}"
        return "/".join([*sorted({thing, driver.lead}), "link"])
    return "/".join([thing, *(f"event:{it}" for it in ((a,) if b == f"no_{a}" else (a, b)))])
