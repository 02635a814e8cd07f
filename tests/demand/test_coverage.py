import json

import pytest

import caremi
from caremi import CaremiError
from tests.releases.test_leaks import page_text

pytestmark = pytest.mark.slow

ASKED = [
    "宝宝七个月，能给他喝蜂蜜水吗",
    "我家娃拉肚子两天了，怕脱水，该怎么办？",
    "寶寶拉稀，會不會脫水",
    "张小雨的宝宝鼻子里塞了豆子怎么办",
    "我家宝宝一直拉肚子，是不是要喝补液盐",
    "我爷爷的股票亏了怎么办",
    "孩子12岁了拉肚子怎么办",
    "宝宝七个月，能给他喝蜂蜜水吗",
]


def cover(workspace, questions=ASKED):
    (path := workspace.parent / "asked.txt").write_text("\n".join(questions), "utf-8")
    return caremi.coverage(path, workspace)


def fact_on(workspace, word):
    (fact_id,) = {row["fact_id"] for row in caremi.candidates(workspace, only={"search": word})}
    return fact_id


def test_each_question_gets_its_facts_and_its_need(clinic):
    found, honey, fluids = cover(clinic), fact_on(clinic, "蜂蜜"), fact_on(clinic, "补液盐")
    assert [row["fact_ids"] for row in found["questions"]] == [
        [honey],
        [fluids],
        [fluids],
        [],
        [fluids],
        [],
        [],
        [honey],
    ]
    assert found["counts"] == {"covered": 5, "not_covered": 1, "out_of_scope": 2, "unreadable": 0}
    assert found["share_covered"] == 5 / 6
    assert sum(need["questions"] for need in found["needs"]) == 6
    assert (found["needs"][0]["who"], found["needs"][0]["covered"]) == ("child", found["needs"][0]["questions"])


def test_a_match_does_not_depend_on_the_other_questions(clinic):
    assert cover(clinic, ASKED[1:2])["questions"][0]["fact_ids"] == cover(clinic)["questions"][1]["fact_ids"]


def test_a_rejected_fact_covers_nothing(clinic):
    from benchmarks.verdicts import store_verdicts
    from caremi.schemas.review import Verdict

    store_verdicts(clinic, lambda fact, _: Verdict(decision="reject", reason="outdated"))
    caremi.refresh(clinic)
    assert cover(clinic)["counts"]["covered"] == 0


def test_the_terminal_shows_examples_and_json_every_row(clinic, run):
    (path := clinic / "asked.jsonl").write_text("\n".join(json.dumps({"query": q}) for q in [*ASKED, None]))
    printed = run("coverage", path, "-w", clinic).stdout
    assert "83%" in printed
    assert "row 9: no_question" in printed
    assert ASKED[3] in printed.partition("Largest gaps")[2]
    rows = json.loads(run("coverage", path, "-w", clinic, "--json").stdout)["questions"]
    assert [row["row"] for row in rows] == list(range(1, 10))


def test_questions_reach_only_the_private_report(clinic, tmp_path):
    cover(clinic, [*ASKED, *["我家宝宝叫欧阳娜娜，怎么办"] * 5, *["宝宝拉肚子"] * 5])
    caremi.release(clinic, out=tmp_path / "v1", unreviewed=True, only={"asked": True})
    shared = page_text(caremi.report(clinic))
    assert '<span lang="zh">腹泻</span>' in shared
    files = [*(tmp_path / "v1").rglob("*.*"), clinic / "ledger.duckdb"]
    shared += "".join(path.read_bytes().decode(errors="ignore") for path in files)
    assert [text for text in (*ASKED, "张小雨", "欧阳", "娜娜") if text in shared] == []
    assert "欧阳娜娜" in page_text(caremi.report(clinic, private=True))
    assert ".caremi/" in (clinic / ".gitignore").read_text()


def test_the_report_and_a_choice_by_demand_say_when_the_facts_have_changed(clinic, caplog):
    cover(clinic)
    caremi.candidates(clinic, only={"asked": True})
    assert "have changed since" not in caplog.text
    assert "have changed since" not in caremi.report(clinic).read_text()
    with (clinic / "claims.csv").open("a", encoding="utf-8") as claims:
        claims.write("宝宝发烧时{不能|可以}捂汗,会让体温更高。,捂汗,0-6y,high,illness\n")
    caremi.refresh(clinic)
    assert "have changed since" in caremi.report(clinic).read_text()
    caremi.candidates(clinic, only={"asked": True})
    assert "have changed since" in caplog.text


def test_demand_chooses_facts(clinic):
    with pytest.raises(CaremiError, match="caremi coverage FILE"):
        caremi.candidates(clinic, only={"asked": True})
    cover(clinic)
    assert {row["subtopic"] for row in caremi.candidates(clinic, only={"asked": True})} == {"feeding", "illness"}


def test_a_model_chooses_among_the_nearest_facts(clinic, model_server):
    def reply(call):
        return (
            '{"facts": []}'
            if "蜂蜜水" in call.prompt
            else '{"facts": [99]}'
            if "拉稀" in call.prompt
            else '{"facts": [1]}'
        )

    with (clinic / "caremi.toml").open("a", encoding="utf-8") as settings:
        settings.write(f'\n[models.reader]\nbase_url = "{model_server(reply).url}"\nmodel = "scripted"\n')
    (path := clinic.parent / "asked.txt").write_text("\n".join([ASKED[0], ASKED[1], "宝宝拉稀，会不会脱水"]), "utf-8")
    found, fluids = caremi.coverage(path, clinic, model="reader"), fact_on(clinic, "补液盐")
    assert ([row["fact_ids"] for row in found["questions"]], found["unanswered"]) == ([[], [fluids], [fluids]], 1)
