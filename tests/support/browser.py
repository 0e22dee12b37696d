"""What a person does in a browser, and what a network does to them."""

import pytest

MARKUP = "<img src=x onerror=alert(1)>"

ONE_STORE = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True, scope="session")
"""A page cannot tell the stores apart. The engine's tests run on both."""


def sign_in(page, server, role, name):
    page.goto("about:blank")
    page.goto(f"{server.url}/app#token={server.token(role, name)}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def double_click(page, button):
    """Two clicks at one spot, with time between them for the page to move."""
    button.evaluate("it => it.closest('.card').scrollIntoView({block: 'end'})")
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(200)


def lose_the_reply(page, path):
    """The next call of `path` is carried out, and its reply never comes."""

    def lose(route):
        assert route.fetch().ok
        route.abort()

    page.route(f"**{path}", lose, times=1)


def hold_back(page, path):
    """The next call of `path` waits. The function returned lets it through, and waits for that."""
    held = []
    page.route(f"**{path}", lambda route: held.append(route), times=1)

    def release():
        while not held:
            page.wait_for_timeout(10)
        held[0].fulfill(response=held[0].fetch())

    return release
