import json
import re
import textwrap

import pytest

from caremi.evidence.revisions import concerns_about
from caremi.evidence.revisions.clauses import clauses_of
from caremi.evidence.revisions.criteria import measurements_in, meets
from caremi.evidence.revisions.cues import CHANGE, TABLES
from caremi.evidence.revisions.normalising import plain
from caremi.evidence.revisions.propositions import propositions_of
from caremi.evidence.revisions.revision_kinds import CONFIRMING, REVISION_KINDS, revision_kind
from caremi.evidence.revisions.stances import WEIGHTS, read
from caremi.schemas.evidence import Evidence

FIRST, COURSE = "鹅口疮首选[制霉菌素]", "鹅口疮的疗程是[7天]"
TREATMENT = "先清洁口腔。局部涂抹制霉菌素是首选的办法，也可用碳酸氢钠溶液清洗。不宜使用广谱抗生素。"
OTHER = "幼儿急疹在高热数日后骤然退热，随即全身出现玫瑰色斑丘疹。"


@pytest.fixture
def stated(fact_of):
    def make(text, evidence=()):
        case, before, key, after = re.fullmatch(r"(.*。)?(.*)\[(.*)\](.*)", text).groups("")
        single = "包括" not in before
        return fact_of(before, key, "克霉唑", after=after, case=case, single_answer=single, evidence=evidence)

    return make


def concerns(fact, library):
    return concerns_about([fact], library)[0]


def guide(content, date="2025-03-01", title="婴儿常见病诊疗共识"):
    return {"title": title, "date": date, "content": content}


def ticked(text, date=None):
    return (Evidence(id="ticked", corpus="books", ref="old.txt:1", text=text, date=date),)


@pytest.mark.parametrize(("pattern", "example"), [row for group in TABLES["cues"].values() for row in group.values()])
def test_each_cue_fits_its_example(pattern, example):
    assert re.search(pattern.replace("<change>", CHANGE.pattern), example)


DRY = "男婴，腹泻3天，血钠128mmol/L。最可能的诊断是[低渗性脱水]"
SITTING = "婴儿能独坐，能用拇指和示指取物。其月龄最可能是[8个月]"


@pytest.mark.parametrize(
    ("statement", "sentence", "is_stale"),
    [
        (DRY, "血钠低于125 mmol/L才属于低渗性脱水，应尽快复查电解质。", True),
        (DRY, "血钠低于130 mmol/L才属于低渗性脱水，应尽快复查电解质。", False),
        (DRY, "低渗性脱水这一名称已经废止，今后一律按血钠数值描述。", True),
        (DRY, "低渗性脱水患儿出院后的随访由每周一次改为每月一次。", False),
        (SITTING, "婴儿用拇指和示指取物的月龄由8个月推迟至11个月。", True),
        (SITTING, "婴儿用拇指和示指取物的月龄由6个月推迟至8个月。", False),
    ],
)
def test_a_changed_criterion_sends_a_case_back(stated, library_of, statement, sentence, is_stale):
    assert bool(concerns(stated(statement), library_of({"new.json": [guide(sentence)]}))) == is_stale


@pytest.mark.parametrize(
    ("case", "clause", "is_met"),
    [
        ("血清钠128mmol/L", "血钠低于130 mmol/L", True),
        ("血钠128mmol/L", "血清钠低于125 mmol/L", False),
        ("血钠128mmol/L", "血钾低于3 mmol/L", None),
        ("停经48天", "限用于妊娠满8周者", False),
        ("妊娠34周", "孕32周及以上", True),
        ("腹泻3天", "孕32周及以上", None),
    ],
)
def test_a_case_is_set_against_the_limits_on_what_it_measures(case, clause, is_met):
    assert meets(measurements_in(plain(case)), clauses_of(clause)[0]) is is_met


def test_a_case_takes_its_condition_from_passages_that_nobody_ticked(stated, library_of):
    fact = stated("男孩，指缝有隧道和丘疹，夜间剧痒。治疗首选[硫软膏]")
    book = "第一节 儿童疥螨感染\n指缝有隧道和丘疹，夜间剧痒。儿童疥螨感染的外用治疗首选硫软膏。"
    sentence = "儿童疥螨感染不再推荐软膏，治疗首选克霉唑。"
    new = {"new.json": [guide(sentence, title="儿童疥螨感染诊疗共识")]}
    assert concerns(fact, library_of(new)) == []
    assert [each.new for each in concerns(fact, library_of({"book.txt": book} | new))] == [sentence]


@pytest.mark.parametrize("preamble", ["", "经有关部门会同各地卫生机构反复论证并广泛征求各方面意见，" * 4])
def test_a_notice_that_replaces_a_schedule_holds_back_an_unreviewed_key(stated, library_of, preamble):
    text = (
        "为加强对婴儿的保护，将现行3月龄、5月龄各接种1剂轮状病毒疫苗的程序，调整为2月龄、4月龄各接种1剂轮状病毒疫苗。"
    )
    library = library_of({"new.json": [guide(preamble + text, title="轮状病毒疫苗接种程序调整通知")]})
    ((concern,),) = concerns_about([stated("轮状病毒疫苗初种年龄是[3个月]")], library, are_accepted=False)
    assert concern.proposal.truth == "轮状病毒疫苗初种年龄是2月龄"


