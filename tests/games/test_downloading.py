import hashlib
import json
from functools import partial
from types import SimpleNamespace

import pytest
from pgn_samples import site_game
from sites import stand_in

import tabiya
from tabiya.games.download import lichess, names
from tabiya.games.pgn.sources import zstd
from tabiya.runtime import download

MONTH = "/standard/lichess_db_standard_rated_2024-03.pgn.zst"
GAMES = [site_game(n, UTCDate="2024.03.01", UTCTime=f"00:00:{59 - n}") for n in range(40)]
PGN = "".join(GAMES).encode()
DUMP = zstd.compress(PGN)
SUMS = "/standard/sha256sums.txt"
LISTING = f"{'0' * 64}  other.pgn.zst\n{hashlib.sha256(DUMP).hexdigest()}  {MONTH[10:]}\n".encode()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LICHESS_TOKEN", raising=False)
    with stand_in({MONTH: DUMP, SUMS: LISTING}) as site:
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=site.waits.append))
        yield site


@pytest.mark.parametrize("ranges", [True, False])
def test_a_month_streams_through_cuts_and_rate_limits(site, library, ranges):
    site.faults, site.ranges = [429, None, None, "cut", 503, "cut"], ranges
    assert site.get("lichess-month", "2024-03", into=library).added == 40
    assert site.waits[0] == 60


def test_a_month_stops_at_the_limit(site, library):
    summary = site.get("lichess-month", "2024-03", into=library, keep=tabiya.GameFilter(limit=3))
    assert (summary.read, summary.library_games) == (3, 3)


@pytest.mark.parametrize(("version", "resumes"), [("v1", True), ("v2", False)])
def test_a_saved_month_resumes_unless_it_has_changed(site, tmp_path, version, resumes):
    site.faults = [None, None, "cut", *[500] * 4]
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
        ("lichess-user", "nobody", None, 'no user "nobody", or the account is closed.*identify'),
        ("lichess-user", "https://lichess.org/abcd1234", None, "nor an address like"),
        ("lichess-user", "https://www.chess.com/member/ann", None, "nor an address like"),
        ("lichess-tournament", "lichess.org/broadcast/a/abcd1234", None, "as lichess-broadcast"),
        ("lichess-broadcast", "abcd1234", None, "no broadcast round or tournament"),
        ("lichess-broadcast", "lichess.org/broadcast", None, "nor an address like"),
        ("lichess-user", "../x", None, "not a name"),
        ("lichess-tournament", "abcd1234", None, "no arena or Swiss"),
        ("lichess-month", "2099-01", None, "no games for 2099-01"),
        ("lichess-month", "March", None, "not a month"),
        ("chesscom-user", "nobody", "me", 'no user "nobody"'),
        ("chesscom-user", "nobody", None, "`contact`"),
    ],
)
def test_a_wrong_name_is_explained_and_writes_nothing(site, library, kind, name, contact, message):
    with pytest.raises(tabiya.InputError, match=message):
        site.get(kind, name, into=library, contact=contact)
    assert not library.exists()


def test_a_month_that_fails_its_checksum_is_not_kept(site, tmp_path, library):
    site.pages[MONTH] = zstd.compress(PGN.replace(b"e4", b"d4"))
    with pytest.raises(tabiya.TabiyaError, match="published SHA-256"):
        site.get("lichess-month", "2024-03", out=tmp_path / "m.zst")
    assert not list(tmp_path.iterdir())
    with pytest.raises(tabiya.TabiyaError, match="published SHA-256"):
        site.get("lichess-month", "2024-03", into=library)


def test_a_mirror_without_checksums_gets_a_note(site, library, capsys):
    del site.pages[SUMS]
    assert site.get("lichess-month", "2024-03", into=library).added == 40
    assert "cannot be checked" in capsys.readouterr().err


@pytest.mark.parametrize("what", [("lichess-month", "2024-03"), ("lichess-user", "ann")])
def test_a_download_replaces_only_its_own_file_and_never_with_nothing(site, tmp_path, what):
    site.pages["/api/games/user/ann"] = PGN
    (out := tmp_path / "games.pgn").write_text("mine")
    with pytest.raises(tabiya.InputError, match="left untouched"):
        site.get(*what, out=out)
    assert (site.requests, out.read_text()) == ([], "mine")
    out.unlink()
    assert site.get(*what, out=out) == site.get(*what, out=out)
    site.pages = dict.fromkeys(site.pages, b"")
    with pytest.raises(tabiya.InputError, match="left as it was"):
        site.get(*what, out=out)
    assert out.read_bytes() in (PGN, DUMP)


