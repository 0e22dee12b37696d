"""What `tendsto models` prints."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tendsto.registry import Version
    from tendsto_engine.lifecycle.assessment import Assessment
    from tendsto_engine.lifecycle.likes import Group
    from tendsto_engine.lifecycle.trial_reports import Report

_FIGURES = {
    "wanted_share": "wanted share",
    "answers": "answers a visit",
    "likes": "likes a visit",
    "returns": "returns",
}


def version(it: "Version") -> str:
    from tendsto.registry import KINDS

    headlines = (metric := KINDS[it.model].metric), f"validation_{metric}"
    created = f"{it.created:%Y-%m-%d %H:%M}" if it.created else "shipped"
    names = [name for name in headlines if name in it.metrics][:1]
    notes = [
        f"{name} {it.metrics[name]:.4f}" for name in (*names, "wanted_share") if name in it.metrics
    ]
    if verdict := it.lineage.get("verdict", "").partition(":")[0]:
        rival = it.lineage.get("compared_with")
        notes.append(f"{verdict} against {rival}" if rival else verdict)
    notes += ["promotion on hold"] * it.held
    star = "*" if it.champion else " "
    return f"{it.model:<12} {it.version:>4} {star} {created:<16}  {', '.join(notes)}".rstrip()


def assessment(it: "Assessment") -> str:
    against = f" against version {it.compared_with}" if it.compared_with else ""
    verdict = f"{it.verdict.capitalize()}{against}: {it.reason}."
    if (feeds := it.feeds) is None:
        return verdict
    rows = [
        [f"The feeds of {feeds.people:,} held-out people", "this version", "champion"],
        ["wanted share", f"{feeds.wanted_share:.3f}", f"{feeds.champion_wanted_share:.3f}"],
        ["likes a visit", f"{feeds.likes:.2f}", f"{feeds.champion_likes:.2f}"],
    ]
    return f"{_table(rows)}\n{verdict}"


def trial(it: "Report") -> str:
    found = it.comparison
    arms = found.tried, found.champion
    rows = [["", f"version {it.version}", f"version {it.champion_version}", "difference"]]
    rows += [
        [count, *(f"{getattr(arm, count):,}" for arm in arms), ""]
        for count in ("people", "visits", "answers")
    ]
    for name, title in _FIGURES.items():
        own = (f"{arm.figures[name]:.3f}" if name in arm.figures else "too few" for arm in arms)
        rows.append([title, *own, f"{found.gains[name]:+.3f}" if name in found.gains else ""])
    state = f"ended: {it.ended}" if it.ended else f"runs until {it.ends:%Y-%m-%d}"
    title = f"Trial {it.trial}, on {it.share:.0%} of people since {it.began:%Y-%m-%d}, {state}"
    return f"{title}\n{_table(rows)}\nVersion {it.version} is {found.verdict}."


def likes(groups: Sequence["Group"]) -> str:
    rows = [
        [it.by, it.group, f"{it.wanted_share:.2f}", f"{it.answers:,}", f"{it.people:,}"]
        for it in groups
    ]
    return _table([["by", "group", "wanted share", "answers", "people"], *rows])


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
