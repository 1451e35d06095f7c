import pytest
from people import write_games

from tabiya import forecast_games

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.mark.usefixtures("no_figures")
def test_the_board_steps_by_keyboard_and_is_tied_to_its_chart(browser, tmp_path):
    games = [({"White": HOSTILE}, ["e4 e5 Qh5 Nc6 Qxe5+ Nxe5 d4"]), ({"White": "B"}, ["d4"])]
    answer = forecast_games(write_games(tmp_path / "games.pgn", games), tmp_path)
    page, complaints = browser.new_page(viewport={"width": 380, "height": 800}), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.goto(answer.path.as_uri())

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.inner_text(".now").partition(":")[0]

    assert [after(), after("Home"), after("ArrowLeft"), after("ArrowRight", "ArrowRight")] == [
        "4.d4",
        "Start",
        "Start",
        "1…e5",
    ]
    assert page.get_attribute(".board", "aria-label").endswith(
        "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR"
    )
    assert page.locator(".board use").count() == 32
    assert f"{answer.to_frame()['p_white'][2]:.1%}" in page.inner_text(".viewer tbody tr")
    assert after("n") == "3.Qxe5+"
    page.click(".chart", position={"x": 2, "y": 50})
    assert after() == "Start"
    assert HOSTILE in page.inner_text("select")
    page.select_option("select", index=1)
    assert after() == "1.d4"
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert not complaints
