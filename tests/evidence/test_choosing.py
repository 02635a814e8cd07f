"""Which passages are shown, for claims and for cases. All texts are model-written."""

import json

import pytest

from caremi.evidence import postings
from caremi.evidence.choosing import on_the_point
from caremi.evidence.index import Index, bigrams
from caremi.evidence.occurrences import shares_in
from caremi.evidence.postings import Postings, Terms, write_postings
from caremi.evidence.queries import query_of
from caremi.expert_review.form.display import task_data
from caremi.schemas.facts import Advice
from caremi.schemas.review import Sheet

OTHERS = "接种当天应留观半小时。\n出牙期间口水会增多。\n产妇应尽早下床活动。\n"
CASE = "女婴，2个月。颊黏膜有白色乳凝块样斑膜，不易擦去。"


@pytest.fixture
def claim_of(fact_of):
    def make(before, key, wrong, about=()):
        claim = fact_of(before, key, wrong, choice_question=None, single_answer=True, advice=Advice(about=about))
        return claim.model_copy(update={"family": "claims"})

    return make


@pytest.mark.parametrize(
    ("before", "key", "wrong", "agreeing", "opposite"),
    [
        ("宝宝发烧时", "不能用酒精擦身", "可以用酒精擦身", "婴儿发热禁止乙醇擦浴。", "婴儿发热可用乙醇擦浴。"),
        ("妈妈发烧时", "可以喂奶", "不能喂奶", "母亲发热期间仍可哺乳。", "母亲发热期间不宜哺乳。"),
        ("宝宝睡觉应该", "仰睡", "趴睡", "婴儿睡眠应仰卧而不宜俯卧。", "婴儿睡眠应俯卧，避免仰卧。"),
        ("宝宝加辅食要等到", "满6个月", "满3个月", "婴儿满6个月添加辅食。", "婴儿满4个月添加辅食。"),
        ("宝宝", "不能吃蜂蜜", "可以吃蜂蜜", "一岁以内婴儿禁食蜂蜜。", "一岁以内婴儿可吃蜂蜜。"),
    ],
)
def test_a_claim_is_supported_in_a_guidelines_words_and_not_by_its_opposite(
    library_of, claim_of, before, key, wrong, agreeing, opposite
):
    claim = claim_of(before, key, wrong)
    (found,) = library_of({"a.txt": OTHERS + agreeing}).attach([claim])
    assert [passage.text[slice(*passage.sentence)] for passage in found.evidence] == [agreeing]
    assert found.support != "none"
    assert library_of({"a.txt": OTHERS + opposite}).attach([claim])[0].support == "none"


@pytest.mark.parametrize("name", ["蒙古斑", "鲑鱼斑"])
def test_a_claim_is_found_by_the_words_that_it_is_about(library_of, claim_of, name):
    library = library_of({"a.txt": f"{OTHERS}鲑鱼斑这种胎记不必处理。\n蒙古斑这种胎记不必处理。"})
    (found,) = library.attach([claim_of("胎记", "不需要处理", "需要处理", about=(name,))])
    assert name in found.evidence[0].text


def test_passages_beside_the_point_are_left_out(library_of, book, fact_of):
    settled, absent = library_of({"book.txt": book}).attach(
        [fact_of("鹅口疮治疗首选", "制霉菌素"), fact_of("婴儿乘车出行时应使用", "反向安全座椅")]
    )
    assert len(settled.evidence) == 1
    assert absent.evidence == ()


def test_a_case_gets_a_chain_which_experts_read_in_order(library_of, book, fact_of):
    (fact,) = library_of({"book.txt": book}).attach([fact_of("治疗首选", "制霉菌素", case=CASE)])
    first, second = fact.chain
    assert (first.leads_to, first.support, fact.deciding) == ("鹅口疮", "none", second)
    assert "乳凝块" in first.text[slice(*first.sentence)]
    assert "制霉菌素" in second.text[slice(*second.sentence)]
    shown = json.dumps(
        task_data(Sheet(version="1", claim="1", fact=fact, questions=()))["evidence"], ensure_ascii=False
    )
    assert shown.index("第一步：病例表现提示鹅口疮") < shown.index("<mark>") < shown.index("第二步")


