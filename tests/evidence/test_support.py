import pytest

from caremi.evidence.library import FAVOURS_WRONG_ANSWER, Library
from caremi.schemas.settings import Retrieval


@pytest.fixture
def attach(library_of, book):
    return lambda fact, **more: library_of({"book.txt": book, **more}).attach([fact])[0]


def deciding(fact):
    return fact.evidence[0].text[slice(*fact.evidence[0].sentence)]


@pytest.mark.parametrize(
    ("before", "key", "sentence"),
    [
        ("鹅口疮治疗首选", "制霉菌素", "局部涂抹制霉菌素是首选的办法，也可用碳酸氢钠溶液清洗。"),
        ("足月儿生理性黄疸消退于", "两周内", "生理性黄疽多在生后第二天出现，足月儿两周内消退。"),
        ("婴儿开始添加辅食的时间是", "6个月", "嬰兒滿６個月時應開始添加輔食，首先是含鐵的米糊。"),
        ("幼儿急疹高热持续", "3～5日", "高热持续3-5天后骤退，热退时全身出现玫瑰色斑丘疹。"),
    ],
)
def test_the_deciding_sentence_is_marked_in_the_source_text(attach, fact_of, book, before, key, sentence):
    fact = attach(fact_of(before, key))
    assert deciding(fact) == sentence
    assert fact.support != "none"
    assert all(passage.text in book for passage in fact.evidence)


@pytest.mark.parametrize(
    ("opening", "shown"),
    [("痱子是汗管堵塞所致的皮疹。", True), ("痱子多见于夏天。\n" + "天热时门诊常遇到。\n" * 2, False)],
)
def test_a_passage_is_shown_with_the_neighbour_that_names_its_subject(attach, fact_of, opening, shown):
    treatment = "【治疗】\n保持凉爽，外涂炉甘石洗剂。"
    fact = attach(
        fact_of("痱子的治疗中可使用", "炉甘石洗剂", graph="痱子"),
        more=f"{opening}\n{treatment}".join(["一、痱子\n", ""]),
    )
    assert (opening in fact.evidence[0].text, deciding(fact)) == (shown, "保持凉爽，外涂炉甘石洗剂。")
    assert fact.evidence[0].ref == ("more:1" if shown else "more:6")


def test_markdown_marks_are_not_shown(attach, fact_of):
    page = "# 皮肤\n## 痱子\n\n### 治疗\n可外涂炉甘石洗剂。"
    fact = attach(fact_of("痱子的治疗中可使用", "炉甘石洗剂", graph="痱子"), **{"page.md": page})
    assert fact.evidence[0].text == "皮肤\n痱子\n\n治疗\n可外涂炉甘石洗剂。"
    assert deciding(fact) == "可外涂炉甘石洗剂。"


def test_what_is_measured_counts_for_more_than_the_value(attach, fact_of):
    more = "换下的奶瓶最多放4小时。\n挤出的乳汁在室温下可以保存半天。"
    fact = attach(fact_of("挤出的乳汁在室温下可保存", "4小时"), more=more)
    assert "乳汁" in fact.evidence[0].text
    assert (fact.support, fact.evidence[0].sentence) == ("none", None)


def test_a_rank_may_follow_its_subject_by_a_clause(attach, fact_of):
    more = "含接不良指婴儿只含住乳头，是乳头皲裂最常见的原因。"
    fact = attach(fact_of("乳头皲裂最常见的原因是", "皮肤干燥", "含接不良", single_answer=True), more=more)
    assert fact.flags == (FAVOURS_WRONG_ANSWER,)


def test_a_case_is_found_by_its_findings(attach, fact_of):
    case = "女婴，9个月。高热4天，今晨热退，全身出现斑丘疹。查体：心肺无异常，口腔未见斑膜。"
    fact = attach(fact_of("最可能的诊断是", "幼儿急疹", case=case))
    assert (fact.support, fact.evidence[0].heading) == ("strong", "幼儿急疹 › 临床表现")


@pytest.mark.parametrize(
    ("head", "wording", "tail", "support"),
    [
        ("鹅口疮", "的治疗中可使用", "制霉菌素", "strong"),  # the subject stands only in a heading
        ("鹅口疮", "的病因包括", "假丝酵母菌感染", "strong"),  # under another name
        ("幼儿急疹", "的治疗中可使用", "制霉菌素", "none"),  # under another heading
        ("鹅口疮", "的治疗中可使用", "广谱抗生素", "none"),  # denied
        ("鹅口疮", "可表现为", "发热", "none"),  # denied
        ("鹅口疮", "可转移至", "颊黏膜", "partial"),  # not that relation
        ("湿疹", "可并发", "肠绞痛", "none"),  # two members of a list
        ("鹅口疮", "可表现为", "血尿", "none"),
    ],
)
def test_graph_support(attach, fact_of, head, wording, tail, support):
    assert attach(fact_of(head + wording, tail, graph=head)).support == support


