import os
import subprocess
import sys

import pytest

from caremi.language.words import _TOTAL, Segmenter, _jieba, is_word, words
from caremi.schemas.families import STARTER


def test_words_join_to_the_text():
    assert words("尿中可见红细胞， 2个") == ["尿中", "可见", "红细胞", "，", " ", "2", "个"]


def test_a_segmenter_keeps_its_terms_whole_and_to_itself():
    assert Segmenter(["米索前列醇"]).boundaries("口服米索前列醇") == [0, 2, 7]
    assert "米索前列醇" not in words("口服米索前列醇")
    assert not is_word("米索前列醇")


def test_jieba_loads_late_and_leaves_no_trace(tmp_path):
    script = "import sys; from caremi.language.words import *; Segmenter('ab'); "
    script += "assert 'jieba' not in sys.modules; words('胎盘')"
    run = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_words_are_cut_as_with_the_whole_dictionary():
    whole = _jieba().Tokenizer()
    whole.FREQ, whole.total = whole.gen_pfdict(whole.get_dict_file())
    whole.initialized = True
    assert whole.total == _TOTAL
    for line in (STARTER / "newborn.jsonl").read_text("utf-8").splitlines():
        assert words(line) == whole.lcut(line)
