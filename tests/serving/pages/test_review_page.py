import datetime as dt

import pytest
from playwright.sync_api import expect

from tendsto.simulation import simulate_people
from tests.support.browser import (
    MARKUP,
    ONE_STORE,
    double_click,
    hold_back,
    lose_the_reply,
    press,
    sign_in,
)

pytestmark = ONE_STORE


class Ward:
    """Three people whose hearts have raced for two days, on the page of one of two reviewers."""

    def __init__(self, server, newcomer, page, name):
        self.server, self.coach, self.nurse = server, f"{MARKUP} {name}", f"nurse {name}"
        yesterday = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
        for history in simulate_people(3, 60, end=yesterday):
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
        answered = self.server.predict("reviews", reviewer=self.coach)["answered"]
        return {self.ids.index(it["user_id"]): (it["relevant"], it["verdict"]) for it in answered}

    def nurses(self):
        cases = self.server.predict("reviews", reviewer=self.nurse)["cases"]
        return {self.ids.index(it["user_id"]) for it in cases}


@pytest.fixture
def ward(server, newcomer, page, request):
    return Ward(server, newcomer, page, request.node.name)


def test_a_reviewer_answers_from_the_keyboard_on_a_phone(ward, page):
    expect(ward.cards.first).to_contain_text("Resting heart rate: 120")
    assert ward.cards.first.locator("svg").count() >= 1
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    press(page, "1", "n", "4")
    expect(ward.pressed(2)).to_contain_text("False alarm")
    press(page, "Shift+Tab", "k", "k", "2")
    expect(ward.pressed()).to_contain_text("Sensor fault")
    expect(ward.pressed(1)).to_contain_text("Not my field")
    assert ward.stored() == {0: (True, "sensor_fault"), 1: (False, None), 2: (True, "false_alarm")}
    page.get_by_role("button", name="Look for more").press("Enter")
    expect(page.locator(".note")).to_contain_text("Nothing unusual")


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
    page.get_by_role("button", name="Day before").click()
    expect(page.locator("#subtitle")).not_to_have_text(subtitle)
    assert (ward.cards.count(), ward.nurses()) == (0, set())
    page.get_by_role("button", name="Day after").click()
    expect(ward.cards).to_have_count(3)


def test_lost_replies_and_late_requests_leave_the_last_answer(ward, page):
    lose_the_reply(page, "/v1/reviews")
    press(page, "1")
    expect(ward.cards.first).to_contain_text("may not be stored")
    assert (ward.pressed().count(), ward.stored()) == (0, {0: (True, "illness")})
    press(page, "k", "1")
    expect(ward.pressed()).to_contain_text("Illness")
    expect(ward.cards.first).not_to_contain_text("may not be stored")

    release = hold_back(page, "/v1/reviews")
    press(page, "2", "k", "4")
    expect(ward.pressed(1)).to_contain_text("False alarm")
    release()
    assert ward.stored() == {0: (True, "illness"), 1: (True, "false_alarm")}
    expect(ward.pressed(1)).to_contain_text("False alarm")
