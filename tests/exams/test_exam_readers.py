import csv
import json
import re
from collections import Counter
from datetime import datetime

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from caremi.exams.readers import read_exam
from caremi.exams.readers.items import IMAGE_CUES, exam_item
from caremi.schemas.errors import CaremiError
from caremi.schemas.rows import ExamItem, Origin

STEM = "3．孕前为预防神经管缺陷应补充（　　）。"
OPTIONS = {"A": "钙", "B": "叶酸", "C": "铁"}
CONTENT = (STEM, "叶酸", ("钙", "铁"))
MEDQA = json.dumps({"question": STEM, "options": OPTIONS, "answer": "叶酸", "answer_idx": "B"}) + "\n"
MLECQA = json.dumps([{"qtext": STEM + " ", "qimage": None, "options": OPTIONS, "answer": "B"}])
CMEXAM = f'Question,Options,Answer,Explanation\n{STEM},"A 钙\nB 叶酸\nC 铁",B,\n'


def content(item):
    return (item.stem, item.key, item.distractors) if isinstance(item, ExamItem) else item.reason


def parse(**fields):
    return content(exam_item({"question": STEM, "options": OPTIONS, "answer": "B"} | fields, Origin("s", "f", 1)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("medqa", MEDQA),
        ("mlecqa", MLECQA),
        ("cmexam", CMEXAM),
        ("exam", MEDQA),
        ("exam", f"产科题库\n\n序号;题干;选项A;选项B;选项C;选项D;正确答案\n1;{STEM};钙;叶酸;铁;;Ｂ\n"),
        ("exam", f"ANSWER\tStem\tOption 1\tOption 2\tOption 3\n叶酸\t{STEM}\t铁\t钙\t叶酸\n"),
        ("exam", "題目,選項,答案\n3．孕前為預防神經管缺陷應補充（　　）。,A.鈣 B.葉酸 C.鐵,葉酸\n"),
    ],
)
def test_every_layout_gives_the_same_item(tmp_path, format, text, encoding):
    path = tmp_path / "题库 一.txt"
    path.write_text(text, encoding, newline="\r\n")
    read = read_exam(path, format, "mine")
    assert ([content(item) for item in read.kept], read.dropped) == ([CONTENT], [])
    assert read.kept[0].origins == (Origin("mine", "题库 一.txt", 1),)


def test_a_workbook_exported_from_pandas(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(csv.reader(CMEXAM.splitlines(keepends=True))):
            sheet.write_row(number, 0, [cell.replace("\n", "\\n") for cell in row])
        sheet.write_row(2, 0, [STEM, "A 钙\\nB 铁", "nan"])
    read = read_exam(tmp_path / "a.xlsx", "cmexam", "s")
    assert [content(item) for item in read.kept] == [CONTENT]
    assert [(drop.origin.row, drop.reason) for drop in read.dropped] == [(2, "no_answer")]


@pytest.mark.parametrize(
    "options",
    [
        "Ａ．钙\nＢ．叶酸\nＣ．铁",
        "(a) 钙 (b) 叶酸 (c) 铁",
        "A、钙；B、叶酸；C、铁",
        "A.钙B.叶酸C.铁",
        "A 钙 B 叶酸 C 铁",
        "A.钙 B.叶酸\nC.铁",
        "A钙\nB叶酸\nC铁",
        "A 钙\nB 叶\n酸\nD 铁",
        "钙|叶酸|铁",
        "{'A': '钙', 'B': '叶酸', 'C': '铁'}",
        ["A. 钙", "B. 叶酸", "C. 铁"],
        [{"key": letter, "value": text} for letter, text in OPTIONS.items()],
        OPTIONS | {"D": "叶酸。", "E": "铁"},
        OPTIONS | {"D": "A和C"},
    ],
)
def test_options_as_people_write_them(options):
    assert parse(options=options) == CONTENT


@pytest.mark.parametrize(
    "answer", ["b", "Ｂ", "（B）", "B.", "答案：B", "叶酸", "叶酸。", "B. 叶酸", ["B"], "opb", "Option_B", "op2"]
)
def test_answers_as_people_write_them(answer):
    assert parse(answer=answer) == CONTENT


@pytest.mark.parametrize(
    ("fields", "key", "distractors"),
    [
        ({"options": {"A": "X线", "B": "B 超", "C": "CT"}}, "B 超", ("CT", "X线")),
        ({"options": {"A": "A型", "B": "B型", "C": "A和B"}}, "B型", ("A和B", "A型")),
        ({"options": {"A": "B", "B": "O", "C": "A"}, "answer": "A", "answer_idx": "C"}, "A", ("B", "O")),
        ({"options": {"A": 28, "B": 37.0}, "answer": 37}, "37", ("28",)),
    ],
)
def test_letters_and_numbers_that_are_text_stay(fields, key, distractors):
    assert parse(**fields) == (STEM, key, distractors)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"question": None}, "no_stem"),
        ({"question": "孕" * 10_001}, "too_long"),
        ({"question": "孕\ufffd期"}, "damaged_text"),
        ({"question": {"text": STEM}}, "bad_field"),
        ({"options": OPTIONS | {"B": {"text": "叶酸"}}}, "bad_field"),
        ({"image": "12.png"}, "needs_image"),
        ({"answer": " "}, "no_answer"),
        ({"answer": "AB"}, "several_answers"),
        ({"answer": "A、C"}, "several_answers"),
        ({"answer": "opa, opc"}, "several_answers"),
        ({"answer": "ope"}, "answer_not_an_option"),
        ({"answer": "钙，铁"}, "several_answers"),
        ({"options": OPTIONS | {"D": "A和C"}, "answer": "D"}, "several_answers"),
        ({"options": {"A": "B超", "B": "CT", "C": "A+B"}, "answer": "C"}, "several_answers"),
        ({"answer": "E"}, "answer_not_an_option"),
        ({"answer": "2"}, "answer_not_an_option"),
        ({"options": OPTIONS | {"B": ""}}, "answer_not_an_option"),
        ({"answer": "铁", "answer_idx": "B"}, "answer_mismatch"),
        ({"answer": "B. 铁"}, "answer_mismatch"),
        ({"options": None}, "too_few_options"),
        ({"options": {"A": "叶酸", "B": "叶酸"}}, "too_few_options"),
        ({"options": "A 钙\nB 叶酸\nB 铁"}, "unclear_options"),
        ({"options": "<p>A 钙\nB 叶酸\nC 铁"}, "unclear_options"),
        ({"options": list("甲乙丙丁戊己庚辛壬癸子")}, "unclear_options"),
    ],
)
def test_drop_reasons(fields, reason):
    assert parse(**fields) == reason


