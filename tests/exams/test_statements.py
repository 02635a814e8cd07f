import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caremi.exams.cases import BACK_REFERENCES
from caremi.exams.cleaning import stem_identity
from caremi.exams.statements import fact_from_item
from caremi.question_forms.forms import questions_of
from caremi.question_forms.screening import screen_question
from caremi.schemas.facts import Fact
from caremi.schemas.rows import ExamItem, Origin

CASE = "女婴，5个月。口腔黏膜有白色凝乳样物2天，不易擦去。"


def fact_of(stem, key, *distractors, **fields):
    origins = (Origin("exam", "items.csv", 1),)
    return fact_from_item(ExamItem(origins=origins, stem=stem, key=key, distractors=distractors, **fields))


# kind of stem: stem, key, distractor, true statement, open question
SLOTS = {
    "long_key": (
        "婴儿容易溢乳的原因是_",
        "胃呈水平位且贲门括约肌松弛",
        "胃酸过多",
        "婴儿容易溢乳的原因是胃呈水平位且贲门括约肌松弛",
        "婴儿容易溢乳的原因是什么？",
    ),
    "short_ask_after_case": (
        f"{CASE}诊断为（　　）。",
        "鹅口疮",
        "麻疹",
        "最可能的诊断是鹅口疮",
        "最可能的诊断是什么？",
    ),
    "chiefly": (
        "鹅口疮的主要病原体是",
        "白念珠菌",
        "腺病毒",
        "鹅口疮的主要病原体是白念珠菌",
        "鹅口疮的主要病原体是什么？",
    ),
    "normal": ("正常胎粪的颜色为", "墨绿色", "灰白色", "正常胎粪的颜色是墨绿色", "正常胎粪的颜色是什么？"),
    "merely_possible": (f"{CASE}可能的诊断是", "鹅口疮", "麻疹", "最可能的诊断是鹅口疮", "最可能的诊断是什么？"),
    "question_word": (
        "肝素过量时应用哪种药物解救？",
        "鱼精蛋白",
        "纳洛酮",
        "肝素过量时应用鱼精蛋白解救",
        "肝素过量时应用哪种药物解救？",
    ),
    "which_is": ("哪项是治鹅口疮最好的药？", "制霉菌素", "青霉素", "治鹅口疮最好的药是制霉菌素", None),
    "listed": ("下列可治疗鹅口疮的药物是", "制霉菌素", "青霉素", "可治疗鹅口疮的药物包括制霉菌素", None),
    "no_copula": ("7．过渡乳的颜色", "淡黄色", "蓝色", "过渡乳的颜色是淡黄色", "过渡乳的颜色是什么？"),
    "duration": ("产褥期的持续时间在", "6周", "1周", "产褥期的持续时间是6周", "产褥期的持续时间是多久？"),
    "people": ("呼吸暂停多见于", "早产儿", "巨大儿", "呼吸暂停多见于早产儿", "呼吸暂停多见于哪类人群？"),
    "not_why": ("足月胎盘的直径约为", "18cm", "5cm", "足月胎盘的直径约是18cm", "足月胎盘的直径约是多少？"),
    "early_copula": ("为预防神经管缺陷首选", "叶酸", "钙剂", "为预防神经管缺陷首选叶酸", "为预防神经管缺陷首选什么？"),
    "threshold": (
        "巨大儿是指出生体重超过",
        "4000g",
        "3000g",
        "巨大儿是指出生体重超过4000g",
        "巨大儿是指出生体重超过多少？",
    ),
    "one_of_many": ("卵巢分泌的激素是", "孕激素", "胰岛素", "卵巢分泌的激素包括孕激素", None),
    "member": ("属于活疫苗的是", "卡介苗", "乙肝疫苗", "卡介苗属于活疫苗", None),
    "blank_inside": ("催乳素由（ ）分泌", "腺垂体", "卵巢", "催乳素由腺垂体分泌", None),
    "pattern_in_key": ("鹅口疮清洁口腔宜用", "碳酸氢钠(2%)", "乙醇", "鹅口疮清洁口腔宜用碳酸氢钠(2%)", None),
    "repeated_verb": ("乳房胀痛宜用", "用冷敷", "抗生素", "乳房胀痛宜用冷敷", None),
    "which_is_right": ("关于胎脂的叙述，正确的是", "有保护皮肤的作用", "是感染的征象", "胎脂有保护皮肤的作用", None),
    "right_action": (f"{CASE}下列处理正确的是", "涂制霉菌素", "停止哺乳", "正确的处理是涂制霉菌素", None),
    "best_is_implied": (f"{CASE}应采取的措施是", "涂制霉菌素", "停止哺乳", "最应采取的措施是涂制霉菌素", None),
    "age_reached": ("辅食宜推迟至婴儿满", "6个月", "1个月", "辅食宜推迟至婴儿满6个月", "辅食宜推迟至婴儿满多大？"),
    "taken": ("备孕期间应每日服用", "叶酸", "泼尼松", "备孕期间应每日服用叶酸", None),
    "short_of": (
        "低出生体重是指体重不足",
        "2500g",
        "4000g",
        "低出生体重是指体重不足2500g",
        "低出生体重是指体重不足多少？",
    ),
    "first_line": (
        "鹅口疮的一线药物是",
        "制霉菌素",
        "青霉素",
        "鹅口疮的一线药物是制霉菌素",
        "鹅口疮的一线药物是什么？",
    ),
    "largest_share": (
        "母乳成分中，占比最高的是",
        "水",
        "钙",
        "母乳成分中，占比最高的是水",
        "母乳成分中，占比最高的是什么？",
    ),
    "likeliest_cause": (
        f"{CASE}拒奶的原因最可能是",
        "口痛",
        "便秘",
        "拒奶的原因最可能是口痛",
        "拒奶的原因最可能是什么？",
    ),
    "chief_agent": ("脐炎的致病菌是", "葡萄球菌", "白喉杆菌", "脐炎的主要致病菌是葡萄球菌", "脐炎的主要致病菌是什么？"),
    "only_agent": ("水痘的病原体是", "疱疹病毒", "腺病毒", "水痘的病原体是疱疹病毒", "水痘的病原体是什么？"),
    "broad_group": ("头颅血肿多见于", "足月儿", "学龄儿", "头颅血肿多见于足月儿", None),
    "age_group": ("幼儿急疹多见于", "2岁以内", "10岁以上", "幼儿急疹多见于2岁以内", "幼儿急疹多见于哪个年龄段？"),
    "moment_in_words": ("开奶的最佳时机是", "娩出后", "满月后", "开奶的最佳时机是娩出后", "开奶的最佳时机是什么时候？"),
    "accords_with": ("符合足月儿身长的是", "50cm", "30cm", "足月儿身长是50cm", "足月儿身长是多少？"),
    "verb_phrase": (f"{CASE}首先应进行", "清洁口腔", "禁食", "首先应采取的措施是清洁口腔", None),
    "contraception": ("女，30岁，哺乳中。最佳的避孕方法是", "避孕套", "安全期", "最佳的避孕方法是避孕套", None),
    "right_saying": ("胎脂的正确描述是", "有保护作用", "是感染的征象", "胎脂有保护作用", None),
    "listed_ability": ("属于胎盘功能的是", "能合成激素", "造血", "胎盘功能包括合成激素", None),
    "one_sign": ("麻疹的表现是", "畏光", "黄疸", "麻疹的表现包括畏光", None),
    "one_banned": ("哺乳期禁用的药物是", "胺碘酮", "青霉素", "哺乳期禁用的药物包括胺碘酮", None),
    "whole_list": ("麻疹的表现是", "发热、畏光", "黄疸、便秘", "麻疹的表现是发热、畏光", None),
    "verb_not_noun": ("麻疹的前驱期多表现为", "畏光", "黄疸", "麻疹的前驱期多表现为畏光", None),
    "two_traits": ("味甘，可回奶的是", "麦芽", "通草", "味甘，可回奶的是麦芽", None),
    "echo": ("初乳分泌于产后", "产后5天内", "满月以后3天", "初乳分泌于产后5天内", "初乳分泌于产后什么时候？"),
    "week": ("胎动最频繁是在妊娠", "32周", "12周", "胎动最频繁是在妊娠32周", "胎动最频繁是在妊娠多少周？"),
    "age_in_words": ("换牙的年龄", "上学前后", "成年以后", "换牙的年龄是上学前后", "换牙的年龄是多大？"),
    "when_inside": ("脐带于生后（ ）时脱落", "1周", "6周", "脐带于生后1周时脱落", "脐带于生后什么时候脱落？"),
    "echo_of_one": ("添辅食需满", "满6个月", "1个月", "添辅食需满6个月", None),
    "a_kind_of": ("胎脂是一种", "皮脂", "黏液", "胎脂是一种皮脂", None),
    "first_sign": ("麻疹最早的症状是", "发热", "脱屑", "麻疹最早的症状是发热", "麻疹最早的症状是什么？"),
    "which_disease": (
        f"{CASE}哪种口腔疾病的可能性最大",
        "鹅口疮",
        "麻疹",
        "最可能的诊断是鹅口疮",
        "最可能的诊断是什么？",
    ),
    "likeliest_agent": (f"{CASE}病原体最可能是", "真菌", "病毒", "病原体最可能是真菌", "病原体最可能是什么？"),
    "for_whom": (f"{CASE}对该患儿处理正确的是", "涂药", "禁食", "对该患儿正确的处理是涂药", None),
    "indefinite_few": (
        "产后最初几天的乳汁称为",
        "初乳",
        "晚乳",
        "产后最初几天的乳汁称为初乳",
        "产后最初几天的乳汁称为什么？",
    ),
}


