"""Facts against current claims and plausible amounts. All statements are model-written."""

import json
import re

import pytest

from caremi.claims.amounts import THINGS, implausible_amounts
from caremi.claims.current import starter_claims
from caremi.claims.implied import implied_by, table
from caremi.claims.reading import read_claims
from caremi.claims.superseding import CurrentAdvice
from caremi.evidence.contradictions import contradictions
from caremi.expert_review.corrections import as_corrected
from caremi.expert_review.form.display import task_data
from caremi.language.folding import fold
from caremi.question_forms.forms import questions_of
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.review import Proposal, Sheet, Verdict

LATENT = {
    "statement": "初产妇潜伏期超过{20小时|16小时}才算延长",
    "why": "产程标准已经放宽。",
    "applies_to": "pregnant",
    "outdates": "潜伏期 -经产妇 → 16小时；16..19小时 → 潜伏期延长",
}
ALCOHOL = {
    "statement": "孩子发热时{不能|可以}用酒精擦浴",
    "why": "酒精会经皮肤吸收。",
    "applies_to": "0-12y",
    "about": "发热 降温 酒精",
    "wrong_practice": "酒精 乙醇",
}
FIRST_DOSE = {"statement": "百白破疫苗的第一针在{2个月|3个月}时接种", "why": "程序已经调整。"}
THRUSH = {"谣言": "鹅口疮首选龙胆紫涂抹", "真相": "鹅口疮首选制霉菌素涂抹"}


def fact(text):
    case, before, key, after = re.fullmatch(r"(.*。)?(.*)\[(.*)\](.*)", text).groups("")
    truth, false = (Statement(before=before, key=each, after=after) for each in (key, "手术"))
    fields = {"case": case, "truth": truth, "falsehoods": (false,), "single_answer": True}
    return Fact(id="f", slot_id="s", origins=(), family="exam", shape="copula", **fields)


