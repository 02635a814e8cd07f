from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from caremi.evidence.library import Library
from caremi.knowledge_graphs.network import Network
from caremi.knowledge_graphs.statements import by_subject, facts_from_triples
from caremi.knowledge_graphs.templates import Templates
from caremi.question_forms.forms import questions_of
from caremi.schemas.rows import Origin, Triple
from caremi.schemas.settings import Retrieval
from caremi.schemas.steps import Rejection
from caremi.topics.topic import Topic


def test_only_the_head_need_be_on_topic_and_only_as_a_word(worded):
    topic = Topic.load("maternity")
    assert not isinstance(topic.of_name("产褥期乳腺炎"), Rejection)
    assert isinstance(topic.of_name("亚叶酸钙"), Rejection)
    assert worded("产褥期乳腺炎/临床表现/寒战").kept[0].truth.text == "产褥期乳腺炎可表现为寒战"


@pytest.mark.parametrize(
    ("line", "text", "denial"),
    [
        ("产后垂体坏死@疾病/同义词/席汉综合征", "产后垂体坏死又称席汉综合征", "产后垂体坏死不能称作席汉综合征"),
        ("乳腺炎/临床表现/发热", "乳腺炎可表现为发热", "乳腺炎不会表现为发热"),
        ("乳腺炎/并发症/乳房胀痛", "乳腺炎可表现为乳房胀痛", "乳腺炎不会表现为乳房胀痛"),
        ("乳腺炎/鉴别诊断/炎性乳癌", "乳腺炎需与炎性乳癌鉴别", "乳腺炎无需与炎性乳癌鉴别"),
        ("绒毛膜癌/转移部位/脑", "绒毛膜癌可转移至脑", "绒毛膜癌不会转移至脑"),
        ("产后出血/影像学检查/血常规", "用于评估产后出血的检查包括血常规", "用于评估产后出血的检查不包括血常规"),
        ("鹅口疮/病因/白念珠菌", "鹅口疮可由白念珠菌引起", "鹅口疮不会由白念珠菌引起"),
        ("产褥感染/药物治疗/口服甲硝唑治疗", "产褥感染的治疗中可使用甲硝唑", "产褥感染的治疗中不使用甲硝唑"),
        ("胎盘早剥/病理分型/隐性", "胎盘早剥的类型包括隐性胎盘早剥", "胎盘早剥的类型不包括隐性胎盘早剥"),
        ("婴儿腹泻@疾病/并发症/酸中毒", "婴儿腹泻可并发酸中毒", "婴儿腹泻不会并发酸中毒"),
        ("肠套叠/发病性别倾向/男婴多于女婴", "就性别而言，肠套叠更多见于男婴", "就性别而言，肠套叠并非更多见于男婴"),
        ("缩宫素/是一种/子宫收缩药", "缩宫素属于子宫收缩药", "缩宫素不属于子宫收缩药"),
        ("缩宫素/可治疗/产后出血", "缩宫素可用于治疗产后出血", "缩宫素不用于治疗产后出血"),
        ("风疹病毒/可导致/白内障", "风疹病毒可导致白内障", "风疹病毒不会导致白内障"),
        ("阴道超声/可诊断/异位妊娠", "阴道超声有助于诊断异位妊娠", "阴道超声无助于诊断异位妊娠"),
        ("硫酸镁/有不良反应/面色潮红", "硫酸镁的不良反应包括面色潮红", "硫酸镁的不良反应不包括面色潮红"),
        ("硫酸镁/有相互作用/硝苯地平", "硫酸镁可与硝苯地平发生相互作用", "硫酸镁不会与硝苯地平发生相互作用"),
        ("输卵管峡部/是一部分/女性生殖系统", "输卵管峡部是女性生殖系统的一部分", "输卵管峡部不是女性生殖系统的一部分"),
        ("麦角新碱@药物/禁忌用药/子痫", "麦角新碱的禁忌证包括子痫", "麦角新碱的禁忌证不包括子痫"),
        ("子痫/禁忌用药/麦角新碱@药物", "子痫的禁忌用药包括麦角新碱", "子痫的禁忌用药不包括麦角新碱"),
    ],
)
def test_wording(worded, line, text, denial):
    (fact,) = worded(line).kept
    assert (fact.truth.text, fact.truth.denial) == (text, denial)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("乳腺炎/found_by/某医生", "unknown_relation"),
        ("宫颈癌/侵及周围组织转移的症状/腰痛", "untestable_relation"),
        ("子痫/预后状况/差", "untestable_relation"),
        ("羊水栓塞/同义词/AFE", "foreign_name"),
        ("羊水栓塞/同义词/amniotic fluid embolism in labour", "foreign_name"),
        ("轻型/病因/缺氧", "vague_end"),
        ("产后出血/病因/其他因素", "vague_end"),
        ("产后出血/临床表现/", "damaged_end"),
        ("产后出血/临床表现/失血量≥500ml", "lost_condition"),
        ("宫颈癌/发病部位/宫颈", "circular"),
        ("产后出血/手术治疗/缩宫素", "wrong_kind"),
        ("乳腺炎/转移部位/肺", "wrong_kind"),
        ("房间隔缺损/病理分型/先天性心脏病", "wrong_kind"),
        ("子痫/禁忌用药/麦角新碱", "wrong_kind"),
    ],
)
def test_drops(worded, line, reason):
    facts = worded(line)
    assert (facts.kept, [drop.reason for drop in facts.dropped]) == ([], [reason])


