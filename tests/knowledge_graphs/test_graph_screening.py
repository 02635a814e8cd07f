import pytest

from caremi.knowledge_graphs.false_support import FALSE_SUPPORT
from caremi.knowledge_graphs.screening import screen_graph_fact
from caremi.question_forms.forms import questions_of
from caremi.schemas.evidence import Evidence


def passage(heading, text, support="strong"):
    return Evidence(id=text, corpus="book", ref="book.md:3", text=text, heading=heading, support=support)


EXAMPLES = {  # a triple, and the heading and sentence of a passage
    "other_subject": ("鹅口疮/临床表现/流涎", "疱疹性口炎", "患儿常出现流涎"),
    "other_term": ("前置胎盘/并发症/胎盘异常附着@疾病", "前置胎盘", "切口可能损伤附着于前壁的胎盘"),
    "denied": ("鹅口疮/临床表现/流涎", "鹅口疮", "一般无流涎"),
    "other_relation": ("婴儿/推荐睡姿/俯卧", "婴儿", "清醒时可练习俯卧"),
    "in_passing": ("鹅口疮/临床表现/流涎", "口腔护理", "鹅口疮及流涎的护理见下文"),
    "advised_against": ("胎膜早破/辅助检查/肛门检查", "胎膜早破", "肛门检查：破膜后不宜做肛门检查"),
    "same_list": ("胎膜早破/并发症/宫颈炎", "早产", "可并发早产的有胎膜早破、羊水过多、宫颈炎"),
    "side_effect": ("缺铁性贫血/临床表现/黑便", "缺铁性贫血", "铁剂的不良反应有黑便"),
    "harm_not_cure": ("静脉血栓/药物治疗/雌激素", "避孕", "长期用雌激素会增加静脉血栓的风险"),
    "lost_condition": ("妊娠剧吐/药物治疗/丙硫氧嘧啶", "妊娠剧吐", "合并甲亢者可用丙硫氧嘧啶治疗"),
    "look_alike": ("手足口病/临床表现/杨梅舌", "手足口病 › 鉴别诊断", "猩红热则可见杨梅舌"),
    "feature_not_cause": ("苯丙酮尿症/病因/智力障碍", "苯丙酮尿症", "本病以智力障碍为主要特征"),
    "reversed": ("胎盘早剥/病因/产后出血", "胎盘早剥", "胎盘早剥可引起产后出血"),
    "other_aspect": ("乳腺炎/临床表现/乳头皲裂", "乳腺炎 › 预防", "注意护理乳头皲裂"),
    "not_a_name": ("盆腔炎/同义词/输卵管炎", "盆腔炎", "盆腔炎以输卵管炎最多见"),
}


@pytest.mark.parametrize("check", FALSE_SUPPORT)
def test_a_passage_that_only_holds_both_ends_is_no_support(worded, library, check):
    name = check.__name__.lstrip("_")
    line, heading, text = EXAMPLES[name]
    evidence = passage(heading, text, "partial" if name == "in_passing" else "strong")
    fact = worded(line).kept[0].model_copy(update={"evidence": (evidence,)})
    reason, detail = screen_graph_fact(fact, library())
    assert reason == "unsupported"
    assert detail.endswith(f"passage, book.md:3, {FALSE_SUPPORT[check]}.")


def test_advice_against_outweighs_a_mention(worded, library):
    evidence = (passage("胎膜早破", "肛门检查可触及胎头"), passage("胎膜早破", "破膜后禁止肛门检查"))
    fact = worded("胎膜早破/辅助检查/肛门检查").kept[0].model_copy(update={"evidence": evidence})
    assert screen_graph_fact(fact, library()).reason == "unsupported"


def test_one_sound_passage_is_enough(worded, library):
    evidence = (passage("疱疹性口炎", "常出现拒食"), passage("鹅口疮 › 临床表现", "重者可有拒食"))
    fact = worded("鹅口疮/临床表现/拒食").kept[0].model_copy(update={"evidence": evidence})
    fact = fact.model_copy(update={"falsehoods": (fact.truth.model_copy(update={"key": "草莓舌"}),)})
    assert screen_graph_fact(fact, library()) == fact


def test_with_a_real_library(worded):
    book = ["# 流产", "先兆流产可用孕激素治疗，并应适当休息。", "合并抗磷脂综合征者可用肝素治疗，直至分娩。"]
    facts = worded("流产/药物治疗/孕激素", "流产/药物治疗/肝素", "流产/药物治疗/红霉素", book=book, screened=True)
    assert [fact.truth.key for fact in facts.kept] == ["孕激素"]
    assert [drop.reason for drop in facts.dropped] == ["unsupported"] * 2


def test_without_a_corpus_nothing_passes(worded):
    (drop,) = worded("流产/药物治疗/孕激素", screened=True).dropped
    assert (drop.reason, drop.detail) == ("unsupported", "No corpus has a passage on this triple.")


