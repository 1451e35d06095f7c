import pytest

from tabiya.engines.search import SearchOutput
from tabiya.play.adjudication import Adjudicator
from tabiya.play.settings import DrawAdjudication, Rules, WinAdjudication

RULES = Rules(
    adjudicate_win=WinAdjudication(cp=500, moves=2),
    adjudicate_draw=DrawAdjudication(cp=10, moves=1, from_move=3),
)


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        (["cp 500", "cp -600", "mate 9", "mate -8"], (4, "1-0")),
        (["cp -500", "cp 600", "cp -700", "cp 800"], (4, "0-1")),
        (["cp 900", "cp 900"] * 4, None),
        (["cp 900", "cp -900", "cp 900", None, "cp 900", "cp -900", "cp 900"], None),
        (["cp 0", "cp 10"] * 4, (6, "1/2-1/2")),
        (["cp 0", "cp 11"] * 4, None),
    ],
)
def test_both_engines_must_agree_for_long_enough(scores, verdict):
    adjudicator, found = Adjudicator(RULES), None
    for ply, score in enumerate(scores, 1):
        search = score and SearchOutput(f"info depth 5 score {score} pv a2a3\n", ply % 2 == 1, 0)
        if not found and (ending := adjudicator.judge(search, ply)):
            found = ply, ending.result
    assert found == verdict
