import re
import signal
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.support.processes import Process, free_port, wait_until

PATIENTLY = {"timeout": 60_000}


def test_the_demo_has_something_behind_each_link_and_leaves_nothing(page):
    port = free_port()
    command = [sys.executable, "-m", "tendsto_cli", "demo", "--people", 6, "--port", port]
    with Process(command, port) as demo:
        wait_until(lambda: "Ctrl+C" in demo.log)
        assert "mined 9," in demo.log
        home = Path(re.search(r"for a year, in (.+)", demo.log)[1])
        links = re.findall(r"http\S+#token=\S+", demo.log)
        person, newcomer, two_months, experimenter, reviewer, editor = links

        def visit(link):
            page.goto("about:blank")
            page.goto(link)
            expect(page.locator(".card").first).to_be_visible(**PATIENTLY)

        visit(person)
        visit(f"{person}&view=findings")  # Which of them the feed has depends on the weekday.
        expect(page.locator(".advice").first).to_contain_text("Sample tip")
        visit(newcomer)
        expect(page.locator(".journey")).to_contain_text("You have 4 days so far")
        visit(f"{two_months}&view=findings")
        expect(page.locator(".badge").first).to_have_text("Confirmed")
        best_mood = page.locator(".records [data-topic=mood] dd").first
        expect(best_mood).to_have_text("10 points")
        visit(experimenter)
        expect(page.locator(".card").first).to_contain_text("This is day 11")
        visit(reviewer)
        assert page.locator("#cases .card").count() >= 4

        wait_until(lambda: (home / "models" / "tagger").exists())
        subtitle = page.locator("#subtitle")
        wait_until(lambda: visit(editor) or "No tagger" not in subtitle.inner_text())
        expect(subtitle).to_be_in_viewport()
        for key in ("1", "2", "1", "Enter"):
            page.keyboard.press(key)
        expect(subtitle).to_contain_text("0%, 100%, 100% · decisions: 1", **PATIENTLY)
        expect(page.locator(".card .topic").first).to_have_text("Not approved · sample")
        expect(page.locator(".card").nth(1)).to_be_focused()

        assert demo.stop(signal.SIGINT) == 0
    assert not home.exists()
