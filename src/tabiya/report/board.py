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
from tabiya.report.style import INK

SIDE_INCHES = 2.1
_SQUARES = ListedColormap(["#a9bdd2", "#eef2f6"])


def board_chart(name: str, title: str, fen: str) -> Chart:
    return Chart(name, title, SIDE_INCHES + 0.2, partial(_draw, chess.Board(fen)), SIDE_INCHES)


def _draw(board: chess.Board, axes: Axes) -> None:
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
    axes.set(aspect="equal", xticks=[], yticks=[], frame_on=False)
