"""What results say about who wrote and who accepted their questions."""

import pytest

import caremi
from benchmarks.verdicts import store_verdicts
from caremi.schemas.families import FAMILIES, STARTER

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("domain", "expected"), [("invalid", {"Model-written", "Scripted"}), ("org", set())], ids=["script", "experts"]
)
def test_only_experts_lift_the_notice_on_a_models_claims(tmp_path, monkeypatch, domain, expected):
    (claims := tmp_path / "claims.jsonl").write_bytes(min(STARTER.glob("*.jsonl")).read_bytes().splitlines()[0])
    monkeypatch.setitem(FAMILIES["claims"].bundled, "starter", claims)
    caremi.init(tmp_path, starter=True)
    caremi.build(tmp_path)
    store_verdicts(tmp_path, accounts=(f"li@example.{domain}", f"wang@example.{domain}"))
    caremi.release(tmp_path, out=tmp_path / "v1")
    for benchmark in (None, "release:v1"):
        notices = caremi.evaluate(tmp_path, model=lambda _: "是的。", benchmark=benchmark)["notices"]
        assert {notice.partition(":")[0] for notice in notices} & {
            "Model-written",
            "Scripted",
            "Unreviewed",
        } == expected
