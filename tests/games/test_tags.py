from datetime import date

import pytest
from pgn_samples import only_game


@pytest.mark.parametrize(
    ("name", "value", "column", "expected"),
    [
        ("WhiteElo", "1500?", "white_elo", 1500),
        ("WhiteElo", "0", "white_elo", None),
        ("White", "?", "white", None),
        ("TimeControl", "15+0", "speed", "ultrabullet"),
        ("TimeControl", "120+1", "speed", "bullet"),
        ("TimeControl", "180", "speed", "blitz"),
        ("TimeControl", "300+8", "speed", "rapid"),
        ("TimeControl", "40/7200:20/3600:900+30", "speed", "classical"),
        ("TimeControl", "40/7200:3600", "speed", "classical"),
        ("TimeControl", "1/86400", "speed", "correspondence"),
        ("TimeControl", "1:30", "speed", None),
        ("Date", "2024-03-09", "date", date(2024, 3, 9)),
        ("Date", "9.3.2024", "date", date(2024, 3, 9)),
        ("Date", "03/09/2024", "date", None),
        ("Date", "2024.02.30", "date", None),
        ("Date", "1972.??.??", "year", 1972),
        ("UTCDate", "2013.01.01", "date", date(2013, 1, 1)),
        ("Termination", "A won by resignation", "termination", "normal"),
        ("Site", "https://lichess.org/abcd1234/black", "site_id", "lichess:abcd1234"),
        ("Site", "https://lichess.org/analysis", "site_id", None),
        ("Link", "https://www.chess.com/live/game/51", "site_id", "chess.com:51"),
        ("Link", "https://www.chess.com/game/daily/51", "site_id", "chess.com:daily/51"),
        ("FEN", "nbbrknrq/8/8/8/8/8/8/NBBRKNRQ w KQkq - 0 1", "chess960", True),
        ("FEN", "r3k2r/8/8/8/8/8/8/4K3 w KQkq -", "start_fen", "r3k2r/8/8/8/8/8/8/4K3 w kq - 0 1"),
    ],
)
def test_tags_become_columns(name, value, column, expected):
    game = only_game(f'[{name} "{value}"]\n*')
    assert (game[column], game["tags"]) == (expected, {name: value})
