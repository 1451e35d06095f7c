import pytest
from pgn_samples import only_game, read

from tabiya.games.pgn import tidying

CLEAN = "1. e4 Nf6 2. e5 d5 3. exd6 e6 4. dxc7 Be7 5. cxb8=Q O-O 1/2-1/2"


@pytest.mark.parametrize(
    ("clean", "saved"),
    [
        ("O-O", "0-0"),
        ("O-O", "o–o!?"),
        ("=Q", "Q"),
        ("=Q", "(Q)"),
        ("1. e4", "1.e2e4"),
        ("1. e4", "1 e2-e4 1…"),
        ("exd6", "exd6 e.p."),
        ("exd6", "e:d6ep"),
        ("1/2-1/2", "½-½"),
        ("1/2-1/2", "0.5-0.5"),
        ("1/2-1/2", "1/2 – 1/2 {fin}"),
        ("e5", "e5!! $14 +/- ±"),
        ("e5", "e5 ; 1-0 { (\n% d4\n"),
        ("e5", "e5 (2. d3 (2. d4 {)} *) d6)"),
        ("Nf6", "♞f6"),
        ("Nf6", "Кf6"),  # noqa: RUF001
        (" ", "\xa0\t"),
    ],
)
def test_a_game_reads_the_same_however_it_is_spelled(clean, saved):
    assert only_game(CLEAN.replace(clean, saved)) == only_game(CLEAN)


@pytest.mark.parametrize(
    ("letters", "language"), [("SLD", "German"), ("CFD", "French"), ("PLD", "Dutch")]
)
def test_other_languages_are_read_and_named(letters, language):
    [game], _, [note] = read(CLEAN.translate(str.maketrans("NBQ", letters)))
    assert game == only_game(CLEAN)
    assert language in note


def test_german_knights_are_never_pawns():
    assert only_game("1. e4 e5 2. Sf3 Sc6 *")["moves"][2:] == ["g1f3", "b8c6"]


@pytest.mark.parametrize(
    ("text", "note", "evals"),
    [
        ("1. e4 {[%eval 31,22]} *", tidying.CENTIPAWN_EVALS, [31]),
        ("1. e4 {[%eval big]} *", tidying.UNREADABLE_COMMAND.about("[%eval big]"), None),
        ("1. e4 {[%clk 1:30]} *", tidying.UNREADABLE_COMMAND.about("[%clk 1:30]"), None),
        ("1. e4 e5 3. d4 *", tidying.NUMBERS_OUT_OF_STEP, None),
        ('[Result "1-0"]\n1. e4 1-', tidying.NO_RESULT_MARK, None),
        ('[A "1"][B "1"][B "2"]\n1. e4 *', tidying.REPEATED_TAG, None),
    ],
)
def test_a_doubtful_reading_leaves_a_note(text, note, evals):
    [game], _, notes = read(text)
    assert (notes, game["evals_cp"]) == ({str(note)}, evals)


def test_a_double_forfeit_is_not_castling():
    assert only_game('[Result "0-0"]\n1. e4 e5 2. Nf3 Nf6 3. Be2 Be7 0-0')["plies"] == 6


def test_tags_keep_their_text():
    game = only_game(b'[A "C:\\dir\\"]\n[B "say "hi""]\n[C "R\xe9ti"]\n[D "R\xc3\xa9ti"]\n*')
    assert game["tags"] == {"A": "C:\\dir\\", "B": 'say "hi"', "C": "Réti", "D": "Réti"}
