"""Corpora as PDF, Word, web pages and tables. All the text is model-written."""

import io
from email.message import EmailMessage
from zipfile import ZipFile

import docx
import pytest
from docx.oxml import OxmlElement
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

import caremi
from caremi.discovery import discover
from caremi.evidence.documents import documents
from caremi.evidence.formats import pdf
from caremi.evidence.formats.legibility import is_garbled
from caremi.flows.corpora import Corpora
from caremi.inputs.workspace import Workspace
from caremi.releases.quoting import Quotations
from caremi.schemas.errors import CaremiError

TEXT = "初乳富含分泌型免疫球蛋白，应尽早喂给新生儿。"
LONG = (
    "婴儿满六个月以后，单靠母乳已经不能供给足够的铁，所以应当从富含铁的泥糊状食物开始添加辅食，每次只添加一种新的食物，"
    "连续观察两三天，如果没有出现呕吐、腹泻或者皮疹，再添加下一种，逐渐由少到多，由稀到稠，由细到粗，同时继续坚持母乳喂养，"
    "一岁以内的辅食应当保持原味，不要加盐和糖，也不要给婴儿喂蜂蜜，进食时要有成人在旁边看护，以免发生意外。"
)
LINES = [LONG[at : at + 20] for at in range(0, len(LONG), 20)]
PAGE = """<html><head><meta charset="gbk"><title>母乳_某医院</title><meta name="PubDate" content="2021-03-05 10:00">
<link rel="canonical" href="https://example.org/a"><script>var a = "脚本里的文字不是正文。"</script></head>
<body><nav>首页</nav><ul><li><a href="/b">喝初乳有害吗，点击了解。</a></ul><div class="has-sidebar"><h1>母乳</h1>
<p>初乳富含<b>分泌型</b>免疫球蛋白，
应尽早喂给新生儿。</p></div><div class="comment-list">初乳很脏。</div></body></html>"""


def column(lines, left=50, top=700):
    return [(left, top - 16 * number, line) for number, line in enumerate(lines)]


def pdf_of(*pages, turned=False, **options):
    """A page is a list of (left, height, text), or None for a picture."""
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(buffer := io.BytesIO(), **options)
    for number, page in enumerate(pages, 1):
        if turned:
            canvas.setPageRotation(90)
            canvas.translate(842, 0)
            canvas.rotate(90)
        canvas.setFont("STSong-Light", 11)
        for place in [(50, 800, "示例妇幼杂志2021年3月第9卷第3期"), *(page or ()), (290, 30, f"· {number + 40} ·")]:
            canvas.drawString(*place)
        if page is None:
            canvas.rect(50, 100, 400, 600, fill=True)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def word_of(write):
    write(document := docx.Document())
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def mhtml_of(page):
    message = EmailMessage()
    message.add_related(page, subtype="html", cte="quoted-printable")
    return message.as_bytes()


def leaflet(document):
    document.sections[0].header.paragraphs[0].text = "某医院内部资料"
    document.add_heading("母乳", 1)
    document.add_paragraph("发布日期：2021年3月5日。")
    paragraph = document.add_paragraph(TEXT[:4])
    paragraph._p.append(inserted := OxmlElement("w:ins"))
    inserted.append(paragraph.add_run(TEXT[4:])._r)
    paragraph.add_run("隐藏的批语").font.hidden = True


@pytest.fixture
def read(tmp_path):
    def documents_of(name, content):
        (tmp_path / name).write_bytes(content)
        return list(documents(tmp_path / name))

    return documents_of


@pytest.mark.parametrize(
    ("name", "content", "row", "date"),
    [
        ("a.pdf", pdf_of(column(LINES), column([" ".join(TEXT)])), 2, "2021-03"),
        ("a.DOCX", word_of(leaflet), 3, "2021-03-05"),
        ("a.html", PAGE.encode("gbk"), 1, "2021-03-05"),
        ("a.mhtml", mhtml_of(PAGE), 1, "2021-03-05"),
        ("a.csv", f'标题,发布日期,正文\n无,,"{LONG}"\n母乳,2021/3/5,{TEXT}\n'.encode("gbk"), 2, "2021-03-05"),
    ],
    ids=["pdf", "docx", "html", "mhtml", "csv"],
)
def test_evidence_keeps_its_place_and_date(library_of, fact_of, tmp_path, name, content, row, date):
    (fact,) = library_of({name: content}).attach([fact_of("初乳富含", "分泌型免疫球蛋白")])
    found = fact.evidence[0]
    assert (found.text.removeprefix("母乳\n\n"), found.ref, found.date) == (TEXT, f"{name}:{row}", date)
    assert [corpus.path for corpus in discover(tmp_path / "corpus").corpora] == [str(tmp_path / "corpus" / name)]