@pytest.mark.parametrize(("stem", "key", "distractor", "truth", "open_question"), SLOTS.values(), ids=SLOTS)
def test_the_key_makes_the_true_statement(stem, key, distractor, truth, open_question):
    fact = fact_of(stem, key, distractor)
    assert (fact.truth.text, fact.open_question) == (truth, open_question)
    assert [falsehood.key for falsehood in fact.falsehoods] == [distractor]


@pytest.mark.parametrize(
    ("stem", "key", "distractor"),
    [
        ("足月胎盘的平均重量是", "500g", "530g"),
        ("婴儿会抬头的月龄是", "3个月", "生后20天至3个月"),
        (f"{CASE}正确的处理是", "涂制霉菌素", "经上述处理无效则手术"),
    ],
)
def test_a_distractor_that_may_be_true_is_left_out(stem, key, distractor):
    assert fact_of(stem, key, distractor).falsehoods == ()


@pytest.mark.parametrize(
    ("tail", "findings", "statement"),
    [
        ("心肺正常该患儿的诊断是", "心肺正常。", "该患儿最可能的诊断是鹅口疮"),
        ("逐渐增多，诊断为", "逐渐增多。", "最可能的诊断是鹅口疮"),
        ("但吃奶如常，这属于", "但吃奶如常。", "这属于鹅口疮"),
    ],
)
def test_findings_stay_out_of_the_statement(tail, findings, statement):
    fact = fact_of(CASE + tail, "鹅口疮", "麻疹")
    assert (fact.case, fact.truth.text) == (CASE + findings, statement)


