import pytest

from caremi.knowledge_graphs.body import PEOPLE, SYSTEMS, people_of, systems_of
from caremi.knowledge_graphs.contrasts import SCALES, antonyms
from caremi.knowledge_graphs.hallmarks import listed_conditions
from caremi.knowledge_graphs.kinds import SUFFIXES, kind_of
from caremi.knowledge_graphs.lay_knowledge import is_obvious
from caremi.knowledge_graphs.terms import FAULTS, REPAIRS, fault_of, tidy


@pytest.mark.parametrize("name", REPAIRS)
def test_repairs(name):
    assert tidy(REPAIRS[name].written) == REPAIRS[name].tidied


@pytest.mark.parametrize(
    ("written", "tidied"),
    [
        ("母乳性黄疽", "母乳性黄疸"),
        ("妊娠合并甲亢", "妊娠合并甲状腺功能亢进症"),
        ("產褥感染", "产褥感染"),
        ("更昔洛韦", "更昔洛韦"),
        ("NEC", "新生儿坏死性小肠结肠炎"),
    ],
)
def test_spelling(written, tidied):
    assert tidy(written) == tidied


@pytest.mark.parametrize("name", FAULTS)
def test_faults(name):
    fault = FAULTS[name]
    assert fault_of(fault.example) == (fault.reason, f"“{fault.example}” {fault.says}.")


@pytest.mark.parametrize(
    "term",
    ["不孕症", "不全流产", "不规则阴道流血", "无脑儿", "无排卵性不孕", "革兰阴性杆菌", "盆腔炎性疾病", "等渗性脱水"],
)
def test_sound_names_have_no_fault(term):
    assert fault_of(term) is None


@pytest.mark.parametrize("kind", SUFFIXES)
def test_form_outranks_label(kind):
    assert kind_of(SUFFIXES[kind].example, "药物") == kind


@pytest.mark.parametrize(
    ("label", "kind"), [("药物", "drug"), ("Chemical or Drug", "drug"), ("疾病或综合征", "disease"), ("其他", None)]
)
def test_label_decides_where_form_does_not(label, kind):
    assert kind_of("阿托西班", label) == kind


def test_body_tables():
    assert all(system in systems_of(marks.example) for system, marks in SYSTEMS.items())
    assert [people_of(marks.example) for marks in PEOPLE.values()] == list(PEOPLE)


@pytest.mark.parametrize("name", SCALES)
def test_antonyms(name):
    term, opposite = SCALES[name].example
    assert antonyms(term)[0] == opposite


@pytest.mark.parametrize(
    ("head", "tail", "obvious"),
    [
        ("乳腺炎", "发热", True),
        ("巨结肠", "顽固性便秘", True),
        ("前置胎盘", "超声检查", True),
        ("蚕豆病", "食用蚕豆", True),
        ("先天性巨结肠", "先天性肌病", False),
        ("佝偻病", "方颅", False),
    ],
)
def test_what_common_sense_gives_away(head, tail, obvious):
    assert is_obvious(head, tail) == obvious


def test_a_measure_that_swings_both_ways_has_no_antonym():
    assert antonyms("四肢肌张力增高") == []


def test_every_listed_condition_has_terms_and_says_where_they_may_be_true():
    for listed in listed_conditions().values():
        assert all([listed.loans, listed.related, listed.systems])
        assert listed.systems <= SYSTEMS.keys()
