import pytest

FACT = "前置胎盘/临床表现/阴道流血"
NEIGHBOUR = ["前置胎盘/鉴别诊断/胎盘早剥", "胎盘早剥/临床表现/板状腹@症状"]
BOOK = ["前置胎盘常在夜间出现阴道流血。", "重型胎盘早剥查体时可见板状腹。", "孕妇出现板状腹应想到胎盘早剥。"]


def about(head):
    return [
        f"{head}{more}"
        for more in (
            "在临床上并不少见，应当及早发现。",
            "的轻重因人而异，需要定期随访。",
            "一经确诊，应由专科医生处理。",
        )
    ]


def false_keys(facts, key):
    return next([false.key for false in fact.falsehoods] for fact in facts.kept if fact.truth.key == key)


def test_a_differential_diagnosis_lends_its_hallmark(worded):
    assert false_keys(worded(FACT, *NEIGHBOUR, book=BOOK + about("前置胎盘")), "阴道流血") == ["板状腹"]


def test_so_does_a_sibling(worded):
    family = [(name, "是一种", "产前出血") for name in ("前置胎盘", "胎盘早剥")]
    facts = worded(FACT, NEIGHBOUR[1], context=family, book=BOOK + about("前置胎盘"))
    assert false_keys(facts, "阴道流血") == ["板状腹"]


def test_no_replacement_where_the_corpus_hardly_knows_the_head(worded):
    assert false_keys(worded(FACT, *NEIGHBOUR, book=BOOK), "阴道流血") == []


@pytest.mark.parametrize(
    ("lines", "passages"),
    [
        (["前置胎盘/相关（转化）/板状腹"], []),
        (["前置胎盘/同义词/胎盘前置", "胎盘前置/临床表现/板状腹"], []),
        (["前置胎盘/并发症/甲病", "甲病/临床表现/板状腹"], []),
        ([], ["也有人报告前置胎盘时出现板状腹。"]),
        ([], ["前置胎盘有时还会引起胎盘早剥。"]),
        ([], ["消化道穿孔的患者可以见到板状腹。", "急性腹膜炎的患者也常有板状腹。"]),
    ],
    ids=["own", "synonym", "complication", "corpus", "linked_in_corpus", "not_specific"],
)
def test_whatever_may_be_true_is_vetoed(worded, lines, passages):
    facts = worded(FACT, *NEIGHBOUR, *lines, book=BOOK + about("前置胎盘") + passages)
    assert false_keys(facts, "阴道流血") == []


def test_listed_hallmarks_come_from_the_same_patients_and_name_no_other_organ(worded):
    signs = ["子宫破裂之前可见病理缩复环。", "麻疹患儿早期可以见到柯氏斑。", "异位妊娠破裂时常有宫颈举痛。"]
    facts = worded(
        FACT, "前置胎盘/临床表现/贫血", book=[BOOK[0], "前置胎盘反复发作可致贫血。", *about("前置胎盘"), *signs]
    )
    assert {false.key for fact in facts.kept for false in fact.falsehoods} == {"病理缩复环", "宫颈举痛"}


@pytest.mark.parametrize(
    ("known", "expected"),
    [(["双泡征", "Gower征"], ["双泡征"]), (["鸡鸣样吼声", "Gower征"], ["Gower征"]), (["鸡鸣样吼声"], [])],
)
def test_the_same_organ_comes_first_and_another_lends_only_what_a_layperson_cannot_place(worded, known, expected):
    book = [
        "先天性巨结肠的患儿常有顽固性便秘。",
        *about("先天性巨结肠"),
        *(f"有的患儿检查时可以发现{term}。" for term in known),
    ]
    assert false_keys(worded("先天性巨结肠/临床表现/顽固性便秘", book=book), "顽固性便秘") == expected


def test_a_false_term_does_not_stand_out_by_its_form(worded):
    book = ["先天性巨结肠的患儿可以出现肠梗阻。", *about("先天性巨结肠"), "十二指肠闭锁的平片上可见双泡征。"]
    book += ["肝豆状核变性的患儿有血清铜蓝蛋白降低。"]
    assert false_keys(worded("先天性巨结肠/临床表现/肠梗阻", book=book), "肠梗阻") == ["血清铜蓝蛋白降低"]


def test_a_qualified_subtype_gets_another_qualifier(worded):
    book = ["宫口被全部覆盖的是完全性前置胎盘。", *about("前置胎盘"), "胚胎死亡而未排出的是稽留性流产。"]
    assert false_keys(worded("前置胎盘/病理分型/完全性", book=book), "完全性前置胎盘") == ["稽留性前置胎盘"]


@pytest.mark.parametrize(("more", "expected"), [([], ["重症肌无力"]), (["个别重症肌无力患者也用过克霉唑。"], [])])
def test_a_drug_is_denied_a_condition_that_no_passage_joins_it_with(worded, more, expected):
    book = ["克霉唑可以用来治疗皮肤真菌感染。", *about("克霉唑"), *about("重症肌无力"), *more]
    assert false_keys(worded("克霉唑/可治疗/皮肤真菌感染", book=book), "皮肤真菌感染") == expected


def test_no_cause_is_denied_of_a_state_that_anything_may_cause(worded):
    assert false_keys(worded("新生儿惊厥/病因/低血糖", book=about("新生儿惊厥")), "低血糖") == []


@pytest.mark.parametrize(
    ("passages", "expected"),
    [
        (["新生儿低钙血症常有血磷升高，应当复查。"], ["血磷降低"]),
        (["新生儿低钙血症常有血磷升高，少数则有血磷下降。"], []),
        ([], []),
    ],
)
def test_an_antonym_needs_the_corpus_to_give_one_direction_only(worded, passages, expected):
    assert false_keys(worded("新生儿低钙血症/临床表现/血磷升高", book=passages), "血磷升高") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["白化病/遗传因素/常染色体隐性遗传"], ["X连锁隐性遗传", "线粒体遗传"]),
        (["肠套叠/发病性别倾向/男婴"], ["女婴"]),
        (["毛细支气管炎/多发季节/冬春季"], ["夏季"]),
        (["硬肿症/多发群体/早产儿"], ["过期产儿"]),
        (["硬肿症/多发群体/早产儿", "硬肿症/多发群体/过期产儿"], []),
    ],
)
def test_closed_sets(worded, lines, expected):
    assert false_keys(worded(*lines), lines[0].split("/")[2]) == expected
