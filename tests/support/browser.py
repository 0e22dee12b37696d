"""What a person does in a browser, and what a network does to them."""

from contextlib import contextmanager
from itertools import product

import pytest
from axe_playwright_python.sync_playwright import Axe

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


def tab_to(page, target):
    """Press Tab until `target` has the focus, which must then be in sight, not under the tabs."""
    target.wait_for()
    for _ in range(150):
        if target.evaluate("it => it === document.activeElement"):
            break
        page.keyboard.press("Tab")
    else:
        raise AssertionError(f"Tab does not reach {target}")
    assert target.evaluate("""it => {
        const { left, top, width, height } = it.getBoundingClientRect();
        return it.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    }""")


def activate(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


@contextmanager
def outage(page):
    """No call reaches the server."""
    page.context.route("**/v1/**", lambda route: route.abort())
    yield
    page.context.unroute("**/v1/**")


_FAULTS_OF_LAYOUT = """() => {
    const faults = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const boxes = new Map();
    if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the screen");
    while (texts.nextNode()) {
        const text = texts.currentNode, parent = text.parentElement, range = new Range();
        if (!text.data.trim() || !parent.checkVisibility()) continue;
        if (parseFloat(getComputedStyle(parent).fontSize) < 12) faults.push(`small: ${text.data}`);
        const chart = parent.closest(".chart");
        if (!chart) continue;
        range.selectNode(text);
        const others = boxes.get(chart) ?? [], own = [...range.getClientRects()];
        const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
        if (own.some((a) => others.some((b) => meet(a, b)))) faults.push(`overlap: ${text.data}`);
        boxes.set(chart, [...others, ...own]);
    }
    return faults;
}"""


def assert_accessible(page):
    """On a phone and a desktop, light and dark: axe finds nothing serious, and all can be read."""
    before, faults = page.viewport_size, []
    page.evaluate(Axe().axe_script)
    for width, scheme in product((1200, 360), ("dark", "light")):
        page.set_viewport_size({"width": width, "height": 740})
        page.emulate_media(color_scheme=scheme)
        # Only colours change with the scheme.
        rules = {"runOnly": ["color-contrast"]} if scheme == "dark" else {}
        found = page.evaluate(
            "rules => axe.run({resultTypes: ['violations'], ...rules}).then(it => it.violations)",
            rules,
        )
        faults += [
            (width, scheme, it["id"], it["nodes"][0]["html"], it["nodes"][0]["failureSummary"])
            for it in found
            if it["impact"] in ("serious", "critical")
        ]
        faults += page.evaluate(_FAULTS_OF_LAYOUT) if scheme == "light" else []
    page.set_viewport_size(before)
    assert faults == []