@pytest.mark.parametrize(("example", "cue"), IMAGE_CUES.items())
def test_image_cues(example, cue):
    assert re.search(cue, example)
    assert parse(question=example) == "needs_image"


@pytest.mark.parametrize("stem", ["胎儿心电图示心动过缓，应", "产程图中潜伏期是指", "如下表现中属于早孕反应的是"])
def test_charts_named_in_words_need_no_image(stem):
    assert parse(question=stem)[0] == stem


TEXT = st.text("ABCa.、（）[]{}'\",:| \n叶酸後\\n1", max_size=25)
VALUES = st.recursive(st.none() | st.floats() | TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner))


@given(options=VALUES, answer=VALUES | st.just("A"))
def test_any_record_is_a_sound_item_or_a_reason(options, answer):
    result = parse(options=options, answer=answer)
    assert isinstance(result, str) or (result[1] and result[2] and result[1] not in result[2])


def test_bad_lines_are_counted_and_the_rest_keep_their_numbers(tmp_path):
    (tmp_path / "a.jsonl").write_text(f'{{"question": "cut\n\n{MEDQA}{{}}\n{MEDQA}', "utf-8")
    read = read_exam(tmp_path / "a.jsonl", "medqa", "s")
    assert [item.origins[0].row for item in read.kept] == [2, 4]
    assert [(drop.origin.row, drop.reason) for drop in read.dropped] == [(1, "broken_json"), (3, "no_stem")]


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("mlecqa", MEDQA, 'set format = "medqa"'),
        ("medqa", MLECQA, 'set format = "mlecqa"'),
        ("medqa", CMEXAM, 'set format = "cmexam"'),
        ("exam", "贫血@@疾病\t药物治疗\t铁剂@@药物\n", 'set format = "cpubmed"'),
        ("exam", "题干,选项\n甲,乙\n", "no column holds the answer. It begins '题干,选项"),
        ("medqa", "<html>404</html>", "layouts known are:\n  medqa: JSON Lines"),
        ("medqa", "\n", "is empty"),
        ("exam", "题干,选项,答案\n", "holds no questions"),
    ],
)
def test_a_wrong_file_stops_with_what_was_found(tmp_path, format, text, message):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    with pytest.raises(CaremiError, match=message):
        read_exam(tmp_path / "a.txt", format, "s")


@pytest.mark.parametrize(
    ("name", "format", "rows"),
    [
        ("medqa/dev.jsonl", "medqa", 3425),
        ("mlecqa/two_rows.json", "mlecqa", 2),
        ("caremi/expert_kept_344.csv", "exam", 344),
    ],
)
def test_real_exams(real_data, name, format, rows):
    read = read_exam(real_data / name, format, "s")
    assert len(read.kept) + len(read.dropped) == rows
    assert len(read.kept) > 0.995 * rows


def test_real_cmexam_is_the_same_as_csv_and_xlsx(real_data):
    table, book = (read_exam(real_data / "cmexam" / name, "cmexam", "s") for name in ("val.csv", "val.xlsx"))
    assert list(map(content, table.kept)) == list(map(content, book.kept))
    assert len(table.kept) + len(table.dropped) == 6811
    assert Counter(drop.reason for drop in table.dropped).keys() == {"several_answers", "needs_image", "no_answer"}


@pytest.mark.parametrize("option", [datetime(2026, 1, 2), "1月2日", "2-Jan", "Jan-50", "2026/1/2"])
def test_an_option_that_a_spreadsheet_made_a_date_drops_its_row(tmp_path, option):
    workbook = Workbook()
    workbook.active.append(["question", "A", "B", "C", "answer"])
    workbook.active.append(["新生儿每天排便的次数是", option, "13-15", "20-40", "A"])
    workbook.active.append(["新生儿每天喂奶的次数是", option, option, "不定", "C"])
    workbook.active.append(["末次月经是3月26日，预产期是", option, "2月9日", "3月9日", "A"])
    workbook.save(tmp_path / "exam.xlsx")
    read = read_exam(tmp_path / "exam.xlsx", "exam", "mine")
    assert [(drop.origin.row, drop.reason) for drop in read.dropped] == [(row, "option_became_date") for row in (1, 2)]
    assert [item.origins[0].row for item in read.kept] == [3]
