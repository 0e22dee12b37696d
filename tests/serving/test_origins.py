"""A web app on another origin, in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tendsto.errors import InputError
from tendsto_engine import Settings
from tendsto_serving.origins import origins_of
from tests.support.processes import Server

CALL = """([url, token]) => fetch(url + "/v1/models/significance:predict", {
    method: "POST",
    headers: {authorization: "Bearer " + token, "content-type": "application/json"},
    body: JSON.stringify({instances: []}),
}).then(it => [it.status, it.headers.get("www-authenticate")], () => "blocked")"""


def test_only_a_listed_origin_may_call(page, tmp_path):
    (site := tmp_path / "site").mkdir()
    files = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as app:
        threading.Thread(target=app.serve_forever, daemon=True).start()
        listed, other = (f"http://{it}:{app.server_port}" for it in ("127.0.0.1", "localhost"))
        settings = Settings(home=tmp_path / "home", cors_origins=f"https://example.org, {listed}")
        with Server(settings, "--model", "significance") as server:
            page.goto(listed)
            assert page.evaluate(CALL, [server.url, server.token()]) == [200, None]
            assert page.evaluate(CALL, [server.url, "stale"]) == [401, "Bearer"]
            page.goto(other)
            assert page.evaluate(CALL, [server.url, server.token()]) == "blocked"
        app.shutdown()


def test_an_origin_is_one_origin_as_a_browser_spells_it():
    given = "https://App.example.org:443/, capacitor://localhost, http://[::1]:443"
    spelt = ["https://app.example.org", "capacitor://localhost", "http://[::1]:443"]
    assert origins_of(Settings(cors_origins=given)) == spelt
    assert origins_of(Settings()) == []
    for wrong in ("*", "null", "https://*.example.org", "example.org", "https://example.org/app"):
        with pytest.raises(InputError, match="TENDSTO_CORS_ORIGINS"):
            origins_of(Settings(cors_origins=wrong))