@pytest.mark.parametrize("name", REVISION_KINDS)
def test_each_kind_is_found_in_its_example(name, stated):
    statement, sentence = REVISION_KINDS[name]
    assert revision_kind(propositions_of(stated(statement))[0], clauses_of(sentence)[-1]) == name


def test_the_weights_are_those_of_the_kinds_and_features(stated):
    passage = Evidence(id="", corpus="", ref="", text="鹅口疮的疗程为10天。")
    ((_, features),), _ = read(propositions_of(stated(COURSE))[0], passage)
    for weights in json.loads(WEIGHTS.read_text()).values():
        assert set(weights) == {"bias", "least_topic", *features, *REVISION_KINDS} - set(CONFIRMING)


def test_a_ticked_passage_lends_its_words_to_the_fact(stated):
    passage = Evidence(id="", corpus="", ref="", text="鹅口疮患儿局部涂抹碳酸氢钠溶液，连用10天。")

    def in_context(evidence):
        ((_, features),), _ = read(propositions_of(stated(COURSE, evidence))[0], passage)
        return features["passage_in_context"]

    assert in_context(ticked(TREATMENT)) > 2 * in_context(ticked(OTHER)) > 0


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        (COURSE, "鹅口疮的疗程应满两周。"),
        (COURSE, "鵝口瘡的療程為１０～１４天。"),
        ("早产儿每日补铁的剂量是[2mg/kg]", "早产儿每日补铁按每千克体重3000微克计。"),
        ("孕妇贫血是指血红蛋白低于[110g/L]", "孕妇Hb低于10.5 g/dL即为贫血。"),
        ("初产妇住院观察的时间是[48小时]", "初产妇住院观察72小时，经产妇住院观察48小时。"),
        ("宫颈癌累及阴道下段，属于[ⅢA期]", "宫颈癌累及阴道下段者划为ⅡB期。"),
        ("婴儿6个月时应添加的食物是[蛋黄泥]", "蛋黄泥应在满8月龄后添加。"),
        ("女婴，体重4kg，诊断为鹅口疮。氟康唑的首剂量是[24mg]", "鹅口疮患儿氟康唑首剂量为12 mg/kg。"),
        ("婴儿断夜奶的年龄是[8个月]", "婴儿断夜奶的年龄改为满周岁。"),
        (FIRST, "鹅口疮首选氟康唑，三日未愈再加用制霉菌素。"),
        ("鹅口疮的联合用药方案是[制霉菌素、碳酸氢钠]", "鹅口疮的联合用药方案改为制霉菌素和氟康唑。"),
        (FIRST, "治疗鹅口疮时，氟康唑已取代制霉菌素。"),
        (FIRST, "鹅口疮用制霉菌素起效慢，故不再推荐。"),
        ("鹅口疮的治疗包括[龙胆紫]", "龙胆紫已从鹅口疮的治疗中删除。"),
        ("男婴，口腔有白膜，诊断为鹅口疮。应选用[制霉菌素]", "鹅口疮首选氟康唑，制霉菌素仅作备选。"),
    ],
)
def test_a_newer_document_is_quoted(statement, sentence, stated, library_of):
    fact = stated(statement)
    library = library_of({"new.json": [guide(f"本共识供基层参考。{sentence}应做好随访记录。")]})
    found = [(each.reason, each.old, each.new, each.where) for each in concerns(fact, library)]
    assert found == [("newer_document", fact.truth.text, sentence, "婴儿常见病诊疗共识（2025-03-01）")]


@pytest.mark.parametrize(
    ("statement", "content"),
    [
        (COURSE, "鹅口疮的疗程为一周。复诊间隔由3天改为5天。"),
        (COURSE, "鹅口疮的疗程由5天延长至7天。"),
        (COURSE, "鹅口疮的疗程一般在5～10天之间。"),
        (COURSE, "尿布皮炎外用药的时间为10天。"),
        ("孕妇贫血是指血红蛋白低于[110g/L]", "孕妇Hb低于11 g/dL即为贫血。"),
        ("初产妇住院观察的时间是[48小时]", "经产妇住院观察的时间缩短为24小时。"),
        ("新生儿每日睡眠的时间是[18小时]", "3岁儿童每日睡眠的时间改为12小时。"),
        ("甲减的治疗包括[甲状腺素]", "甲减的替代治疗使用甲状腺素。"),
        (FIRST, "鹅口疮不再推荐龙胆紫，首选制霉菌素。"),
        ("新生儿接种卡介苗所预防的疾病是[结核病]", "新生儿出生时接种卡介苗，可预防结核病。"),
        (FIRST, "治疗鹅口疮时，克霉唑不能代替其他药物。"),
        (FIRST, "鹅口疮对制霉菌素过敏者，首选氟康唑。"),
        (FIRST, "治疗鹅口疮时，氟康唑不能取代制霉菌素。"),
        (FIRST, "鹅口疮仍首选制霉菌素，不推荐口服氟康唑。"),
        ("鹅口疮的治疗包括[制霉菌素]", "鹅口疮的治疗首选氟康唑。"),
        ("鹅口疮的病因包括[广谱抗生素]", "为免发生鹅口疮，不宜滥用广谱抗生素。"),
    ],
)
def test_a_document_that_agrees_or_is_about_something_else_is_no_concern(statement, content, stated, library_of):
    assert concerns(stated(statement), library_of({"new.json": [guide(content)]})) == []


