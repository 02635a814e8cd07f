import sys

import httpx
import pytest

import caremi
from flows.engine import prefect_session
from inputs.workspace import Workspace
from schemas.errors import CaremiError


def test_a_call_that_prefect_fails_is_explained(built_sample):
    def refused():
        with prefect_session(Workspace.open(built_sample)):
            from prefect.client.orchestration import get_client

            with get_client(sync_client=True) as client:
                client.request("GET", "/no-such-route").raise_for_status()

    with pytest.raises(CaremiError, match="Prefect could not record the run") as caught:
        refused()
    assert isinstance(caught.value.__cause__, httpx.HTTPStatusError)


def test_the_working_folder_stays_off_the_import_path(built_sample):
    assert "." not in sys.path


def test_a_misspelt_topic_is_refused_before_prefect_starts(fresh, monkeypatch):
    settings = fresh / "caremi.toml"
    settings.write_text(settings.read_text("utf-8").replace('"maternity"', '"materinty"'), "utf-8")
    monkeypatch.setattr("flows.engine.prefect_session", None)
    with pytest.raises(CaremiError, match="materinty"):
        caremi.build(fresh)
