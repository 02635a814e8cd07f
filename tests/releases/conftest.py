import pytest

import caremi
from benchmarks.verdicts import store_verdicts


@pytest.fixture(scope="session")
def judge():
    return store_verdicts


@pytest.fixture
def reviewed(workspace, judge):
    """The sample, with every fact accepted by scripts."""
    judge(workspace)
    return workspace


@pytest.fixture
def open_report(browser):
    """Gives the page, and a list that gathers its errors and its requests to the network."""

    def opened(folder):
        page, troubles = browser.new_page(), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda asked: asked.url.startswith(("file:", "data:", "blob:")) or troubles.append(asked))
        page.goto(caremi.report(folder).as_uri())
        page.wait_for_selector("#list article")
        return page, troubles

    return opened
