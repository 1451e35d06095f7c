import pytest
from helpers import MATCH

import tabiya

STARTS = """[
    { name = "mate", fen = "7k/8/8/8/8/8/5PPP/r5RK w - - 0 1", attributes = { plies = 1 } },
    { name = "odds", remove = "d1", attributes = { style = "open" } },
]"""


@pytest.mark.parametrize("conditions", [MATCH, '[{ name = "c", odds = ["a", "b"] }]'])
def test_the_games_add_up_to_the_reports_cells(run, tmp_path, conditions):
    cells = run(12, starts=STARTS, conditions=conditions, rules="max_plies = 200").to_frame()
    games = tabiya.study_games(tmp_path / "run")
    assert games["number"].tolist() == list(range(1, 25))
    assert set(games["counts_for"]) == {"white", "black"}
    for cell in cells.itertuples():
        scores = games.loc[games["start"] == cell.start, "score"]
        counts = [*((scores == points).sum() for points in (1, 0.5, 0)), scores.isna().sum()]
        assert counts == [cell.wins, cell.draws, cell.losses, cell.censored]
    assert cells["wins"].sum() + cells["losses"].sum() > 0
    by_start = games.groupby("start").first()
    assert (by_start.at["mate", "start_plies"], by_start.at["odds", "style"]) == (1, "open")
    assert games["plies"].min() > 1