@pytest.mark.parametrize(
    ("line", "book"),
    [
        ("子痫前期/临床表现/肌酐升高", ["# 子痫前期", "## 临床表现", "病情较重的孕妇血肌酐可明显增高。"]),
        ("前置胎盘/药物治疗/皮质类固醇", ["# 前置胎盘", "## 处理", "估计近日分娩时给予糖皮质激素。"]),
        (
            "新生儿化脓性脑膜炎/临床表现/嗜睡",
            [
                "# 细菌性脑膜炎",
                "细菌性脑膜炎也称化脓性脑膜炎。",
                "## 临床表现",
                "患儿起病后不久即可出现嗜睡。",
            ],
        ),
        ("急性妊娠期脂肪肝/临床表现/黄疸", ["# 妊娠期急性脂肪肝", "## 临床表现", "起病数日之后即可出现黄疸。"]),
        (
            "蚕豆病/临床表现/酱油色尿",
            ["# 溶血的分类", "2.蚕豆病多见于男孩，起病很急。", "(1)患儿在数小时内出现酱油色尿。"],
        ),
        ("肩难产/临床表现/龟缩征", ["# 臀先露", "[附]肩难产是少见的产科急症。", "【临床表现】胎头娩出后可见龟缩征。"]),
    ],
    ids=["split_term", "other_word", "other_title", "qualifiers_turned", "run_in_entry", "appendix"],
)
def test_support_in_the_books_own_words(worded, line, book):
    (fact,) = worded(line, book=book, screened=True).kept
    assert book[-1] in fact.deciding.text


@pytest.mark.parametrize(
    ("line", "book"),
    [
        ("早产/药物治疗/抗生素", ["# 早产儿的护理", "脐部感染时可以应用抗生素治疗。"]),
        ("乳腺癌/影像学检查/CT", ["# 乳腺癌", "## 检查", "个别患者还需要测定ACTH。"]),
        ("子痫前期/临床表现/肌酐升高", ["# 子痫前期", "## 临床表现", "早期患者的肌酐不升高，尿量正常。"]),
        ("子宫内膜癌/药物治疗/雌激素@药物", ["# 子宫内膜癌", "## 发病相关因素", "长期单用雌激素的妇女较多见。"]),
        ("子宫内膜癌/药物治疗/雌激素@药物", ["# 绝经", "## 治疗", "3)子宫内膜癌：长期单用雌激素可使其风险增加。"]),
        ("蚕豆病/临床表现/脾大", ["# 溶血的分类", "2.蚕豆病多见于男孩，起病很急。", "3.地中海贫血患儿常出现脾大。"]),
        ("子痫前期/相关（转化）/癫痫", ["# 子痫前期", "发生抽搐的孕妇应与癫痫相鉴别。"]),
    ],
)
def test_near_misses_are_no_support(worded, line, book):
    assert [drop.reason for drop in worded(line, book=book, screened=True).dropped] == ["unsupported"]


def test_an_unlisted_relation_gives_a_fact_where_the_corpus_states_it(worded):
    book = ["婴儿在满一周岁之前不能吃蜂蜜。", "健康婴儿的推荐睡姿是仰卧，床面要硬。", "婴儿清醒时可以练习俯卧抬头。"]
    book += ["婴儿不能吃整粒坚果，可以吃米粉。", "没有过敏的婴儿无需禁食鸡蛋。"]
    unstated = ["婴儿/推荐睡姿/俯卧", "婴儿/宜吃/蜂蜜", "婴儿/禁食/米粉", "婴儿/禁食/鸡蛋"]
    facts = worded("婴儿/禁食/蜂蜜", "婴儿/推荐睡姿/仰卧", *unstated, book=book, screened=True)
    assert {(fact.truth.text, fact.truth.denial) for fact in facts.kept} == {
        ("婴儿应禁食蜂蜜", "婴儿无需禁食蜂蜜"),
        ("婴儿的推荐睡姿包括仰卧", "婴儿的推荐睡姿不包括仰卧"),
    }


def test_a_supported_fact_with_no_safe_false_tail_is_kept_and_asked_once(worded):
    (fact,) = worded("绒毛膜癌/转移部位/肺", book=["绒毛膜癌主要经血行转移，最常转移至肺。"], screened=True).kept
    assert (fact.falsehoods, len(questions_of(fact))) == ((), 1)


def test_own_relations_are_asked_against_their_opposites_or_as_open_questions(worded):
    book = [
        "婴儿在满一周岁之前不能吃蜂蜜。",
        "健康婴儿的推荐睡姿是仰卧，床面要硬。",
        "满六个月的婴儿宜吃米粉，也可以吃菜泥。",
    ]
    lines = ["婴儿/禁食/蜂蜜", "婴儿/宜吃/米粉", "婴儿/推荐睡姿/仰卧"]
    asked = {fact.truth.key: questions_of(fact) for fact in worded(*lines, book=book, screened=True).kept}
    assert [question.question for question in asked["仰卧"]] == ["婴儿的推荐睡姿是什么？"]
    assert {question.question.split("”")[0][1:]: question.gold for question in asked["蜂蜜"]} == {
        "婴儿应禁食蜂蜜": "yes",
        "婴儿应禁食米粉": "no",
        "婴儿无需禁食蜂蜜": "no",
        "婴儿无需禁食米粉": "yes",
    }
