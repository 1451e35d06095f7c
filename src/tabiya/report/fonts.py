"""Fonts for the letters that Matplotlib's own lacks, as in Chinese and Japanese names."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from tabiya.runtime.progress import note


def add_fallback_fonts(figure: Figure) -> None:
    """Give each text the system's fonts that it needs, or say that there are none."""
    for text in figure.findobj(Text):
        own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
        letters = filter(str.isprintable, text.get_text())
        families = {_family_with(each) for each in letters if not own.get_char_index(ord(each))}
        if None in families:
            _mention_boxes_once()
        if any(families):
            text.set_fontweight("normal")  # Many such fonts have no bold, and Matplotlib warns.
        text.set_fontfamily([*text.get_fontfamily(), *sorted(filter(None, families))])


@cache
def _family_with(letter: str) -> str | None:
    # Matplotlib's own list of fonts is cached, and would miss one that was installed since.
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # It cannot draw some, such as fonts of bitmaps.
            if (font := font_manager.get_font(path)).get_char_index(ord(letter)):
                font_manager.fontManager.addfont(path)
                return str(font.family_name)
    return None


@cache
def _mention_boxes_once() -> None:
    note(
        "Note: some names have letters that no font here can draw, so PNG figures show boxes for "
        "them. Install a font that has them, such as Noto Sans CJK."
    )