def test_a_case_that_names_its_condition_needs_no_chain(library_of, book, fact_of):
    (fact,) = library_of({"book.txt": book}).attach([fact_of("治疗首选", "制霉菌素", case=f"{CASE}诊断为鹅口疮。")])
    assert (fact.chain, fact.deciding.heading) == ((), "鹅口疮 › 治疗")


@pytest.mark.parametrize("block", [1, 2, 5, 100])
@pytest.mark.parametrize("earlier", range(4))
def test_joined_postings_hold_what_the_texts_do(tmp_path, monkeypatch, block, earlier):
    monkeypatch.setattr(postings, "_BLOCK", block)
    texts = ["母乳母乳好", "乳汁", "好", "", "𠮷祥母乳", "汁好"]
    parts = [Terms.of_bigrams(range(start, end), texts[start:end]) for start, end in ((0, 2), (2, 2), (2, 6))]
    (old := tmp_path / "old").mkdir()
    write_postings(parts[:earlier], old)
    write_postings(parts[earlier:], tmp_path, Postings.load(old))
    index = Index(tmp_path)
    for gram in bigrams("".join(texts)):
        assert index.holding([gram], 9) == [key for key, text in enumerate(texts) if gram in text]


def test_shares_are_those_that_a_plain_search_finds():
    passages = ["§小儿›黄疸\n光疗有效。换血;abo溶血", "›\n", "›光疗\n疗程。黄光", "›\n\U00020000黄"]
    terms = ["光疗", "疗有", "黄", "效换", "血›", "黄›", "ab", "程", "\U00020000黄"]
    found = shares_in(passages, [*({term: 1} for term in terms), {"光疗": 3, "换血": 1}, {}])
    assert found.passages[:, :-2].tolist() == [[term in passage for term in terms] for passage in passages]
    assert found.passages[:, -2:].tolist() == [[1, 0], [0, 0], [0.75, 0], [0, 0]]
    assert found.headings[:, -2].tolist() == [0, 0, 0.75, 0]
    assert found.sentences[:4, -2].tolist() == [0, 0.75, 0.25, 0]
    assert found.is_first.nonzero()[0].tolist() == [0, 4, 6, 9]


@pytest.mark.parametrize(
    ("estimates", "shown"),
    [
        ([(0.02, 0.1), (0.3, 0.5)], [1]),
        ([(0.1, 0.3)], []),
        ([(0.3, 0.6), (0.3, 0.5), (0.1, 0.3)], [0, 1]),
        ([(0.9, 0.95), (0.3, 0.6), (0.2, 0.9)], [0, 2]),
    ],
)
def test_a_doubtful_passage_is_shown_only_while_nothing_settles_the_fact(estimates, shown):
    assert list(on_the_point(estimates)) == shown


def test_a_supported_triple_gets_no_padding(library_of, book, fact_of):
    triples = [fact_of("鹅口疮的治疗中可使用", tail, graph="鹅口疮") for tail in ("制霉菌素", "利福平")]
    supported, unsupported = library_of({"book.txt": book}).attach(triples)
    assert [passage.support for passage in supported.evidence] == ["strong"]
    assert [passage.support for passage in unsupported.evidence] == ["none"]


@pytest.mark.parametrize(
    ("written", "name"), [("初乳中", "初乳"), ("哺乳时", "哺乳"), ("脑卒中", "脑卒中"), ("宫内", "宫内")]
)
def test_a_subject_is_sought_without_its_postposition(fact_of, written, name):
    fact = fact_of(f"{written}的主要成分是", "蛋白质").model_copy(update={"subject": (written,)})
    assert query_of(fact).subjects[0] == name
