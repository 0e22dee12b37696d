"""The reviewer's, the annotator's and the editor's routes and pages."""

import datetime as dt
import json

import numpy as np
import pytest
from playwright.sync_api import expect

from tendsto.simulation import Person, WeekdayEffect, simulate_people

MARKUP = "<img src=x onerror=alert(1)>"
BO = {"user_id": "bo"}
BAG = {"id": "1", "sensors": {"gyroscope": np.sin(np.arange(100)).tolist()}, "rate_hz": 25}
TEXT = {"id": "guarded", "text": "Rest.", "labels": []}
PERSONAL, REVIEWING, EDITING = {"user", "service"}, {"reviewer", "service"}, {"editor", "service"}
WHO_MAY = {
    "/v1/models/annotator:predict": ({"instances": [BAG | BO]}, PERSONAL),
    "/v1/annotations": ({"annotations": [{**BO, "id": "1", "label": "run"}]}, PERSONAL),
    "/v1/annotations:questions": (BO, PERSONAL),
    "/v1/annotations:forget": ({**BO, "label": "run"}, PERSONAL),
    "/v1/quizzes:total": ({"results": [{**BO, "question_id": "q", "correct": True}]}, PERSONAL),
    "/v1/models/reviews:predict": ({"instances": [{"reviewer": "bo"}]}, REVIEWING),
    "/v1/reviews:cards": ({"reviewer": "bo"}, REVIEWING),
    "/v1/reviews": (
        {"reviews": [{**BO, "date": "2026-01-01", "relevant": True, "reviewer": "bo"}]},
        REVIEWING,
    ),
    "/v1/models/tagger:predict": ({"instances": [{"text": "Rest."}]}, EDITING),
    "/v1/texts": ({"texts": []}, EDITING),
    **dict.fromkeys(("/v1/texts:list", "/v1/labels"), ({}, EDITING)),
    **dict.fromkeys(
        ("/v1/texts:get", "/v1/texts:withdraw", "/v1/texts:delete"), ({"id": "guarded"}, EDITING)
    ),
    **dict.fromkeys(("/v1/texts:label", "/v1/texts:approve"), (TEXT, {"editor"})),
}


@pytest.fixture(autouse=True)
def _patience():
    expect.set_options(timeout=60_000)
    yield
    expect.set_options(timeout=None)


def test_each_role_reaches_only_its_own(server):
    for role in ("user", "service", "reviewer", "editor"):
        for name in ("bo", "ana"):
            token = server.token(role, name)
            for path, (body, roles) in WHO_MAY.items():
                allowed = role in roles and (name == "bo" or role in ("service", "editor"))
                status = server.post(path, body, token).status_code
                assert status in ((200, 404) if allowed else (403,)), (role, name, path)


def test_only_a_service_gets_a_groups_quiz_totals(server):
    quiz = WHO_MAY["/v1/quizzes:total"][0] | {"questions": {"q": ["sleep"]}}
    own = server.post("/v1/quizzes:total", quiz, server.token("user", "bo")).json()
    assert (own["group"], own["people"]["bo"][0]["score"]) == (None, 1)
    assert server.post("/v1/quizzes:total", quiz).json()["group"] == own["people"]["bo"]


def test_a_phone_is_asked_once_and_then_known_over_both_protocols(server):
    token, bag = server.token("user", "phone"), BAG | {"user_id": "phone"}
    assert server.predict("annotator", token, **bag)["ask"]
    answer = {"id": "1", "user_id": "phone", "label": "Cycling"}
    assert server.post("/v1/annotations", {"annotations": [answer]}, token).json() == {"stored": 1}
    data = [json.dumps(bag | {"id": "2"})]
    inputs = [{"name": "instances", "shape": [1], "datatype": "BYTES", "data": data}]
    response = server.post("/v2/models/annotator/infer", {"inputs": inputs}, token)
    guess = json.loads(response.json()["outputs"][0]["data"][0])
    assert (guess["label"], guess["sure"], guess["ask"]) == ("bike", True, False)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_reviewer_answers_from_the_keyboard_on_a_phone(server, newcomer, page):
    yesterday = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
    for history in simulate_people(2, 60, end=yesterday):
        history.series("resting_heart_rate")[-1] = 120
        server.post("/v1/profiles", {"user_id": newcomer(history), "reviewers": [MARKUP]})
    token = server.token("reviewer", MARKUP)
    page.goto(f"{server.url}/app#token={token}")
    first, second = page.locator("#cases .card").first, page.locator("#cases .card").nth(1)
    expect(first).to_be_focused()
    expect(first).to_contain_text("Resting heart rate: 120")
    assert first.locator("svg").count() >= 1
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    press(page, "1", "n")
    expect(second.locator("[aria-pressed=true]")).to_contain_text("Not my field")
    press(page, "Shift+Tab", "k", "2")
    expect(first.locator("[aria-pressed=true]")).to_contain_text("Sensor fault")
    queue = server.predict("reviews", token)
    answers = {it["user_id"]: (it["relevant"], it["verdict"]) for it in queue["answered"]}
    assert answers == {
        first.get_attribute("data-id"): (True, "sensor_fault"),
        second.get_attribute("data-id"): (False, None),
    }
    page.get_by_role("button", name="Look for more").press("Enter")
    expect(page.locator(".note")).to_contain_text("Nothing unusual")


def test_an_editor_adds_labels_and_approves_from_the_keyboard(server, newcomer, page):
    history = Person(measures=("hrv",), effects=(WeekdayEffect("hrv", 2),)).simulate(0)
    user_id, words = newcomer(history), f"Breathe. {MARKUP}"

    def advice():
        insights = server.predict("insights", user_id=user_id)["insights"]
        return {it["advice"]["text"] for it in insights if "advice" in it}

    def open_as(role, name):
        page.goto("about:blank")
        page.goto(f"{server.url}/app#token={server.token(role, name)}")

    open_as("editor", "eve")
    page.get_by_label("New text").fill(words)
    press(page, "Enter")
    card = page.locator(".card", has_text=words)
    expect(card).to_be_visible()
    card.focus()
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("needs a measure")
    press(page, "/", *"hrv", "Enter")
    expect(card.locator("[aria-pressed=true]")).to_have_text("measure:hrv")
    assert advice() == set()
    press(page, "a")
    expect(card.locator(".topic")).to_have_text("Approved")
    assert advice() == {words}
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    open_as("user", user_id)
    expect(page.locator(".advice").first).to_contain_text(words)
    assert page.locator("img").count() == 0

    open_as("editor", "eve")
    page.get_by_role("button", name="Approved").press("Enter")
    expect(card).to_be_focused()
    press(page, "e", "End", "!", "Enter")
    expect(card.locator(".topic")).to_have_text("Not approved")
    assert (page.locator("img").count(), advice()) == (0, set())
