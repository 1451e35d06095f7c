import io
import os
import pickle
import random

import chess.pgn
import pytest
from pgn_samples import only_game, random_game, random_pgn, read

from tabiya.games.filters import GameFilter
from tabiya.games.importing import batch as reading
from tabiya.games.importing import notes as import_notes
from tabiya.games.pgn import tidying
from tabiya.games.pgn.sources import COMPRESSORS
from tabiya.games.pgn.splitting import split_games

MATE = "1. f3 e5 2. g4 Qh4#"


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ('[White "A"]\n\n\n1. d4 d5 *', [("A", 2)]),
        ('[White "A"]\n\n1. d4 d5 1-0\n[White "B"]\n\n1. c4 0-1', [("A", 2), ("B", 1)]),
        ('[White "A"]\n[Result "*"]\n\n[White "B"]\n\n1. e4 1-0', [("A", 0), ("B", 1)]),
        ('[White "A"]\n\n[Event "x"]\n[White "B"]\n1. e4 *', [("A", 0), ("B", 1)]),
        ('[Event "x"]\n\n[White "A"]\n\n1. e4 *', [("A", 1)]),
        ('[White "A"] 1. e4 * [White "B"] 1. d4 d5 *', [("A", 1), ("B", 2)]),
        ("1. e4 e5 1-0 1. d4 0-1\n1. c4\n1. Nf3 d5", [(None, 2), (None, 1), (None, 1), (None, 2)]),
        ('My games\n[White "A"]\n1. e4 *\nRound 2\n[White "B"]\n1. d4 *', [("A", 1), ("B", 1)]),
        ('[White "A"]\n1. e4 { from\n[White "Z"]\n} e5 *', [("A", 2)]),
        ("[White “A”]\n1. e4 *\n[White “B”]\n1. d4 *", [("A", 1), ("B", 1)]),
        ('[white "A"]\n1. e4 *\n\ufeff[White "B"]\n1. d4 *\0\0', [("A", 1), ("B", 1)]),
    ],
)
def test_where_games_begin_and_end(text, games):
    rows, reasons, _ = read(text)
    assert ([(row["white"], row["plies"]) for row in rows], reasons) == (games, [])


def test_a_broken_tag_costs_nothing_else():
    [game], _, notes = read('[White "A"]\n[Site broken]\n[Black "B"]\n\n1. d4 *')
    assert (game["white"], game["black"], notes) == ("A", "B", {tidying.BROKEN_TAG})


def test_a_command_needs_no_plain_space():
    game = only_game("1. e4 {[%eval\xa00.5]} e5 {[%eval#2] [%evals 9] [%clk\x000:00:07]} *")
    assert (game["evals_cp"], game["mates"], game["clocks_s"]) == ([50, None], [None, 2], [None, 7])


def test_evals_mates_and_clocks_are_kept_apart():
    game = only_game(
        "1. e4 {[%clk 0:02:59.9]} e5 { [%eval 0.2] } { [%clk 0:02:58] } "
        "2. Nf3 {[%eval #-3]} Nc6 ( d6 {[%eval 5]} ) {[%eval 0.31,22]} *"
    )
    assert game["clocks_s"] == [179.9, 178, None, None]
    assert game["evals_cp"] == [None, 20, None, 31]
    assert game["mates"] == [None, None, -3, None]


