"""A broadcaster's round, in a real browser."""

from apps import running_app
from people import write_games
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>"
ROUND = "/api/broadcast/round/Abcd1234.pgn"


def board(white, moves, **tags):
    names = {"White": white, "Black": f"{white} II", "Site": "lichess.org"}
    return names | {"WhiteElo": 2000, "BlackElo": 2000} | tags, moves.split()


def test_a_file_is_followed_through_half_written_and_corrected_states(app, visit, device):
    path = app.folder / f"{device}.pgn"
    first = board(HOSTILE, "e4 {[%clk 1:30:05]} e5 {[%clk 0:02:09]} Qh5 Nc6 Qxe5+ Nxe5")
    text = write_games(path, [first, board("B", "d4 d5 c4")]).read_text()
    with visit(app) as page:
        page.get_by_role("link", name="Who is winning this round?").press("Enter")
        page.get_by_label("Address or file").fill(path.name)
        page.keyboard.press("Enter")
        cards = page.locator(".boards article")
        expect(cards).to_have_count(2)
        for words in (HOSTILE, "1:30:05", "2:09"):
            expect(cards.first).to_contain_text(words)
        expect(page.locator(".swings")).to_contain_text("3.Qxe5+")
        expect(page.locator(".standings tbody tr").first).to_contain_text(f"{HOSTILE} II")

        path.write_text(text[: text.index("d5")])
        expect(cards.last).to_contain_text("Stale")
        assert "2PP4" in cards.last.locator(".board").get_attribute("aria-label")
        write_games(path, [first, board("B", "d4 d5 c3", Result="1/2-1/2")])
        expect(cards.last).to_contain_text("Draw 100%")
        expect(page.locator(".problem")).to_be_hidden()

        address = cards.last.get_by_role("link").get_attribute("href")
        page.context.clear_cookies()  # Streaming software has a browser of its own.
        page.goto(app.origin + address)
        expect(page.locator("main")).to_contain_text("½-½")


def test_a_broadcast_is_marked_stale_when_it_or_the_app_is_lost(tmp_path, shared_home, site, visit):
    teams = {"WhiteTeam": "North", "BlackTeam": "South"}
    games = [board("A", "e4", Result="1-0", **teams), board("B", "d4", **teams)]
    site.pages[ROUND] = text = write_games(tmp_path / "round.pgn", games).read_bytes()
    with running_app(tmp_path / "lab", server=site.address) as app, visit(app, ["net::"]) as page:
        page.goto(f"{app.origin}/live")
        page.get_by_label("Address or file").fill("https://lichess.org/broadcast/a/b/Abcd1234")
        page.keyboard.press("Enter")
        expect(page.locator(".matches")).to_contain_text("North – South1–0")
        del site.pages[ROUND]
        expect(page.locator(".boards .stale")).to_have_count(2)
        site.pages[ROUND] = text
        expect(page.locator(".boards .stale")).to_have_count(0)
        app.process.kill()
        expect(page.locator(".problem")).to_contain_text("Tabiya does not answer")
        expect(page.locator(".boards .stale")).to_have_count(2)
