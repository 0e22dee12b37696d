import pytest
from playwright.sync_api import expect

from tendsto.simulation import Person, WeekdayEffect
from tests.support.browser import (
    MARKUP,
    ONE_STORE,
    activate,
    assert_accessible,
    double_click,
    hold_back,
    lose_the_reply,
    outage,
    press,
    sign_in,
)

pytestmark = ONE_STORE

STORED = {id_: (f"Walk, says {id_}.", "labelled") for id_ in "abc"}
TYPED = "Take a walk and a deep breath"


@pytest.fixture(autouse=True)
def stored(server):
    """Gives each text's wording and status by id. The library begins and ends empty."""

    def read():
        pages = (
            server.post("/v1/texts:list", {"status": status, "top": 100}).json()
            for status in ("new", "labelled", "approved")
        )
        return {it["id"]: (it["text"], it["status"]) for page in pages for it in page["texts"]}

    def empty():
        for id_ in read():
            server.post("/v1/texts:delete", {"id": id_})

    empty()
    yield read
    empty()


@pytest.fixture
def cards(server, page, stored):
    """Three texts that could be approved, with the first in focus."""
    texts = [{"id": id_, "text": it[0], "labels": ["measure:steps"]} for id_, it in STORED.items()]
    server.post("/v1/texts", {"texts": texts})
    sign_in(page, server, "editor", "eve")
    page.get_by_role("button", name="To approve").click()
    expect(page.locator(".card").first).to_be_focused()
    return page.locator(".card")


def reword(page, words):
    press(page, "e", "Control+a")
    page.keyboard.type(words)


def test_an_editor_adds_labels_and_approves_from_the_keyboard(server, newcomer, page):
    history = Person(measures=("hrv",), effects=(WeekdayEffect("hrv", 2),)).simulate(0)
    user_id, words = newcomer(history), f"Breathe. {MARKUP}"

    def advice():
        insights = server.predict("insights", user_id=user_id)["insights"]
        return {it["advice"]["text"] for it in insights if it.get("advice")}

    sign_in(page, server, "editor", "eve")
    page.get_by_label("New text").click()
    page.keyboard.type(words)
    expect(page.get_by_label("New text")).to_have_value(words)
    press(page, "Enter")
    card = page.locator(".card", has_text=words)
    card.locator(".sentence").click()
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("at least one label")
    press(page, "/", *"hrv", "Enter")
    expect(card.locator("[aria-pressed=true]")).to_have_text("measure:hrv")
    assert advice() == set()
    press(page, "a")
    expect(card.locator(".topic")).to_have_text("Approved")
    assert advice() == {words}
    assert_accessible(page)

    sign_in(page, server, "user", user_id)
    expect(page.locator(".advice").first).to_contain_text(words)
    assert page.locator("img").count() == 0

    sign_in(page, server, "editor", "eve")
    page.get_by_role("button", name="Approved").press("Enter")
    expect(card).to_be_focused()
    press(page, "e", "End", "!", "Enter")
    expect(card.locator(".topic")).to_have_text("Not approved")
    assert (page.locator("img").count(), advice()) == (0, set())


def test_typing_stays_in_its_field_and_tab_leaves_it(cards, page, stored):
    search, new = page.get_by_label("Find texts"), page.get_by_label("New text")
    search.click()
    page.keyboard.type("says b\n")
    expect(cards).to_have_count(1)
    page.keyboard.type(" and a")
    expect(search).to_have_value("says b and a")
    press(page, "Tab")
    expect(search).not_to_be_focused()

    new.click()
    release = hold_back(page, "/v1/texts")
    page.keyboard.type("Rest.\nTake a ")
    release()
    expect(cards.locator(".sentence")).to_have_text(["Rest."])
    page.keyboard.type("walk")
    expect(new).to_have_value("Take a walk")
    press(page, "Tab", "Tab")
    expect(page.get_by_role("button", name="Add")).to_be_focused()
    assert sorted(stored().values()) == [("Rest.", "new"), *STORED.values()]


@pytest.mark.parametrize("more", ["and a walk", "Also a walk"])
def test_typing_past_the_end_of_an_edit_is_no_shortcut(cards, page, stored, more):
    reword(page, "Rest\n")
    expect(cards.first).to_be_focused()
    page.clock.pause_at("2100-01-01")  # However busy the machine, no pause comes between keys.
    page.keyboard.type(f"{more}\n")
    expect(page.get_by_role("status")).to_contain_text("looks like typing")
    assert stored() == STORED | {"a": ("Rest", "labelled")}


def test_a_double_click_approves_one_text(cards, page, stored):
    page.set_viewport_size({"width": 375, "height": 420})
    double_click(page, cards.first.get_by_role("button", name="Approve"))
    expect(cards.first.locator(".topic")).to_have_text("Approved")
    assert stored() == STORED | {"a": (STORED["a"][0], "approved")}


def test_approving_with_the_box_open_approves_what_is_in_it(cards, page, stored):
    reword(page, TYPED)
    cards.first.get_by_role("button", name="Approve").click()
    expect(cards.first.locator(".topic")).to_have_text("Approved")
    assert stored()["a"] == (TYPED, "approved")
    expect(cards.first.locator(".sentence")).to_have_text(TYPED)
    expect(page.get_by_label("Wording")).to_have_count(0)


