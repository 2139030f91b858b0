import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from comnivore.errors import InputError
from comnivore.words.wikipedia import Wikipedia

CRANE = {"title": "Crane", "extract": "Crane may refer to:", "pageprops": {"disambiguation": ""}}
ARTICLES = {"Water bird": {"title": "Water bird", "extract": "It lives on water."}, "crane": CRANE}
REDIRECTS = {"waterbird": "Water bird"}
SEARCHES = {
    "crane": [
        {"title": "Crane (machine)", "extract": "It lifts loads.", "index": 3},
        CRANE | {"index": 1},
        {"title": "Crane (bird)", "extract": "A tall bird.", "index": 2},
    ],
    "landbird": [{"title": "Telluraves", "extract": "Core landbirds.", "index": 1}],
}


class Wiki(BaseHTTPRequestHandler):
    """Answers as MediaWiki's `action=query` does in format version 2."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append((query, self.headers["User-Agent"]))
        status, wait, body = (self.server.faults or [(200, "", self.answer(query))]).pop()
        self.send_response(status)
        self.send_header("Retry-After", wait)
        self.end_headers()
        self.wfile.write(body.encode())

    def answer(self, query):
        title = query.get("titles")
        if "redirects" in query:
            title = REDIRECTS.get(title, title)
        missing = {"title": title, "missing": True}
        pages = [ARTICLES.get(title, missing)] if title else SEARCHES.get(query["gsrsearch"])
        return json.dumps({"batchcomplete": True} | ({"query": {"pages": pages}} if pages else {}))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("COMNIVORE_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Wiki) as server:
        server.asked, server.faults = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def wikipedia(server):
    return Wikipedia(f"http://127.0.0.1:{server.server_port}/w/api.php", contact="me@example.org")


@pytest.mark.parametrize(
    ("name", "introduction"),
    [
        pytest.param("waterbird", "It lives on water.", id="redirect"),
        pytest.param("crane", "A tall bird.", id="disambiguation"),
        pytest.param("landbird", "Core landbirds.", id="found by search"),
        pytest.param("qwzx", "", id="missing"),
    ],
)
def test_finds_the_introduction_and_asks_only_once(server, wikipedia, name, introduction):
    assert wikipedia(name) == introduction
    server.asked.clear()
    assert wikipedia(name) == introduction
    assert not server.asked


def test_says_who_asks_and_sends_a_name_as_plain_words(server, wikipedia):
    wikipedia('cats|dogs & "co"')
    query, agent = server.asked[0]
    assert query["titles"] == "cats dogs co"
    assert agent.startswith("comnivore/")
    assert "me@example.org" in agent


def test_tries_again_when_throttled(server, wikipedia):
    server.faults += [(429, "0", "")] * 2
    assert wikipedia("waterbird") == "It lives on water."
    assert len(server.asked) == 3


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([(429, "0", "")] * 4, "429"),
        ([(429, "3600", "")], "429"),
        ([(403, "", "")], "403"),
        ([(200, "", "<html>")], "Expecting value"),
        ([(200, "", '{"error": {"code": "readapidenied", "info": "Log in."}}')], "Log in"),
    ],
)
def test_a_failure_is_explained_and_not_cached(server, wikipedia, faults, cause):
    server.faults += faults
    with pytest.raises(InputError, match=cause):
        wikipedia("waterbird")
    assert wikipedia("waterbird") == "It lives on water."
