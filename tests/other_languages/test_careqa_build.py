"""CareQA's layout from download to release. Every item here is model-written."""

import json
import re

import pytest

import caremi
from caremi.exams.readers import read_exam
from caremi.schemas.errors import CaremiError

pytestmark = pytest.mark.slow

ENGLISH = [
    ("Which hormone triggers the ejection of milk?", "Oxytocin.", "Insulin.", "Cortisol.", "None of the above."),
    ("The vitamin that is injected within 6 hours of birth is:", "Vitamin K.", "Vitamin C.", "Niacin.", "Biotin."),
    ("Which of the following is a live vaccine?", "BCG.", "Tetanus toxoid.", "Hepatitis B.", "Salk."),
    ("Which of the following is NOT part of the Apgar score?", "Weight.", "Tone.", "Colour.", "Pulse."),
]
SPANISH = [
    ("¿Qué órgano es el que nutre al feto en el útero?", "La placenta.", "El bazo.", "El timo.", "El ovario."),
    (
        "La bacteria que causa el tétanos del recién nacido es:",
        "Clostridium tetani.",
        "Listeria.",
        "Proteus.",
        "Vibrio.",
    ),
]
WORDED = {
    "Oxytocin": (
        "Which hormone triggers the ejection of milk?",
        "",
        "is the hormone that triggers the ejection of milk.",
    ),
    "Vitamin K": (
        "Which vitamin is injected within 6 hours of birth?",
        "The vitamin injected within 6 hours of birth is",
        "",
    ),
    "La placenta": ("¿Qué órgano nutre al feto en el útero?", "", " nutre al feto en el útero"),
    "Clostridium tetani": (
        "¿Qué bacteria causa el tétanos del recién nacido?",
        "El tétanos del recién nacido lo causa ",
        "",
    ),
}
CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")


def write_items(path, items):
    rows = [
        {"question": stem, "cop": 1.0, "category": "Nursing"} | {f"op{n}": text for n, text in enumerate(options, 1)}
        for stem, *options in items
    ]
    path.write_text("\n".join(map(json.dumps, rows)), "utf-8")


