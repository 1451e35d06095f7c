"""A game's rating pool and speed are worked out from its tags, and the user can overrule both."""

import numpy as np
import pytest
from people import write_games

import tabiya
from tabiya.games.library.pool_notes import (
    coverage_of,
    gap_cautions,
    pool_assumptions,
    pool_gaps,
    pools_in_words,
)
from tabiya.games.library.reader import open_games
from tabiya.games.pool_context import PoolContext
from tabiya.games.pools import RatingPool

RATED = {"White": "A", "Black": "B", "WhiteElo": 1700, "BlackElo": 2100, "Result": "1-0"}
LICHESS = {"Site": "https://lichess.org/abcd1234"}
TOWN = {"Site": "Exampleton", "Date": "2025.05.01"}
BROADCAST = "https://lichess.org/broadcast/open/round-1/abcd1234/efgh5678"


@pytest.fixture
def opened(tmp_path):
    def open_with(*tags, moves=("e4", "e5"), **given):
        games = [(RATED | each | {"White": f"A{n}"}, moves) for n, each in enumerate(tags)]
        return open_games(write_games(tmp_path / "games.pgn", games), **given)

    return open_with


def read_as(library):
    return library.query("SELECT pool, pool_basis, pool_speed FROM games").to_numpy().tolist()


CASES = [
    (LICHESS | {"TimeControl": "180+0"}, "lichess, site, blitz"),
    (LICHESS | {"Round": "3", "Event": "Rated Bullet game"}, "lichess, site, bullet"),
    ({"Site": "lichess.org"}, "lichess, site, rapid"),
    ({"Site": "Chess.com", "Round": "4", "TimeControl": "180+1"}, "chess.com, site, blitz"),
    ({"Link": "https://www.chess.com/game/live/123"}, "chess.com, site, rapid"),
    ({"Site": "chess.com INT", "Event": "Speed Blitz 2025"}, "fide, board, blitz"),
    ({"Site": "Chess.com", "WhiteFideId": "1503014"}, "fide, board, classical"),
    ({"Site": BROADCAST}, "fide, board, classical"),
    (TOWN, "fide, board, classical"),
    (TOWN | {"TimeControl": "300+5"}, "fide, board, blitz"),
    (TOWN | {"TimeControl": "1500+10"}, "fide, board, rapid"),
    (TOWN | {"TimeControl": "1800+30"}, "fide, board, classical"),
    (TOWN | {"Date": "2024.02.29"}, "fide-before-2024, board, classical"),
    (TOWN | {"Date": "2024.03.01"}, "fide, board, classical"),
    (TOWN | {"Date": "2019.??.??"}, "fide-before-2024, board, classical"),
    (TOWN | {"Date": "????.??.??"}, "fide, board, classical"),
    ({"Site": "?", "Round": "2.1"}, "fide, board, classical"),
    (TOWN | {"Event": "Open Rápido 2025"}, "fide, board, rapid"),
    (TOWN | {"Event": "Schnellschach-Open"}, "fide, board, rapid"),
    (TOWN | {"Event": "Grand Rapids Open"}, "fide, board, classical"),
    (TOWN | {"Event": "Кубок по блицу"}, "fide, board, blitz"),
    (TOWN | {"Event": "Blitz Open", "TimeControl": "5400+30"}, "fide, board, classical"),
    (TOWN | {"TimeControl": "90+30"}, "fide, board, classical"),
    (TOWN | {"TimeControl": "15+10"}, "fide, board, rapid"),
    (TOWN | {"TimeControl": "3+2"}, "fide, board, blitz"),
    (TOWN | {"WhiteElo": "DWZ=1634"}, "national, board, classical"),
    (TOWN | {"WhiteElo": "0", "WhiteUSCF": "1634"}, "national, board, classical"),
    (TOWN | {"WhiteUSCF": "1634"}, "fide, board, classical"),
    (TOWN | {"WhiteElo": "1820 DWZ=1634"}, "fide, board, classical"),
    ({"Site": "FICS freechess.org", "TimeControl": "300+0"}, "lichess, other site, blitz"),
    ({"Site": "https://lichess.org/study/abcd1234/efgh5678"}, "lichess, no place, rapid"),
    ({"Site": "?", "Round": "?"}, "lichess, no place, rapid"),
]


def test_the_tags_give_the_pool_and_the_speed(opened):
    def own(number, tags):
        return {name: value.replace("1234", f"{number:04}") for name, value in tags.items()}

    with opened(*(own(number, tags) for number, (tags, _) in enumerate(CASES))) as library:
        found = [", ".join(row) for row in read_as(library)]
    assert list(zip((tags for tags, _ in CASES), found, strict=True)) == CASES