def test_a_graph_replacement_that_the_corpus_bears_out_is_removed(attach, fact_of):
    fact = attach(fact_of("鹅口疮的治疗中可使用", "制霉菌素", "碳酸氢钠", "利福平", graph="鹅口疮"))
    assert [false.key for false in fact.falsehoods] == ["利福平"]


@pytest.mark.parametrize(
    ("before", "fields", "kept"),
    [
        ("催乳的办法包括", {}, False),
        ("催乳的办法包括", {"choice_question": None}, True),  # the exam keys it as false
        ("催乳的主要办法包括", {}, True),
        ("催乳的办法首选", {"single_answer": True}, True),
    ],
)
def test_an_exam_distractor_goes_only_when_listed_beside_the_key(attach, fact_of, before, fields, kept):
    fact = attach(fact_of(before, "频繁吸吮", "乳房按摩", **fields), more="催乳的办法主要有频繁吸吮、乳房按摩等。")
    assert bool(fact.falsehoods) == kept
    assert not fact.flags


def test_evidence_for_a_wrong_answer_is_flagged(attach, fact_of):
    fact = attach(fact_of("鹅口疮治疗首选", "氟康唑", "制霉菌素", single_answer=True))
    assert fact.flags == (FAVOURS_WRONG_ANSWER,)
    assert [passage.favours for passage in fact.evidence if passage.favours] == ["制霉菌素"]
    assert len(fact.falsehoods) == 1


def test_a_rival_that_is_only_mentioned_is_not_flagged(attach, fact_of):
    assert not attach(fact_of("鹅口疮治疗首选", "氟康唑", "碳酸氢钠", single_answer=True)).flags


@pytest.mark.parametrize(("year", "flagged"), [(2024, True), (2010, False)])
def test_a_confirmed_answer_is_flagged_only_by_a_newer_document(library_of, fact_of, year, flagged):
    records = [{"year": 2015, "text": "脐带结扎应延迟30秒进行。"}, {"year": year, "text": "脐带结扎应延迟60秒进行。"}]
    (fact,) = library_of({"a.json": records}).attach([fact_of("脐带结扎应延迟", "30秒", "60秒", single_answer=True)])
    assert bool(fact.flags) == flagged


def test_each_corpus_gives_its_best(tmp_path, fact_of, book):
    (tmp_path / "a").write_text("鹅口疮是婴儿常见的口腔疾病。\n鹅口疮不会传给成人。\n鹅口疮可涂制霉菌素。", "utf-8")
    (tmp_path / "b").write_text(book, "utf-8")
    library = Library.open({name: [tmp_path / name] for name in "ab"}, tmp_path, Retrieval(passages=2))
    (fact,) = library.attach([fact_of("鹅口疮治疗首选", "制霉菌素")])
    assert sorted(passage.corpus for passage in fact.evidence) == ["a", "b"]
    assert (fact.evidence[0].corpus, fact.support) == ("b", "strong")


@pytest.mark.parametrize("method", ["bm25okapi", "bm25l", "bm25plus"])
def test_the_papers_retrieval(library_of, fact_of, book, method):
    facts = [fact_of("鹅口疮治疗首选", "制霉菌素"), fact_of("abc", "xyz")]
    found, missed = library_of({"book.txt": book}, method=method).attach(facts)
    assert "制霉菌素" in deciding(found)
    assert missed.evidence == ()


def test_real_textbooks(real_data, tmp_path, fact_of):
    library = Library.open({"books": [real_data / "textbooks" / "妇产科学.txt"]}, tmp_path, Retrieval())
    (fact,) = library.attach([fact_of("控制子痫抽搐的首选药物是", "硫酸镁")])
    assert fact.support == "strong"
    assert "硫酸镁" in deciding(fact)
    assert len(library.passages_with(["分娩"], 1000)) > 300


@pytest.mark.parametrize(("patients", "is_supported"), [("中年女性", False), ("出生不久的婴儿", True)])
def test_a_triple_on_newborns_needs_a_passage_on_children(library_of, fact_of, patients, is_supported):
    library = library_of({"a.txt": f"一、甲状腺功能亢进症\n【临床表现】\n{patients}常有突眼和多汗。"})
    (fact,) = library.attach([fact_of("新生儿甲状腺功能亢进症可表现为", "突眼", graph="新生儿甲状腺功能亢进症")])
    assert (fact.support != "none") == is_supported