@pytest.mark.parametrize(
    ("tag", "moves", "result", "note"),
    [
        ("1-0", f"{MATE} 1-0", "0-1", {reading.RESULT_CORRECTED}),
        ("*", f"{MATE} *", "0-1", set()),
        ("*", "1. e4 1-0", "1-0", set()),
        ("0-1", "1. e4 1-0", "0-1", {reading.RESULTS_DIFFER}),
        ("½-½", "1. e4 0.5-0.5", "1/2-1/2", set()),
    ],
)
def test_the_board_decides_then_the_tag(tag, moves, result, note):
    [game], _, notes = read(f'[Result "{tag}"]\n\n{moves}')
    assert (game["result"], notes) == (result, note)
    assert game["result_corrected"] == (reading.RESULT_CORRECTED in note)


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("1. e4 e5 2. O-O Nc6 1-0", "ply 3: White's O-O is illegal"),
        ("1. e4 e5 2. -- d5 *", "ply 3: -- is a null move"),
        ("1. e5 -- 2. d4 *", "ply 1: a free move is illegal"),
        ("1. e4 e5 2. N f3 *", '"N" is not a move'),
        ("1. e4 e5 2. ¤f3 *", '"¤f3" is not a move'),
        ("1. e4 e5 2. Xf3 *", "piece letters X"),
        ("1. e4 { oops e5 *", "comment is never closed"),
        ("1. e4 {good e5 2. Nf3 Nc6 {ok} 1-0", "runs on over moves"),
        ('1. e4 {good e5 1-0\n\n[White "C"]\n1. d4 ok} d5 1-0', "runs on over moves or tags"),
        ("1. e4 1-0 Smith - Jones 1.d4 d5 2.c4 e6 0-1", "more moves follow"),
        ("1. e4 ( 1. d4 e5 *", "variation is never closed"),
        ("1. e4 ) e5 *", "closes no variation"),
        ("1. e4 1-0 e5", "more moves follow"),
        ('[Variant "Atomic"]\n1. e4 *', "variant is Atomic"),
        ('[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]\n*', "a king is missing"),
        ('[FEN "nonsense"]\n*', "is not valid"),
        pytest.param("1. e4 " + "(" * 501 + ")" * 501 + " *", "limit of 500", id="deep"),
        pytest.param("1. e4 {" + "x" * (4 << 20) + "} *", "limit of 4 MiB", id="large"),
        pytest.param("Nf3 Nf6 Ng1 Ng8 " * 5001 + "*", "limit of 20,000", id="long"),
        pytest.param("".join(f'[T{n} ""]' for n in range(256)) + "*", "limit of 256", id="tags"),
    ],
)
def test_a_bad_game_is_set_aside_and_the_next_is_read(game, reason):
    [after], [given], _ = read(f'[White "A"]\n{game}\n\n[White "B"]\n\n1. d4 {{ok}} *')
    assert reason in given
    assert (after["white"], after["moves"]) == ("B", ["d2d4"])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1. e4 {good {very} e5 *", tidying.BRACE_IN_COMMENT),
        ("1. e4 e5; 2. Nf3 Nc6\n1-0", tidying.MOVES_IN_COMMENT),
        ('[PlyCount "3"]\n1. e4!N,e5 *', import_notes.PLY_COUNT_DIFFERS),
        ('[TimeControl "90+30"]\n1. e4 e5 *', import_notes.MINUTES_OR_SECONDS),
    ],
)
def test_what_may_have_been_misread_is_noted(text, note):
    [game], _, notes = read(text)
    assert (game["plies"], str(note) in notes) == (2, True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('[White "B"]\n', "cut short"),
        ('[White "B"]\n1. e4 e5 2. Nf', "may be cut short"),
        ("1. P-K4 P-K4 2. N-KB3 N-QB3 0-1", "not a move in algebraic"),
    ],
)
def test_a_last_game_that_cannot_be_read_is_kept_aside(text, reason):
    for before in ("", '[White "A"]\n1. e4 *\n\n'):
        games, [given], _ = read(before + text)
        assert (len(games), reason in given) == (bool(before), True)


def assert_same_game(row, game):
    nodes = list(game.mainline())
    scores = [(score := node.eval()) and score.white() for node in nodes]
    absent = [None] * len(nodes)
    assert row["moves"] == [node.move.uci() for node in nodes]
    assert (row["evals_cp"] or absent) == [score and score.score() for score in scores]
    assert [mate or None for mate in row["mates"] or absent] == [
        (score and score.mate()) or None for score in scores
    ]
    assert (row["clocks_s"] or absent) == pytest.approx([node.clock() for node in nodes])
    assert row["tags"].items() <= dict(game.headers).items()


def test_random_games_agree_with_python_chess():
    rng = random.Random(3)
    games = [random_game(rng, 120) for _ in range(40)]
    rows, _, _ = read("\n\n".join(map(str, games)))
    for row, game in zip(rows, games, strict=True):
        assert_same_game(row, game)


@pytest.mark.parametrize("name", ["clocks", "dump", "dump-eval", "league", "rapid", "rapid-long"])
def test_real_games_agree_with_python_chess(real_data, name):
    with COMPRESSORS[".zst"](real_data / "lichess" / f"{name}.pgn.zst") as file:
        entries = file.read().split(b"\n[Event ")[1:]
    size = min(int(os.environ.get("TABIYA_TEST_SAMPLE", "150")), len(entries))
    texts = [f"[Event {entry.decode()}\n" for entry in random.Random(4).sample(entries, size)]
    for row, text in zip(read("".join(texts))[0], texts, strict=True):
        assert_same_game(row, chess.pgn.read_game(io.StringIO(text)))


def test_work_and_results_can_be_pickled():
    [batch] = split_games("x", [random_pgn(5).encode()])
    result = reading.read_batch(*pickle.loads(pickle.dumps((batch, GameFilter()))))
    assert pickle.loads(pickle.dumps(result)).games.num_rows == 20
