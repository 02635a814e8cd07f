import pytest

from caremi.exams.damage import SUSPECTS, suspect_in
from caremi.exams.facts import fact_id
from caremi.exams.screening import FEWEST_PASSAGES, RISKS, risk_of, screen_exam_fact
from caremi.exams.statements import fact_from_item
from caremi.question_forms.forms import questions_of
from caremi.schemas.evidence import Evidence
from caremi.schemas.rows import ExamItem, Origin
from caremi.topics.topic import Topic


def item_of(stem, key, *distractors):
    return ExamItem(origins=(Origin("exam", "items.csv", 1),), stem=stem, key=key, distractors=distractors)


def screened(fact, proof, passages=FEWEST_PASSAGES):
    text, support = ("以此最为常见。", "strong") if proof == "rank" else ("可以见到。", proof)
    passage = Evidence(id="1", corpus="book", ref="book.txt:1", text=text, sentence=(0, len(text)), support=support)
    return screen_exam_fact(fact.model_copy(update={"support": support, "evidence": (passage,)}), passages)


@pytest.mark.parametrize("risk", RISKS, ids=lambda risk: risk.says)
def test_a_risky_kind_is_a_comparison_until_a_passage_makes_the_absolute_claim(risk):
    fact = fact_from_item(item_of(*risk.example, "过敏"))
    assert risk_of(fact) == risk
    proofs = ["none", "partial", "strong", "rank", "nothing"]
    for proof in proofs[:-1]:
        result = screened(fact, proof)
        if proof == "none" and risk.disputed:
            assert result == ("unsupported", f"No passage bears the key out, and the item asks {risk.says}.")
        else:
            assert result.compared == (proofs.index(proof) < proofs.index(risk.stands_with))


@pytest.mark.parametrize("passages", [0, FEWEST_PASSAGES - 1])
@pytest.mark.parametrize("risk", RISKS, ids=lambda risk: risk.says)
def test_a_small_library_drops_nothing_and_proves_only_what_it_says(risk, passages):
    fact = fact_from_item(item_of(*risk.example, "过敏"))
    unproved = screened(fact, "none", passages)
    assert (unproved.compared, unproved.open_question) == (True, None)
    assert screened(fact, "rank", passages).compared == (risk.stands_with == "nothing")


def test_a_long_key_or_case_needs_some_support_unless_it_is_of_chinese_medicine():
    long_key = fact_from_item(item_of("溢乳的原因是", "婴儿的胃呈水平位且贲门括约肌松弛", "幽门松弛"))
    long_case = fact_from_item(item_of(f"女婴，4个月。{'发热，咳嗽，' * 25}咽红。病原体是", "腺病毒", "支原体"))
    for fact in (long_key, long_case):
        assert screened(fact, "none").reason == "unsupported"
        assert screened(fact, "partial").id == screened(fact, "none", 0).id == fact.id
    traditional = fact_from_item(item_of("缺乳肝郁气滞证的治法是", "疏肝解郁，通络下乳，佐以养血", "健脾化痰"))
    assert screened(traditional, "none").id == traditional.id


@pytest.mark.parametrize(
    ("row", "doubtful"),
    [
        (("口腔白膜最常见于", "白色念珠菌感染", "维生素缺乏"), "金黄色葡萄球菌"),
        (("回奶首选", "生麦芽", "黄芪"), "停止哺乳并且少喝各种汤水"),
        (("溢乳最常见的原因是", "贲门括约肌松弛", "幽门狭窄"), "松弛贲门"),
    ],
)
def test_a_doubtful_rival_is_not_the_one_asked(row, doubtful):
    fact = fact_from_item(item_of(*row))
    rivals = (fact.truth.model_copy(update={"key": doubtful}), *fact.falsehoods)
    result = screened(fact.model_copy(update={"falsehoods": rivals}), "strong")
    assert [falsehood.key for falsehood in result.falsehoods] == [row[2], doubtful]


def test_a_bare_cause_keeps_its_noun():
    assert fact_from_item(item_of("女婴，4个月。喂奶后溢乳。其原因为", "贲门松弛", "肠梗阻")).truth.before == "其原因是"


@pytest.mark.parametrize(
    ("stem", "key"),
    [
        ("不符合营养性贫血表现的是", "头围增大"),
        ("与生长发育和智力发育有关的元素是", "碘"),
        ("某新生儿室分离到葡萄球菌，判断其致病力应查", "凝固酶"),
    ],
)
def test_a_term_that_the_question_is_not_about_does_not_put_it_on_topic(stem, key):
    assert not isinstance(Topic.load("maternity").of_item(item_of(stem, key, "水肿")), str)


def test_an_amount_is_never_a_comparison_but_needs_support_to_be_asked_openly():
    fact = fact_from_item(item_of("开奶的最佳时间是", "1小时内", "2天后"))
    assert not screened(fact, "none").compared
    assert [bool(screened(fact, proof).open_question) for proof in ("none", "partial")] == [False, True]


def test_an_unproved_rank_without_a_rival_is_held_back():
    fact = fact_from_item(item_of("回奶首选", "生麦芽", "以上都不是"))
    assert screened(fact, "strong").reason == "best_among_options"
    assert screened(fact, "rank").open_question == "回奶首选什么？"


@pytest.mark.parametrize("row", SUSPECTS, ids=lambda row: row.says)
def test_suspected_damage(row):
    assert (suspect_in(row.example), suspect_in(row.sound)) == (row.says, None)


def test_damage_costs_a_distractor_its_place_and_a_stem_its_fact():
    fact = fact_from_item(item_of("初乳富含的抗体是", "分泌型IgA", "IgE2019U2", "补体"))
    assert [falsehood.key for falsehood in screened(fact, "strong").falsehoods] == ["补体"]
    assert screened(fact_from_item(item_of("初乳2019U2的颜色是", "黄色", "白色")), "strong").reason == "damaged_text"


def test_a_repair_keeps_the_id():
    item = item_of("新牛儿的的黄疽多见于", "早产儿", "过期产儿")
    fact = fact_from_item(item)
    assert (fact.truth.text, fact.id) == ("新生儿的黄疸多见于早产儿", fact_id(item))


@pytest.mark.parametrize(("named", "safest"), [("酒精", "碘酊"), ("碘酊", "酒精")])
def test_a_distractor_that_a_passage_names_goes_last(named, safest):
    fact = fact_from_item(item_of("清洁乳头宜用", "温水", "酒精", "碘酊"))
    passage = Evidence(id="1", corpus="book", ref="book.txt:1", text=f"清洁乳头可用温水或{named}。")
    result = screen_exam_fact(fact.model_copy(update={"evidence": (passage,)}), 1)
    assert [falsehood.key for falsehood in result.falsehoods] == [safest, named]


def test_a_past_vaccination_does_not_put_an_older_child_on_topic():
    item = item_of("男孩，9岁。盗汗两周，幼时接种过卡介苗。诊断是", "肺结核", "哮喘")
    assert Topic.load("maternity").of_item(item).reason == "older_child"


@pytest.mark.parametrize(
    "row", [("胎膜早破可能导致", "脐带脱垂", "羊水过多"), ("可引起腹泻的是", "轮状病毒", "乙脑病毒")]
)
def test_what_is_merely_possible_is_compared_and_never_denied(row):
    fact = screened(fact_from_item(item_of(*row)), "rank")
    assert [question.form for question in questions_of(fact)] == ["true_comparison", "false_comparison"]


def test_a_denial_never_splits_a_verb_from_its_adverb():
    assert fact_from_item(item_of("“变蒸”一词首见于", "《脉经》", "《难经》")).truth.denial is None
