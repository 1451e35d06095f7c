import random

import pytest
from pgn_samples import site_game

import tabiya

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """Black wins by rating alone, but those who answer with ...d5 are rated 200 higher."""
    rng, texts = random.Random(1), []
    for number in range(3000):
        first = rng.choice(["1. d4 Nf6 2. Nf3", "1. Nf3 Nf6 2. d4"])
        reply, edge = rng.choice([("d5", 200), ("g6", 0)])
        white, edge = rng.randint(1200, 2400), edge + rng.randint(-300, 300)
        result = "0-1" if rng.random() < 1 / (1 + 10 ** (-edge / 400)) else "1-0"
        ratings = {"WhiteElo": white, "BlackElo": white + edge}
        texts.append(site_game(number, f"{first} {reply}", result, **ratings))
    texts += [site_game(9000, "1. d4 Nf6 2. Nf3 d5", "0-1"), site_game(9001, "1. d4 Nf6 2. Nf3")]
    (path := tmp_path_factory.mktemp("games") / "x.pgn").write_text("".join(texts))
    return path


def test_moves_are_found_by_any_order_and_adjusted_for_ratings(games):
    report = tabiya.compare_openings(games, moves="1.d4 Nf6 2.Nf3", bands=[1800])
    cells = report.to_frame()
    assert cells.games.sum() == 3000
    assert set(cells.condition) == {"under 1800", "1800 and over"}
    assert cells.query("start == '2...d5'").raw_score.min() > 0.68
    assert list(cells.score) == pytest.approx([0.5] * 4, abs=0.05)
    for said in ("not an experiment", "No move is shown", "1 that lack a result or a rating"):
        assert said in str(report)


def test_a_very_large_library_is_sampled(games, monkeypatch):
    monkeypatch.setattr("tabiya.study.sources.people.MAX_GAMES", 500)
    report = tabiya.compare_openings(games, bands=[])
    assert 498 <= report.to_frame().games.sum() <= 500
    assert "3,002 games reach this position" in str(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"moves": "e4"}, r"no game goes on from 1\.e4"),
        ({"moves": "e5"}, "illegal"),
        ({"bands": [9, 1]}, "must rise"),
    ],
)
def test_a_question_without_an_answer_is_refused(games, options, message):
    with pytest.raises(tabiya.InputError, match=message):
        tabiya.compare_openings(games, **options)


def test_real_counts_agree_with_sql_and_regulars_widen_the_intervals(real_data):
    league = real_data / "lichess" / "league.pgn.zst"
    cells = tabiya.compare_openings(league, bands=[]).to_frame().set_index("start")
    query = """SELECT count(*), count(*) FILTER (result = '1-0') FROM games
        WHERE moves[1] = 'e2e4' AND result != '*' AND white_elo + black_elo > 0"""
    games, wins = tabiya.query_games(league, query).to_frame().iloc[0]
    e4 = cells.loc["1.e4"]
    assert (e4.games, e4.wins) == (games, wins)
    assert e4.win_rate_high - e4.win_rate > 1.96 * (0.25 / games) ** 0.5


def test_a_lead_and_its_p_value_agree_on_real_games(real_data):
    rapid = real_data / "lichess" / "rapid.pgn.zst"
    rest = tabiya.compare_openings(rapid, moves="e4 e5").tables["against_rest"]
    is_clear = (rest.lead_low > 0) | (rest.lead_high < 0)
    assert list(is_clear) == list(rest.p < 0.05)
    assert list(rest.lead > 0) == list(rest.odds_ratio > 1)


def test_the_chart_of_outcomes_shows_the_games_as_they_were_played(games):
    report = tabiya.compare_openings(games, moves="1.d4 Nf6 2.Nf3", bands=[])
    wins = report.figure("outcomes-moves").axes[0].containers[0]
    cells = report.to_frame()
    assert sorted(bar.get_width() for bar in wins) == pytest.approx(
        sorted(cells.wins / cells.games)
    )