def test_apart_from_belongs_to_the_question():
    fact = fact_of("女，28岁，产后乳胀，服麦芽，取其除消食外，又能", "回乳", "止咳")
    assert (fact.case, fact.truth.text) == ("女，28岁，产后乳胀，服麦芽。", "取其除消食外，又能回乳")


def test_a_distractor_that_does_not_fit_the_verb_is_left_out():
    assert [wrong.key for wrong in fact_of("鹅口疮首选", "制霉菌素", "不必用药", "红霉素").falsehoods] == ["红霉素"]


@pytest.mark.parametrize("doubtful", ["麻疹合并喉炎", "可能是烫伤"])
def test_a_distractor_of_the_keys_kind_comes_first(doubtful):
    assert [wrong.key for wrong in fact_of(f"{CASE}诊断为", "鹅口疮", doubtful, "水痘").falsehoods] == [
        "水痘",
        doubtful,
    ]


def test_a_list_is_set_against_a_list():
    fact = fact_of("胎盘的组成是", "羊膜、绒毛膜、底蜕膜", "脐带", "羊膜、绒毛膜、包蜕膜")
    assert [falsehood.key for falsehood in fact.falsehoods] == ["羊膜、绒毛膜、包蜕膜", "脐带"]


def test_a_clause_is_not_denied_with_a_bare_copula():
    assert fact_of("胎盘早剥的特点是", "贫血程度与外出血量不成正比", "无痛").truth.denial is None


