"""What earlier versions stored must open whole. The archives are never made again."""

import json
import shutil
from pathlib import Path

import pytest

import caremi
from caremi.inputs.release_folders import read_release
from tests.stored.make import stored_state


def endings(stage):
    """0.2.0 counted what waits for a stage among its drops."""
    waiting = stage.get("waiting", {})
    whole = {"in": stage["in"] + sum(waiting.values()), "dropped": stage["dropped"] | waiting, "waiting": None}
    return stage | whole


@pytest.mark.parametrize("version", ["0.2.0", "0.3.0", "0.4.0"])
def test_a_stored_workspace_opens_whole(version, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"{version}.tar.xz"), tmp_path)
    then, now = json.loads((tmp_path / "state.json").read_text("utf-8")), stored_state(tmp_path)
    assert (list(map(endings, now["funnel"])), now["facts"]) == (list(map(endings, then["funnel"])), then["facts"])
    released = {row["id"] for row in read_release(tmp_path / "release")}
    assert {id_ for id_, _, status in now["candidates"] if status == "accepted"} >= released
    assert [row for row in now["candidates"] if row[2] != "accepted"] == [
        row for row in then["candidates"] if row[2] != "accepted"
    ]
    assert "made-up" in caremi.report(tmp_path).read_text("utf-8")
    caremi.release(tmp_path, out=tmp_path / "again")
    old, new = ([(row["id"], row["answer"]) for row in read_release(tmp_path / name)] for name in ("release", "again"))
    assert old == new != []
