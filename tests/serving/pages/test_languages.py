"""A person's locale, units and clock, from their profile to every reply and their page."""

import re
from datetime import date

import pytest
from playwright.sync_api import expect

from tendsto.simulation import Person, WeekdayEffect
from tests.support.browser import ONE_STORE, assert_accessible, sign_in

pytestmark = ONE_STORE
LABELS = ["measure:distance"]


@pytest.fixture
def walker(newcomer):
    person = Person(measures=("distance",), effects=(WeekdayEffect("distance", -2),))
    return newcomer(person.simulate(0))


def profile(server, user_id, **fields):
    return server.post("/v1/profiles", {"user_id": user_id, **fields})


def weekend_card(server, user_id):
    feed = server.predict("insights", user_id=user_id, peek=True, top=50)["insights"]
    return next(it for it in feed if it["id"] == "distance:weekend:weekday")


def test_a_change_shows_at_the_next_request(server, walker):
    def said():
        summaries = server.predict("summaries", user_id=walker)["summaries"]
        [answer, *_] = server.predict("questions", user_id=walker, driver="weekend")["answers"]
        texts = weekend_card(server, walker)["text"], answer["text"], summaries[0]["text"]
        return " ".join(" ".join(texts).split())

    english, before = said(), weekend_card(server, walker)
    stored = profile(server, walker, locale="de_at", goals=["distance>=3 mi"]).json()
    assert (stored["locale"], stored["units"], stored["goals"]) == (
        "de-AT",
        None,
        ["distance>=3 mi"],
    )
    assert said().count("Am Wochenende legst du") == 2
    assert "(mindestens 4,8 km)" in said()
    assert weekend_card(server, walker)["chart"]["a"]["label"] == "Am Wochenende"

    profile(server, walker, locale="en-US")
    assert "goal of at least 3 mi" in said()
    assert " km" not in said()
    assert weekend_card(server, walker)["a"] == before["a"]
    [summary, *_] = server.predict("summaries", user_id=walker)["summaries"]
    assert date.fromisoformat(summary["facts"]["week"]).strftime("%A") == "Sunday"

    profile(server, walker, locale=None, goals=None)
    assert said() == english


def test_notes_for_someone_without_data_and_refusals(server):
    profile(server, "noa", locale="es")
    for model, asked in (("insights", {}), ("summaries", {}), ("questions", {"measure": "sleep"})):
        assert server.predict(model, user_id="noa", **asked)["note"].startswith("Todavía no hay")
    for name, value in (("locale", "elvish"), ("units", "si"), ("clock", 13), ("first_day", "x")):
        refusal = profile(server, "noa", **{name: value})
        assert (refusal.status_code, name in refusal.json()["error"]) == (400, True)


def test_a_page_in_the_persons_language(server, walker, page):
    profile(server, walker, locale="fr-CA", units="us")
    sign_in(page, server, "user", walker)
    expect(page.get_by_role("heading", level=1)).to_have_text("Ce jour")
    page.get_by_role("button", name="Oui").first.click()
    expect(page.get_by_role("button", pressed=True)).to_have_text("Oui")
    assert page.evaluate("document.documentElement.lang") == "fr-CA"
    assert_accessible(page)
    everything = page.locator("header").inner_text() + page.locator("#view").text_content()
    assert re.search(r"\d,\d\smi\b", everything)
    assert not re.search(r"(?i)\b(km|the|your?|days|from|june|yes)\b", everything)
    page.get_by_role("link", name="Réglages").click()
    page.get_by_label("Valeur").fill("9999")
    page.get_by_role("button", name="Fixer").click()
    expect(page.get_by_role("status")).to_contain_text("Cet objectif ne peut pas être fixé")


def test_an_expired_link_is_explained_in_the_browsers_language(server, page):
    page.add_init_script("Object.defineProperty(navigator, 'language', { value: 'de-CH' })")
    page.goto(f"{server.url}/app#token={server.token('user', 'ana')[:-8]}")
    expect(page.get_by_role("alert")).to_contain_text("Dein Link ist abgelaufen")


def test_advice_reaches_only_readers_of_its_language(server, walker, page):
    def advice(locale):
        profile(server, walker, locale=locale)
        return weekend_card(server, walker).get("advice", {}).get("text")

    text = {"id": "spazieren", "text": "Plane einen Spaziergang.", "labels": LABELS}
    refusal = server.post("/v1/texts", {"texts": [text | {"language": "it"}]})
    assert "texts[0]: language: 'it' is not one of" in refusal.json()["error"]
    server.post("/v1/texts", {"texts": [text]})
    sign_in(page, server, "editor", "eve")
    page.get_by_role("button", name="To approve").click()
    card = page.locator('[data-id="spazieren"]')
    card.get_by_role("button", name="Approve").click()
    expect(card.locator(".topic")).to_have_text("Approved")
    assert [advice(it) for it in (None, "de")] == [text["text"], None]

    card.get_by_role("button", name="Edit").click()
    card.get_by_label("Language").select_option(label="German")
    card.get_by_role("button", name="Save wording").click()
    expect(card.locator(".topic")).to_have_text("Not approved · German")
    assert advice("de") is None
    card.get_by_role("button", name="Approve").click()
    expect(card.locator(".topic")).to_have_text("Approved · German")
    assert [advice(it) for it in (None, "de-AT", "fr")] == [None, text["text"], None]
    server.post("/v1/texts:delete", {"id": "spazieren"})