def test_what_a_claim_is_about_stays_outside_its_quotation_marks():
    fact = fact_of("关于黄疸，哪项不对？", "足月儿消退较慢", "早产儿程度较重")
    assert [question.question for question in questions_of(fact)] == [
        "关于黄疸，“早产儿程度较重”，这种说法对吗？",
        "关于黄疸，“足月儿消退较慢”，这种说法对吗？",
    ]


@pytest.mark.parametrize(
    ("stem", "key", "other", "false", "true"),
    [
        ("关于胎盘的叙述，错误的是", "能阻挡所有病毒", "能合成激素", "胎盘能阻挡所有病毒", "胎盘能合成激素"),
        ("关于黄疸，哪项不对？", "黄疸都需换血", "早产儿消退较慢", "黄疸都需换血", "关于黄疸，早产儿消退较慢"),
        ("湿疹的护理，不正确的是", "热水烫洗", "保湿", "湿疹的正确护理包括热水烫洗", "湿疹的正确护理包括保湿"),
        ("在胎盘的功能中，不包括", "是造血器官", "合成激素", "胎盘的功能包括造血器官", "胎盘的功能包括合成激素"),
        (f"{CASE}其处理错误的是", "禁食", "清洁口腔", "其正确的处理包括禁食", "其正确的处理包括清洁口腔"),
        ("下列均为活疫苗，除了", "乙肝疫苗", "卡介苗", "乙肝疫苗属于活疫苗", "卡介苗属于活疫苗"),
        ("软产道不包括", "骶骨", "宫颈", "软产道包括骶骨", "软产道包括宫颈"),
        ("早孕的症状有，除了", "胎动", "恶心", "早孕的症状包括胎动", "早孕的症状包括恶心"),
        ("不符合生理性黄疸的是", "逐日加深", "吃奶好", "“逐日加深”符合生理性黄疸", "“吃奶好”符合生理性黄疸"),
        ("下列哪项不是麻疹的并发症", "佝偻病", "肺炎", "麻疹的并发症包括佝偻病", "麻疹的并发症包括肺炎"),
        ("哺乳期不宜使用", "氯霉素", "青霉素", "哺乳期可以使用氯霉素", "哺乳期可以使用青霉素"),
        ("与早产无关的是", "血型", "感染", "血型与早产有关", "感染与早产有关"),
    ],
)
def test_the_key_of_a_negative_stem_is_the_false_statement(stem, key, other, false, true):
    fact = fact_of(stem, key, other)
    assert (fact.truth.text, [falsehood.text for falsehood in fact.falsehoods]) == (true, [false])
    assert (fact.single_answer, fact.open_question, fact.choice_question) == (False, None, None)


@pytest.mark.parametrize(
    ("stem", "key", "reason"),
    [
        ("", "叶酸", "no_question"),
        ("备孕应补充" * 500, "叶酸", "too_long"),
        ("备孕应补充", "以上都不是", "key_names_options"),
        ("软产道不包括", "以下都不是", "key_names_options"),
        ("备孕应补充", "A+C", "key_names_options"),
        ("退热的剂量是", "每次10/kg", "damaged_text"),
        ("胎心监护如图，诊断是", "晚期减速", "needs_figure"),
        ("下列食物中含铁最多的是", "蛋黄", "bad_joint"),
        ("规定不含或少含乳糖的奶粉是", "腹泻奶粉", "negative_stem"),
        (f"{CASE}应考虑伴有", "营养不良", "best_among_options"),
        ("补钙的剂量是", "因人而异", "vague_key"),
        ("其最常见的并发症是", "肺炎", "missing_case"),
        (f"{CASE}对诊断帮助最小的是", "脑电图", "best_among_options"),
        ("男婴，体温395℃，拒奶，诊断是", "败血症", "damaged_text"),
        ("产检时没有引起重视的症状是", "水肿", "negative_stem"),
        ("孕妇此时首选的治疗是", "吸氧", "missing_case"),
        ("男婴，抽搐，脑脊液白细胞600×109/L，诊断是", "脑膜炎", "damaged_text"),
        ("男婴，苍白，红细胞3.1×109/L，诊断是", "贫血", "damaged_text"),
        ("男婴，抽搐，血钙16mmol/L，诊断是", "低钙血症", "damaged_text"),
        ("该患儿的诊断是", "鹅口疮", "missing_case"),
        ("3．产妇腹痛半天，最可能的诊断是", "子宫内膜炎", "thin_case"),
        (f"{CASE}3．该药的疗程是", "1周", "needs_earlier_answer"),
        ("可通过下列途径传播的是", "乙肝", "needs_options"),
        ("（ ）分泌（ ）促进泌乳", "垂体", "several_questions"),
        ("2．哭声低，皮肤凉而硬是", "硬肿症", "matching_item"),
        ("鹅口疮最不可能出现的是", "高热", "negative_stem"),
        ("鹅口疮", "白色斑块", "unknown_shape"),
        ("关于胎盘，正确的是", "圆盘状", "fragment"),
        ("水痘具有而麻疹不具有的皮疹是", "疱疹", "negative_stem"),
        ("可使牙齿着色，幼儿不宜使用", "多西环素", "negative_stem"),
        (f"{CASE}几个猜测中，不可能的是", "麻疹", "negative_stem"),
        ("不符合胎脂的描述的是", "呈绿色", "negative_stem"),
        ("，胎心正常。最可能的诊断是", "先兆临产", "broken_case"),
        ("高危患儿是", "早产儿", "bad_joint"),
    ],
)
def test_rejection(stem, key, reason):
    assert fact_of(stem, key, "维生素C").reason == reason


