from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from click.testing import CliRunner

from tendsto.errors import InputError
from tendsto.readers import to_table
from tendsto.simulation import simulate_people
from tendsto_cli.main import main
from tendsto_engine.feed.histories import read_history
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.observations import Observation, observe
from tendsto_engine.people.privacy import export
from tendsto_engine.people.profiles import ProfileChange, change_profile

DAY = date(2026, 6, 1)


def stored(engine):
    return {it["measure"]: it["value"] for it in export(engine, "ana")["observations"]}


def test_values_are_corrected_and_deleted(engine):
    def send(**values):
        return observe(engine, [Observation("ana", DAY, k, v) for k, v in values.items()])

    assert send(steps=9000, bedtime="23:40", mood=0, **{"event:Cycling": 1}) == 4
    assert stored(engine) == {"steps": 9000, "bedtime": "23:40", "mood": 0, "event:bike": 1}
    send(steps=9500, bedtime=None, **{"event:bike": None})
    assert stored(engine) == {"steps": 9500, "mood": 0}
    send(steps=0)  # An unworn day.
    assert stored(engine) == {"mood": 0}


def test_one_bad_observation_stores_none(engine):
    good = Observation("ana", DAY, "steps", 9000)
    for bad, cause in [
        (Observation("ana", DAY, "stepz", 1), "measure: 'stepz'"),
        (Observation("ana", DAY, "steps", -4), "value: steps must be from"),
        (Observation("ana", DAY, "steps", "many"), "value: steps must be a number"),
        (Observation("ana", DAY, "event:run", 2), "value: an event's is 1"),
        (Observation("ana", DAY, "event: ", 1), "measure: an event's name"),
        (Observation("ana", date(2926, 6, 1), "steps", 1), "date: 2926"),
    ]:
        with pytest.raises(InputError, match=rf"observations\[1\]: {cause}"):
            observe(engine, [good, bad])
    assert read_history(engine, "ana") is None


def test_ingest_is_idempotent_and_gives_the_days_back(engine, histories):
    again = ingest(engine, histories)
    assert (again.people, again.changed) == (3, 0)
    _, back = read_history(engine, "person-2")
    assert (back.start, back.end) == (histories[1].start, histories[1].end)
    for name in back.measures:
        np.testing.assert_equal(back.series(name), histories[1].series(name))


def test_ingest_is_all_or_nothing(engine):
    people = list(simulate_people(250, 3))
    with pytest.raises(InputError, match="an id is one line"):
        ingest(engine, [*people, replace(people[0], user_id="two\nlines")])
    assert read_history(engine, "person-1") is None


def test_a_profile_changes_field_by_field(engine):
    change_profile(engine, ProfileChange("ana", time_zone="Asia/Dubai", weekend=("Fri", "Sat")))
    profile = change_profile(engine, ProfileChange("ana", muted=("Body Weight",), time_zone=None))
    assert (profile.time_zone, profile.weekend) == ("UTC", ("friday", "saturday"))
    assert profile.muted == ("weight",)
    wrong = {
        "time_zone": "../x",
        "country": "XX",
        "weekend": (),
        "goals": ("more",),
        "muted": ("x",),
    }
    for field, value in wrong.items():
        with pytest.raises(InputError, match=field):
            change_profile(engine, ProfileChange("ana", **{field: value}))
    assert change_profile(engine, ProfileChange("ana")) == profile


def test_the_commands(tmp_path):
    def run(*arguments):
        return CliRunner(env={"TENDSTO_HOME": str(tmp_path / "home")}).invoke(main, arguments)

    to_table(simulate_people(2, 30)).write_parquet(path := tmp_path / "days.parquet")
    assert "of 2 people; 2 had something new" in run("ingest", str(path)).stdout
    assert (tmp_path / "home").stat().st_mode & 0o777 == 0o700
    assert '"measure":"steps"' in run("user", "export", "person-1").stdout
    assert run("user", "erase", "person-1").stdout == "Erased.\n"
    assert "Left out 1 who had been erased" in run("ingest", str(path)).stderr
    assert run("user", "export", "person-1").exit_code == 2
    assert "feature store answers" in run("migrate").stdout
