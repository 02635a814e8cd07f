import pytest
import xlsxwriter

from caremi.knowledge_graphs.readers import graph_files, read_graph, results, scratch, topical
from caremi.knowledge_graphs.relation_names import BY_TAIL, forward
from caremi.schemas.errors import CaremiError
from caremi.topics.topic import Topic

CPUBMED = """头\t关系\t尾
妊娠期贫血@@疾病\t药物治疗\t"口服"铁剂@@药物
痛风@@疾病\t鉴别诊断\t妊娠期贫血@@疾病

妊娠期贫血@@疾病\t临床表现
妊娠期贫血@@疾病\t临床表现\t乏力
妊娠期贫血@@疾病@@症状\t临床表现\t乏力@@症状
妊娠期贫血@@疾病\t\t乏力@@症状
贫血@@疾病\t病理分型\t妊娠期贫血@@疾病
痛风@@疾病\t同义词\t高尿酸性关节炎@@疾病
產後出血@@疾病\t病因\t宮縮乏力@@社會學
"""

TERMS = [
    ("CN1", "folic acid", "ENG", "PT"),
    ("CN1", "蝶酰", "CHS", "SY"),
    ("CN1", "叶酸片", "CHS", "PT"),
    ("CN2", "妊娠期贫血", "CHS", "PT"),
    ("CN3", "pallor", "ENG", "PT"),
    ("CN4", "维生素", "CHS", "SY"),
    ("CN5", "痛风", "CHS", "PT"),
]
RELATIONS = [
    ("CN1", "may treat", "CN2"),
    ("CN2", "may be treated by", "CN1"),
    ("CN2", "may cause", "CN3"),
    ("CN4", "reverse is a", "CN1"),
    ("CN5", "may cause", "CN3"),
]
IDS = {"may treat": 1, "may be treated by": 2, "may cause": 3, "reverse is a": 4}
CHINESE = {1: "可治疗", 2: "可治疗（反向）", 3: "可导致", 4: "是一种（反向）"}
CORE = {
    "ConceptTerms.txt": [f"{cid}|S1|{term}|{language}|{tty}" for cid, term, language, tty in TERMS],
    "SemanticTypes.txt": ["CN1|7", "CN2|8"],
    "SemanticNetwork.txt": ["7|ENG|Drug", "7|CHS|药物", "8|CHS|疾病"],
}
RELEASES = {
    "v1": CORE | {"Relations.txt": [f"R1|{h}|{t}|{IDS[r]}|{r.replace(' ', '_')}" for h, r, t in RELATIONS]},
    "v2": CORE
    | {
        "Relations.txt": [f"R1|{h}|{t}|{IDS[r]}" for h, r, t in RELATIONS],
        "RelationNames.txt": [f"{number}|CHS|{name}" for number, name in CHINESE.items()] + ["1|ENG|treats"],
    },
    "numbers with a point": CORE
    | {
        "Relations.txt": [f"R1| {h} |{t}| {IDS[r]}.0" for h, r, t in RELATIONS],
        "RelationNames.txt": [f"{number}|CHS|{name}" for number, name in CHINESE.items()],
    },
    "v3": CORE | {"RelationTriplets.txt": [f"R1|{h}|x|{IDS[r]}|{r}|{t}|x" for h, r, t in RELATIONS]},
    "saved again": CORE | {"Relations.txt": ["关系表", *(f"R1,{h},{t},{IDS[r]},{r}," for h, r, t in RELATIONS)]},
    "with headers": {
        "Concepts_1.txt": ["cid\ttid\tstr\ttty\tlang", *(f"{c}\tT1\t{s}\t{tty}\t{lang}" for c, s, lang, tty in TERMS)],
        "Relations_1.txt": ["head.cid\trelation\ttail.cid", *map("\t".join, RELATIONS)],
        "Semtypes_1.txt": ["cid\tsty", "CN1\t药物", "CN2\t疾病"],
    },
}


@pytest.fixture
def topic(tmp_path):
    (tmp_path / "words.list").write_text("妊娠期贫血\n产后出血\nHELLP综合征\n1+1(试验)\n", "utf-8")
    return Topic.load(str(tmp_path / "words.list"))


def write(folder, files, encoding="utf-8"):
    folder.mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text(lines if isinstance(lines, str) else "\n".join(lines), encoding, newline="\r\n")
    return [folder / name for name in files]


def triples(graph):
    return [(t.origins[0].row, t.head, t.relation, t.tail, t.head_type, t.tail_type) for t in graph.triples]


def drops(listed):
    return [(drop.origin.row, drop.reason, drop.rows) for drop in listed]


