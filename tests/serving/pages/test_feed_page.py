from dataclasses import replace

from playwright.sync_api import expect

from tendsto.simulation import Link, Person
from tests.support.browser import MARKUP, ONE_STORE, hold_back, lose_the_reply, sign_in

pytestmark = ONE_STORE


def test_a_person_answers_from_the_keyboard_on_a_phone(server, newcomer, page):
    user_id, requests = newcomer(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{server.url}/app#token={server.token('user', user_id)}")
    cards = page.locator("#feed .card")
    expect(cards).to_have_count(5)
    assert page.url == f"{server.url}/app"
    assert page.locator("#feed .card svg").count() >= 5
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    disliked = cards.first.get_attribute("data-id")

    for key in ("Tab", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(cards.first.get_by_role("button", name="No")).to_have_attribute("aria-pressed", "true")
    [answer] = server.post("/v1/users:export", {"user_id": user_id}).json()["feedback"]
    assert (answer["insight_id"], answer["liked"]) == (disliked, False)

    page.get_by_role("button", name="Update my feed").press("Enter")
    expect(cards.first).not_to_have_attribute("data-id", disliked)
    assert all(url.startswith(server.url) and "token" not in url for url in requests)


def test_an_answer_stands_through_a_lost_reply_and_a_reload(server, newcomer, page):
    def stored():
        answers = server.post("/v1/users:export", {"user_id": user_id}).json()["feedback"]
        return [it["liked"] for it in answers]

    page.clock.set_system_time("2001-01-01T12:00:00Z")
    sign_in(page, server, "user", user_id := newcomer())
    card = page.locator(f'#feed [data-id="{page.locator(".card").first.get_attribute("data-id")}"]')
    lose_the_reply(page, "/v1/feedback")
    card.get_by_role("button", name="No").click()
    expect(page.get_by_role("status")).not_to_be_empty()
    assert stored() == [False]
    card.get_by_role("button", name="Yes").click()
    expect(card.get_by_role("button", pressed=True)).to_have_text("Yes")
    assert stored() == [True]

    page.reload()
    expect(card.get_by_role("button", pressed=True)).to_have_text("Yes")
    card.get_by_role("button", name="No").dblclick()
    expect(card.get_by_role("button", pressed=True)).to_have_text("No")
    assert stored() == [False]

    release = hold_back(page, "/v1/feedback")
    card.get_by_role("button", name="Yes").click()
    with page.expect_response("**/v1/feedback"):
        card.get_by_role("button", name="No").click()
    release()
    assert stored() == [False]
    expect(card.get_by_role("button", pressed=True)).to_have_text("No")

    elsewhere = {"id": "1", "user_id": user_id, "insight_id": card.get_attribute("data-id")}
    server.post("/v1/feedback", {"feedback": [elsewhere | {"liked": True}]})
    page.reload()
    expect(card.get_by_role("button", pressed=True)).to_have_text("Yes")
    card.get_by_role("button", name="No").click()  # This device's clock is years behind.
    expect(card.get_by_role("button", pressed=True)).to_have_text("No")
    assert stored() == [False]


def test_a_persons_own_words_stay_text(server, newcomer, page):
    history = Person(events={"x": 0.3}, effects=(Link("mood", 2, "x"),)).simulate(0)
    user_id = newcomer(replace(history, events=(MARKUP,)))
    page.goto(f"{server.url}/app#token={server.token('user', user_id)}")
    expect(page.locator(".sentence").first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_without_a_good_token_the_page_says_so(server, page):
    page.goto(f"{server.url}/app")
    expect(page.get_by_role("heading")).to_have_text("Not signed in")
    page.goto(f"{server.url}/app#token={server.token('user', 'ana', -60)}")
    expect(page.get_by_role("status")).to_contain_text("expired")