@pytest.mark.parametrize("turned", [False, True])
def test_columns_and_pages_are_joined_without_headers(read, turned):
    first = column(LINES[:3]) + column(LINES[3:6], left=310)
    (found,) = read("a.pdf", pdf_of(first, column(LINES[6:]), turned=turned))
    assert found.rows() == [LONG[:120], f"{LONG[120:]}\n"]


def test_columns_that_are_stored_line_by_line_are_put_in_order(read):
    across = [place for pair in zip(column(LINES[:4]), column(LINES[4:8], left=310), strict=True) for place in pair]
    (found,) = read("a.pdf", pdf_of(across, column(LINES[8:])))
    assert found.text.strip() == LONG


def test_a_tables_cells_stay_apart(read):
    cells = column(["月龄", "六个月"]) + column(["辅食", "米糊"], left=150)
    (found,) = read("a.pdf", pdf_of(sorted(cells, key=lambda cell: -cell[1]), column([TEXT])))
    assert found.rows()[0] == "月龄  辅食\n六个月  米糊\n"


def test_scans_and_garbage_are_counted_by_page_and_break_the_text(library_of):
    garbage = column(["!#$%&'*<=>@^_{|}#$&'*<=>@^_{|} opq"] * 5, top=600)
    library = library_of({"a.pdf": pdf_of(column(LINES[:2]), None, column([TEXT]), garbage), "b.jpg": b"\xff\xd8"})
    drops = [(drop.origin.ref, drop.reason) for drop in library.counts()[0].drops]
    assert drops == [("a.pdf:2", "scanned"), ("a.pdf:4", "garbled"), ("b.jpg:1", "scanned")]
    assert [text for *_, text in library.corpora[0].store.all_written()] == [f"{LINES[0]}{LINES[1]}", TEXT]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LONG, False),
        ("嬰兒滿六個月時應開始添加輔食，首先是含鐵的米糊，並繼續餵哺母乳。", False),
        ("¿Cuándo empezar? La lactancia exclusiva dura seis meses (≥180 días).", False),
        (LONG.encode().decode("gb18030", "ignore"), True),
        (LONG.encode("gbk").decode("latin-1"), True),
        ("".join(map(chr, range(0xE000, 0xE030))), True),
    ],
    ids=range(6),
)
def test_garbage(text, expected):
    assert is_garbled(text) == expected


def test_a_tables_rows_are_worded_under_their_columns(read):
    rows = [["疫苗", "剂次", "月龄"], ["乙肝疫苗", "第一剂", "0"], ["", "第二剂", "1"]]

    def write(document):
        table = document.add_table(3, 3)
        for cell, text in zip(table._cells, [text for row in rows for text in row], strict=True):
            cell.text = text
        table.cell(1, 0).merge(table.cell(2, 0))

    page = "<table><tr><th>疫苗<th>剂次<th>月龄<tr><td rowspan=2>乙肝疫苗<td>第一剂<td>0<tr><td>第二剂<td>1</table>"
    for (found,) in (read("a.docx", word_of(write)), read("a.htm", page.encode())):
        assert found.text.split() == [
            "疫苗：乙肝疫苗，剂次：第一剂，月龄：0。",
            "疫苗：乙肝疫苗，剂次：第二剂，月龄：1。",
        ]


