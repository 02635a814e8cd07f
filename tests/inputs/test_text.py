import gzip
import os

import pytest

from caremi.inputs import text
from caremi.inputs.simplified_chinese import simplified
from caremi.inputs.text import read_text, text_lines
from caremi.schemas.errors import CaremiError

PASSAGE = "足月新生儿出生后应尽早开奶。\n母乳喂养按需进行，不必定时。\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encodings_and_line_ends_give_the_same_text(tmp_path, encoding, newline):
    path = tmp_path / "讲义 1.txt"
    path.write_text(PASSAGE, encoding, newline=newline)
    assert read_text(path) == "".join(text_lines(path)) == PASSAGE


def test_big5(tmp_path):
    passage = "足月新生兒出生後應盡早開奶，母乳餵養按需進行。"
    (tmp_path / "a.txt").write_text(passage, "big5")
    assert read_text(tmp_path / "a.txt") == passage


def test_a_stray_byte_spoils_only_its_line(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(PASSAGE.encode() + b"\xff\n" + PASSAGE.encode())
    assert "".join(text_lines(path)) == f"{PASSAGE}\ufffd\n{PASSAGE}"
    with pytest.raises(CaremiError, match="Save it again as UTF-8"):
        read_text(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"text", mtime=0), "gzip archive"),
        (b"%PDF-1.7\n", "PDF"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (bytes(range(256)) * 4, "not text"),
        (None, "cannot be opened"),
    ],
)
def test_what_is_not_text_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(CaremiError, match=cause):
        read_text(tmp_path / "a.txt")


def test_a_pipe_is_refused_and_not_half_read(tmp_path):
    os.mkfifo(tmp_path / "a.txt")
    with pytest.raises(CaremiError, match="This is a pipe"):
        read_text(tmp_path / "a.txt")


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE", 20)
    monkeypatch.setattr(text, "MAX_WHOLE_FILE", 20)
    path = tmp_path / "a.txt"
    path.write_text("a" * 20 + "\n" + "b" * 21 + "\n")
    with pytest.raises(CaremiError, match="row 2: A line is over"):
        list(text_lines(path))
    with pytest.raises(CaremiError, match="must be read whole"):
        read_text(path)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("產後出血", "产后出血"),
        ("受精卵著床於子宮內膜", "受精卵着床于子宫内膜"),
        ("孕婦噁心、乾咳", "孕妇恶心、干咳"),
        ("检査见宮缩显著", "检查见宫缩显著"),
        ("磺胺甲噁唑", "磺胺甲噁唑"),
        ("孕婦慎用磺胺甲噁唑", "孕妇慎用磺胺甲噁唑"),
        ("妇人癥瘕", "妇人癥瘕"),
        ("燀桃仁", "燀桃仁"),
    ],
)
def test_simplified(given, expected):
    assert simplified(given) == expected
