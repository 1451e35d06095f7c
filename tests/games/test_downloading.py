import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from pgn_samples import site_game

import tabiya
from tabiya.games.sources import zstd
from tabiya.runtime import download

MONTH = "/standard/lichess_db_standard_rated_2024-03.pgn.zst"
GAMES = [site_game(n, UTCDate="2024.03.01", UTCTime=f"00:00:{59 - n}") for n in range(40)]
PGN = "".join(GAMES).encode()
DUMP = zstd.compress(PGN)


class StandIn(BaseHTTPRequestHandler):
    """Serves `pages`. Each request first takes one of `faults`: a status, "cut" or None."""

    def do_GET(self):
        site, address = self.server.site, urlsplit(self.path)
        site.requests.append((address.path, dict(parse_qsl(address.query)), self.headers))
        fault = site.faults.pop(0) if site.faults else None
        if isinstance(fault, int) or address.path not in site.pages:
            return self.send_error(fault or 404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if site.ranges else 0
        body = site.pages[address.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", site.version)
        self.end_headers()
        return self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch):
    site = SimpleNamespace(pages={MONTH: DUMP}, faults=[], requests=[], waits=[], ranges=True)
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=site.waits.append))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.site, site.version = site, "v1"
        address = f"http://127.0.0.1:{server.server_port}"
        site.get = lambda *names, **options: tabiya.download_games(
            *names, server=address, **options
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield site
        server.shutdown()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_month_streams_through_cuts_and_rate_limits(site, library, ranges):
    site.faults, site.ranges = [429, None, "cut", 503, "cut"], ranges
    assert site.get("lichess-month", "2024-03", into=library).added == 40
    assert site.waits[0] == 60


def test_a_month_stops_at_the_limit(site, library):
    summary = site.get("lichess-month", "2024-03", into=library, keep=tabiya.GameFilter(limit=3))
    assert (summary.read, summary.library_games) == (3, 3)


@pytest.mark.parametrize(("version", "resumes"), [("v1", True), ("v2", False)])
def test_a_saved_month_resumes_unless_it_has_changed(site, tmp_path, version, resumes):
    site.faults = [None, "cut", *[500] * 4]
    with pytest.raises(tabiya.TabiyaError, match="gave up"):
        site.get("lichess-month", "2024-03", out=tmp_path / "m.zst")
    site.version = version
    site.get("lichess-month", "2024-03", out=tmp_path / "m.zst")
    assert ("Range" in site.requests[-1][2]) == resumes
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [DUMP]


def test_a_users_games_go_on_from_the_cut(site, tmp_path):
    site.pages["/api/games/user/Ann"], site.faults = PGN, ["cut", 429]
    site.get("lichess-user", "Ann", out=tmp_path / "ann.pgn")
    assert (tmp_path / "ann.pgn").read_bytes() == PGN
    asked = {"clocks": "true", "evals": "true", "opening": "true"}
    assert site.requests[-1][1] == asked | {"until": "1709251242000"}


@pytest.mark.parametrize("kind", ["tournament", "swiss"])
def test_tournaments_of_both_kinds(site, library, kind):
    site.pages[f"/api/{kind}/abcd1234/games"] = PGN
    assert site.get("lichess-tournament", "abcd1234", into=library).added == 40


def test_chess_com_archives(site, library):
    base = "/pub/player/ann/games"
    pages = {
        "archives": {"archives": [f"{base}/2024/01", f"{base}/2024/02"]},
        "2024/01": {"games": [{"pgn": GAMES[0]}, {"rules": "bughouse"}]},
        "2024/02": {"games": []},
    }
    site.pages = {f"{base}/{name}": json.dumps(page).encode() for name, page in pages.items()}
    site.faults = [None, "cut"]
    assert site.get("chesscom-user", "Ann", into=library, contact="me@example.org").added == 1
    assert all("me@example.org" in headers["User-Agent"] for *_, headers in site.requests)


def test_an_empty_reply_is_no_games(site, library):
    site.pages["/api/games/user/new"] = b""
    assert "holds no games" in str(site.get("lichess-user", "new", into=library))


@pytest.mark.parametrize(
    ("kind", "name", "contact", "message"),
    [
        ("lichess-user", "nobody", None, 'no user "nobody"'),
        ("lichess-user", "../x", None, "not a name"),
        ("lichess-tournament", "abcd1234", None, "no arena or Swiss"),
        ("lichess-month", "2099-01", None, "no games for 2099-01"),
        ("lichess-month", "March", None, "not a month"),
        ("chesscom-user", "nobody", "me", 'no user "nobody"'),
        ("chesscom-user", "nobody", None, "--contact"),
    ],
)
def test_a_wrong_name_is_explained_and_writes_nothing(site, library, kind, name, contact, message):
    with pytest.raises(tabiya.InputError, match=message):
        site.get(kind, name, into=library, contact=contact)
    assert not library.exists()
