"""The adapter against the makers' own engine, with random weights."""

import pytest
import torch
from people import AWKWARD_BOARDS, board_after, by_move, turns_on

from tabiya import InputError
from tabiya.human.registry import load_move_model

uci = pytest.importorskip("maia3.uci")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("maia3")
    torch.save(
        uci.MAIA3Model(uci.parse_args(["--model", "maia3-5m"])).state_dict(), folder / "maia3-5m.pt"
    )
    return folder


def test_a_batch_gives_what_their_engine_gives_one_by_one(folder, home):
    boards = [*AWKWARD_BOARDS, board_after("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1")]
    turns = turns_on(*boards, ratings=(1234, 2345))
    chances = load_move_model(f"maia3-5m:{folder}")(turns)
    flags = [
        "--model",
        "maia3-5m",
        "--checkpoint",
        str(folder / "maia3-5m.pt"),
        "--use-uci-history",
    ]
    engine = uci.Maia3UCIEngine(uci.parse_args(flags))
    engine.ensure_model_loaded()
    engine.self_elo, engine.oppo_elo, engine.multipv = 1234, 2345, 99
    # Their values of the candidates would take a pass each, and are not compared.
    network = engine.model
    engine.model = lambda *inputs: network(*(each[:1] for each in inputs))
    for turn, board in enumerate(boards):
        moves = " ".join(move.uci() for move in board.move_stack)
        engine.cmd_position(f"position fen {board.root().fen()}" + f" moves {moves}" * bool(moves))
        theirs = {each["move"].uci(): each["policy"] for each in engine.score_moves()[1]}
        assert by_move(turns, chances, turn) == pytest.approx(theirs, rel=1e-4)


def test_a_checkpoint_that_is_not_whole_is_refused(folder, tmp_path):
    weights = torch.load(folder / "maia3-5m.pt")
    del weights["proj_sq_to.weight"]
    torch.save(weights, tmp_path / "part.pt")
    (tmp_path / "junk.pt").write_text("junk")
    for name in (
        f"maia3-5m:{tmp_path / 'part.pt'}",
        f"maia3-5m:{tmp_path / 'junk.pt'}",
        f"maia3-23m:{folder / 'maia3-5m.pt'}",
    ):
        with pytest.raises(InputError, match="not a whole checkpoint"):
            load_move_model(name)
