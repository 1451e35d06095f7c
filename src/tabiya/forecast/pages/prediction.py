"""The page of `forecast_games`: each game's chances, beside a board that steps through it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import chess
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tabiya.forecast.prediction.batches import CHANCE_COLUMNS, RATING_BOOST, GameDetail
from tabiya.report.chart import Chart
from tabiya.report.figures import legend_below, show_percent
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.style import CONTRAST
from tabiya.report.tables import PERCENT, WHOLE, Column, Table, text_columns, yes_or_blank
from tabiya.report.viewer import PLAYED, Step, ViewedGame, Viewer, move_label
from tabiya.rules.results import GameResult
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import counted, listed

if TYPE_CHECKING:
    from tabiya.forecast.predict import ForecastReport

GAMES_DRAWN, GAMES_IN_WORDS = 6, 3
BOARDS_ON_PAGE, MOST_BOARDS = 10, 300  # The second is for the terminal, and a large open's round.
MOST_PLIES_SHOWN = 600
BANDS = (("White wins", "#eef2f6"), ("Draw", "#a9bdd2"), ("Black wins", "#2b3a4b"))

_GAME = Column("Game", "game", WHOLE)
_GAME_COLUMNS = [
    _GAME,
    *text_columns("white", "black", "result"),
    Column("Plies", "plies", WHOLE),
    *(Column(f"{key.title()} %", f"p_{key}", PERCENT) for key in ("white", "draw", "black")),
    Column("Evals", "evals", yes_or_blank),
    Column("History", "history", yes_or_blank),
    Column("Outside the training games", "outside"),
]
_TURN_COLUMNS = [
    _GAME,
    Column("Ply", "ply", WHOLE),
    Column("Move", "move"),
    Column("White's score before %", "white_score_before", PERCENT),
    Column("White's score after %", "white_score_after", PERCENT),
]
_SKIPPED_COLUMNS = text_columns("source", "line", "reason")
_TURN_TEXT = "White's expected score goes from {white_score_before:.0%} to {white_score_after:.0%}."
_TURNS = (
    "Up to five moves of a game that cost their player ten points of expected score or more. The "
    "evals must bear the loss out, or else it must last."
)


def prediction_page(result: "ForecastReport", most_boards: int = BOARDS_ON_PAGE) -> Page:
    games, turns = result.tables["games"], result.tables["turning_points"]
    # Only a written page has the board, whose steps are slow to make.
    details = result.details if result.path else result.details[:GAMES_DRAWN]
    shown = [(game, turns[turns["game"] == game.game]) for game in details]
    viewed = [_viewed(*each) for each in shown]
    if len(games) <= GAMES_IN_WORDS:
        findings = list(map(_finding, viewed))
    else:
        ending = "." if result.path else f": add {parameter('out')} to write them."
        one = f"For one game with its turning points, give its number as {parameter('game')}."
        everything = Finding(f"All {len(games):,} games are in the tables{ending}", [one])
        findings = [_boards(games, most_boards), everything]
    first = f"The first {len(shown)} games. " if len(games) > len(shown) else ""
    charts = [_chart(*each) for each in shown[:GAMES_DRAWN]]
    sections = [
        Section(
            "Move by move",
            f"{first}Each forecast uses only what was known after that move.",
            viewer=Viewer(viewed, BANDS, ["", *(name for name, _ in BANDS)], "turning point"),
        ),
        Section(
            "Figures and tables",
            "Every ply of every game is in tables/plies.csv.",
            galleries=[Gallery("Chances", "Marks show turning points.", charts)],
            tables=[
                Table("Games", "The chances after the last ply.", games, _GAME_COLUMNS, "games"),
                Table("Turning points", _TURNS, turns, _TURN_COLUMNS, "turning_points"),
                Table("Skipped", "", result.tables["skipped"], _SKIPPED_COLUMNS, "skipped", True),
            ],
        ),
    ]
    supposed = listed([f"{side} were {rating}" for side, rating in result.given_ratings.items()])
    title = f"Who would win, if {supposed}?" if supposed else "Who will win?"
    count = f"{counted(len(games), 'game')}, {games['evals'].sum():,} with evals"
    pools = f"Read as {result.pools}. " if result.pools else ""
    subtitle = f"{count}. {pools}Model: {result.model_name}."
    return Page(title, subtitle, findings, result.cautions, sections)


def _boards(games: pd.DataFrame, most: int) -> Finding:
    """List every game. Of too many, list the round of the last game, or else the first games."""
    last, which = games.iloc[-1], "Each game"
    if len(games) > most and pd.notna(last["round"]):
        is_in_event = games["event"].fillna("") == games["event"].fillna("").iloc[-1]
        games, which = (
            games[is_in_event & (games["round"] == last["round"])],
            f"Round {last['round']}",
        )
    if len(games) > most:
        which = f"The first {most} games" + f" of {which.lower()}" * (which != "Each game")
    lines = list(map(_board, games.head(most).to_dict("records")))
    return Finding(
        f"{which}, with the chances of White, a draw and Black after the last move:", lines
    )


def _board(game: Mapping[Hashable, Any]) -> str:
    white, black = (
        (side.title() if pd.isna(game[side]) else game[side])
        + ("" if pd.isna(rating := game[f"{side}_elo"]) else f" ({rating})")
        for side in ("white", "black")
    )
    chances = ", ".join(f"{game[key]:.0%}" for key in CHANCE_COLUMNS)
    ended = "" if game["result"] == GameResult.UNFINISHED else f"; ended {game['result']}"
    return f"{game['game']}. {white} – {black}, ply {game['plies']}: {chances}{ended}"


def _viewed(game: GameDetail, turns: pd.DataFrame) -> ViewedGame:
    white, black = game.ratings
    players = f"{game.white or 'White'} ({white}) – {game.black or 'Black'} ({black})"
    result = "" if game.result == GameResult.UNFINISHED else f", {game.result}"
    steps = list(_steps(game, turns))
    return ViewedGame(f"{game.game}. {players}{result}", steps, len(steps) - 1)


def _steps(game: GameDetail, turns: pd.DataFrame) -> Iterator[Step]:
    white, black = (rating + RATING_BOOST for rating in game.ratings)
    names = "As rated", f"If White were {white}", f"If Black were {black}"
    board = chess.Board(game.start_fen, chess960=game.chess960)
    texts = {turn["ply"]: _TURN_TEXT.format_map(turn) for turn in turns.to_dict("records")}

    def step(ply: int, label: str, arrows: Sequence[tuple[int, int, str]] = ()) -> Step:
        percents = ([f"{share:.1%}" for share in chances[ply]] for chances in game.chances)
        rows = [[name, *row] for name, row in zip(names, percents, strict=True)]
        shares, text = game.chances[0][ply].round(3).tolist(), texts.get(ply, "")
        return Step(board.board_fen(), label, text, shares, rows, arrows, notable=ply in texts)

    yield step(0, "Start")
    for ply, move in enumerate(map(chess.Move.from_uci, game.moves[:MOST_PLIES_SHOWN]), 1):
        label = move_label(board, move)
        board.push(move)
        yield step(ply, label, [(move.from_square, move.to_square, PLAYED)])


def _finding(game: ViewedGame) -> Finding:
    white, draw, black = game.steps[-1].shares
    when = f"After {game.steps[-1].label}" if len(game.steps) > 1 else "At the start"
    now = f"{when}: White wins {white:.0%}, a draw {draw:.0%}, Black wins {black:.0%}."
    return Finding(game.title, [now, *(f"{s.label}: {s.text}" for s in game.steps if s.notable)])


def _chart(game: GameDetail, turns: pd.DataFrame) -> Chart:
    def draw(axes: Axes) -> None:
        names, colours = zip(*BANDS, strict=True)
        # A game without moves has one forecast, which is repeated to give its bands a width.
        chances = game.chances[0].repeat(1 if game.moves else 3, axis=0)
        areas = axes.stackplot(np.arange(len(chances)) / 2, chances.T, colors=colours, lw=0)
        axes.plot(turns["ply"] / 2, turns["white_score_after"], "o", color=CONTRAST, ms=4)
        axes.set(xlim=(0, (len(chances) - 1) / 2), ylim=(0, 1), xlabel="Moves played")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        show_percent(axes.yaxis)
        legend_below(axes, dict(zip(names, areas, strict=True)))

    return Chart(f"Game {game.game}", f"Game {game.game}, {game.result}", 2.8, draw)
