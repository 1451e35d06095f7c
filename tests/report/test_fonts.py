import warnings

import pytest
from matplotlib import font_manager

from tabiya.report import fonts
from tabiya.report.chart import Chart

NAME = "丁立人 はぶ"


@pytest.fixture(autouse=True)
def _forget_fonts():
    yield
    fonts._family_with.cache_clear()
    fonts._mention_boxes_once.cache_clear()


def chart():
    return Chart(NAME, NAME, 2, lambda axes: axes.set_yticks([0], [NAME]))


def test_chinese_and_japanese_names_are_drawn_with_a_font_of_the_system(tmp_path, capsys):
    if not fonts._family_with(NAME[0]):
        pytest.skip("no Chinese font here")
    figure = chart().figure()
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each box that it draws.
        figure.savefig(tmp_path / "figure.png")
    assert "boxes" not in capsys.readouterr().err


def test_without_such_a_font_one_note_says_so(monkeypatch, capsys):
    fonts._family_with.cache_clear()
    fonts._mention_boxes_once.cache_clear()
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    chart().render()
    chart().render()
    assert capsys.readouterr().err.count("show boxes") == 1
