import shutil

import pytest
from playwright.sync_api import sync_playwright

from nlpfcis.report.contents import Contents
from nlpfcis.report.page import render


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("The report's browser tests need Chromium on PATH, as from `apt install chromium`.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)


@pytest.fixture
def visit(tab, tmp_path):
    """Opens HTML as a file. Any error, breach of the page's policy or request for more fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(html):
        (path := tmp_path / "page.html").write_text(html, "utf-8")
        tab.goto(path.as_uri())
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def report(visit):
    return lambda records, title="Test", **options: visit(render(Contents(records, **options), title))
