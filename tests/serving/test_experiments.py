"""An experiment as its person lives it, through a real server."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

from tendsto.simulation import Link, Person
from tests.support.mornings import observations, replay

TODAY = date(2026, 3, 1)


def start(server, user_id, **fields):
    body = {"user_id": user_id, "habit": "meditation", "measure": "sleep", "date": str(TODAY)}
    return server.post("/v1/experiments", body | fields)


def news(server, user_id, day, **options):
    feed = server.predict("insights", user_id=user_id, date=str(day), **options)["insights"]
    return [it for it in feed if it["type"] == "experiment"]


def test_from_an_offer_to_a_verdict(server):
    def post(path, body):
        response = server.post(path, body)
        assert response.status_code == 200, response.text
        return response.json()

    who = {"user_id": "trier"}
    person = Person(days=80, measures=("sleep_duration",), gaps=0, autocorrelation=(0.1, 0.1))
    link = Link("sleep_duration", 1.5, "meditation", lag=1)
    before = Person(**vars(person) | {"events": {"meditation": 0.4}, "effects": (link,)}).simulate(
        1
    )
    offered = [
        (it.date, card)
        for it in replay(post, before.until(before.date_of(44)), "trier", 45)
        for card in it.cards
        if card["type"] == "experiment"
    ]
    [(_, offer)] = offered
    assert "Want to find out?" in offer["text"]

    today = before.date_of(45)
    asked = {"habit": offer["facts"]["event"], "measure": offer["measure"], "days": 28}
    plan = post("/v1/experiments", who | asked | {"date": str(today)})
    assert "starts on" in news(server, "trier", today)[0]["text"]
    nights, forgot = person.simulate(2), next(it for it in plan["schedule"][3:] if it["do"])
    yesterday = {"do": False}
    for number, day in enumerate([*plan["schedule"], None]):
        today += timedelta(1)
        [night] = observations(nights, "trier", 46 + number)
        batch = [night | {"value": night["value"] + 90 * yesterday["do"]}]
        post("/v1/observations", {"observations": batch})
        [card] = server.predict("insights", **who, date=str(today), top=1)["insights"]
        [line] = server.predict("experiments", **who, date=str(today))["experiments"]
        assert card["text"] == line["text"]
        if day is None:
            break
        assert (line["state"], line["today"], line["verdict"]) == ("running", day["do"], None)
        assert card["text"].startswith(day["text"])
        assert ("Did it happen?" in card["text"]) == (yesterday is forgot)
        dislike = {"id": f"no-{number}", "insight_id": card["id"], "liked": False}
        post("/v1/feedback", {"feedback": [who | dislike | {"date": str(today)}]})
        done = [it for it in (day, yesterday) if it["do"] and (it is forgot) == (it is yesterday)]
        logs = [
            who | {"date": it["date"], "measure": "event:meditation", "value": 1} for it in done
        ]
        post("/v1/observations", {"observations": logs})
        yesterday = day
    assert (line["state"], line["verdict"], line["adherence"]) == ("finished", "higher", 1)
    assert "longer because you meditate" in card["text"]
    assert (card["kind"], card["chart"]["type"]) == ("description", "sides")
    assert card["estimate"] == line["estimate"]
    question = {"driver": "meditation", "measure": "sleep"}
    answer = server.predict("questions", **who, **question, date=str(today))["answers"][0]
    assert answer["offer"] is None


def test_each_morning_has_its_assignment_with_no_data_at_all(server):
    assert not news(server, "bare", TODAY)
    plan = start(server, "bare", days=14).json()
    assert not news(server, "bare", TODAY - timedelta(1))
    for day in plan["schedule"]:
        [card] = news(server, "bare", day["date"], top=1)
        assert (card["facts"]["do"], card["new"]) == (day["do"], True)
    [card] = news(server, "bare", TODAY + timedelta(40))
    assert card["facts"]["verdict"] == "unclear"
    assert not news(server, "bare", TODAY + timedelta(200))


def test_a_stale_feed_follows_a_start_and_a_stop(server, newcomer):
    who = {"user_id": newcomer(Person(days=40).simulate(0))}
    assert not news(server, who["user_id"], TODAY)
    plan = start(server, who["user_id"]).json()
    second = start(server, who["user_id"], habit="walk", measure="mood").json()
    day = {"date": str(TODAY + timedelta(3))}
    assert len(news(server, who["user_id"], day["date"], top=1)) == 2
    assert server.post("/v1/experiments:stop", who | day).status_code == 409
    stop = who | day | {"habit": "meditation", "measure": "sleep"}
    stopped = server.post("/v1/experiments:stop", stop).json()
    assert (stopped["id"], stopped["state"], stopped["verdict"]) == (
        plan["id"],
        "stopped",
        "unclear",
    )
    assert server.post("/v1/experiments:stop", stop).json() == stopped
    stages = {
        it["facts"]["experiment"]: it["facts"]["stage"]
        for it in news(server, who["user_id"], day["date"])
    }
    assert stages == {plan["id"]: "stopped", second["id"]: "running"}
    assert start(server, who["user_id"], habit="yoga", **day).status_code == 200


def test_requests_that_race_make_one_experiment(server):
    with ThreadPoolExecutor(6) as pool:
        habits = ["meditation", "yoga"] * 3
        replies = list(pool.map(lambda it: start(server, "racer", habit=it), habits))
    assert sorted(it.status_code for it in replies) == [200] * 3 + [409] * 3
    [plan] = {it.text for it in replies if it.status_code == 200}
    habit = next(it for it in habits if it in plan)
    assert start(server, "racer", habit=habit, date=str(TODAY + timedelta(5))).text == plan


def test_a_plan_is_exported_and_erased_and_a_peek_is_not_stored(server):
    who = {"user_id": "leaver"}
    peeked = start(server, "leaver", peek=True).json()
    assert server.post("/v1/users:export", who).status_code == 404
    assert start(server, "leaver").json() == peeked
    [held] = server.post("/v1/users:export", who).json()["experiments"]
    assert held["plan"]["do"] == [it["do"] for it in peeked["schedule"]]
    server.post("/v1/users:erase", who)
    assert server.predict("experiments", **who)["experiments"] == []
    assert start(server, "leaver").status_code == 410


def test_what_is_unsafe_or_muted_is_refused(server):
    server.post("/v1/profiles", {"user_id": "careful", "muted": ["mood"]})
    for fields, cause in [
        ({"habit": "fasting"}, "not safe"),
        ({"habit": "melatonin"}, "medicine"),
        ({"measure": "weight"}, "weight"),
        ({"measure": "mood"}, "muted"),
        ({"days": 10**9}, "days"),
        ({"date": "9999-12-31"}, "date"),
    ]:
        response = start(server, "careful", **fields)
        assert (response.status_code, cause in response.text) == (400, True)
    assert server.post("/v1/experiments:stop", {"user_id": "careful"}).status_code == 404
