"""A head orders what is true. It has no say in what is."""

from dataclasses import replace

from tendsto.mining import mine
from tendsto.simulation import Person, WeekdayEffect
from tendsto_engine import Engine
from tendsto_engine.people.ingest import ingest

SLEEP, STEPS = "sleep_duration:weekend:weekday", "steps:weekend:weekday"


def person(sleep_effect):
    effects = WeekdayEffect("sleep_duration", sleep_effect), WeekdayEffect("steps", 1.5)
    return Person(measures=("sleep_duration", "steps"), effects=effects, gaps=0).simulate(seed=0)


def test_no_taste_gets_a_failed_candidate_into_the_feed(server, newcomer):
    faded = person(0.3)
    assert SLEEP not in {it.id for it in mine(faded).insights}

    def findings(user_id):
        cards = server.predict("insights", user_id=user_id, top=20, peek=True)["insights"]
        return [card["id"] for card in cards if card["status"] == "confirmed"]

    user_id = newcomer(person(1.5))
    assert {SLEEP, STEPS} <= set(findings(user_id))
    answers = [
        {"id": id_, "user_id": user_id, "insight_id": id_, "liked": id_ == SLEEP}
        for id_ in findings(user_id)
    ]
    server.post("/v1/feedback", {"feedback": answers}).raise_for_status()
    assert findings(user_id)[0] == SLEEP

    with Engine(server.settings) as engine:
        ingest(engine, [replace(faded, user_id=user_id)])
    assert STEPS in findings(user_id)
    assert SLEEP not in findings(user_id)