@pytest.mark.parametrize(
    ("evidence_date", "document_date", "count"),
    [
        (None, "1999", 1),
        (None, None, 0),
        ("2020-05", "2020-06-01", 1),
        ("2020-05", "2020-05", 0),
        ("2020", "2020-06-01", 0),
        ("2021", "2020", 0),
    ],
)
def test_only_a_later_date_counts(evidence_date, document_date, count, stated, library_of):
    library = library_of({"old.txt": OTHER, "new.json": [guide("鹅口疮的疗程改为10天。", document_date)]})
    assert len(concerns(stated(COURSE, ticked(OTHER, evidence_date)), library)) == count


@pytest.mark.parametrize(("date", "count"), [("2026", 0), ("2024", 1), (None, 1)])
def test_a_still_newer_confirmation_cancels(date, count, stated, library_of):
    documents = [guide("鹅口疮的疗程改为10天。"), guide("鹅口疮的疗程为7天。", date, "鹅口疮指南")]
    assert len(concerns(stated(COURSE), library_of({"new.json": documents}))) == count


def test_a_concern_keeps_its_id_as_the_corpus_changes(stated, library_of, book):
    revision = guide("鹅口疮的疗程改为10天。")
    alone = concerns(stated(COURSE), library_of({"new.json": [revision]}))
    among = concerns(stated(COURSE), library_of({"book.txt": book, "renamed.json": [guide(OTHER), revision]}))
    assert len(alone) == 1
    assert [(each.id, each.where) for each in among] == [(each.id, each.where) for each in alone]


def test_only_the_two_newest_are_raised(stated, library_of):
    documents = [guide(f"鹅口疮的疗程改为{days}天。", f"20{days}") for days in (11, 14, 12, 13)]
    found = concerns(stated(COURSE), library_of({"new.json": documents}))
    assert [each.new for each in found] == ["鹅口疮的疗程改为14天。", "鹅口疮的疗程改为13天。"]


def test_a_dated_passage_is_found_among_many_undated_ones(stated, library_of):
    book = "\n".join(f"鹅口疮的疗程，见第{number}表。" for number in range(200))
    library = library_of({"book.txt": book, "new.json": [guide("经过讨论，鹅口疮的疗程现在改为10天。")]})
    assert len(concerns(stated(COURSE), library)) == 1


@pytest.mark.parametrize(
    "content",
    [
        f"{OTHER}\n{TREATMENT}",
        "\n".join(textwrap.wrap(TREATMENT, 13)),
        TREATMENT.replace("，", ", ").replace("清洁", "清潔").encode("gb18030"),
        f"{OTHER}{TREATMENT}{OTHER}",
        TREATMENT.replace("清洗。", "清洗。\n"),
        f"第九节 口腔疾病\n{TREATMENT}",
    ],
    ids=["moved", "wrapped", "encoded", "joined", "split", "new heading"],
)
def test_a_passage_that_still_stands_is_no_concern(content, stated, library_of):
    fact = stated(FIRST, ticked(f"第一节 鹅口疮\n{TREATMENT}"))
    assert concerns(fact, library_of({"renamed.txt": content})) == []


@pytest.mark.parametrize(
    "edited",
    [
        TREATMENT.replace("制霉菌素", "氟康唑"),
        TREATMENT.replace("不宜", "宜"),
        f"不必{TREATMENT}",
        TREATMENT.removesuffix("不宜使用广谱抗生素。"),
        TREATMENT.replace("清洗。", "清洗。新生儿除外。"),
    ],
)
def test_an_edited_passage_is_shown_beside_the_old(edited, stated, library_of):
    (found,) = concerns(stated(FIRST, ticked(TREATMENT)), library_of({"book.txt": f"{OTHER}\n{edited}"}))
    assert (found.reason, found.old, found.new) == ("evidence_changed", TREATMENT, edited)
    assert (found.where, found.passage) == ("books book.txt:2", "ticked")


def test_a_removed_passage_has_vanished(stated, library_of):
    (found,) = concerns(stated(FIRST, ticked(TREATMENT)), library_of({"book.txt": OTHER}))
    assert (found.reason, found.old, found.new, found.passage) == ("evidence_vanished", TREATMENT, "", "ticked")


def test_evidence_as_it_was_attached_stands(stated, library_of, book):
    library = library_of({"book.md": f"# 育儿\n## 总论\n{book}"})
    facts = library.attach([stated(FIRST), stated("幼儿急疹的表现包括[热性惊厥]")])
    assert all(fact.evidence for fact in facts)
    assert [concerns(fact, library) for fact in facts] == [[], []]
