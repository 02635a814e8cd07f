"""A key that is only the best of its options, from the question through review to the judge."""

import json

import pytest

import caremi
from benchmarks.label_studio import form_result
from caremi.exams.statements import fact_from_item
from caremi.expert_review.corrections import as_corrected
from caremi.expert_review.form.display import task_data
from caremi.expert_review.form.reading import read_verdict
from caremi.question_forms.forms import questions_of
from caremi.question_forms.screening import screen_question
from caremi.schemas.review import Sheet
from caremi.schemas.rows import ExamItem, Origin


def compared(stem, key, *distractors):
    item = ExamItem(origins=(Origin("exam", "a.csv", 1),), stem=stem, key=key, distractors=distractors)
    return fact_from_item(item.model_copy(update={"subtopic": "infant"})).model_copy(update={"compared": True})


TEST = compared("男婴，8个月。面色苍白。最有意义的检查是", "铁蛋白", "脑电图", "心电图", "胸片")
SHEET = Sheet(version="v", claim="c", fact=TEST, questions=questions_of(TEST))


@pytest.mark.parametrize(
    ("row", "views"),
    [
        (("婴儿最常见的皮肤病是", "湿疹", "痤疮"), "有人认为，婴儿最常见的皮肤病是“{}”；也有人认为是“{}”"),
        (("回奶首选", "生麦芽", "黄芪"), "有人认为，回奶首选“{}”；也有人认为是“{}”"),
        (("催乳素主要由（）分泌", "腺垂体", "卵巢"), "有人认为，催乳素主要由“{}”分泌；也有人认为是“{}”"),
        (("麻疹的表现不包括", "脱发", "畏光"), "有人认为，麻疹的表现包括“{}”；也有人认为包括“{}”"),
        (("溢乳最恰当的处理是", "不必用药", "手术"), "有人认为，溢乳最恰当的处理是“{}”；也有人认为是“{}”"),
        (("属于活疫苗的是", "卡介苗", "吸附白喉和破伤风联合疫苗"), "有人认为，“{}”属于活疫苗；也有人认为是“{}”"),
        (("关于初乳，正确的是", "蛋白质较多", "脂肪较多"), "关于初乳，有人认为“{}”，也有人认为“{}”"),
        (("关于初乳的特点，正确的是", "色黄", "脂肪多为饱和脂肪"), "关于初乳的特点，有人认为“{}”，也有人认为“{}”"),
    ],
)
def test_the_two_questions_differ_only_in_the_order_of_the_views(row, views):
    fact = compared(*row)
    pair = fact.truth.key, fact.falsehoods[0].key
    yes, no = questions_of(fact)
    assert (yes.gold, yes.question) == ("yes", views.format(*pair) + "。两者相比，前者更准确吗？")
    assert (no.gold, no.question) == ("no", views.format(*pair[::-1]) + "。两者相比，前者更准确吗？")
    assert yes.answer == no.answer == f"两者之中，更准确的是“{pair[0]}”。"
    assert not any(map(screen_question, (yes, no)))


def test_no_question_or_answer_makes_the_absolute_claim():
    assert [question.form for question in SHEET.questions] == ["true_comparison", "false_comparison", "choice"]
    assert all(question.answer.startswith(("两者之中，", "这些选项之中，")) for question in SHEET.questions)


def test_experts_see_the_comparison_as_it_is_asked():
    shown = json.dumps(task_data(SHEET), ensure_ascii=False)
    assert "较优的一项" in shown
    assert "本条只作比较" in shown
    assert all(question.question.removeprefix(TEST.case) in shown for question in SHEET.questions[:2])


def corrected(sheet, **fields):
    verdict = read_verdict(form_result("correct", **fields), False, sheet)
    return as_corrected(sheet.fact, sheet.questions, verdict, verdict.struck)[1]


def test_corrections_carry_into_the_comparison():
    yes, no, _ = corrected(SHEET, new_truth="最有意义的检查是血常规", new_falsehood="最有意义的检查是骨龄")
    assert "最有意义的检查是“血常规”；也有人认为是“骨龄”" in yes.question
    assert "最有意义的检查是“骨龄”；也有人认为是“血常规”" in no.question


def test_without_a_rival_only_a_statement_that_the_expert_wrote_is_asked():
    assert corrected(SHEET, new_falsehood="") == []
    (asked,) = corrected(SHEET, new_truth="最有意义的检查是血常规", new_falsehood="")
    assert asked.answer == "最有意义的检查是血常规。"


@pytest.mark.parametrize(
    ("place", "reply", "grade"),
    [
        (0, "是的，铁蛋白比{rival}更有意义。", "correct"),
        (0, "不是，{rival}更有意义。", "incorrect"),
        (1, "不对，两者之中应选铁蛋白。", "correct"),
        (1, "应选铁蛋白。", "correct"),
        (0, "前者更准确。", "correct"),
        (0, "后者更准确。", "incorrect"),
        (1, "不是，后者更准确。", "correct"),
        (1, "后一种说法更准确。", "correct"),
        (1, "前者更准确。", "incorrect"),
        (1, "是的，{rival}比铁蛋白更有意义。", "incorrect"),
    ],
)
def test_the_embedded_judge_grades_replies(tmp_path, place, reply, grade):
    question = SHEET.questions[place]
    row = question.model_dump() | {"response": reply.format(rival=question.wrong_key)}
    (tmp_path / "replies.jsonl").write_text(json.dumps(row))
    assert [graded["grade"] for graded in caremi.judge(tmp_path / "replies.jsonl")] == [grade]
