from dataclasses import replace
from datetime import date

import msgspec
import numpy as np

from tendsto.annotation import BagSummary
from tendsto.records import files, schema
from tendsto.simulation import simulate_people
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.activities import Annotation, Bag, guess_activities, take_annotations
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import erase, export
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tendsto_engine.review.queues import build_queue
from tendsto_engine.review.reviews import Review, take_reviews, verdicts
from tests.engine.test_privacy import ID, everything_stored

DAY, PULSE = date(2026, 6, 30), 131.40625


def test_export_reads_well_and_erasure_leaves_no_byte(engine):
    [history] = simulate_people(1, 60)
    history.series("resting_heart_rate")[-1] = PULSE
    ingest(engine, [replace(history, user_id=ID)])
    change_profile(engine, ProfileChange(ID, reviewers=("coach",)))
    refresh(engine, [ID])
    build_queue(engine, "coach", date=DAY)
    take_reviews(engine, [Review(ID, DAY, True, "illness", "coach")])
    noise = np.random.default_rng(0).normal(size=(2, 100))
    sensors = [
        {"accelerometer": (scale * it).tolist()} for scale, it in zip((1, 9), noise, strict=True)
    ]
    bags = [Bag(f"bag-{k}-5521", ID, it, 25, DAY) for k, it in enumerate(sensors)]
    guess_activities(engine, bags)
    take_annotations(engine, [Annotation("bag-0-5521", ID, "hurling")])

    data = msgspec.json.decode(msgspec.json.encode(export(engine, ID)))
    [case], [state], (answered, pending) = data["cases"], data["annotators"], data["bags"]
    standout = case["finding"]["standouts"][0]
    assert (case["date"], case["last_date"], case["verdict"]) == (str(DAY), str(DAY), "illness")
    assert (standout["measure"], standout["value"]) == ("resting_heart_rate", PULSE)
    assert state["annotator"]["examples"] == [{"label": "hurling", "sensors": answered["sensors"]}]
    moments = [BagSummary.of(it, 25).sensors["accelerometer"].moments for it in sensors]
    assert pending["sensors"]["accelerometer"]["means"] == moments[1][0].tolist()
    assert (pending["asked"], pending["answered"], pending["guess"]["sure"]) == (True, False, False)

    words = ID, str(PULSE), "hurling", "bag-1-5521", "illness"
    traces = [word.encode() for word in words] + [it.tobytes()[:24] for it in moments]
    stored = everything_stored(engine)
    assert [trace for trace in traces if trace not in stored] == []
    assert erase(engine, ID)
    stored = everything_stored(engine)
    assert [trace for trace in traces if trace in stored] == []
    assert (verdicts(engine), build_queue(engine, "coach", date=DAY).people) == ([], 0)


def test_features_go_even_if_the_records_no_longer_know_the_person(engine):
    [history] = simulate_people(1, 60)
    ingest(engine, [replace(history, user_id=ID)])
    refresh(engine, [ID])
    with engine.records.writing() as connection:
        connection.execute(schema.people.delete())
    files.scrub(engine.records)
    assert engine.features.online.read([ID])
    assert not erase(engine, ID)
    assert ID.encode() not in everything_stored(engine)