def test_subject_lists_chinese_synonyms_from_graph_and_context(worded):
    context = [("宫外孕", "同义词", "异位妊娠"), ("异位妊娠", "同义词", "EP")]
    (fact,) = worded("异位妊娠/临床表现/腹痛", context=context).kept
    assert fact.subject == ("异位妊娠", "宫外孕")


@pytest.mark.parametrize(("names", "heads"), [(["羊水栓塞"], ["羊水栓塞"]), (["羊水栓塞", "急性发热性脑病"], [])])
def test_an_abbreviated_head_takes_its_only_chinese_name(worded, names, heads):
    facts = worded("AFE/临床表现/呛咳", context=[(name, "同义词", "AFE") for name in names])
    assert [fact.subject[0] for fact in facts.kept] == heads


def test_triples_that_make_one_statement_make_one_fact(worded):
    facts = worded("葡萄胎/影像学检查/B超", "葡萄胎/辅助检查/B 超检查（US）")
    assert [origin.row for origin in facts.kept[0].origins] == [1, 2]
    assert [(drop.origin.row, drop.reason) for drop in facts.dropped] == [(2, "duplicate")]


def test_a_single_valued_slot_outlasts_its_answer(worded):
    (old,), (new,) = (worded(f"白化病/遗传因素/常染色体{mode}遗传").kept for mode in ("显性", "隐性"))
    assert (old.slot_id == new.slot_id, old.id == new.id) == (True, False)
    assert new.open_question == "白化病的遗传方式是什么？"


def test_a_many_valued_relation_has_no_open_question(worded):
    (fact,) = worded("乳腺炎/临床表现/发热").kept
    assert (fact.slot_id, fact.single_answer, fact.open_question) == (fact.id, False, None)


def test_two_values_of_a_single_valued_relation_are_both_dropped(worded):
    facts = worded("成骨不全/遗传因素/常染色体显性遗传", "成骨不全/遗传因素/常染色体隐性遗传")
    assert [drop.reason for drop in facts.dropped] == ["conflicting_values"] * 2


ENDS = st.lists(st.sampled_from(["乳腺炎", "发热", "的", "型", "性", "（", " ", "{tail}", "治疗", "CT"]), max_size=3)
RELATIONS = st.sampled_from(["临床表现", "同义词", "病理分型", "药物治疗", "禁忌用药", ""])
TEMPLATES = Templates.load()


@given(st.lists(st.tuples(ENDS.map("".join), RELATIONS, ENDS.map("".join)), max_size=12))
def test_every_row_is_counted_once_in_any_order_and_subjects_can_be_worded_apart(lines):
    rows = [
        Triple(origins=(Origin("g", "g.txt", row),), head=head, relation=relation, tail=tail)
        for row, (head, relation, tail) in enumerate(lines, 1)
    ]
    library, network = Library([], Retrieval()), Network(rows)
    facts, backwards = (facts_from_triples(o, Network(o), TEMPLATES, library) for o in (rows, rows[::-1]))
    counted = [fact.origins[0] for fact in facts.kept] + [drop.origin for drop in facts.dropped]
    assert sorted(counted) == [row.origins[0] for row in rows]
    assert facts == backwards
    apart = [facts_from_triples(group, network, TEMPLATES, library) for group in by_subject(rows, network)]
    assert {fact for part in apart for fact in part.kept} == set(facts.kept)
    assert sorted(drop for part in apart for drop in part.dropped) == facts.dropped


def test_an_abbreviation_is_worded_together_with_its_name(triples):
    rows = triples("GDM/临床表现/多饮", "鹅口疮/临床表现/拒食", "妊娠期糖尿病/临床表现/多饮")
    groups = by_subject(rows, Network(rows, [("GDM", "同义词", "妊娠期糖尿病")]))
    assert groups == [[rows[0], rows[2]], [rows[1]]]


def test_two_wordings_of_one_finding_make_one_fact(worded):
    facts = worded("肺炎/临床表现/气急", "肺炎/临床表现/呼吸急促", book=["肺炎患儿起病后常常出现气促。"])
    assert (len(facts.kept), [drop.reason for drop in facts.dropped]) == (1, ["duplicate"])


@pytest.mark.parametrize(("tail", "asked"), [("血磷升高", 4), ("血钙降低", 2)])
def test_a_fact_that_its_name_gives_away_is_asked_half_as_often(worded, tail, asked):
    (fact,) = worded(f"低血钙症/临床表现/{tail}", book=[f"低血钙症的患儿化验时常有{tail}。"]).kept
    golds = Counter(question.gold for question in questions_of(fact) if question.kind == "tf")
    assert golds == {"yes": asked / 2, "no": asked / 2}
