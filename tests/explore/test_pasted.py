"""Pasted text is read as it was meant, or a note says what was left out."""

import chess
import pytest

import tabiya
from tabiya.explore.pasted import MAX_NODES, read_tree

FEN = "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -"
CASTLES = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5"


def lines_of(tree):
    """Each line from the first position to its end, the main one first."""
    lines = {None: ""}
    for place, node in enumerate(tree.nodes):
        lines[place] = f"{lines[node.parent]} {node.san}".strip()
    parents = {node.parent for node in tree.nodes}
    return [line for place, line in lines.items() if place not in parents]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("1. e4 (1. d4 d5 (1... Nf6)) 1... e5 (1... c5) *", ["e4 e5", "d4 d5", "d4 Nf6", "e4 c5"]),
        ('[Event "A (b)"]\n\n1. e4 { (1. a3) } ; (1. h3)\n(1. d4 $1 *) ()', ["e4", "d4"]),
        ("1. e4 e5 2. Nf3 (2. ♘c3 ♞f6)", ["e4 e5 Nf3", "e4 e5 Nc3 Nf6"]),
        ("1. e4 e5 2. d4 (2. Lc4 Sc6)", ["e4 e5 d4", "e4 e5 Bc4 Nc6"]),
        ("1. a4 e5 2. e4 Cf6 3. Ta3 (3. Re2)", ["a4 e5 e4 Nf6 Ra3", "a4 e5 e4 Nf6 Ke2"]),
        ("1. e4 e5\n\n2. Nf3\n\n(2. f4)", ["e4 e5 Nf3", "e4 e5 f4"]),
        ('[Event "A"]\r\r1. e4 ; a\r(1. d4)\re5', ["e4 e5", "d4"]),
        ("1. e4 -- 2. d4 (2. f4) e6", ["d4 e6", "f4"]),
        (f'[FEN "{FEN} 2 3"]\n\n1. Bb5 (1. Bc4) a6 (1... d6)', ["Bb5 a6", "Bc4", "Bb5 d6"]),
    ],
)
def test_variations_are_read_as_the_main_line_is(text, lines):
    tree = read_tree(text)
    assert (lines_of(tree), tree.notes) == (lines, [])


@pytest.mark.parametrize(
    ("text", "lines", "note"),
    [
        ("1. e4 (1. d4 Ke7 2. c4) (1. c4)", ["e4", "d4", "c4"], "“1.d4 Ke7 c4” stops before “Ke7”"),
        ("1. e4 (1. d4 -- 2. c4)", ["e4", "d4"], "stops before “--”"),
        ("1. Nf3 (1. Sc3) (1. ♘a3)", ["Nf3", "Na3"], "stops before “Sc3”"),
        ("1. e4 (best by test)", ["e4"], "stops before “best”"),
        ("(1. d4) 1. e4", ["e4"], "follows no move"),
        (f"{CASTLES} 4. d3 (4... O-O)", ["e4 e5 Nf3 Nf6 Bc4 Bc5 d3"], "its number"),
        (f"{CASTLES} 4. d3 d6 (5. O-O)", ["e4 e5 Nf3 Nf6 Bc4 Bc5 d3 d6"], "its number"),
        ("1. e4 e5 2. -- (2. f4) d5 1-0", ["e4 e5 f4"], "null move, after ply 2"),
        ("1. e4 e5 1-0\n\n1. d4 d5 0-1", ["e4 e5"], "the first of 2 games"),
        ('[White "A"]\n\n1. e4 (1. c4) *\n\n[White "B"]\n\n1. Ke2 *', ["e4", "c4"], "first of 2"),
    ],
)
def test_what_is_left_out_has_a_note(text, lines, note):
    tree = read_tree(text)
    assert lines_of(tree) == lines
    assert [note in each for each in tree.notes] == [True]


def test_many_bad_variations_are_counted():
    assert "2 more variations" in read_tree("1. e4" + " (1. Ke2)" * 5).notes[-1]


@pytest.mark.parametrize("text", [FEN, f'{FEN} bm Bb5; id "a";', f'[FEN "{FEN} 0 1"]'])
def test_a_position_may_be_a_fen_an_epd_line_or_a_tag(text):
    tree = read_tree(text)
    assert (chess.Board(tree.fen).epd(), tree.nodes) == (FEN, [])


def test_a_game_keeps_its_clocks_and_names_the_ratings_that_it_lacks():
    tree = read_tree('[WhiteElo "2400"]\n\n1. e4 (1. d4) e5 { [%clk 0:01:00] } *')
    assert (tree.nodes[1].clock_s, tree.unrated) == (60, ["Black"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. e4 " + "(1. d4) " * MAX_NODES, "With its variations"),
        ("1. e4 (1. d4", "never closed"),
        ("1. e4 ) e5", "closes no variation"),
        ("hello world", "is not a move"),
        ('[White "A"] [Black "B"] [Black "C"] 1. e4', "given twice"),
    ],
    ids=["large", "open", "closed", "prose", "tags"],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(tabiya.InputError, match=message):
        read_tree(text)
