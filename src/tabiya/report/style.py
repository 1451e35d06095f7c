"""The look of every figure. It is set on each artist, as Matplotlib's `rcParams` are the user's."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

INK, MUTED, FAINT = "#1c2530", "#7b8794", "#e2e6ea"
ACCENT, CONTRAST = "#1d5fa8", "#d0682a"
# Paul Tol's "muted" scheme, which colour-blind readers can tell apart, and black.
SERIES = (
    *("#332288", "#cc6677", "#117733", "#ddcc77", "#88ccee"),
    *("#882255", "#44aa99", "#999933", "#aa4499", "#000000"),
)
TEXT_POINTS, TITLE_POINTS, LEGEND_POINTS = 9.5, 10.5, 8.5


def style_axes(axes: Axes) -> None:
    """Prepare empty axes. What is drawn afterwards may overrule any of this."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_edgecolor(MUTED)
    axes.set_axisbelow(True)
    axes.tick_params(
        which="both", color=MUTED, labelcolor=INK, labelsize=TEXT_POINTS, grid_color=FAINT
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=INK, fontsize=TEXT_POINTS)


def keep_text_literal(figure: Figure) -> None:
    """Keep a name such as $x$ from being typeset as a formula."""
    for text in figure.findobj(Text):
        text.set(parse_math=False, usetex=False)