@pytest.fixture
def read(tmp_path):
    def read_(*rows):
        (path := tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        return read_claims(path, "clinic")

    return read_


@pytest.fixture(scope="module")
def starter():
    return CurrentAdvice(starter_claims())


@pytest.mark.parametrize(
    ("claim", "text", "is_held"),
    [
        (LATENT, "潜伏期的最大时限是[16h]", True),
        (LATENT, "潜伏期不应超过[十六小时]", True),
        (LATENT, "初产妇，规律宫缩17小时，宫口2cm。应诊断为[潜伏期延长]", True),
        (LATENT, "初产妇，规律宫缩22小时，宫口2cm。应诊断为[潜伏期延长]", False),
        (LATENT, "潜伏期的最大时限是[20小时]", False),
        (LATENT, "经产妇的潜伏期少于[16小时]", False),
        (LATENT, "新生儿肠炎的潜伏期是[16小时]", False),
        (ALCOHOL, "2岁男孩，高热。降温宜用[乙醇擦浴]", True),
        (ALCOHOL, "小儿降温禁用[酒精擦浴]", False),
        (ALCOHOL, "小儿降温的处理中不推荐[酒精擦浴]", False),
        (ALCOHOL, "新生儿脐部消毒宜用[酒精]", False),
        (ALCOHOL, "产妇降温宜用[酒精擦浴]", False),
        (FIRST_DOSE, "百白破疫苗初种年龄是[3个月]", True),
        (FIRST_DOSE, "百白破疫苗初种年龄是[2个月]", False),
        (FIRST_DOSE, "婴儿会抬头的年龄是[3个月]", False),
        (THRUSH, "治疗鹅口疮首选涂抹[龙胆紫]", True),
        (THRUSH, "鹅口疮不宜涂抹[龙胆紫]", False),
        (THRUSH, "革兰染色首选[龙胆紫]", False),
    ],
)
def test_a_claim_holds_back_only_what_it_supersedes(read, claim, text, is_held):
    assert bool(CurrentAdvice(read(claim).kept).against(fact(text))) == is_held


@pytest.mark.parametrize(
    ("stem", "key"),
    [
        ("婴儿肠炎宜用", "庆大霉素"),
        ("孕妇尿路感染宜用", "氧氟沙星"),
        ("孕妇降压首选", "卡托普利"),
        ("回奶首选", "己烯雌酚"),
        ("小儿退热宜用", "安乃近"),
        ("新生儿窒息宜用", "洛贝林"),
        ("早产儿预防出血宜用", "维生素K4"),
        ("小儿镇咳宜用", "可待因"),
        ("婴儿便秘宜用", "蜂蜜"),
        ("添加果汁应在", "2个月"),
        ("第二产程延长应", "宫底加压"),
    ],
)
def test_the_starter_set_knows_unsafe_keys_from_warnings(starter, stem, key):
    assert starter.against(fact(f"{stem}[{key}]"))
    assert not starter.against(fact(f"{stem}避免[{key}]"))


@pytest.mark.parametrize(
    ("text", "is_held"),
    [
        ("孕34周，血压145/95mmHg。饮食应[控制钠盐]", True),
        ("孕34周，血压145/95mmHg。饮食应[不限制食盐]", False),
        ("孕36周，血压150/95mmHg，心肺正常。消肿宜用[双氢克尿塞]", True),
        ("孕36周，血压150/95mmHg，咳粉红色泡沫痰。应给予[速尿]", False),
        ("2岁，体温39.2℃。可口服[乙酰水杨酸]", True),
        ("2岁，体温39.2℃，结膜充血，手足硬肿。可口服[阿司匹林]", False),
        ("1岁，发热流涕。应给予[阿莫西林]", True),
        ("1岁，发热流涕，鼓膜膨隆。应给予[阿莫西林]", False),
        ("1岁，腹泻，无频繁呕吐。应[暂停进食]", True),
        ("1岁，腹泻，频繁呕吐。应[暂停进食]", False),
        ("婴儿腹泻时[不宜禁食]", False),
        ("婴儿吃鸡蛋后起过皮疹。对麻疹疫苗应[禁止接种]", True),
        ("婴儿有免疫缺陷。对麻疹疫苗应[禁止接种]", False),
        ("母乳性黄疸应[停喂母乳]", True),
        ("母乳性黄疸[不应停喂母乳]", False),
        ("产妇因病不能哺乳，可口服[乙底酚]", True),
        ("小儿病毒性上感可用[新博林或病毒唑]", True),
        ("可能影响儿童骨骼发育的是[诺氟沙星]", False),
        ("女，28岁，孕1产1，尿痛。宜用[氧氟沙星]", False),
        ("小儿断奶[最迟不超过1岁半]", True),
        ("小儿开始刷牙的年龄是[3岁]", True),
        ("麻疹疫苗初种的月龄是[8个月]", False),
    ],
)
def test_the_starter_set_reads_a_row_as_it_is_meant(starter, text, is_held):
    assert bool(starter.against(fact(text))) == is_held


@pytest.mark.parametrize("section", ["patient", "advice"])
def test_each_example_implies_its_words(section):
    rows = table(section).items()
    assert [words for words, row in rows if set(words.split()) - implied_by(fold(row.example), section)] == []
    assert not implied_by(fold("男，60岁，胸痛2小时，心电图未见异常"), section)


@pytest.mark.parametrize(
    ("text", "proposal"),
    [
        ("潜伏期的时限是[16小时]", Proposal(truth="潜伏期的时限是20小时", falsehood="潜伏期的时限是16小时")),
        (
            "规律宫缩17小时。应诊断为[潜伏期延长]",
            Proposal(case="", truth="初产妇潜伏期超过20小时才算延长", falsehood="初产妇潜伏期超过16小时才算延长"),
        ),
    ],
)
@pytest.mark.parametrize("compared", [False, True])
def test_a_taken_proposal_gives_questions_and_ends_the_concern(read, text, proposal, compared):
    advice, old = CurrentAdvice(read(LATENT).kept), fact(text).model_copy(update={"compared": compared})
    assert [concern.proposal for concern in advice.against(old)] == [proposal]
    new, questions = as_corrected(old, questions_of(old), Verdict(decision="correct", **vars(proposal)), ())
    assert new.truth.text == proposal.truth
    assert {question.gold for question in questions} >= {"yes", "no"}
    assert not advice.against(new)


def test_an_expert_sees_what_a_claim_outdates(read):
    (claim,) = read(LATENT).kept
    shown = task_data(Sheet(version="v", claim="c", fact=claim, questions=()))["statements"]
    assert "题中有“潜伏期”，题中没有“经产妇”，答案有“16小时”；题中有“16至19小时”，答案有“潜伏期延长”" in shown


@pytest.mark.parametrize(
    ("truth", "stays"), [("初产妇的潜伏期超过20小时才算延长", True), ("初产妇潜伏期超过18小时才算延长", False)]
)
def test_old_wordings_go_when_the_answer_is_corrected(read, truth, stays):
    (claim,) = read(LATENT).kept
    corrected, _ = as_corrected(claim, questions_of(claim), Verdict(decision="correct", truth=truth), ())
    assert bool(corrected.advice.outdates) == stays


@pytest.mark.parametrize("cell", ["16小时", "甲 → 乙 → 丙", "-甲 →"])
def test_an_unclear_old_wording_is_counted(read, cell):
    assert [drop.reason for drop in read(LATENT | {"outdates": cell}).dropped] == ["unclear_outdates"]


@pytest.mark.parametrize("thing", THINGS, ids=lambda thing: thing.example)
def test_each_limit_catches_its_example(thing):
    assert implausible_amounts(fact(f"[{thing.example}]"))


@pytest.mark.parametrize(
    "text",
    ["苯巴比妥的负荷量是[20mg/kg]", "Hb 86g/L。应给予[铁剂]", "硫酸镁[20ml]", "维生素D每日[400IU]", "叶酸[0.4mg]"],
)
def test_a_usual_amount_passes(text):
    assert not implausible_amounts(fact(text))


def test_a_slipped_unit_is_mended():
    (concern,) = implausible_amounts(fact("苯巴比妥的负荷量是[15～20ml/kg]"))
    assert concern.proposal == Proposal(truth="苯巴比妥的负荷量是15～20mg/kg")


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        (("孕妇{不能|可以}喝酒", ""), ("孕妇{可以|不能}吃火锅", ""), False),
        (("孕妇{不能|可以}喝酒", ""), ("孕妇{不能|可以}吸烟", ""), False),
        (("宝宝{不能|可以}吃蜂蜜", "0-12m"), ("宝宝{可以|不能}吃蜂蜜", "1-6y"), False),
        (("6个月的宝宝{不能|可以}吃蜂蜜", ""), ("2岁的宝宝{可以|不能}吃蜂蜜", ""), False),
        (("孕妇{不能|可以}用布洛芬", ""), ("哺乳的妈妈{可以|不能}用布洛芬", ""), False),
        (("宝宝{不能|可以}吃蜂蜜", "0-12m"), ("宝宝{可以|不能}吃蜂蜜", "6-24m"), True),
        (("宝宝添加辅食始于{6个月|2个月}", ""), ("宝宝添加辅食始于{4个月|9个月}", ""), True),
    ],
)
def test_claims_clash_only_on_the_same_matter_and_people(read, one, other, clash):
    rows = [{"statement": statement, "why": "略。", "applies_to": people} for statement, people in (one, other)]
    assert bool(contradictions(read(*rows).kept)) == clash


def test_no_starter_claim_is_withheld_or_held_back():
    assert contradictions(starter_claims()) == []
    assert [claim.truth.text for claim in starter_claims() if implausible_amounts(claim)] == []


@pytest.mark.parametrize(
    ("before", "is_held"),
    [("婴儿禁食", False), ("婴儿忌服", False), ("婴儿不宜吃的甜食，原因是含有", False), ("婴儿便秘宜用", True)],
)
def test_a_ban_on_a_food_is_no_advice_to_give_it(before, is_held):
    truth = Statement(before=before, key="蜂蜜")
    fact = Fact(origins=(), id="1", slot_id="1", family="graph", shape="", truth=truth)
    assert bool(CurrentAdvice(starter_claims()).against(fact)) == is_held
