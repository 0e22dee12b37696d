import datetime as dt
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from tendsto.simulation import Link, Person, WeekdayEffect, simulate_people
from tests.support.browser import (
    MARKUP,
    ONE_STORE,
    activate,
    assert_accessible,
    double_click,
    hold_back,
    lose_the_reply,
    press,
    sign_in,
    tab_to,
)

pytestmark = ONE_STORE
YESTERDAY = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)


class Ward:
    """Three people whose hearts have raced for two days, on the page of one of two reviewers."""

    def __init__(self, server, newcomer, page, name):
        self.server, self.coach, self.nurse = server, f"{MARKUP} {name}", f"nurse {name}"
        for history in simulate_people(3, 60, end=YESTERDAY):
            history.series("resting_heart_rate")[-2:] = 120
            profile = {"user_id": newcomer(history), "reviewers": [self.coach, self.nurse]}
            server.post("/v1/profiles", profile)
        sign_in(page, server, "reviewer", self.coach)
        self.cards = page.locator("#cases .card")
        expect(self.cards.first).to_be_focused()
        self.ids = [it.get_attribute("data-id") for it in self.cards.all()]

    def button(self, name, number=0):
        return self.cards.nth(number).get_by_role("button", name=name)

    def pressed(self, number=0):
        return self.cards.nth(number).get_by_role("button", pressed=True)

    def stored(self):
        """The answers by the card's position."""
        expect(self.cards.locator("[data-state=sending]")).to_have_count(0)
        answered = self.server.predict("reviews", reviewer=self.coach)["answered"]
        return {self.ids.index(it["user_id"]): (it["relevant"], it["verdict"]) for it in answered}

    def nurses(self):
        expect(self.cards.locator("[data-state=sending]")).to_have_count(0)
        cases = self.server.predict("reviews", reviewer=self.nurse)["cases"]
        return {self.ids.index(it["user_id"]) for it in cases}


@pytest.fixture
def ward(server, newcomer, page, request):
    return Ward(server, newcomer, page, request.node.name)


def test_a_reviewer_answers_from_the_keyboard_on_a_phone(ward, page):
    expect(ward.cards.first).to_contain_text("Resting heart rate: 120")
    assert ward.cards.first.locator("svg").count() >= 1
    assert page.locator("img").count() == 0
    expect(page.locator("#count")).to_have_text("3 open cases")
    expect(page.locator("#subtitle")).to_contain_text(f"{YESTERDAY:%A}")
    assert page.url.endswith(f"#day={YESTERDAY}")
    expect(page.locator("#days-open a")).to_have_count(7)
    assert_accessible(page)

    press(page, "j", "n", "4", "1")
    expect(page.locator("#finish")).to_be_focused()
    press(page, "2", "n")
    expect(page.locator("#count")).to_have_text("0 open cases")
    assert ward.stored()[0] == (True, "illness")
    press(page, "Shift+Tab", "k", "k", "2")
    expect(ward.pressed()).to_contain_text("Sensor fault")
    expect(ward.pressed(1)).to_contain_text("Not my field")
    assert ward.stored() == {0: (True, "sensor_fault"), 1: (False, None), 2: (True, "false_alarm")}
    page.get_by_role("button", name="Look for more").press("Enter")
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    assert_accessible(page)


def test_not_my_field_after_a_wrong_verdict_passes_the_case_on(ward, page):
    press(page, "1", "k", "n")
    expect(ward.cards.first).to_contain_text("A colleague can take it")
    assert (ward.stored(), ward.nurses()) == ({0: (False, None)}, {0})


def test_a_double_click_is_one_verdict(ward, page):
    double_click(page, ward.button("Illness"))
    expect(ward.pressed()).to_contain_text("Illness")
    assert ward.stored() == {0: (True, "illness")}


def test_an_answer_that_is_taken_back_goes_to_a_colleague(ward, page):
    for number, name in enumerate(("Illness", "Not my field")):
        for count in (1, 0):
            ward.button(name, number).click()
            expect(ward.pressed(number)).to_have_count(count)
    assert ward.nurses() == {0, 1}
    ward.button("Illness").click()
    expect(ward.cards.first).to_contain_text("passed to a colleague")
    assert (ward.pressed().count(), ward.stored()) == (0, {})


