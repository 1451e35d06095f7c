"""The report in a real browser."""

import json

import pandas as pd
import pytest
from helpers import write_spec

import tabiya

NAMES = [
    "<script>alert(1)</script>",
    "=1+1",
    'a"b',
    "../x",
    "$\\x$",
    "_王翼 " + "long name " * 9 + "end",
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    starts = ", ".join(f'{{ name = {json.dumps(name)}, family = "../<b>" }}' for name in NAMES)
    conditions = '[{ name = "$y$", white = "a", black = "a" }, { name = "@m", match = ["a", "b"] }]'
    spec = write_spec(folder, starts=f"[{starts}]", conditions=conditions, top='title = "<i>T"')
    return tabiya.run_study(spec, folder / "out", games_per_cell=12)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_works_offline_and_fits_the_screen(report, browser, width):
    page, requests, errors = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(report.path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [report.path.as_uri()]
    assert errors == []
    assert page.locator("#answer .headline").bounding_box()["y"] < 400
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3

    table = page.locator("details", has_text="Likelihood-ratio tests").locator("table")
    assert not table.is_visible()
    page.get_by_text("Likelihood-ratio tests").click()
    assert table.is_visible()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    assert page.locator("b, i:not(.legend i)").count() == 0
    assert page.locator("script").count() == 2  # The board's data, and its own script.
    assert set(NAMES) <= set(page.locator("td").all_inner_texts())


def test_names_stay_text_in_files(report):
    folder = report.path.parent
    assert "'=1+1" in list(pd.read_csv(folder / "tables/cells.csv").start)
    assert '[Start "a\\"b"]' in (folder / "games.pgn").read_text(encoding="utf-8")
    assert {path.name for path in folder.parent.iterdir()} == {"out", "study.toml"}
    assert len(list(folder.glob("figures/*.png"))) == len(list(folder.glob("figures/*.svg"))) == 3
    assert "$\\x$" in (folder / "figures/scores-b.svg").read_text(encoding="utf-8")
