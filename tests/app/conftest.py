from contextlib import contextmanager

import pytest
from apps import running_app
from playwright.sync_api import expect
from sites import stand_in

PATIENCE_MS = 240_000  # The first use compiles, and the tests share the cores.
# Until its styles have loaded, a page is not shown, and its tables have any width.
NOTE_WIDTH = """addEventListener("load", () =>
    setInterval(() => note([document.documentElement.scrollWidth, document.URL]), 99))"""
WIDTHS = {"desktop": 1200, "phone": 380}

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def site():
    with stand_in({}) as site:
        yield site


@pytest.fixture(scope="module")
def app(tmp_path_factory, shared_home, site):
    with running_app(tmp_path_factory.mktemp("lab") / "folder", server=site.address) as app:
        yield app


@pytest.fixture(params=WIDTHS)
def device(request):
    return request.param


@pytest.fixture
def visit(browser, device):
    """Open the app. No page may complain, ask another host, or be wider than the screen."""

    @contextmanager
    def opened(app, expected_complaints=()):
        context = browser.new_context(
            viewport={"width": WIDTHS[device], "height": 800},
            has_touch=device == "phone",
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.set_default_timeout(PATIENCE_MS)
        complaints, requests, widths = [], [], []
        context.on("console", lambda message: complaints.append(message.text))
        context.on("weberror", lambda error: complaints.append(str(error.error)))
        context.on("dialog", lambda dialog: complaints.append(dialog.message))
        context.on("request", lambda request: requests.append(request.url))
        context.expose_function("note", widths.append)
        context.add_init_script(NOTE_WIDTH)
        (page := context.new_page()).goto(app.address)
        try:
            yield page
            page.wait_for_timeout(200)
        finally:
            context.close()
        assert [c for c in complaints if not any(e in c for e in expected_complaints)] == []
        assert [url for url in requests if not url.startswith((app.origin, "data:"))] == []
        assert max(widths)[0] <= WIDTHS[device], max(widths)

    return opened
