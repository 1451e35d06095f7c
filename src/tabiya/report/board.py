"""A chessboard as a figure."""

from functools import cache, partial

import chess
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from tabiya.report.chart import Chart
from tabiya.report.style import INK
from tabiya.report.viewer import PLAYED, SUGGESTED

SIDE_INCHES = 2.1
_SQUARES = ListedColormap(["#a9bdd2", "#eef2f6"])


def board_chart(
    name: str,
    title: str,
    fen: str,
    move: chess.Move | None = None,
    caption: str = "",
    *,
    suggested: chess.Move | None = None,
    flipped: bool = False,
    inches: float = SIDE_INCHES,
) -> Chart:
    """Draw a position, from Black's side if `flipped`, with an arrow for each move."""
    arrows = [(each, colour) for each, colour in ((move, PLAYED), (suggested, SUGGESTED)) if each]
    draw = partial(_draw, chess.Board(fen), arrows, caption, flipped)
    return Chart(name, title, inches + 0.2 + 0.2 * bool(caption), draw, inches)


def _draw(
    board: chess.Board,
    arrows: list[tuple[chess.Move, str]],
    caption: str,
    flipped: bool,
    axes: Axes,
) -> None:
    def place(square: int) -> tuple[int, int]:
        rank, file = divmod(63 - square if flipped else square, 8)
        return file, rank

    edges = np.arange(9) - 0.5
    axes.pcolormesh(edges, edges, np.add.outer(range(8), range(8)) % 2, cmap=_SQUARES)
    shapes = [
        _glyph(piece.unicode_symbol()).transformed(Affine2D().translate(*place(square)))
        for square, piece in board.piece_map().items()
    ]
    outlines = [outline for shape in shapes for outline in shape.to_polygons()]
    axes.add_collection(PolyCollection(outlines, color="white", lw=0), autolim=False)
    axes.add_collection(PathCollection(shapes, color=INK, lw=0), autolim=False)
    for move, colour in arrows:
        arrow = {"arrowstyle": "-|>", "color": colour, "lw": 2.5}
        axes.annotate("", place(move.to_square), place(move.from_square), arrowprops=arrow)
    axes.set(xlabel=caption, aspect="equal", xticks=[], yticks=[], frame_on=False)
    if axes.figure.bbox.width / axes.figure.dpi > SIDE_INCHES + 1:  # It has room for coordinates.
        axes.set_xticks(range(8), chess.FILE_NAMES[:: -1 if flipped else 1])
        axes.set_yticks(range(8), chess.RANK_NAMES[:: -1 if flipped else 1])
        axes.tick_params(length=0)


@cache
def _glyph(symbol: str) -> Path:
    """Centre an outline from Matplotlib's own font, so that no viewer needs one with pieces."""
    glyph = TextPath((0, 0), symbol, size=1.1)
    return glyph.transformed(Affine2D().translate(*-glyph.get_extents().get_points().mean(axis=0)))