def test_a_look_at_the_day_before_keeps_the_cases_and_asks_nothing_twice(ward, page):
    ward.button("Illness").click()
    expect(ward.pressed()).to_have_count(1)
    subtitle = page.locator("#subtitle").inner_text()
    page.get_by_role("link", name="Day before").click()
    expect(page.locator("#count")).to_have_text("0 open cases")
    assert page.locator("#subtitle").inner_text() != subtitle
    assert (ward.cards.count(), ward.nurses()) == (0, set())
    page.get_by_role("link", name="Day after").click()
    expect(ward.cards).to_have_count(3)


def test_lost_replies_and_late_requests_leave_the_last_answer(ward, page):
    lose_the_reply(page, "/v1/reviews")
    press(page, "1")
    expect(ward.cards.first).to_contain_text("Saved")  # After it was sent again.
    assert ward.stored() == {0: (True, "illness")}

    release = hold_back(page, "/v1/reviews")
    press(page, "2", "k", "4")
    expect(ward.pressed(1)).to_contain_text("False alarm")
    release()
    assert ward.stored() == {0: (True, "illness"), 1: (True, "false_alarm")}
    expect(ward.pressed(1)).to_contain_text("False alarm")


def test_an_earlier_day_shows_its_open_cases_without_holding_them(server, newcomer, page):
    [history] = simulate_people(1, 60, end=YESTERDAY, measures=("resting_heart_rate",))
    history.values[0, -12:], history.values[0, -6] = np.nanmedian(history.values), 120
    history.values[0, -5:] = np.nan  # And the watch has been off since.
    server.post("/v1/profiles", {"user_id": (user_id := newcomer(history)), "reviewers": ["late"]})
    sign_in(page, server, "reviewer", "late")
    waiting = page.get_by_role("link", name="1 open case")
    expect(waiting).to_have_attribute("href", f"#day={YESTERDAY - dt.timedelta(5)}")
    assert server.post("/v1/users:export", {"user_id": user_id}).json()["cases"] == []
    activate(page, waiting)
    expect(page.locator("#cases .card")).to_be_focused()
    page.reload()
    expect(page.locator("#cases .card")).to_contain_text("120 bpm")


def test_a_reviewer_sees_of_a_person_only_what_is_not_muted_and_is_shared(server, newcomer, page):
    def seen(**profile):
        server.post("/v1/profiles", {"user_id": user_id, "reviewers": ["curious"], **profile})
        token = server.token("reviewer", "curious")
        replies = (
            server.post("/v1/reviews:person", {"user_id": user_id}, token).json()["html"],
            server.post("/v1/reviews:cards", {}, token).text,
        )
        return [{it for it in names if it in reply.lower()} for reply in replies]

    names = "resting heart rate", "sleep", "stress", "piano", "alcohol", "therapy"
    effects = Link("sleep_duration", -2, "alcohol", lag=1), Link("hrv", 2, "therapy")
    person = Person(
        days=120,
        start=YESTERDAY - dt.timedelta(119),
        measures=("resting_heart_rate", "sleep_duration", "mood", "hrv"),
        events={"alcohol": 0.4, "therapy": 0.4},
        effects=(*effects, WeekdayEffect("mood", 2), WeekdayEffect("resting_heart_rate", 2)),
        gaps=0,
    )
    history = person.simulate(0)
    history.values[:3, -2:] = [[120], [100], [30]]
    user_id = newcomer(replace(history, measures=(*person.measures[:2], "stress", "own:piano")))
    everything = ["stress", "own:piano", "event:alcohol", "event:therapy"]
    assert seen(shared_with_coach=everything) == [{*names}, {*names[:3]}]
    assert seen(shared_with_coach=[]) == [{*names[:2]}] * 2
    assert seen(muted=["topic:sleep"]) == [{names[0]}] * 2
    for reviewer, someone in (("stranger", user_id), ("curious", "no one")):
        token = server.token("reviewer", reviewer)
        assert server.post("/v1/reviews:person", {"user_id": someone}, token).status_code == 404

    sign_in(page, server, "reviewer", "curious")
    activate(page, page.get_by_role("link", name="Recent days and findings"))
    expect(page.get_by_role("row", name="Resting heart rate")).to_contain_text("120 bpm")
    expect(page.locator(".findings")).to_contain_text("higher on weekends")
    assert_accessible(page)
    activate(page, page.get_by_role("link", name="Back to the cases"))
    tab_to(page, page.get_by_label("One of your people"))
    page.keyboard.type(f"{user_id}\n")
    expect(page.get_by_role("heading", level=1)).to_contain_text(user_id)
