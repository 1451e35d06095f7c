"""The page of `forecast predict`: each game's chances, tied to its board."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import chess
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tabiya.forecast.batches import Forecast
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.timelines import Chances
from tabiya.report.figures import CONTRAST, Chart, legend_below, show_percent
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    PERCENT,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
    yes_or_blank,
)
from tabiya.report.viewer import PLAYED, Step, ViewedGame, Viewer, move_label
from tabiya.runtime.words import counted, listed

GAMES_SHOWN, GAMES_DRAWN, GAMES_TOLD = 30, 6, 3
MOST_PLIES_SHOWN = 600
BANDS = (("White wins", "#eef2f6"), ("Draw", "#a9bdd2"), ("Black wins", "#2b3a4b"))
WHAT_IF = 200  # Rating points.

_GAME = Column("Game", "game", WHOLE)
_GAME_COLUMNS = [
    _GAME,
    *text_columns("white", "black", "result"),
    Column("Plies", "plies", WHOLE),
    *(Column(f"{key.title()} %", f"p_{key}", PERCENT) for key in ("white", "draw", "black")),
    Column("Evals", "evals", yes_or_blank),
    Column("Outside the training games", "outside"),
]
_TURN_COLUMNS = [
    _GAME,
    Column("Ply", "ply", WHOLE),
    Column("Move", "move"),
    *(
        Column(f"White's score {when} %", f"white_score_{when}", PERCENT)
        for when in ("before", "after")
    ),
]


@dataclass(frozen=True)
class _Shown:
    about: dict[str, Any]
    ratings: tuple[int, int]
    chances: Sequence[Chances]  # As rated, with White stronger, and with Black stronger.
    turns: pd.DataFrame

    @property
    def title(self) -> str:
        white, black = (
            f"{self.about[side] or side.title()} ({rating})"
            for side, rating in zip(("white", "black"), self.ratings, strict=True)
        )
        result = "" if self.about["result"] == "*" else f", {self.about['result']}"
        return f"{self.about['game']}. {white} – {black}{result}"

    def steps(self) -> Iterator[Step]:
        board = chess.Board(self.about["start_fen"], chess960=self.about["chess960"])
        turns = {row.ply: row for row in named_rows(self.turns)}
        yield self._step(0, board, "Start")
        for ply, move in enumerate(
            map(chess.Move.from_uci, self.about["moves"][:MOST_PLIES_SHOWN]), 1
        ):
            label = move_label(board, move)
            board.push(move)
            arrows = [(move.from_square, move.to_square, PLAYED)]
            text = _turn_in_words(turns[ply]) if ply in turns else ""
            yield self._step(ply, board, label, text=text, arrows=arrows, notable=ply in turns)

    def _step(self, ply: int, board: chess.Board, label: str, **more: Any) -> Step:
        white, black = self.ratings
        names = "As rated", f"If White were {white + WHAT_IF}", f"If Black were {black + WHAT_IF}"
        rows = [
            [n, *(f"{p:.1%}" for p in each[ply])]
            for n, each in zip(names, self.chances, strict=True)
        ]
        return Step(
            board.board_fen(),
            label,
            shares=self.chances[0][ply].round(3).tolist(),
            rows=rows,
            **more,
        )


def prediction_page(
    model: ForecastModel,
    parts: Sequence[Forecast],
    tables: Mapping[str, pd.DataFrame],
    asked: Mapping[str, int | None],
    cautions: list[str],
    is_drawn: bool,
) -> Page:
    games, count = tables["games"], len(tables["games"])
    shown = list(islice(_shown(model, parts), GAMES_SHOWN if is_drawn else GAMES_TOLD))
    viewed = [ViewedGame(game.title, steps := list(game.steps()), len(steps) - 1) for game in shown]
    findings = [_finding(*pair) for pair in zip(shown[:GAMES_TOLD], viewed, strict=False)]
    if count > GAMES_TOLD:
        findings.append(
            Finding(
                f"All {count:,} games are in the tables"
                + ("." if is_drawn else ": add --out to write them.")
            )
        )
    supposed = listed([f"{side} were {rating}" for side, rating in asked.items() if rating])
    subtitle = (
        f"{counted(count, 'game')}, {games['evals'].sum():,} with evals. Model: {model.name}."
    )
    first = f"The first {len(shown)} games. " if count > len(shown) else ""
    charts = list(map(_chart, shown[:GAMES_DRAWN]))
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
                Table(
                    "Turning points",
                    "Up to five moves of a game that shift White's expected score by ten points "
                    "or more.",
                    tables["turning_points"],
                    _TURN_COLUMNS,
                    "turning_points",
                ),
                Table(
                    "Skipped",
                    "",
                    tables["skipped"],
                    text_columns("source", "line", "reason"),
                    "skipped",
                    True,
                ),
            ],
        ),
    ]
    title = f"Who would win, if {supposed}?" if supposed else "Who will win?"
    return Page(title, subtitle, findings, cautions, sections)


def _shown(model: ForecastModel, parts: Sequence[Forecast]) -> Iterator[_Shown]:
    for part in parts:
        if part.given is None:
            return
        batch, games = part.given
        shifts = np.array([[0, 0], [WHAT_IF, 0], [0, WHAT_IF]], np.float32)
        variants = [model.run(games.changed(ratings=games.ratings + shift)) for shift in shifts]
        for number, about in enumerate(batch.slice(0, GAMES_SHOWN).to_pylist()):
            rows = slice(*games.games.offsets[number : number + 2])
            turns = part.turning_points[part.turning_points["game"] == about["game"]]
            white, black = map(int, games.ratings[number])
            yield _Shown(about, (white, black), [each[rows] for each in variants], turns)


def _turn_in_words(turn: Any) -> str:
    before, after = turn.white_score_before, turn.white_score_after
    return f"White's expected score goes from {before:.0%} to {after:.0%}."


def _finding(game: _Shown, viewed: ViewedGame) -> Finding:
    white, draw, black = viewed.steps[-1].shares
    when = f"After {viewed.steps[-1].label}" if len(viewed.steps) > 1 else "At the start"
    now = f"{when}: White wins {white:.0%}, a draw {draw:.0%}, Black wins {black:.0%}."
    return Finding(game.title, [now, *(f"{s.label}: {s.text}" for s in viewed.steps if s.notable)])


def _chart(game: _Shown) -> Chart:
    def draw(axes: Axes) -> None:
        names, colours = zip(*BANDS, strict=True)
        chances = game.chances[0].repeat(1 if game.about["plies"] else 3, axis=0)  # Else no area.
        areas = axes.stackplot(np.arange(len(chances)) / 2, chances.T, colors=colours, lw=0)
        axes.plot(game.turns["ply"] / 2, game.turns["white_score_after"], "o", color=CONTRAST, ms=4)
        axes.set(xlim=(0, (len(chances) - 1) / 2), ylim=(0, 1), xlabel="Moves played")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        show_percent(axes.yaxis)
        legend_below(axes, dict(zip(names, areas, strict=True)))

    return Chart(
        f"Game {game.about['game']}",
        f"Game {game.about['game']}, {game.about['result']}",
        2.8,
        draw,
    )
