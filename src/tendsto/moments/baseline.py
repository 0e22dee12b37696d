"""For a newcomer: their usual as it forms, and what will come when."""

from collections.abc import Iterator

from tendsto.findings import Finding
from tendsto.moments.morning import Morning
from tendsto.statistics import plain

STAGES = {1: "first", 3: "forming", 8: "formed", 14: "fortnight"}
"""A measure has a card once at each of these numbers of values."""
NEWCOMER_VALUES = 18


def findings(morning: Morning) -> Iterator[Finding]:
    veteran = any(len(track.values) >= NEWCOMER_VALUES for track in morning.tracks)
    leading = next((it for it in morning.tracks if not it.background), None)
    for track in morning.tracks:
        count, mean = len(track.values), plain.mean(track.values)
        if count >= NEWCOMER_VALUES or track.background or not track.has_mean(track.values):
            continue
        stage = STAGES[max(it for it in STAGES if it <= count)]
        ahead = track is leading and not veteran
        if (stage == "first" and (veteran or not track.fresh)) or (
            stage == "fortnight" and (not ahead or morning.patterns)
        ):
            continue
        facts = {"mean": track.figure(mean), "count": count}
        yield morning.finding(
            "baseline",
            track,
            facts | (morning.latest_facts(track) if stage == "first" else {}),
            track.days,
            id=f"baseline:{'welcome' if ahead else track.measure.name}",  # Whichever measure leads.
            form=stage + "_ahead" * ahead,
            occasion=stage,
            once=True,
            interest=0.6 if ahead else 0.35,
        )
