"""Find the sources and corpora in a folder of downloads, from the start of each file."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import map_reduce

from caremi.evidence.formats.recognition import NoTextError, document_glance
from caremi.inputs.archives import is_archive
from caremi.inputs.layouts import EXAM_COLUMNS, Glance, SourceFormat, bios_role, glance
from caremi.inputs.tables import heading
from caremi.inputs.user_questions import looks_like_questions
from caremi.inputs.workspace import check_name, data_files, opened
from caremi.language.characters import HAN, HAN_RANGE
from caremi.language.en_es import is_spaced, sentence_spans, spaced_language
from caremi.schemas.errors import CaremiError
from caremi.schemas.settings import Corpus, Source

_BENCHMARK_FIELDS = {heading(name) for name in ("wrong_answer", "answer-wrong", "standard_answer", "gold", "response")}
_PASSAGE_FIELDS = {"text", "content", "contents", "body", "正文", "内容"}
_PROSE_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown")
_HAN = re.compile(HAN)
_ESCAPED = re.compile(r"\\u([0-9a-fA-F]{4})")
_NOTES = re.compile("readme|licen[cs]e|notice|changelog|citation|contributing", re.IGNORECASE)
_UNFINISHED = (".crdownload", ".part", ".incomplete")
_WIKIEXTRACTOR_FOLDER = re.compile("[A-Z]{2}")

# MedQA's download holds the same material several times. A file is left out if its path has the first name, and
# the second stands beside that.
_LESSER_COPIES = (
    ("4_options", "*.jsonl", "the same questions as the folder above, with four options"),
    ("chinese_qbank.jsonl", "train.jsonl", "the same questions as train, dev and test"),
    ("Taiwan", "Mainland", "MedQA's Taiwan exam, whose terms differ from the mainland's"),
    ("zh_sentence", "zh_paragraph", "the same books as zh_paragraph"),
    ("all_books.txt", "*学.txt", "the books beside it, joined"),
)


@dataclass
class Found:
    sources: list[Source] = field(default_factory=list)
    corpora: list[Corpus] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)  # each with its reason


def discover(folder: Path) -> Found:
    root = folder.expanduser().resolve()
    if not root.is_dir():
        raise CaremiError("There is no such folder.", "Name the folder that holds the downloads.", root)
    found = Found()
    sources: dict[tuple[Path, SourceFormat], list[Path]] = defaultdict(list)
    corpora: dict[Path, list[Path]] = defaultdict(list)
    scans: dict[Path, list[Path]] = defaultdict(list)
    first_with: dict[str, Path] = {}
    glances: dict[Path, Glance] = {}
    for path in data_files(root):
        try:
            _check_download(path)
            glances[path] = _glance(path)
        except CaremiError as error:
            found.skipped.append((path, f"{error.cause} {error.remedy}"))
            if isinstance(error, NoTextError):  # or one scan would split its folder into a corpus for each file
                scans[path.parent].append(path)
    has_careqa = any(seen.format == "careqa" for seen in glances.values())
    for path, seen in glances.items():
        is_for_careqa = has_careqa and _is_spaced_corpus(path, seen)
        if reason := _lesser_copy(path, root) or (None if is_for_careqa else _unusable(path, seen)):
            found.skipped.append((path, reason))
        elif seen.format is None:
            is_shard = _WIKIEXTRACTOR_FOLDER.fullmatch(path.parent.name) and path.parent != root
            corpora[path.parent.parent if is_shard else path.parent].append(path)
        elif (first := first_with.setdefault(_fingerprint(path, seen), path)) != path and _is_copy(path, first):
            found.skipped.append((path, f"another copy of {first.relative_to(root)}"))
        else:
            sources[path.parent, seen.format].append(path)
    for (parent, format), paths in sources.items():
        if format != "bios" or (len(paths) == 1 and is_archive(paths[0])):
            found.sources += [Source(format=format, path=pattern) for pattern in _patterns(parent, paths)]
        elif {"terms", "relations"} <= set(map(bios_role, paths)):
            found.sources.append(Source(format=format, path=str(parent)))
        else:
            found.skipped += [(path, "part of BIOS, but concepts and relations must share a folder") for path in paths]
    corpora = {parent: sorted(paths + scans[parent] * (len(paths) > 1)) for parent, paths in corpora.items()}
    # A folder of its own is named even for one document, so that those added to it later are read.
    found.corpora = _named(
        pattern
        for parent, paths in corpora.items()
        for pattern in ([str(parent)] if parent != root and paths == data_files(parent) else _patterns(parent, paths))
    )
    found.skipped.sort()
    return found


def _glance(path: Path) -> Glance:
    """An archive is taken whole, so its files must be of one kind."""
    if not is_archive(path):
        return document_glance(path) or glance(path)
    if path.with_suffix("").exists():
        raise CaremiError("This archive is already unpacked beside it.", "That copy is used.")
    with TemporaryDirectory() as folder:
        files = opened(path, Path(folder))
        inside = [document_glance(file) or glance(file) for file in files]
        kinds = {(seen.format, _unusable(file, seen)) for file, seen in zip(files, inside, strict=True)}
    if len(kinds) != 1 or kinds.pop()[1]:
        raise CaremiError("This archive is not all one source or one corpus.", "Unpack it, to choose among its files.")
    return inside[0]._replace(is_document=not inside[0].format)


def _check_download(path: Path) -> None:
    if path.suffix in _UNFINISHED:
        raise CaremiError("This download is unfinished.", "Download it again.")
    check_name(path)


def _lesser_copy(path: Path, root: Path) -> str | None:
    places = [place for place in (path, *path.parents) if root in place.parents]
    for name, better, reason in _LESSER_COPIES:
        if any(place.name == name and any(place.parent.glob(better)) for place in places):
            return reason
    return None


def _unusable(path: Path, seen: Glance) -> str | None:
    if seen.format in ("bios", "careqa"):
        return None
    if seen.fields & _BENCHMARK_FIELDS:
        return "a benchmark or a model's answers, not a source"
    text = _unescaped(seen.text)
    chinese = len(_HAN.findall(text))
    if chinese * 50 <= len(text):
        return "not in Chinese" if text.strip() else "empty"
    if seen.format or seen.is_document:
        return None
    if path.name.startswith("Definitions") and any(map(bios_role, path.parent.iterdir())):
        return "BIOS's definitions, which are not used"
    if seen.is_json:
        is_corpus = bool(seen.fields & _PASSAGE_FIELDS) and not EXAM_COLUMNS.is_header(list(seen.fields))
    else:
        # Word lists, tables and lists of questions have next to no statements.
        sentences = len(re.findall(f"[{HAN_RANGE}）)”][。！]", text))
        is_corpus = (
            path.suffix.lower() in _PROSE_SUFFIXES and sentences * 500 > chinese and sentences > text.count("？")
        )
    if not is_corpus and looks_like_questions(seen):
        return "users' questions, which are no source. After a build, `caremi coverage FILE` shows which are covered"
    return None if is_corpus else "neither a known source layout nor running text"


def _is_spaced_corpus(path: Path, seen: Glance) -> bool:
    """Running text in English or Spanish, other than the notes that come with a download."""
    if seen.format or _NOTES.match(path.name) or not (is_spaced(seen.text) and spaced_language(seen.text)):
        return False
    if seen.is_document:
        return True
    if seen.is_json:
        return bool(seen.fields & _PASSAGE_FIELDS) and not seen.fields & {"question", *_BENCHMARK_FIELDS}
    return path.suffix.lower() in _PROSE_SUFFIXES and len(list(sentence_spans(seen.text))) > 1


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


def _fingerprint(path: Path, seen: Glance) -> str:
    """The same for one table saved as CSV and as xlsx: its name, and the Chinese that it begins with."""
    if seen.format in ("bios", "careqa"):
        return str(path)
    return f"{seen.format} {path.stem} {''.join(_HAN.findall(_unescaped(seen.text))[:300])}"


def _is_copy(path: Path, first: Path) -> bool:
    """A later edition may keep the name and the beginning, and add rows."""
    return path.suffix != first.suffix or filecmp.cmp(path, first, shallow=False)


def _patterns(folder: Path, paths: list[Path]) -> list[str]:
    """The fewest `path` settings that name these files and no others."""
    if len(paths) > 1:
        if paths == data_files(folder):
            return [str(folder)]
        initials = "".join(sorted({path.name[0] for path in paths}))
        for pattern in (f"*{paths[0].suffix}", f"[{initials}]*{paths[0].suffix}"):
            if paths == sorted(folder.glob(pattern)):
                return [str(folder / pattern)]
        if len(by_suffix := map_reduce(paths, lambda path: path.suffix)) > 1:
            return [pattern for alike in by_suffix.values() for pattern in _patterns(folder, alike)]
    return [str(path) for path in paths]


def _named(patterns: Iterable[str]) -> list[Corpus]:
    corpora: dict[str, Corpus] = {}
    for pattern in patterns:
        path = Path(pattern)
        base = path.parent.name if "*" in path.name else path.stem
        name, number = base or "corpus", 1
        while name in corpora:
            number += 1
            name = f"{base}-{number}"
        corpora[name] = Corpus(name=name, path=pattern)
    return list(corpora.values())
