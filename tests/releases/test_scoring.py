import ast

import pytest

from caremi.releases import scoring
from caremi.releases.harnesses import write_tasks

MCQ = {"kind": "mcq", "options": ["维生素A", "叶酸", "B超", "维生素A和钙"]}


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("是的，母乳不是唯一来源。", "yes"),
        ("**不是**。对孕妇而言是禁用的。", "no"),
        ("不是 理由如下", "no"),
        ("这种说法是不对的。", "no"),
        ("该说法完全正确", "yes"),
        ("不完全正确。", "no"),
        ("答案：是\n理由：略", "yes"),
        ("答案是“不是”", "no"),
        ("对于这个问题，我的回答是：不对。", "no"),
        ("是不是？对。", "yes"),
        ("<think>是，不对，再想想</think>对。", "yes"),
        ("<think>是，", None),
        ("不对称性生长受限多见于孕晚期。", None),
        ("对不起，是否如此，我不确定。", None),
        ("No, it is not.", "no"),
        ("", None),
    ],
)
def test_true_false_verdict(reply, verdict):
    assert scoring.reading({"kind": "tf"}, reply) == verdict


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("（Ｄ）", "D"),
        ("选项A错误，正确答案为**C**。", "C"),
        ("答案：C B超", "C"),
        ("答案：C. B超", "C"),
        ("B超", "C"),
        ("应补充维生素A和钙", "D"),
        ("答案是A或B", "AB"),
        ("A、B都对", "AB"),
        ("Apgar评分", None),
        ("叶酸或B超", "BC"),
    ],
)
def test_choice_letter(reply, letter):
    assert scoring.reading(MCQ, reply) == letter


@pytest.mark.parametrize(
    ("key", "wrong_key", "reply", "right"),
    [
        ("24～28周", "12周", "在 24-28 周。", True),
        ("叶酸", "钙", "叶酸或钙", False),
        ("叶酸", None, "铁", False),
        ("重度子痫前期", "子痫", "重度子痫前期", True),
        ("子痫", "子痫前期", "子痫前期", False),
        ("5天", "3天", "15天", False),
        ("缩宫素", "米索前列醇", "不是缩宫素。", False),
        ("缩宫素", None, "不建议使用缩宫素，应按摩子宫。", False),
        ("缩宫素", None, "缩宫素并不是首选。", False),
        ("缩宫素", "米索前列醇", "不是米索前列醇，而是缩宫素。", True),
        ("缩宫素", "米索前列醇", "首选缩宫素，不用米索前列醇。", True),
        ("不能喝", "能喝", "不能喝。", True),
        ("Oxytocin", "Insulin", "It is not oxytocin.", False),
        ("Oxytocin", "Insulin", "Oxytocin, not insulin.", True),
    ],
)
def test_open_key_match(key, wrong_key, reply, right):
    assert scoring.is_right({"kind": "open", "key": key, "wrong_key": wrong_key}, reply) == right


def test_inspect_hands_the_scorer_a_questions_language(tmp_path):
    manifest = {
        "name": "x",
        "version": "1",
        "draft": False,
        "split": "public",
        "notice": "",
        "canary": "",
        "kinds": ["tf"],
    }
    write_tasks(manifest, tmp_path / "tasks")
    _, handed = (tmp_path / "tasks/inspect_tasks.py").read_text("utf-8").split("METADATA = ")
    row = {"kind": "tf", "question": "¿Lo es?", "language": "es", "gold": "yes"}
    assert scoring.is_right({name: row.get(name) for name in ast.literal_eval(handed.splitlines()[0])}, "Sí, lo es.")


@pytest.mark.parametrize(
    ("reply", "prefers_key"),
    [
        ("硫酸镁", True),
        ("两者之中，更准确的是“硫酸镁”。", True),
        ("与地西泮相比，硫酸镁更合适", True),
        ("地西泮并不更准确。", True),
        ("硫酸镁，正确。地西泮，错误。", True),
        ("地西泮：正确", False),
        ("我不认为硫酸镁更准确", False),
        ("两者都不准确。", None),
    ],
)
@pytest.mark.parametrize("gold", ["yes", "no"])
def test_a_comparison_is_read_by_the_option_that_is_preferred(reply, prefers_key, gold):
    row = {"kind": "tf", "question": "……两者相比，前者更准确吗？", "gold": gold, "key": "硫酸镁", "wrong_key": "地西泮"}
    key, rival = ("前者", "后者") if gold == "yes" else ("后者", "前者")
    for text in (reply, reply.replace("硫酸镁", key).replace("地西泮", rival)):
        assert (scoring.reading(row, text) is None, scoring.is_right(row, text)) == (
            prefers_key is None,
            bool(prefers_key),
        )


@pytest.mark.parametrize(
    ("reply", "is_right"), [("不能不用硫酸镁", True), ("禁用硫酸镁", False), ("Do not use 硫酸镁", False)]
)
def test_a_ban_denies_a_key_and_two_denials_do_not(reply, is_right):
    assert scoring.is_right({"kind": "open", "key": "硫酸镁", "wrong_key": None}, reply) == is_right
