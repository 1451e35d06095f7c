"""A chessboard as a figure."""

from functools import partial

import chess
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from tabiya.report.chart import Chart
from tabiya.report.style import CONTRAST, INK

SIDE_INCHES = 2.1
_SQUARES = ListedColormap(["#a9bdd2", "#eef2f6"])


def board_chart(
    name: str, title: str, fen: str, move: chess.Move | None = None, caption: str = ""
) -> Chart:
    """Draw a position from White's side, with an arrow for the `move`."""
    draw = partial(_draw, chess.Board(fen), move, caption)
    return Chart(name, title, SIDE_INCHES + 0.2 + 0.2 * bool(caption), draw, SIDE_INCHES)


def _draw(board: chess.Board, move: chess.Move | None, caption: str, axes: Axes) -> None:
    edges = np.arange(9) - 0.5
    axes.pcolormesh(edges, edges, np.add.outer(range(8), range(8)) % 2, cmap=_SQUARES)
    for square, piece in board.piece_map().items():
        # Outlines from Matplotlib's own font, so that no viewer needs one with chess pieces.
        glyph = TextPath((0, 0), piece.unicode_symbol(), size=1.1)
        (x, y), (rank, file) = glyph.get_extents().get_points().mean(axis=0), divmod(square, 8)
        shape = glyph.transformed(Affine2D().translate(file - x, rank - y))
        for outline in shape.to_polygons():
            axes.fill(*np.transpose(outline), color="white", lw=0)
        axes.add_patch(PathPatch(shape, color=INK, lw=0))
    if move:
        origin, target = (divmod(square, 8)[::-1] for square in (move.from_square, move.to_square))
        arrow = {"arrowstyle": "-|>", "color": CONTRAST, "lw": 2.5}
        axes.annotate("", target, origin, arrowprops=arrow)
    axes.set(xlabel=caption, aspect="equal", xticks=[], yticks=[], frame_on=False)