@pytest.mark.parametrize(
    ("encoding", "block"), [("utf-8", 10**6), ("utf-8-sig", 7), ("utf-16", 60), ("gb18030", 10**6)]
)
def test_cpubmed(tmp_path, topic, monkeypatch, encoding, block):
    monkeypatch.setattr(scratch, "BLOCK_CHARACTERS", block)
    graph = read_graph(write(tmp_path, {"it's [图谱].txt": CPUBMED}, encoding), "cpubmed", "kg", topic)
    assert triples(graph) == [
        (1, "妊娠期贫血", "药物治疗", '"口服"铁剂', "疾病", "药物"),
        (2, "妊娠期贫血", "鉴别诊断", "痛风", "疾病", "疾病"),
        (9, "产后出血", "病因", "宫缩乏力", "疾病", "社会学"),
    ]
    assert graph.triples[0].origins[0].ref == "it's [图谱].txt:1"
    assert graph.triples[0].subtopic == topic.of_name("妊娠期贫血")
    assert drops(graph.unreadable) == [
        (3, "wrong_field_count", 1),
        (4, "bad_entity", 1),
        (5, "bad_entity", 1),
        (6, "empty_field", 1),
    ]
    assert drops(graph.off_topic) == [(0, "off_topic", 2)]
    assert graph.context == [
        ("痛风", "同义词", "高尿酸性关节炎"),
        ("痛风", "鉴别诊断", "妊娠期贫血"),
        ("贫血", "病理分型", "妊娠期贫血"),
    ]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("cpubmed", "产后出血@@疾病\t病因\t宫缩乏力@@症状"),
        ("cpubmed", "图谱\nhead\trelation\ttail\n产后出血@@疾病\t病因\t宫缩乏力@@症状\t\n"),
        ("cpubmed", "tail\trelation\thead\n宫缩乏力@@症状\t病因\t产后出血@@疾病\n"),
        ("cpubmed", 'head,relation,tail\n"产后出血@@疾病",病因,宫缩乏力@@症状\n'),
        ("cpubmed", "head_entity@@type\trelation\ttail_entity@@type\n产后出血@@疾病\t病因\t宫缩乏力@@症状\n"),
        ("cpubmed", "实体@@类型\t关系\t实体@@类型\n产后出血@@疾病\t病因\t宫缩乏力@@症状\n"),
        ("cpubmed", "尾实体@@类型\t关系\t头实体@@类型\n宫缩乏力@@症状\t病因\t产后出血@@疾病\n"),
        ("triples", "疾病,关系,内容\n产后出血@@疾病,病因,宫缩乏力@@症状\n"),
        ("triples", "关系名称,起始节点,目标节点\n病因,产后出血@@疾病,宫缩乏力@@症状\n"),
        ("triples", "source,head_name,rel_type,tail_name\n教材,产后出血@@疾病,病因,宫缩乏力@@症状\n"),
        ("triples", "产后出血@@疾病;病因;宫缩乏力@@症状\n"),
        ("triples", "图谱\n头实体,头实体类型,关系,尾实体,尾实体类型\n产后出血,疾病,病因,宫缩乏力,症状\n"),
    ],
)
def test_layouts_give_the_same_triple(tmp_path, topic, format, text):
    graph = read_graph(write(tmp_path, {"a.txt": text}), format, "kg", topic)
    assert triples(graph) == [(1, "产后出血", "病因", "宫缩乏力", "疾病", "症状")]
    assert graph.unreadable == graph.off_topic == []


def test_a_workbook_without_a_header(tmp_path, topic):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "图谱")
        sheet.write_row(1, 1, ["妊娠期贫血", "may be treated by", "铁剂"])
        sheet.write_row(2, 1, ["痛风", "并发症", "妊娠期贫血"])
    graph = read_graph([tmp_path / "a.xlsx"], "triples", "kg", topic)
    assert triples(graph) == [(1, "铁剂", "可治疗", "妊娠期贫血", "", "")]
    assert drops(graph.off_topic) == [(0, "off_topic", 1)]


@pytest.mark.parametrize("name", ["ＨＥＬＬＰ综合征", "Hellp综合征", "妊娠期貧血", "1+1（试验）"])
def test_the_prefilter_passes_every_spelling_that_the_topic_takes(tmp_path, topic, name):
    assert len(read_graph(write(tmp_path, {"a.csv": f"{name},病因,不明"}), "triples", "kg", topic).triples) == 1


def test_bad_rows_past_the_cap_are_counted_for_each_file(tmp_path, topic, monkeypatch):
    monkeypatch.setattr(results, "MAX_LISTED", 2)
    good = "产后出血@@疾病\t病因\t宫缩乏力@@症状"
    paths = write(tmp_path, {"a.txt": [good, *["残行"] * 5], "b.txt": [good, good.replace("病因", "\ufffd")]})
    graph = read_graph(paths, "cpubmed", "kg", topic)
    assert [(drop.origin.ref, drop.reason, drop.rows) for drop in graph.unreadable] == [
        ("a.txt:2", "wrong_field_count", 1),
        ("a.txt:3", "wrong_field_count", 1),
        ("b.txt:2", "damaged_text", 1),
        ("a.txt:0", "wrong_field_count", 3),
    ]


