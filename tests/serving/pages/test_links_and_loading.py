"""What every page does before it has anything to show."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    ONE_STORE,
    activate,
    assert_accessible,
    hold_back,
    outage,
    sign_in,
)

pytestmark = ONE_STORE
PAGES = {
    "user": ("/v1/cards:overview", "Today"),
    "reviewer": ("/v1/reviews:cards", "Unusual days"),
    "editor": ("/v1/texts:list", "Advice library"),
}


def title(page):
    return page.get_by_role("heading", level=1)


def test_a_link_that_is_missing_broken_or_expired_says_what_to_do(server, page):
    page.goto(f"{server.url}/app")
    expect(title(page)).to_have_text("Not signed in")
    good = server.token("user", "ana")
    for token in (server.token("user", "ana", -60), good[:-8], good[:50], good + "…"):
        page.goto("about:blank")
        page.goto(f"{server.url}/app#token={token}")
        expect(page.get_by_role("alert")).to_contain_text("Get a new one")
    assert_accessible(page)
    page.goto(f"{server.url}/app#token={good}")
    expect(title(page)).to_have_text("Today")


def test_a_new_tab_opens_the_same_page_until_its_reader_signs_out(server, page):
    addresses = {}
    for role, (_, heading) in PAGES.items():
        sign_in(page, server, role, "returning")
        expect(title(page)).to_have_text(heading)
        addresses[heading] = page.url + "#view=today" * (role == "user")
    for heading, address in addresses.items():
        tab = page.context.new_page()
        tab.goto(address)
        expect(title(tab)).to_have_text(heading)
    tab.get_by_role("button", name="Sign out").click()
    expect(title(tab)).to_have_text("Not signed in")


def test_people_who_share_a_browser_never_land_on_each_others_page(server, newcomer, page):
    def tab(user_id=None, seconds=600):
        opened = page.context.new_page()
        token = f"#token={server.token('user', user_id, seconds)}" if user_id else ""
        opened.goto(f"{server.url}/app{token}")
        return opened

    def answers(user_id):
        return len(server.post("/v1/users:export", {"user_id": user_id}).json()["feedback"])

    ana, ben = newcomer(), newcomer()
    hers, her_other = tab(ana), tab(ana)
    for it in (hers, her_other):
        expect(it.locator("footer")).to_contain_text(f"Signed in as {ana}.")
    expect(tab(ben, -60).get_by_role("alert")).to_contain_text("Get a new one")
    expect(title(tab())).to_have_text("Not signed in")

    expect((his := tab(ben)).locator("footer")).to_contain_text(ben)
    with outage(page):
        hers.get_by_role("button", name="Yes", exact=True).first.click()
        expect(hers.locator("#feed")).to_contain_text("Kept on this device")
        hers.get_by_role("button", name="Sign out").click()
        for it in (hers, her_other):
            expect(title(it)).to_have_text("Not signed in")
    his.reload()
    expect(his.locator("footer")).to_contain_text(ben)
    assert (answers(ana), answers(ben)) == (0, 0)
    expect(tab(ana).get_by_role("button", pressed=True)).to_have_text("Yes")
    assert (answers(ana), answers(ben)) == (1, 0)


@pytest.mark.parametrize("role", PAGES)
def test_a_slow_hung_or_failing_server_is_said_plainly_and_can_be_tried_again(server, page, role):
    (path, heading), again = PAGES[role], page.get_by_role("button", name="Try again")
    page.clock.install()
    hold_back(page, path)
    sign_in(page, server, role, "patient")
    expect(page.locator(".skeleton")).to_be_visible()
    page.clock.fast_forward(5000)
    expect(page.get_by_text("longer than usual")).to_be_visible()

    for reply in (
        {"status": 502, "body": "<h1>Bad Gateway"},
        {"status": 400, "json": {"error": "x"}},
    ):
        page.route(f"**{path}", lambda route, _, reply=reply: route.fulfill(**reply), times=1)
        with page.expect_response(f"**{path}"):
            activate(page, again)
        expect(title(page)).to_have_text("This could not be loaded")
        assert page.get_by_role("alert").inner_text().endswith("and try again.")
    activate(page, again)
    expect(title(page)).to_have_text(heading)
