import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import cloudpickle
import pytest
from distributed import Client

import caremi
from caremi.flows.engine import NO_TELEMETRY, prefect_session
from caremi.flows.fingerprints import Fingerprints
from caremi.inputs.workspace import Workspace
from caremi.schemas.errors import CaremiError

pytestmark = pytest.mark.slow

STEP = "Exam statements, evidence and questions"
# Notes each shard that a worker starts and ends, and stalls it in its search while a file called `hold` exists.
WATCH = """
import os, pathlib, time
from caremi.evidence.library import Library

folder, search = pathlib.Path(os.environ["DASK_TEMPORARY_DIRECTORY"]), Library.traced

def note(word):
    with (folder / "shards").open("a") as file:
        print(word, file=file)

def watched(self, facts):
    note("started")
    while (folder / "hold").exists():
        time.sleep(0.05)
    found = search(self, facts)
    note("ended")
    return found

def dask_setup(worker):
    Library.traced = watched
"""


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


@contextmanager
def dask(folder, *arguments, **environment):
    quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *map(str, arguments), *quiet],
            env=os.environ | NO_TELEMETRY | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | environment,
            stderr=log,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def scheduler_process(tmp_path):
    with dask(tmp_path, "scheduler", "--port", 0, "--scheduler-file", tmp_path / "scheduler.json") as process:
        yield process


@pytest.fixture
def scheduler(scheduler_process, tmp_path):
    file = tmp_path / "scheduler.json"
    until(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


def worker(scheduler, folder, **environment):
    folder.mkdir()
    (folder / "shards").touch()
    (folder / "watch.py").write_text(WATCH)
    return dask(
        folder, "worker", scheduler, "--no-nanny", "--nthreads", 1, "--preload", folder / "watch.py", **environment
    )


def await_workers(scheduler, count):
    with Client(scheduler, set_as_default=False, timeout=60) as client:
        client.wait_for_workers(count, timeout=180)


def shards(folder):
    return (folder / "shards").read_text().split()


def name_scheduler(folder, address):
    with (folder / "caremi.toml").open("a", encoding="utf-8") as file:
        file.write(f'\n[cluster]\nscheduler = "{address}"\n')
    return folder


def output(folder):
    return caremi.funnel(folder), list(caremi.candidates(folder))


@pytest.mark.parametrize("workers_know_prefect", [False, True])
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(
    local, fresh, scheduler, tmp_path, monkeypatch, workers_know_prefect
):
    with prefect_session(Workspace.open(fresh)):
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        api = PREFECT_API_URL.value()
    environment = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO"}
    if workers_know_prefect:
        environment["PREFECT_API_URL"] = api
    sent, submit = [], Client.submit

    def watched_submit(client, *call, **options):
        sent.append(cloudpickle.dumps((call, options)))
        return submit(client, *call, **options)

    monkeypatch.setattr(Client, "submit", watched_submit)
    doomed, survivor = tmp_path / "doomed", tmp_path / "survivor"
    name_scheduler(fresh, scheduler)
    with (
        ThreadPoolExecutor() as background,
        worker(scheduler, doomed, **environment) as process,
        worker(scheduler, survivor, **environment),
    ):
        (doomed / "hold").touch()
        (survivor / "hold").touch()
        await_workers(scheduler, 2)

        def kill_when_both_are_at_work():
            try:
                until(lambda: shards(doomed) and shards(survivor))
            finally:
                process.kill()
                (survivor / "hold").unlink()

        killing = background.submit(kill_when_both_are_at_work)
        with temporary_settings({PREFECT_API_AUTH_STRING: "admin:not-for-workers"}):
            caremi.build(fresh)
        killing.result()

    assert (process.returncode, shards(doomed)) == (-9, ["started"])
    assert shards(survivor) == ["started", "ended"] * 4
    assert output(fresh) == local
    assert {b"not-for-workers" in message for message in sent} == {False}
    assert len(local[1]) > 1300
    assert list(survivor.rglob("passages.arrow"))
    assert (f"Task run '{STEP}" in (survivor / "log").read_text()) == workers_know_prefect


@pytest.mark.parametrize(("lost", "cause"), [("worker", "has no workers"), ("scheduler", "was lost")])
def test_a_run_that_loses_its_cluster_ends(fresh, scheduler, scheduler_process, tmp_path, monkeypatch, lost, cause):
    with prefect_session(Workspace.open(fresh)):
        monkeypatch.setattr("caremi.flows.dask_cluster.TO_REJOIN", 0)
    only = tmp_path / "worker"
    with ThreadPoolExecutor() as background, worker(scheduler, only) as process:
        (only / "hold").touch()
        await_workers(scheduler, 1)
        victim = process if lost == "worker" else scheduler_process
        background.submit(lambda: until(lambda: shards(only)) and victim.kill())
        with pytest.raises(CaremiError, match=cause):
            caremi.refresh(name_scheduler(fresh, scheduler))


def test_ctrl_c_takes_its_shards_off_the_cluster(fresh, scheduler, tmp_path, start, leftovers):
    only = tmp_path / "worker"
    with worker(scheduler, only), Client(scheduler, set_as_default=False) as client:
        (only / "hold").touch()
        client.wait_for_workers(1, timeout=180)
        process = start("build", name_scheduler(fresh, scheduler))
        until(lambda: shards(only))
        process.send_signal(signal.SIGINT)
        printed = process.communicate(timeout=60)[0]
        assert (process.returncode, "Traceback" in printed, leftovers(process.pid)) == (130, False, [])
        until(lambda: not any(client.processing().values()))


def test_unfit_clusters_are_refused(fresh, scheduler, tmp_path, monkeypatch):
    with prefect_session(Workspace.open(fresh)):
        from caremi.flows import dask_cluster, dask_worker
    monkeypatch.setattr(dask_cluster, "TO_JOIN", 0)
    name_scheduler(fresh, scheduler)
    with pytest.raises(CaremiError, match="has no workers"):
        caremi.build(fresh)

    metadata = tmp_path / "site" / "caremi-0.0.1.dist-info" / "METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Name: caremi\nVersion: 0.0.1\n")
    with worker(scheduler, tmp_path / "worker", PYTHONPATH=str(tmp_path / "site")):
        await_workers(scheduler, 1)
        with pytest.raises(CaremiError, match=r"has caremi 0\.0\.1"):
            caremi.build(fresh)
        shutil.rmtree(metadata.parent)
        monkeypatch.setattr(dask_worker, "topic_fingerprint", lambda *_: "edited rules")
        with pytest.raises(CaremiError, match="has other rules"):
            caremi.build(fresh)
        monkeypatch.setattr(dask_worker, "SETTINGS_FILE", "not mounted")
        with pytest.raises(CaremiError, match="cannot read this file"):
            caremi.build(fresh)


def test_an_unreachable_scheduler_is_named(fresh, monkeypatch):
    with prefect_session(Workspace.open(fresh)):
        monkeypatch.setattr("caremi.flows.dask_cluster.TO_CONNECT", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        name_scheduler(fresh, f"127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(CaremiError, match="cannot be reached"):
            caremi.build(fresh)


def test_a_missing_extra_is_named(fresh, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    with pytest.raises(CaremiError, match=r"caremi\[dask\]"):
        caremi.build(name_scheduler(fresh, "tcp://127.0.0.1:8786"))


def test_the_scheduler_is_no_input_of_a_build(fresh):
    before = Fingerprints.of(Workspace.open(fresh))
    assert Fingerprints.of(Workspace.open(name_scheduler(fresh, "tcp://127.0.0.1:8786"))) == before