@pytest.mark.parametrize("release", RELEASES)
def test_bios_releases_give_the_same_rows_from_any_one_file(tmp_path, topic, release):
    paths = write(tmp_path / "CoreData", RELEASES[release], "gb18030" if release == "v2" else "utf-8")
    assert graph_files(paths[:1], "bios") == sorted(paths)
    graph = read_graph(paths[:1], "bios", "bios", topic)
    assert triples(graph) == [(row, "叶酸片", "可治疗", "妊娠期贫血", "药物", "疾病") for row in (1, 2)]
    assert drops(graph.unreadable) == [(0, "no_chinese_name", 1)]
    assert drops(graph.off_topic) == [(0, "off_topic", 2)]
    assert graph.context == [("叶酸片", "同义词", "蝶酰"), ("叶酸片", "是一种", "维生素")]


def test_bios_gives_the_same_rows_in_small_blocks(tmp_path, topic, monkeypatch):
    paths = write(tmp_path, RELEASES["v2"])
    whole = read_graph(paths, "bios", "bios", topic)
    monkeypatch.setattr(scratch, "BLOCK_CHARACTERS", 40)
    assert read_graph(paths, "bios", "bios", topic) == whole


def test_a_graph_too_large_for_every_topic_is_refused_before_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "MAX_TRIPLES", 2)
    paths = write(tmp_path, {"a.txt": CPUBMED, "b.txt": "never read"})
    with pytest.raises(CaremiError, match="lists the diseases to ask about"):
        read_graph(paths, "cpubmed", "kg", Topic.load("all"))


def test_bios_bad_rows_with_every_topic(tmp_path):
    release = RELEASES["v2"] | {"Relations.txt": [*RELEASES["v2"]["Relations.txt"], "R|CN1|CN2|9", "R|CN1", "R||CN2|1"]}
    graph = read_graph(write(tmp_path, release), "bios", "bios", Topic.load("all"))
    assert [row[0] for row in triples(graph)] == [1, 2, 4]
    assert graph.off_topic == []
    assert drops(graph.unreadable) == [
        (6, "unknown_relation", 1),
        (7, "wrong_field_count", 1),
        (8, "empty_field", 1),
        (0, "no_chinese_name", 2),
    ]


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("is_part_of", ("是一部分", False)),
        ("reverse_is_part_of", ("是一部分", True)),
        ("is adverse effect of", ("有不良反应", True)),
        ("可诊断(反向)", ("可诊断", True)),
        ("DDx", ("鉴别诊断", False)),
        ("相關（導致）", ("相关（导致）", False)),
    ],
)
def test_relation_spellings(spelling, expected):
    assert forward(spelling) == expected


@pytest.mark.parametrize(
    ("format", "files", "message"),
    [
        ("cpubmed", {"a.csv": "head,relation,tail\n甲,乙,丙"}, 'set format = "triples"'),
        ("cpubmed", {"a.json": '[{"qtext": "甲", "options": {}, "answer": "A"}]'}, 'set format = "mlecqa"'),
        ("triples", {"a.txt": "一段课文。\n又一段。"}, "neither the header nor three columns. It begins '一段课文"),
        ("triples", {"a.csv": "head,relation,tail"}, "holds no triples"),
        ("bios", {"a.txt": CPUBMED}, 'set format = "cpubmed"'),
        ("bios", {"Concepts.7z": "7z"}, "still packed"),
        ("bios", CORE, "file of relations is missing"),
        ("bios", CORE | {"Relations.txt": ["R1|CN1|CN2|1"]}, "RelationNames.txt"),
        ("bios", CORE | {"Relations.txt": ["R1|CN1|may treat|CN2"]}, "its lines should be"),
        ("bios", RELEASES["v3"] | {"ConceptTerms.txt": ["CN1|S1|iron|ENG|PT"]}, "no Chinese terms"),
    ],
)
def test_a_wrong_file_stops_with_what_was_found(tmp_path, topic, format, files, message):
    with pytest.raises(CaremiError, match=message):
        read_graph(write(tmp_path, files), format, "kg", topic)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (results, "MAX_TRIPLES", "Over 1 of this graph.s triples"),
        (topical, "MAX_NAMES", "names in the graph"),
        (scratch, "MAX_LINE", "A line is over"),
    ],
)
def test_limits(tmp_path, topic, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(CaremiError, match=message):
        read_graph(write(tmp_path, {"a.txt": CPUBMED}), "cpubmed", "kg", topic)


def test_the_real_graph_loses_nothing_to_the_prefilter(real_data):
    paths, maternity = [real_data / "graph" / "cmeie_as_cpubmed.txt"], Topic.load("maternity")
    everything = read_graph(paths, "cpubmed", "kg", Topic.load("all")).triples
    graph = read_graph(paths, "cpubmed", "kg", maternity)
    assert len(everything) == len(graph.triples) + graph.off_topic[0].rows == 5626
    ends = ((t, [t.head, t.tail] if t.relation in BY_TAIL else [t.head]) for t in everything)
    named = {t.origins for t, names in ends if any(isinstance(maternity.of_name(name), str) for name in names)}
    assert set() < named <= {t.origins for t in graph.triples}
