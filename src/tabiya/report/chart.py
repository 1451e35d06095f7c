"""A figure that is described now, and drawn only when someone asks for it."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from tabiya.report.fonts import add_fallback_fonts
from tabiya.report.style import INK, TITLE_POINTS, keep_text_literal, style_axes
from tabiya.runtime.words import shortened

WIDTH_INCHES = 4.6  # Narrow enough for a phone. A wide page sets several side by side.
PNG_DPI = 150
TITLE_LETTERS_PER_INCH = 8
TITLE_LINE_INCHES = 0.18

# Text stays text, for which the browser finds a font, and ids are the same in every run.
# Matplotlib has no way to say so but `rcParams`, which it reads while it writes the file.
_VECTOR_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "tabiya",
    "pdf.fonttype": 42,  # TrueType, since many journals refuse the default Type 3.
}
_drawing_lock = threading.RLock()


class ChartFigure(Figure):
    """A Matplotlib figure that a notebook shows without `pyplot`."""

    def _repr_png_(self) -> bytes:
        return image_of(self, "png")


@dataclass(frozen=True)
class Chart:
    """`draw` fills one pair of axes. `name` names its files, and is its text for screen readers.

    `caption` stands under it in a paper, in place of its gallery's.
    """

    name: str
    title: str
    height_inches: float
    draw: Callable[[Axes], None]
    width_inches: float = WIDTH_INCHES
    caption: str = ""

    def figure(self) -> Figure:
        """Draw a new figure, which belongs to the caller."""
        with _drawing():
            lines = self._title_lines()
            height = self.height_inches + TITLE_LINE_INCHES * (len(lines) - 1)
            figure = ChartFigure(figsize=(self.width_inches, height), dpi=PNG_DPI)
            figure.set_layout_engine(layout := ConstrainedLayoutEngine())
            style_axes(axes := figure.subplots())
            text = "\n".join(lines)
            title = axes.set_title(text, loc="left", color=INK, size=TITLE_POINTS, weight="bold")
            self.draw(axes)
            keep_text_literal(figure)
            add_fallback_fonts(figure)
            # Left to `savefig`, the layout would cost two more drawings of the figure.
            layout.execute(figure)
            figure.set_layout_engine(None)
            # Long labels push the axes to the right, and the title with them.
            title.set_x(min(0, (figure.bbox.x1 - title.get_window_extent().x1) / axes.bbox.width))
        return figure

    def _title_lines(self) -> list[str]:
        """A small figure, such as a board among others, has one line. Any other may take two."""
        letters = int(TITLE_LETTERS_PER_INCH * self.width_inches)
        first, *rest = textwrap.wrap(self.title, letters) or [""]
        if self.width_inches < WIDTH_INCHES / 2 or not rest:
            return [shortened(self.title, letters)]
        return [first, shortened(" ".join(rest), letters)]

    def render(self) -> dict[str, bytes]:
        """Return the figure's files, by their suffixes."""
        figure = self.figure()
        return {"png": image_of(figure, "png"), "svg": image_of(figure, "svg")}


def image_of(figure: Figure, kind: Literal["png", "svg", "pdf"]) -> bytes:
    file = io.BytesIO()
    with _drawing():
        if kind == "png":
            figure.savefig(file, format=kind)
        else:
            with _vector_settings():
                date = "Date" if kind == "svg" else "CreationDate"
                figure.savefig(file, format=kind, metadata={date: None})
    return file.getvalue()


@contextmanager
def _drawing() -> Iterator[None]:
    """Let one thread draw at a time, as Matplotlib's caches and Python's warnings are shared."""
    with _drawing_lock, warnings.catch_warnings():
        # `add_fallback_fonts` says this once, and not for each letter of each figure.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@contextmanager
def _vector_settings() -> Iterator[None]:
    """Borrow a few keys. `rc_context` would also undo what another thread has set meanwhile."""
    before = {key: matplotlib.rcParams[key] for key in _VECTOR_SETTINGS}
    matplotlib.rcParams.update(_VECTOR_SETTINGS)
    try:
        yield
    finally:
        matplotlib.rcParams.update(before)
