import shutil
from contextlib import ExitStack
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import settings
from playwright.sync_api import sync_playwright

import caremi
from benchmarks import label_studio as real_server
from benchmarks.scripted_model import scripted_model
from caremi.cli import cli
from caremi.flows.engine import prepare_prefect
from caremi.ledger.reviewed import reviewed_facts
from caremi.ledger.store import Ledger

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SLOW_FIXTURES = {"real_data", "label_studio", "stock_label_studio", "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def prefect_loaded():
    """Loading it closes all log handlers. Inside `run`, that of absl would take pytest's stream for a file to close."""
    prepare_prefect()
    import_module("prefect.main")


@pytest.fixture(scope="session")
def real_data():
    """Public data sets, read in place. They are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    """The bundled sample, built once. Tests that change it use `workspace`."""
    folder = tmp_path_factory.mktemp("样例 sample")
    caremi.init(folder, sample=True)
    caremi.build(folder)
    return folder


@pytest.fixture
def workspace(built_sample, tmp_path):
    return shutil.copytree(built_sample, tmp_path / "workspace")


@pytest.fixture
def run():
    """Run a command in this process; it must succeed unless `fails` is set."""

    def invoke(*arguments, fails=False):
        result = CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke


@pytest.fixture
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    """A real Label Studio, shared by all tests."""
    with real_server.running_label_studio(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture(scope="session")
def stock_label_studio(tmp_path_factory):
    """The same Label Studio with none of caremi's additions, as a team might already run it."""
    with real_server.running_label_studio(tmp_path_factory.mktemp("stock"), stock=True) as server:
        yield server


@pytest.fixture(scope="session")
def admin(label_studio):
    """A client with the administrator's token, for what an expert's account may not do."""
    with real_server.administrator(label_studio) as client:
        yield client


@pytest.fixture(scope="session")
def personal_token(admin):
    """The administrator's token of the newer kind. An account can have only one."""
    return admin.post("/api/token/").raise_for_status().json()["token"]


@pytest.fixture
def log_in(browser):
    """Follows an account's link on a laptop screen, and gives the page. Other sites are out of its reach."""

    def open_queue(account):
        page = browser.new_page(viewport={"width": 1366, "height": 660}, ignore_https_errors=True)
        page.route(lambda url: urlsplit(url).netloc != urlsplit(account["link"]).netloc, lambda route: route.abort())
        page.set_default_timeout(90_000)
        page.goto(account["link"])
        page.fill("[name=email]", account["email"])
        page.fill("[name=password]", account["password"])
        page.keyboard.press("Enter")
        return page

    return open_queue


@pytest.fixture(scope="session")
def sign_up(label_studio):
    """Gives the person with this address: `email`, `password` and a logged-in `client`."""
    return cache(partial(real_server.sign_up, label_studio))


@pytest.fixture
def reviewing(workspace, label_studio, sign_up, monkeypatch):
    """A built sample that uses the shared Label Studio, with projects of its own."""
    monkeypatch.setenv("LABEL_STUDIO_URL", label_studio.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", label_studio.token)
    with Ledger(workspace / "ledger.duckdb").writing() as db:
        db.execute("UPDATE workspace SET id = uuid()::TEXT")
    return Reviewing(workspace, *(sign_up(f"script-{name}@caremi.invalid") for name in "abc"))


class Reviewing:
    """Scripted reviewers `a` and `b`, and `c` for disputes. `admin` is a client with the administrator's token."""

    def __init__(self, folder, a, b, c):
        self.folder, self.a, self.b, self.c = folder, a, b, c
        self.admin = real_server.administrator(a.server)

    def push(self, limit=3):
        pushed = caremi.review_push(self.folder, limit=limit)
        self.projects = pushed["projects"]
        return pushed

    def pull(self):
        return caremi.review_pull(self.folder)["responses"]

    def tasks(self, queue="first"):
        return real_server.tasks_of(self.a, self.projects[queue])

    def next_for(self, person, queue="first"):
        """The task that this person is served, or None."""
        reply = person.client.get(f"/api/projects/{self.projects[queue]}/next/")
        return None if reply.status_code == 404 else reply.raise_for_status().json()

    def both(self, task, decision="accept", **fields):
        return [real_server.annotate(person, task["id"], decision, **fields) for person in (self.a, self.b)]

    def status(self, task):
        self.pull()
        return caremi.why(task["data"]["fact_id"], self.folder)["facts"][0]["status"]

    def accepted(self):
        with Ledger(self.folder / "ledger.duckdb").reading() as db:
            return [each.accepted for each in reviewed_facts(db) if each.status == "accepted"]


@pytest.fixture
def model_server():
    """Starts a scripted chat server for a function from a call to its reply."""
    with ExitStack() as servers:
        yield lambda script: servers.enter_context(scripted_model(script))