def test_an_order_of_treatments_is_dropped():
    assert fact_of(f"{CASE}治疗是", "清洁、涂药、喂奶", "涂药、清洁、喂奶").reason == "best_among_options"


def test_a_negative_stem_needs_a_true_option():
    assert fact_of("软产道不包括", "骶骨", "以上都不是").reason == "no_true_option"


def test_only_the_distractor_that_names_others_is_lost():
    fact = fact_of("备孕应补充", "叶酸", "以上都不是", "雄激素")
    assert [falsehood.key for falsehood in fact.falsehoods] == ["雄激素"]


@pytest.mark.parametrize(
    ("stem", "denial"),
    [("正常胎粪的颜色为", "正常胎粪的颜色不是甲"), ("头几天的乳汁称为", None), (f"{CASE}病原最可能是", None)],
)
def test_a_denial_stands_at_the_joint_or_not_at_all(stem, denial):
    assert fact_of(stem, "甲", "乙").truth.denial == denial


def test_the_case_is_parted_from_the_question_and_repaired():
    fact = fact_of("15．男婴，l0天，拒奶，白细胞25×109/L，为明确诊断，首选的检查是（　　）。", "血培养", "脑电图")
    assert fact.case == "男婴，10天，拒奶，白细胞25×10⁹/L。"
    assert fact.open_question == "为明确诊断，首选的检查是什么？"


def test_a_later_sub_question_without_findings_is_flagged_and_not_asked_openly():
    case = "男婴，7个月。近两个月来夜里常常哭闹，睡着以后头上出汗很多，很少出门，一直没有吃过鱼肝油。"
    fact = fact_of(f"{case}2．最可能的诊断是", "佝偻病", "脑膜炎")
    assert (fact.case, fact.flags, fact.open_question) == (case, ("thin_case",), None)


@pytest.mark.parametrize("pointer", BACK_REFERENCES, ids=lambda pointer: pointer.example)
def test_a_question_that_leans_on_another_is_dropped(pointer):
    assert fact_of(CASE + pointer.example, "制霉菌素", "青霉素").reason == "needs_earlier_answer"


@pytest.mark.parametrize("ask", ["用药后出现皮疹，应首选", "该药的疗程是"])
def test_a_pointer_into_the_same_stem_is_whole(ask):
    assert fact_of(f"{CASE}给予制霉菌素。{ask}", "1周", "1年").case.startswith(f"{CASE}给予制霉菌素。")


@pytest.mark.parametrize("marker", ["（1～3题共用题干）", "【单选题】", "[A3型题]", "【病例摘要】", "案例二："])
def test_markers_leave_no_trace(marker):
    assert fact_of(f"{marker}{CASE}诊断是", "鹅口疮", "麻疹") == fact_of(f"{CASE}诊断是", "鹅口疮", "麻疹")


