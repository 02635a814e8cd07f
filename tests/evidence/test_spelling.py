import pytest
from hypothesis import given
from hypothesis import strategies as st

from caremi.evidence.aspects import ASPECTS, SHOWN, aspects_of
from caremi.evidence.case_findings import CONDITIONS, likely_conditions, named_condition, positive_findings
from caremi.evidence.patients import CHILDREN, WOMEN, patient_tag, patient_tags
from caremi.evidence.queries import other_names
from caremi.evidence.spelling import all_searchable, repair_table, searchable
from caremi.language.clauses import sentence_span, sentences


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("產後ＨＢｓＡｇ 陽性", "产后hbsag阳性"),
        ("分挽后出现黄疽", "分娩后出现黄疸"),
        ("多见千子病前期", "多见于子痫前期"),
        ("体重3千克，数千人", "体重3千克,数千人"),
        ("挽救坏疽的孩子", "挽救坏疽的孩子"),
        ("l2-14周给lOOmg", "12~14周给100mg"),
        ("5ml/kg，il-2", "5ml/kg,il-2"),
        ("3至5天，38℃", "3~5天,38°c"),
        ("侚倓病", "佝偻病"),
        ("饪赈期维待顺铅", "妊娠期维持顺铂"),
        ("忤状指，溃癌，燧肿，抽捕", "杵状指,溃疡,囊肿,抽搐"),
        ("核昔类的阿昔洛韦", "核苷类的阿昔洛韦"),
    ],
)
def test_searchable(written, expected):
    assert searchable(written) == expected


@pytest.mark.parametrize(
    "text",
    ["他莫昔芬", "侵袭性", "茵栀黄", "心前区隆起", "孩子病了", "蜇伤", "牵扯痛", "不宜多服", "减轻孕吐", "肺内痰液"],
)
def test_correct_words_that_resemble_damage_are_kept(text):
    assert searchable(text) == searchable(text + " " * 200) == text


@pytest.mark.parametrize("repair", repair_table(), ids=lambda repair: repair.right)
def test_every_repair_restores_its_words(repair):
    for word in repair.words or [repair.right]:
        for wrong in repair.misread_as:
            misread = word.replace(repair.right, wrong, 1)
            assert searchable(misread) == searchable(word) == searchable(misread + " " * 200) == word


@given(st.text(st.sampled_from("1٣lLoO-~%至千克/m病子分挽前囟冈𠮷℃ "), max_size=12))
def test_long_texts_are_spelt_as_short_ones_are(text):
    assert searchable(text + " " * 200) == searchable(text)


@given(st.lists(st.text(st.sampled_from("儿孕。；;！⁉︒ \n\x1e\x00℃") | st.characters(), max_size=12), max_size=4))
def test_sentences_keep_their_numbers(texts):
    for text, folded in zip(texts, all_searchable(texts), strict=True):
        for number, sentence in enumerate(sentences(folded)):
            start, end = sentence_span(text, number)
            assert sentences(searchable(text[start:end].replace("\x1e", "")))[0] == sentence


@pytest.mark.parametrize("name", ASPECTS)
def test_aspects(name):
    wording, sentence = ASPECTS[name]["example"]
    assert name in aspects_of(wording)
    assert SHOWN[name].search(sentence)


@pytest.mark.parametrize("name", CONDITIONS)
def test_signs_point_to_their_condition(name):
    assert name in likely_conditions(positive_findings(searchable(CONDITIONS[name]["example"])))


def test_a_case_may_point_to_two_conditions():
    case = "孕38周，血压160/110mmHg，宫口开大6cm，胎心92次/分"
    assert likely_conditions(positive_findings(searchable(case))) == ["子痫前期", "胎儿窘迫"]


def test_the_size_of_a_womb_is_not_a_pregnancy():
    assert likely_conditions(positive_findings(searchable("子宫如孕9周大，少量出血"))) == []


def test_absent_signs_point_nowhere():
    assert likely_conditions(positive_findings(searchable("男婴，哭闹，未见果酱样便。"))) == []


def test_a_case_may_name_its_condition():
    assert named_condition(searchable("女婴，确诊为鹅口疮，已用药")) == ["鹅口疮"]


@pytest.mark.parametrize(
    ("text", "mark"), [("男,7个月", CHILDREN), ("孕妇担心新生儿", WOMEN), ("男,52岁", ""), ("胎儿附属物", WOMEN)]
)
def test_patients(text, mark):
    assert patient_tag(text) == mark


@pytest.mark.parametrize(("on_children", "mark"), [(120, CHILDREN), (40, "")])
def test_a_book_on_children_is_so_in_every_chapter(on_children, mark):
    assert patient_tags(["患儿应多休息"] * on_children + ["应多饮水"] * 180)[-1] == mark


def test_other_names():
    assert "静脉滴注缩宫素" in other_names("静滴催产素")
    assert other_names("medical") == ("medical",)