def test_clocks_overrule_the_assumption_of_classical_chess(opened):
    moves = ["e4 {[%clk 0:03:00]}", "e5 {[%clk 0:03:00]}", "a3 {[%clk 0:03:02]}"]
    with opened(TOWN, moves=moves) as library:
        assert read_as(library) == [["fide", "board", "blitz"]]
        assert "inferred from the clocks" in pool_assumptions(library)[-1]
        assert pool_assumptions(library, "false") == []


def test_the_user_overrules_the_tags(opened):
    with opened(LICHESS, {"Date": "2015.01.01"}, pool="FIDE") as library:
        pools = [["fide", "given", "classical"], ["fide-before-2024", "given", "classical"]]
        assert read_as(library) == pools
    with opened(TOWN, pool="chess.com", time_control="180+1") as library:
        assert read_as(library) == [["chess.com", "given", "blitz"]]
        assert pool_assumptions(library) == []
    with pytest.raises(tabiya.InputError, match='Did you mean "lichess"'), opened({}, pool="lichs"):
        pass


def test_what_was_assumed_is_said(opened):
    with opened(TOWN, TOWN | {"WhiteElo": "DWZ=1634"}, {}) as library:
        said = " ".join(pool_assumptions(library))
        assert pools_in_words(library, "pool = 'fide'") == "FIDE ratings, classical"
    for words in ("taken to be FIDE's", "only an approximation", "taken to be Lichess's"):
        assert words in said
    assert "In 2 games: the time control is unknown, and is taken to be classical" in said
    with opened(LICHESS | {"TimeControl": "600+0"}) as library:
        assert pool_assumptions(library) == []


def test_models_get_minutes_at_a_board_and_a_usual_control_for_none(opened):
    ambiguous = {"TimeControl": "90+30"}
    with opened(TOWN | ambiguous, ambiguous, TOWN, TOWN | {"Event": "Blitz"}) as library:
        context = PoolContext.of(library.read("FROM games"))
    assert context.base_s.tolist() == [5400, 90, 5400, 180]
    assert context.increment_s.tolist() == [30, 30, 30, 2]


def test_fides_two_scales_match_its_published_rescaling():
    context, old = PoolContext.usual(1, RatingPool.FIDE), np.array([[1000.0, 1500, 2000, 2400]])
    assert context.on_pool_scale(old).tolist() == [[1400, 1700, 2000, 2400]]
    assert context.on_venue_scale(context.on_pool_scale(old)) == pytest.approx(old)
    assert (PoolContext.usual(1, RatingPool.OLD_FIDE).on_venue_scale(old) == old).all()


def test_games_unlike_a_models_are_named(opened):
    titled = {"Site": "Chess.com", "TimeControl": "180+1", "WhiteElo": 2400, "BlackElo": 2600}
    with opened(titled, TOWN) as library:
        coverage = coverage_of([(library, "true")])
    assert [(each.venue, each.speed, each.ratings) for each in coverage] == [
        ("board", "classical", (1500, 2100)),
        ("chess.com", "blitz", (2400, 2600)),
    ]
    others = titled | {"WhiteElo": 900}, TOWN | {"Event": "Blitz"}, TOWN | {"BlackElo": 2700}
    with opened(titled, TOWN, *others) as library:
        batch = library.read("FROM games")
    ratings = np.column_stack([batch["white_elo"], batch["black_elo"]])
    gaps = pool_gaps(batch, ratings, coverage)
    assert gaps.to_numpy().tolist() == np.eye(5, 3, -2, bool).tolist()
    assert "no data on amateurs on chess.com" in gap_cautions(gaps)[0]


def test_info_counts_the_pools(tmp_path):
    path = write_games(tmp_path / "games.pgn", [(RATED | TOWN, ["e4"]), (RATED | LICHESS, ["d4"])])
    assert tabiya.describe_games(path).pools == {"fide classical": 1, "lichess rapid": 1}
    assert tabiya.describe_games(path, pool="national").pools == {"national classical": 2}


def test_opening_bands_say_when_they_mix_pools(tmp_path):
    games = [
        (RATED | {"White": f"A{n}", "Result": ("1-0", "0-1")[n % 3 > 0]} | place, [move])
        for n in range(12)
        for move, place in (("e4", TOWN), ("d4", {"Site": "lichess.org"}))
    ]
    path, options = write_games(tmp_path / "games.pgn", games), {"bands": [], "min_games": 5}
    assert "mix ratings that are not alike" in str(tabiya.compare_openings(path, **options))
    assert "not alike" not in str(tabiya.compare_openings(path, pool="lichess", **options))


@pytest.mark.parametrize(
    ("file", "expected"),
    [("otb/broadcast", {"fide classical"}), ("lichess/dump-eval", {"lichess blitz"})],
)
def test_real_files_are_placed(real_data, file, expected):
    pools = tabiya.describe_games(real_data / f"{file}.pgn.zst").pools
    assert {max(pools, key=pools.get)} == expected
    assert len({name.split()[0] for name in pools}) == 1