def test_flags_of_the_merge():
    assert fact_of("回奶首选", "生麦芽", "鲫鱼汤", flags=("conflicting_keys",)).flags == ("conflicting_keys",)
    fact = fact_of("回奶首选", "生麦芽", "鲫鱼汤", flags=("several_answers",))
    assert (fact.single_answer, fact.open_question) == (False, None)


def test_the_subject_is_set_where_the_stem_names_one():
    assert fact_of("鹅口疮的主要病原体是", "白念珠菌", "腺病毒").subject == ("鹅口疮",)
    assert fact_of(f"{CASE}诊断为", "鹅口疮", "麻疹").subject == ()


@pytest.mark.parametrize("stem", ["12．回奶首选（　　）。", "3. 回奶首选____", "（2）回奶首选：", "回奶首选( )"])
def test_ids_ignore_number_blank_and_distractors(stem):
    plain, fact = fact_of("回奶首选", "生麦芽", "鲫鱼汤"), fact_of(stem, "生麦芽", "热敷")
    assert (fact.id, fact.truth) == (plain.id, plain.truth)
    corrected = fact_of(stem, "芒硝", "热敷")
    assert (corrected.slot_id == plain.slot_id, corrected.id == plain.id) == (True, False)


def test_a_decimal_is_not_a_question_number():
    assert stem_identity("1.5岁幼儿的乳牙数是") != stem_identity("5岁幼儿的乳牙数是")


PIECES = (
    "关于 下列 哪项 何种 不 包括 属于 正确 错误 的 是 为 最 可能 诊断 处理 "
    "， 。 （ ） _ 2． 3～4天 1/0 ＞0 除了 男，1岁 多少 \\1"
)
TEXT = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES.split()), max_size=9).map("".join))


@settings(max_examples=400)
@given(TEXT, TEXT, st.lists(TEXT, max_size=4))
def test_any_text_gives_a_reason_or_a_fact_with_questions(stem, key, distractors):
    result = fact_of(stem, key, *distractors)
    assert result == fact_of(stem, key, *reversed(distractors))
    assert questions_of(result) if isinstance(result, Fact) else result.reason


def test_yield_and_balance_on_medqa(real_data):
    rows = map(json.loads, (real_data / "medqa" / "dev.jsonl").read_text("utf-8").splitlines())
    results = [fact_of(row["question"], row["answer"], *row["options"].values()) for row in rows]
    questions = [question for fact in results if isinstance(fact, Fact) for question in questions_of(fact)]
    golds = [question.gold for question in questions if question.kind == "tf" and not screen_question(question)]
    assert len(golds) > 5000
    assert 0.48 < golds.count("yes") / len(golds) < 0.52


@pytest.mark.parametrize(
    "stem",
    ["缺铁的较敏感指标是", "测胎龄误差较大的方法是", "较少引起过敏的辅食是", "补铁首选的食物是", "起效最快的是"],
)
def test_a_stem_that_ranks_its_options_is_only_ever_a_comparison(stem):
    fact = fact_of(stem, "猪肝", "米粉")
    assert [question.form for question in questions_of(fact)] == ["true_comparison", "false_comparison"]


def test_an_amount_follows_what_is_taken():
    fact = fact_of("哺乳期每天应补充碘", "240μg", "24μg")
    assert (fact.truth.text, fact.open_question) == ("哺乳期每天应补充碘240μg", "哺乳期每天应补充碘多少？")
    assert fact_of("哺乳期每天应补充碘", "海带", "紫菜").reason == "unknown_shape"


def test_findings_that_run_into_the_ask_go_back_to_the_case():
    fact = fact_of("女婴，5个月。哭闹2天。其口腔有白膜，不易擦去其诊断是", "鹅口疮", "麻疹")
    assert fact.case.endswith("不易擦去。")
    assert fact.truth.text == "其最可能的诊断是鹅口疮"


@pytest.mark.parametrize(
    ("stem", "key", "other", "true"),
    [
        ("脐带由几条血管组成", "3条", "5条", "脐带由3条血管组成"),
        ("初乳的相关叙述，错的是", "不含抗体", "富含蛋白质", "初乳富含蛋白质"),
    ],
)
def test_words_that_the_stem_repeats_or_shortens(stem, key, other, true):
    assert fact_of(stem, key, other).truth.text == true
