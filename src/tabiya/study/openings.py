"""The opening study's analysis, on people's games."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import chess
import numpy as np
import pandas as pd

from tabiya.games.library import open_games
from tabiya.games.queries import mention_omissions
from tabiya.play.starts import Opening
from tabiya.report.page import Section
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count, errors_at
from tabiya.runtime.files import PathName
from tabiya.runtime.words import counted
from tabiya.study.analysis import analyse
from tabiya.study.chapters import Chapter
from tabiya.study.design.limits import MAX_CONDITIONS
from tabiya.study.evidence import Evidence
from tabiya.study.pages.page import study_page
from tabiya.study.report import MAIN_TABLES
from tabiya.study.sources.people import band_cells, band_names, games_from

DEFAULT_BANDS = (1200, 1600, 2000, 2400)
MAX_MOVES = 100
DOMINANT_SHARE = 0.1

NOT_AN_EXPERIMENT = (
    "People choose their openings, so this is not an experiment. A move's score also reflects who "
    "plays it and how well they know it, and does not say what it would do for you."
)
_METHOD = (
    "Rates are adjusted to equal ratings at the middle of each band, by least squares on both "
    "players' ratings. Intervals allow for players with many games. Counts are as played."
)


def compare_openings(
    games: PathName,
    out: PathName | None = None,
    *,
    moves: str = "",
    fen: str | None = None,
    chess960: bool = False,
    bands: Sequence[int] = DEFAULT_BANDS,
    top: int = 10,
    min_games: int = 30,
) -> Report:
    """Compare the `top` commonest moves from a position, in a library or a PGN file.

    The position is `moves` played from `fen`, and is found by any order of moves. `bands` are the
    ratings at which a new band begins, and a game belongs to that of its players' mean.
    """
    check_count("top", top, MAX_MOVES)
    check_count("min_games", min_games)
    if list(bands) != sorted(set(bands)) or len(bands) >= MAX_CONDITIONS:
        raise InputError(f"bands must rise, and number under {MAX_CONDITIONS}. Try 1600,2000.")
    with errors_at("the position"):
        opening = Opening.parse(fen, moves, chess960)
    board, position = opening.board(), opening.in_words()
    with open_games(Path(games)) as library:
        mention_omissions(library)
        reached, found = games_from(library, board)
    if not found:
        raise InputError(f"{games}: no game goes on from {position}. Try an earlier position.")
    usable = reached.dropna(subset=["elo", "opponent_elo", "points"])
    if (kept := _common(usable, bands, top, min_games) if len(usable) else usable).empty:
        raise InputError(
            f"{games}: no move from {position} has {counted(min_games, 'game')} in a band. "
            f"{found:,} go on from it, and {len(usable):,} of those have a result and both "
            "ratings. Lower --min-games, or use --bands none. For games without ratings, use "
            "`tabiya study report`."
        )
    names = {move: _numbered(board, move) for move in kept["move"].value_counts().index}
    side = "White" if board.turn else "Black"
    cells = [
        cell
        for band, rows in kept.groupby("band", observed=True)
        for cell in band_cells(rows, "moves", str(band), names, side)
    ]
    cautions = [
        NOT_AN_EXPERIMENT,
        *library.omissions(),
        *_omissions(found, len(reached), len(usable), kept),
    ]
    title = f"What scores after {position}?" if opening != Opening() else "Which first move scores?"
    evidence = Evidence(title, cells, cautions=cautions, is_experiment=False)
    tables = analyse(evidence)
    played = tables["cells"]
    played["raw_score"] = ((played["wins"] + played["draws"] / 2) / played["games"]).astype(float)
    facts = [("Games from", Path(games).name), ("Position", board.fen()), ("Method", _METHOD)]
    page = study_page(evidence, tables, [Chapter(Section("Configuration", facts=facts))])
    return Report.write(page, tables, out, MAIN_TABLES)


def _common(games: pd.DataFrame, bands: Sequence[int], top: int, min_games: int) -> pd.DataFrame:
    """Put games in bands, and keep the commonest moves wherever they have enough games."""
    level, edges = (games["elo"] + games["opponent_elo"]) / 2, [-np.inf, *bands, np.inf]
    games = games.assign(band=pd.cut(level, edges, right=False, labels=band_names(bands)))
    games = games[
        games.groupby(["band", "move"], observed=True)["move"].transform("size") >= min_games
    ]
    return games[games["move"].isin(games["move"].value_counts().index[:top])]


def _numbered(board: chess.Board, move: str) -> str:
    return board.variation_san([chess.Move.from_uci(move)]).replace(". ", ".")


def _omissions(found: int, sampled: int, usable: int, kept: pd.DataFrame) -> Iterator[str]:
    if sampled < found:
        yield f"{found:,} games reach this position, and a fixed sample of {sampled:,} is used."
    reasons = {
        "lack a result or a rating": sampled - usable,
        "go on with a move that is rare in their band": usable - len(kept),
    }
    if left_out := [f"{count:,} that {reason}" for reason, count in reasons.items() if count]:
        yield f"Of {sampled:,} games, left out are {' and '.join(left_out)}."
    busiest = pd.concat([kept["mover"], kept["opponent"]]).value_counts().iloc[0] / len(kept)
    if busiest > DOMINANT_SHARE:
        yield f"One player is in {busiest:.0%} of these games, so they say less of people at large."
