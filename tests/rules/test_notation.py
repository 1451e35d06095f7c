import pytest
from pgn_samples import read

QUEENS = "6k1/1P6/8/8/Q2Q4/8/8/Q3K2R w K - 0 1"


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        ("Qa4d1", "a4d1"),
        ("Q1d1", "a1d1"),
        ("Qd4-d1", "d4d1"),
        ("Qd1", "ambiguous"),
        ("Qad1", "ambiguous"),
        ("b8=N", "b7b8n"),
        ("b7b8q", "b7b8q"),
        ("b8", "illegal"),
        ("Qb4=Q", "illegal"),
        ("O-O", "e1g1"),
        ("e1g1", "e1g1"),
        ("e1h1", "e1g1"),
        ("Kg1", "illegal"),
        ("Kh1", "illegal"),
        ("O-O-O", "illegal"),
        ("e8e7", "illegal"),
        ("c3c4", "illegal"),
    ],
)
def test_what_a_word_means(word, meaning):
    games, reasons, _ = read(f'[FEN "{QUEENS}"]\n\n{word} *')
    assert meaning in (games[0]["moves"] if games else reasons[0])