def test_a_web_page_is_only_its_article(read):
    (found,) = read("a.html", PAGE.replace("新生儿。", "新生儿。10<sup>9</sup>").encode())
    assert (found.text, found.title, found.url) == (f"# 母乳\n\n{TEXT}10⁹\n\n", "母乳", "https://example.org/a")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf_of([], encrypt="secret"), "password"),
        ("a.pdf", pdf_of([], [], []), "has 3 pages"),
        ("a.docx", word_of(leaflet)[:-200], "damaged"),
        ("a.mhtml", b"Subject: nothing\n\ntext", "no web page"),
        ("a.csv", "甲,乙\n1,2\n".encode(), "names the columns text"),
    ],
    ids=range(5),
)
def test_unreadable_files_are_refused(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    with pytest.raises(CaremiError, match=cause):
        read(name, content)


def test_init_names_a_scan_and_passes_over_a_pages_assets(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(pdf_of(None, None))
    (tmp_path / "a.html").write_text(PAGE, encoding="utf-8")
    (tmp_path / "b.docx").write_bytes(word_of(leaflet))
    (tmp_path / "a_files").mkdir()
    (tmp_path / "a_files" / "frame.html").write_text(PAGE, encoding="utf-8")
    found = discover(tmp_path)
    assert [corpus.path for corpus in found.corpora] == [str(tmp_path)]
    assert [(path.name, "scanned" in reason) for path, reason in found.skipped] == [("scan.pdf", True)]


def test_an_unchanged_pdf_is_not_parsed_again(library_of, monkeypatch):
    files = {"a.pdf": pdf_of(column(LINES), column([TEXT]))}
    library_of(files)
    monkeypatch.delattr(pdf, "read_pdf")
    assert library_of(files | {"b.txt": "新生儿出生后应尽早与母亲皮肤接触。"}).counts()[0].kept == 3


def workspace_with(folder, setting):
    (folder / "docs").mkdir(exist_ok=True)
    settings = f'[[sources]]\nformat = "exam"\npath = "a.csv"\n[[corpora]]\nname = "c"\npath = "docs"\n{setting}\n'
    (folder / "caremi.toml").write_text(settings)
    return Workspace.open(folder)


def test_a_passage_that_spans_pages_may_be_quoted(tmp_path, fact_of):
    workspace = workspace_with(tmp_path, "redistributable = true")
    (tmp_path / "docs" / "a.pdf").write_bytes(pdf_of(column(LINES[:4]), column(LINES[4:])))
    (fact,) = Corpora.of(workspace, workspace.cache).indexed().library().attach([fact_of("不要给婴儿喂", "蜂蜜")])
    assert fact.evidence[0].text == LONG
    assert Quotations(workspace, fact.evidence).allows(LONG)


def test_a_corpus_dates_the_documents_that_give_no_date(tmp_path):
    for written, date in (("2019", "2019"), ('"2019-04"', "2019-04"), ("2019-04-02", "2019-04-02")):
        workspace = workspace_with(tmp_path, f"date = {written}")
        (tmp_path / "docs" / "a.txt").write_text(LONG, encoding="utf-8")
        (tmp_path / "docs" / "b.md").write_text(f"---\ndate: 2022\n---\n{TEXT}", encoding="utf-8")
        corpora = Corpora.of(workspace, workspace.cache).indexed()
        assert sorted(corpora.library().corpora[0].store.dates.values()) == [date, "2022"]
    with pytest.raises(CaremiError, match="2024-03-05"):
        workspace_with(tmp_path, 'date = "03/04/2020"')


@pytest.mark.slow
def test_a_build_reads_a_packed_corpus_and_names_its_scans(tmp_path):
    workspace_with(tmp_path, "")
    (tmp_path / "a.csv").write_text(
        "题干,A,B,答案\n母乳喂养时，初乳富含的抗体是,分泌型免疫球蛋白,凝集素,A\n", encoding="utf-8"
    )
    with ZipFile(tmp_path / "docs" / "all.zip", "w") as archive:
        archive.writestr("指南.pdf", pdf_of(column(LINES), None, column([TEXT])))
    index = caremi.build(tmp_path)[-1]
    assert (index["dropped"], index["unreadable"]) == ({"scanned": 1}, {"指南.pdf": [2]})
    assert next(iter(caremi.candidates(tmp_path)))["evidence"][0]["ref"] == "指南.pdf:3"
