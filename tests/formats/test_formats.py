"""Each folder here is a backup in a released format, and never changes. `ana` is simulated."""

import json
import re
from datetime import date
from pathlib import Path

import msgspec
import pytest

from tendsto.errors import ErasedError
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.operations.backups import restore
from tendsto_engine.people.activities import Bag, guess_activities
from tendsto_engine.people.privacy import export
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tendsto_engine.review.reviews import verdicts

BACKUPS = {int(it.parent.name): it.parent for it in Path(__file__).parent.glob("*/records.sqlite")}


def test_every_released_format_is_kept():
    changes = (Path(__file__).parents[2] / "CHANGELOG.md").read_text().split("\n## ")
    released = "".join(it for it in changes if it[0].isdigit())
    assert {int(it) for it in re.findall(r"records in format (\d+)", released)} == set(BACKUPS)


@pytest.mark.parametrize("version", sorted(BACKUPS))
def test_a_released_format_opens_whole(version, tmp_path):
    restore(settings := Settings(home=tmp_path), BACKUPS[version])
    expected = json.loads((BACKUPS[version] / "ana.json").read_text())
    with Engine(settings) as engine:
        found = msgspec.json.decode(msgspec.json.encode(export(engine, "ana")))
        assert {name: found[name] for name in expected} == expected

        [feed] = build_feeds(engine, [FeedRequest("ana", date=date(2026, 3, 1))])
        [best] = [it for it in feed.insights if it.status == "confirmed"]
        assert best.id == "sleep_duration:weekend:weekday"
        assert best.advice.text == "Keep a regular bedtime."
        assert len(verdicts(engine)) == 1
        [guess] = guess_activities(engine, [Bag("c", "ana", {"accelerometer": [0, 1] * 50}, 25)])
        assert guess.label == "run"
        with pytest.raises(ErasedError):
            change_profile(engine, ProfileChange("gone"))
