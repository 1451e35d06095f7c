from pgn_samples import site_game

import tabiya


def test_info_counts_what_is_there(add, library):
    add(
        site_game(1, White="a", Black="b", WhiteElo=1000, BlackElo=1200, Date="1972.??.??")
        + site_game(2, "1. e4 {[%eval 1]}", "1-0", White="a", WhiteElo=2000, Date="2020.01.02")
    )
    info = tabiya.describe_games(library)
    assert (info.games, info.plies, info.players, info.with_evals) == (2, 3, 2, 1)
    assert "1972 to 2020-01-02" in str(info)
    assert "1000 to 2000, median 1200" in str(info)
    assert info.to_frame()["results.1-0"].tolist() == [1]
