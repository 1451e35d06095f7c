"""Choose the mistakes that a player can learn from, and their best finds.

The quick search only nominates them. A deeper one must confirm each, and gives its lines.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tabiya.decisions.turns import chess_move
from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.players.moves.comparison import NEARLY_BEST
from tabiya.players.moves.peers import expected_score
from tabiya.players.moves.valued_turns import MAX_VALUE_CP
from tabiya.players.selection import PlayerGames
from tabiya.rules.scores import for_mover
from tabiya.runtime.progress import progress

COSTLY, COSTLY_IF_REPEATED = 0.1, 0.05  # In expected score.
MINORITY = 0.5  # At most so many peers do as badly as a lesson's move.
FEW_PEERS = 0.35  # Who do as well as a find.
ENOUGH_PEERS = 0.15  # Who play the better move.
MOST_LESSONS, MOST_FINDS = 24, 6
MOST_OF_A_GAME = 3  # Lessons. One chance that is missed move after move would fill the page.
CHECK_DEPTH, LINE_DEPTH, LINE_PLIES = 14, 10, 5

_ABOUT_A_MOVE = ["phase", "seconds", "date", "white", "black", "event", "result", "opponent"]


def lessons_table(decisions: pd.DataFrame, games: PlayerGames, analyst: Analyst) -> pd.DataFrame:
    """List costly moves that peers mostly avoid: repeated ones first, then by avoidable cost."""
    rows = _distinct(decisions, games)
    rows = rows[(rows["peers_as_bad"] <= MINORITY) & (rows["peers_better"] >= ENOUGH_PEERS)]
    rows = _ranked_lessons(rows).groupby("side").head(MOST_OF_A_GAME).head(2 * MOST_LESSONS)
    rows = _checked(rows, "better", games, analyst)
    rows = _ranked_lessons(rows.assign(cost=rows["better_score"] - rows["played_score"]))
    rows = _with_lines(rows.head(MOST_LESSONS), "better", analyst)
    columns = ["game", "ply", "fen", "played", "better", "cost", "peers_play", "peers_better"]
    columns += ["times", "games", "played_score", "better_score", "played_line", "better_line"]
    return rows[columns + _ABOUT_A_MOVE].reset_index(drop=True)


def finds_table(decisions: pd.DataFrame, games: PlayerGames, analyst: Analyst) -> pd.DataFrame:
    """List the best moves that peers mostly miss, by what they gain on the usual move."""
    rows = _distinct(decisions, games)
    is_find = (rows["cost"] <= NEARLY_BEST) & (rows["peers_as_good"] <= FEW_PEERS)
    rows = rows[is_find & (rows["peers_cost"] >= COSTLY_IF_REPEATED)]
    rows = rows.sort_values("peers_cost", ascending=False, kind="stable").drop_duplicates("side")
    rows = _checked(rows.head(2 * MOST_FINDS), "worse", games, analyst)
    rows = rows.assign(gain=rows["played_score"] - rows["worse_score"])
    rows = _with_lines(rows[rows["gain"] >= COSTLY].nlargest(MOST_FINDS, "gain"), "worse", analyst)
    columns = ["game", "ply", "fen", "played", "worse", "gain", "peers_play", "peers_worse"]
    columns += ["played_score", "worse_score", "played_line", "worse_line"]
    return rows[columns + _ABOUT_A_MOVE].reset_index(drop=True)


def is_costly(decisions: pd.DataFrame) -> "pd.Series[bool]":
    """Go by the cost beyond the peers': the quick search's own errors are in both."""
    return decisions["cost"] - decisions["peers_cost"] >= COSTLY


def _distinct(decisions: pd.DataFrame, games: PlayerGames) -> pd.DataFrame:
    """Keep the newest of each move in each position, with the games in which it was played."""
    about = games.sides.drop(columns="game").rename(columns={"number": "game"})
    rows = decisions[np.maximum(decisions["cost"], decisions["peers_cost"]) >= COSTLY_IF_REPEATED]
    rows = rows.join(about, on="side").drop_duplicates(["position", "played", "side"])
    same = rows.groupby(["position", "played"])["game"]
    rows = rows.assign(
        times=same.transform("size"),
        games=same.transform(lambda numbers: " ".join(map(str, numbers))),
    )
    return rows.drop_duplicates(["position", "played"])


def _ranked_lessons(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["cost"] >= np.where(rows["times"] > 1, COSTLY_IF_REPEATED, COSTLY)]
    rows = rows.assign(avoidable=rows["cost"] * (1 - rows["peers_as_bad"]))
    return rows.sort_values(["times", "avoidable"], ascending=False, kind="stable")


def _checked(rows: pd.DataFrame, other: str, games: PlayerGames, analyst: Analyst) -> pd.DataFrame:
    """Name the played move and the `other` in UCI, and add their scores from a deeper search."""
    boards = games.boards_before(rows)
    rows = rows.assign(fen=[board.fen() for board in boards])
    deeper = analyst.using(analyst.method.probe(CHECK_DEPTH))
    with progress(f"Checking at depth {CHECK_DEPTH}", 2 * len(rows), "moves") as advance:
        for column in ("played", other):
            names = [move.uci() for move in map(chess_move, boards, rows[column])]
            queries = [Query.of(b)._replace(only=n) for b, n in zip(boards, names, strict=True)]
            found = deeper.analyse(queries, advance)
            mover_cp = np.array([for_mover(lines[0].score, MAX_VALUE_CP) for lines in found])
            rows[column] = names
            rows[f"{column}_score"] = expected_score(mover_cp, rows["slope"].to_numpy())
    return rows


def _with_lines(rows: pd.DataFrame, other: str, analyst: Analyst) -> pd.DataFrame:
    lines = {}
    for column in ("played", other):
        starts = [Query(fen, (move,)) for fen, move in zip(rows["fen"], rows[column], strict=True)]
        lines[f"{column}_line"] = _best_lines(starts, analyst)
    return rows.assign(**lines)


def _best_lines(starts: Sequence[Query], analyst: Analyst) -> list[str]:
    """Go on from each first move with the engine's best, and write the lines in UCI."""
    boards, engine = [q.board() for q in starts], analyst.using(analyst.method.probe(LINE_DEPTH))
    for _ in range(LINE_PLIES - 1):
        for board, lines in zip(boards, engine.analyse(list(map(Query.of, boards))), strict=True):
            if lines:
                board.push_uci(str(lines[0].move))
    return [" ".join(move.uci() for move in board.move_stack) for board in boards]