def test_a_stale_page_overwrites_nothing_and_brings_nothing_back(server, cards, page, stored):
    theirs = {"id": "c", "text": STORED["c"][0], "labels": ["measure:hrv"]}
    server.post("/v1/texts", {"texts": [{"id": "a", "text": "Theirs."}]})
    server.post("/v1/texts:delete", {"id": "b"})
    server.post("/v1/texts:label", theirs, server.token("editor", "max"))
    left = {"a": ("Theirs.", "labelled"), "c": STORED["c"]}

    for card in cards.all()[:2]:
        card.locator(".sentence").click()
        reword(page, f"{TYPED}\n")
        page.wait_for_timeout(300)
        assert stored() == left
    expect(cards.nth(1)).to_contain_text("has been deleted")
    expect(cards.first).to_contain_text("has changed since you read it")
    expect(cards.first.get_by_text("Theirs.")).to_be_visible()
    cards.last.get_by_role("button", name="Approve").click()
    expect(cards.last.get_by_role("button", pressed=True)).to_have_text("measure:hrv")
    assert stored() == left

    cards.first.get_by_role("button", name="Save wording").click()  # Having read theirs.
    expect(cards.first.locator(".sentence")).to_have_text(TYPED)
    assert stored()["a"] == (TYPED, "labelled")


def test_after_a_lost_reply_the_page_shows_what_is_stored(cards, page, stored):
    lose_the_reply(page, "/v1/texts:approve")
    press(page, "a")
    expect(cards.first).to_contain_text("No reply came")
    expect(cards.first.locator(".topic")).to_have_text("Approved")

    lose_the_reply(page, "/v1/texts")
    reword(page, "Rest\n")
    expect(cards.nth(1)).to_contain_text("No reply came")
    page.keyboard.type(" well\n")
    expect(cards.nth(1).locator(".sentence")).to_have_text("Rest well")

    lose_the_reply(page, "/v1/texts:delete")
    cards.last.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(cards.last).to_contain_text("has been deleted")

    new = page.get_by_label("New text")
    new.click()
    for keys, words in (("Nap\n", "Nap"), ("\n", "Nap"), (" less\n", "Nap less")):
        lose_the_reply(page, "/v1/texts")
        page.keyboard.type(keys)
        expect(page.get_by_role("status")).to_contain_text("may not be stored")
        expect(new).to_have_value(words)
    assert sorted(stored().values()) == [
        ("Nap", "new"),
        ("Nap less", "new"),
        ("Rest well", "labelled"),
        (STORED["a"][0], "approved"),
    ]


def test_typed_work_survives_an_outage_a_search_another_shelf_and_a_new_link(
    server, cards, page, stored
):
    def assert_kept():
        expect(page.get_by_label("Wording")).to_have_value(TYPED)
        expect(cards.first.get_by_role("button", pressed=True)).to_have_count(2)
        expect(page.get_by_label("New text")).to_have_value("Half a thou")

    press(page, "/", *"hrv", "Enter")
    cards.first.get_by_role("button", name="Edit").click()
    page.get_by_label("Wording").fill(TYPED)
    page.get_by_label("New text").fill("Half a thou")
    with outage(page):
        cards.first.get_by_role("button", name="Save", exact=True).click()
        expect(cards.first).to_contain_text("may not be stored")
    page.get_by_role("button", name="To label").click()
    expect(cards).to_have_count(0)
    page.get_by_label("Find texts").click()
    page.keyboard.type("SAYS A\n")
    assert_kept()
    page.goto("about:blank")
    page.goto(f"{server.url}/app#token={server.token('editor', 'eve', 99)}")
    page.get_by_role("button", name="Unsaved 1").click()
    assert_kept()
    assert_accessible(page)

    cards.first.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="Unsaved 0")).to_be_visible()
    text = server.post("/v1/texts:get", {"id": "a"}).json()
    assert (text["text"], text["labels"]) == (TYPED, ["measure:steps", "measure:hrv"])


def test_kept_work_says_when_a_colleague_has_changed_or_deleted_its_text(server, cards, page):
    for card in cards.all()[:2]:
        card.locator(".sentence").click()
        reword(page, TYPED)
    server.post("/v1/texts", {"texts": [{"id": "a", "text": "Theirs."}]})
    server.post("/v1/texts:delete", {"id": "b"})
    page.get_by_role("button", name="Unsaved 2").click()
    expect(cards.first).to_contain_text(f"has been deleted.{TYPED}")
    expect(cards.last).to_contain_text("has changed since you began")
    expect(cards.last.get_by_text("Theirs.")).to_be_visible()


def test_a_skipped_text_makes_way_and_one_that_is_added_is_shown(server, page):
    texts = [{"id": f"-{k:02}", "text": f"Text {k}"} for k in range(12)]
    server.post("/v1/texts", {"texts": texts})
    sign_in(page, server, "editor", "eve")
    sentences = page.locator(".sentence")
    expect(page.locator(".card").first).to_be_focused()
    press(page, "s")
    expect(sentences).to_have_text([it["text"] for it in texts[1:11]])
    page.get_by_label("New text").click()
    page.keyboard.type(f"{(hebrew := 'לכו לישון מוקדם!')}\n")
    expect(sentences).to_have_text([hebrew, *(it["text"] for it in texts[1:11])])
    assert sentences.first.evaluate("it => it.matches(':dir(rtl)')")
    activate(page, page.get_by_role("button", name="Show skipped"))
    expect(sentences.first).to_have_text("Text 0")


def test_a_label_that_matches_nothing_withdraws_no_text_unawares(cards, page, stored):
    press(page, "a")
    card = cards.first
    expect(card.locator(".topic")).to_have_text("Approved")
    press(page, "k", "/", *"context:weekends", "Enter")
    expect(card).to_contain_text("No insight can match the label “context:weekends”")
    expect(card).to_contain_text("Saving a change withdraws it")
    expect(card.get_by_role("button", name="Save and withdraw")).to_be_visible()
    card.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("status")).to_contain_text("No insight can match")
    expect(card.get_by_text("No insight can match")).to_have_count(1)
    assert stored()["a"] == (STORED["a"][0], "approved")