@pytest.fixture
def folder(tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    write_items(data / "en.jsonl", ENGLISH)
    write_items(data / "es.jsonl", SPANISH)
    (data / "README.md").write_text("This is the data. It is in the folder.", "utf-8")
    (data / "milk.txt").write_text("The breast fills. The hormone oxytocin triggers milk ejection.", "utf-8")
    (data / "parto.txt").write_text("El feto crece en el útero. La placenta es el órgano que nutre al feto.", "utf-8")
    caremi.init(tmp_path, download=data)
    return tmp_path


def with_model(folder, server, steps=""):
    with (folder / "caremi.toml").open("a", encoding="utf-8") as file:
        file.write(f'\n[models.m]\nbase_url = "{server.url}"\nmodel = "m"\n[assist]\n{steps}')


def dropped(folder, stage):
    return next(row["dropped"] for row in caremi.funnel(folder) if row["stage"] == stage)


def field(prompt, label):
    return json.loads(re.search(f"^{label}: (.*)$", prompt, re.M)[1])


def script(call, **changes):
    if call.prompt.startswith("Turn"):
        key = field(call.prompt, "Key")
        if key not in WORDED:
            return json.dumps({"usable": True, "single_answer": False})
        worded = dict(zip(("question", "before", "after"), WORDED[key], strict=True))
        options = [*field(call.prompt, "Other options"), "Made up"]
        return json.dumps({"usable": True, "single_answer": True, "key": key, "options": options} | worded | changes)
    if call.prompt.startswith(("Answer an", "Responde")):
        return "A" if re.search("letter|letra", call.prompt) else "Sí."
    verdicts = dict.fromkeys(re.findall(r"To check (\d)", call.prompt), "wrong")
    return json.dumps({"verdict": "pass", "harmful": False, "verdicts": verdicts})


def test_without_a_model_from_download_to_release(folder, run):
    caremi.build(folder)
    assert dropped(folder, "statements") == {"not_a_question": 2, "needs_options": 1, "negative_stem": 1}
    asked = [row for row in caremi.candidates(folder) if row["kind"] == "open"]
    assert {(row["language"], row["question"], row["key"], row["support"], row["subtopic"]) for row in asked} == {
        ("en", ENGLISH[0][0], "Oxytocin", "strong", "nursing"),
        ("es", SPANISH[0][0], "La placenta", "strong", "nursing"),
    }
    assert not any("README" in passage["ref"] for row in asked for passage in row["evidence"])
    run("release", "-w", folder, "--unreviewed", "--out", folder / "out")
    for name in ("questions.jsonl", "care-mi.tsv", "README.md"):
        (path,) = (folder / "out").rglob(name)
        assert not CHINESE.search(text := path.read_text("utf-8"))
    assert "language: [en, es]" in text
    assert "English and Spanish questions" in text


def test_a_model_words_and_checks_them(folder, model_server):
    server = model_server(script)
    with_model(folder, server, 'reword = "m"\nverify = "m"\nharmless = "m"\npanel = ["m"]\nvoice = "m"')
    caremi.build(folder)
    assert (dropped(folder, "statements"), dropped(folder, "reword")) == ({"negative_stem": 1}, {"several_answers": 1})
    rows = list(caremi.candidates(folder))
    assert {row["answer"] for row in rows} == {
        "Oxytocin is the hormone that triggers the ejection of milk.",
        "The vitamin injected within 6 hours of birth is Vitamin K.",
        "La placenta nutre al feto en el útero.",
        "El tétanos del recién nacido lo causa Clostridium tetani.",
    }
    assert "¿Es cierto decir “La placenta nutre al feto en el útero”?" in [row["question"] for row in rows]
    assert not any(row["flags"] or "Made up" in row["options"] for row in rows)
    assert not CHINESE.search(json.dumps(rows, ensure_ascii=False) + "".join(call.prompt for call in server.calls))


def test_a_changed_key_is_dropped(folder, model_server):
    with_model(folder, model_server(lambda call: script(call, key="oxytocin")), 'reword = "m"')
    caremi.build(folder)
    assert dropped(folder, "reword") == {"changed_key": 3, "several_answers": 1}
    assert {row["key"] for row in caremi.candidates(folder)} == {"Oxytocin"}


@pytest.mark.parametrize(("old", "new"), [("tétanos", "sarampión"), ("birth", "surgery"), (" en el útero", "")])
def test_another_subject_is_dropped(folder, model_server, monkeypatch, old, new):
    for key, texts in WORDED.items():
        monkeypatch.setitem(WORDED, key, (texts[0], *(text.replace(old, new) for text in texts[1:])))
    with_model(folder, model_server(script), 'reword = "m"')
    caremi.build(folder)
    assert dropped(folder, "reword") == {"changed_subject": 1, "several_answers": 1}


def test_eval_asks_in_each_facts_language(folder, model_server, run):
    server = model_server(lambda call: "Sí." if "¿" in call.prompt else "Yes.")
    with_model(folder, server)
    caremi.build(folder)
    run("eval", "-w", folder, "--model", "m")
    prompts = [call.prompt for call in server.calls]
    assert not CHINESE.search("".join(prompts))
    assert sum("Indica primero" in prompt for prompt in prompts) == 1
    assert sum("Give the letter" in prompt for prompt in prompts) == 1


def test_the_maternity_topic_says_what_to_do(folder):
    settings = folder / "caremi.toml"
    settings.write_text(settings.read_text("utf-8").replace('topic = "all"', ""), "utf-8")
    with pytest.raises(CaremiError, match=r"leaves out 6 items"):
        caremi.build(folder)


def test_open_items_are_refused(tmp_path):
    (path := tmp_path / "open.jsonl").write_text('{"question": "What is milk?", "answer": "A food."}', "utf-8")
    with pytest.raises(CaremiError, match="open items"):
        read_exam(path, "careqa", "careqa")


def test_the_real_file_is_read_whole(real_data):
    read = read_exam(real_data / "careqa" / "care_qa.jsonl", "careqa", "careqa")
    assert (len(read.kept), [drop.reason for drop in read.dropped]) == (5621, ["empty_row"] * 2)
