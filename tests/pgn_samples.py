"""Seeded games for tests, and ways to read them."""

import random

import chess
import chess.pgn

from tabiya.games.filters import GameFilter
from tabiya.games.importing.batch import read_batch
from tabiya.games.pgn.splitting import split_games


def random_board(rng, plies=80, chess960=False):
    """A board whose stack holds a random game, with castling and en passant favoured."""
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
    while len(board.move_stack) < plies and (moves := list(board.legal_moves)):
        rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
        board.push(rng.choice(rare if rare and rng.random() < 0.5 else moves))
    return board


def random_game(rng, plies=30):
    """A game with evals, clocks, glyphs, prose and variations here and there."""
    game = chess.pgn.Game.from_board(random_board(rng, rng.randint(1, plies), rng.random() < 0.2))
    game.headers.update(White=rng.choice(["Réti", 'a"b', "c\\d"]), Round=str(rng.random()))
    for node in list(game.mainline()):
        evals = [f"[%eval {rng.randint(-999, 999) / 100}]", f"[%eval #{rng.randint(-9, 9)}]", ""]
        clock = f"[%clk {rng.randrange(3)}:{rng.randrange(60):02}:{rng.randrange(600) / 10:04.1f}]"
        comment = rng.choice(evals) + rng.choice([clock, "", "so (it [goes", "[%csl Ge4]"])
        node.comments = [comment] if comment else []
        if rng.random() < 0.1:
            node.nags.add(rng.randint(1, 20))
            node.parent.add_variation(chess.Move.null(), comment="[%eval 9.99] :)")
    return game


def random_pgn(seed, games=20):
    rng = random.Random(seed)
    return "".join(f"{random_game(rng)}\n\n" for _ in range(games))


def site_game(number, moves="1. e4 e5", result="*", **tags):
    tags = {"Event": "e", "Site": f"https://lichess.org/{number:08}", "Result": result, **tags}
    header = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{header}\n{moves} {result}\n\n"


def read(text, keep=None):
    """Return the rows kept, the reasons for those set aside, and the notes."""
    data = text.encode() if isinstance(text, str) else text
    games, reasons, notes = [], [], set()
    for batch in split_games("x.pgn", [data]):
        result = read_batch(batch, keep or GameFilter())
        games += result.games.to_pylist(maps_as_pydicts="strict")
        reasons += result.set_aside["reason"].to_pylist()
        notes |= {str(note) for note, about in result.notes.items() if about.any()}
    return games, reasons, notes


def only_game(text):
    games, reasons, _ = read(text)
    assert (len(games), reasons) == (1, [])
    return games[0]
