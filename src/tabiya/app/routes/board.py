"""The board."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

import tabiya
from tabiya.app.lab import TheLab
from tabiya.app.pages import page
from tabiya.explore.game_tree import GameTree, library_tree, without_pieces
from tabiya.explore.pasted import read_tree
from tabiya.games.pools import RatingPool
from tabiya.games.ratings import USUAL_RATING
from tabiya.games.time_controls import given_time_control

MAX_DEPTH = 20
MAX_CLOCK_S = 10_000_000

Seconds = Annotated[float, Field(ge=0, le=MAX_CLOCK_S)]

router = APIRouter()


class Position(BaseModel, extra="forbid"):
    fen: str
    moves: list[str]
    clocks_s: list[Seconds | None] = []
    white_clock_s: Seconds | None = None
    black_clock_s: Seconds | None = None
    white_elo: int = USUAL_RATING
    black_elo: int = USUAL_RATING
    pool: str = RatingPool.LICHESS
    time_control: str | None = None
    depth: int | None = Field(None, le=MAX_DEPTH)
    seed: int = Field(0, ge=0, lt=2**32)


class Pasted(BaseModel):
    text: str


class Odds(BaseModel):
    fen: str
    squares: str


class LibraryGame(BaseModel):
    path: str
    game: int = Field(ge=1, lt=2**62)


@router.get("/board")
def board_page(lab: TheLab) -> Response:
    return page("board", has_engine=bool(lab.setup.engines))


@router.post("/api/board/position")
def explore(lab: TheLab, position: Position) -> dict[str, Any]:
    explored = lab.explorer().explore(**position.model_dump(exclude={"seed"}))
    control = given_time_control(position.time_control)
    return explored.to_dict() | {
        "drawn_move": explored.draw_move(position.seed),
        "time_control_tag": str(control or "?"),
    }


@router.post("/api/board/pasted")
def read_pasted(pasted: Pasted) -> dict[str, Any]:
    return _as_json(read_tree(pasted.text))


@router.post("/api/board/odds")
def give_odds(odds: Odds) -> dict[str, Any]:
    return _as_json(without_pieces(odds.fen, odds.squares))


@router.post("/api/board/game")
def read_game(lab: TheLab, chosen: LibraryGame) -> dict[str, Any]:
    library = tabiya.Library.open(lab.folder.wholly_inside(chosen.path))
    return _as_json(library_tree(library, chosen.game))


def _as_json(tree: GameTree) -> dict[str, Any]:
    return vars(tree) | {"nodes": [node._asdict() for node in tree.nodes]}