def test_a_browsers_partial_download_stays(site, tmp_path):
    (tmp_path / "m.zst.part").write_text("mine")
    with pytest.raises(tabiya.InputError, match="another program's"):
        site.get("lichess-month", "2024-03", out=tmp_path / "m.zst")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("pages", "address"),
    [
        (names.LICHESS_USER, "@Ann-1234"),
        (names.LICHESS_USER, " https://lichess.org/@/Ann-1234/all "),
        (names.LICHESS_USER, "lichess.org/@/Ann-1234/perf/blitz#top"),
        (names.LICHESS_TOURNAMENT, "https://lichess.org/swiss/Ann-1234/round/2"),
        (names.LICHESS_TOURNAMENT, "https://lichess.org/tournament/Ann-1234?page=2"),
        (names.CHESS_COM_USER, "https://www.chess.com/member/Ann-1234/stats"),
        (names.CHESS_COM_USER, "https://www.chess.com/pt-BR/stats/live/rapid/Ann-1234/0"),
        (names.CHESS_COM_USER, "https://www.chess.com/games/archive/Ann-1234?gameType=live"),
        (names.CHESS_COM_USER, "https://api.chess.com/pub/player/Ann-1234/games/2024/01"),
    ],
)
def test_a_pasted_address_gives_the_name_in_it(pages, address):
    assert pages.read(address) == "Ann-1234"


@pytest.mark.parametrize(
    ("name", "games"),
    [
        ("Round123", 2),
        ("Tour1234", 40),
        ("https://lichess.org/broadcast/spring-open/round-1/Round123#boards", 2),
        ("https://lichess.org/broadcast/spring-open/round-1/Round123/Game1234", 2),
        ("https://lichess.org/broadcast/spring-open/Tour1234", 40),
        ("https://lichess.org/api/broadcast/Tour1234.pgn", 40),
    ],
)
def test_a_broadcasts_round_or_tournament(site, library, name, games):
    boards = [f'[Site "Hall"]\n[Board "{n}"]\n\n1. e4 *\n\n'.encode() for n in (1, 2)]
    site.pages["/api/broadcast/round/Round123.pgn"] = b"".join(boards)
    site.pages["/api/broadcast/Tour1234.pgn"], site.faults = PGN, ["cut"]
    assert site.get("lichess-broadcast", name, into=library).added == games


def test_speeds_are_asked_of_the_server(site, library):
    site.pages["/api/games/user/ann"] = PGN
    keep = tabiya.GameFilter(speeds=["ultrabullet", "rapid"])
    site.get("lichess-user", "ann", into=library, keep=keep)
    assert site.requests[0][1]["perfType"] == "ultraBullet,rapid,chess960"


def test_the_token_goes_to_lichess_alone(site, library, monkeypatch, capsys):
    monkeypatch.setenv("LICHESS_TOKEN", "lip_example\n")
    monkeypatch.setattr(lichess, "SERVER", site.address)
    with stand_in({MONTH: DUMP, SUMS: LISTING}) as other:
        other.pages["/api/games/user/ann"] = PGN
        site.faults = [503, f"{other.address}/api/games/user/ann", 401]
        summaries = [each.get("lichess-user", "ann", into=library) for each in (site, other)]
    with pytest.raises(tabiya.InputError, match="refused the token") as refused:
        site.get("lichess-user", "ann", into=library)
    assert {headers["Authorization"] for *_, headers in site.requests} == {"Bearer lip_example"}
    assert [headers["Authorization"] for *_, headers in other.requests] == [None, None]
    monkeypatch.setenv("LICHESS_TOKEN", "lip_example\nmore")
    with pytest.raises(tabiya.InputError, match="one word") as malformed:
        site.get("lichess-user", "ann", into=library)
    stored = (library / "library.json").read_text()
    shown = [summaries, refused.value, malformed.value, capsys.readouterr(), stored]
    assert "lip_" not in str(shown)


@pytest.fixture
def three_months(site):
    base = "/pub/player/ann/games"
    pages = {f"{base}/2024/0{n}": {"games": [{"pgn": GAMES[n]}]} for n in (1, 2, 3)}
    pages[f"{base}/archives"] = {"archives": list(pages)}
    site.pages = {path: json.dumps(page).encode() for path, page in pages.items()}
    return partial(site.get, "chesscom-user", "ann", contact="me")


@pytest.mark.parametrize("failing", [["internal error"] * 5, [502] * 5, [404]])
def test_a_month_that_chess_com_fails_to_send_is_named(site, three_months, tmp_path, failing):
    faults = ["internal error", None, "internal error", None, *failing]
    site.faults = list(faults)
    summary = three_months(into=tmp_path / "library")
    assert (summary.added, "would not send 2024-02:" in str(summary)) == (2, True)
    site.faults = list(faults)
    saved = three_months(out=tmp_path / "ann.pgn")
    assert (saved.missing_months, "2024-02" in str(saved)) == (["2024-02"], True)
    assert three_months(into=tmp_path / "library").added == 1

    whole = three_months(out=tmp_path / "ann.pgn").size_bytes
    site.faults = list(faults)
    with pytest.raises(
        tabiya.InputError, match=r"would not send 2024-02, so .* was left as it was"
    ):
        three_months(out=tmp_path / "ann.pgn")
    assert (tmp_path / "ann.pgn").stat().st_size == whole


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (["internal error"] * 5, "keeps failing to list"),
        ([None, 404, 404, 404], "none of the months"),
        ([None, None, *[429] * 5], "gave up"),
    ],
)
def test_a_wider_failure_at_chess_com_is_an_error(site, three_months, tmp_path, faults, message):
    site.faults = list(faults)
    with pytest.raises(tabiya.TabiyaError, match=message):
        three_months(out=tmp_path / "ann.pgn")
    assert not list(tmp_path.iterdir())
