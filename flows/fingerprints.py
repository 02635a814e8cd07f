"""Digests of a build's inputs, by which a run knows what it may reuse."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Self

from caremi.inputs.curation import read_curation
from caremi.inputs.digests import code_digest, digest
from caremi.inputs.workspace import Workspace, language_extensions
from caremi.schemas.base import content_id
from caremi.schemas.curation import Curation
from caremi.schemas.settings import Source

# Hashing a graph of many gigabytes would take longer than all the rest. Any write changes a file's ctime.
_LARGE = 500_000_000
_NOT_RULES = {"__pycache__", "api", "commands", "demand", "evaluation", "expert_review", "ledger", "releases", "sample"}
_LIBRARIES = ("jieba", "opencc", "tantivy", "pypdfium2")
_AFTER_THE_BUILD = {"review", "release", "services", "refresh", "schedules", "budget", "judge"}


@dataclass(frozen=True)
class Fingerprints:
    topic: str  # with the rules
    sources: dict[str, str]  # by family, with the topic
    templates: str
    curation: Curation
    everything: str
    files: tuple[tuple[str, str, str, str | None], ...]  # kind, name, file and SHA-256 of each source and corpus file

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        settings, content = workspace.settings, cache(_content)
        topic = topic_fingerprint(settings.topic, workspace.root)
        each_source = [(source.family, _source(workspace, source, content)) for source in settings.sources]
        sources = {
            family: content_id(topic, *(each for own, each in each_source if own == family))
            for family in settings.source_names
        }
        templates = _files([workspace.root / "relations.toml"])
        prompts = _files(sorted(workspace.root.glob("prompts/*.*")))
        corpora = content_id(*(_files(workspace.files(corpus.path), content) for corpus in settings.corpora))
        stated = settings.model_dump_json(exclude={*_AFTER_THE_BUILD, "cluster"})
        curation = read_curation(workspace.root)
        everything = content_id(
            topic, *sources.values(), templates, prompts, corpora, curation.model_dump_json(), stated
        )
        files = tuple(
            (kind, entry.name, path.name, None if path.stat().st_size > _LARGE else content(path))
            for kind, entries in (("source", settings.sources), ("corpus", settings.corpora))
            for entry in entries
            for path in workspace.files(entry.path)
        )
        return cls(topic, sources, templates, curation, everything, files)


def topic_fingerprint(topic: str, root: Path) -> str:
    word_list = [] if topic in ("all", "maternity") else [root / Path(topic).expanduser()]
    return content_id(_rules(), topic, _files(word_list), language_extensions(root).digest)


def _source(workspace: Workspace, source: Source, content: Callable[[Path], str]) -> str:
    paths = workspace.files(source.path)
    if source.format == "bios":  # one named file brings in the rest of its release
        from caremi.knowledge_graphs.readers import graph_files

        paths = graph_files(paths, "bios")
    return content_id(source.name, source.format, _files(paths, content))


def _content(path: Path) -> str:
    seen = path.stat()
    if seen.st_size > _LARGE:
        return f"{seen.st_size} {seen.st_ino} {seen.st_mtime_ns} {seen.st_ctime_ns}"
    return digest(path)


def _files(paths: Iterable[Path], content: Callable[[Path], str] = _content) -> str:
    return content_id(*(f"{path.parent.name}/{path.name} {content(path)}" for path in paths if path.is_file()))


@cache
def _rules() -> str:
    packages = {path.name for path in Path(__file__).parents[1].iterdir() if path.is_dir()} - _NOT_RULES
    return content_id(code_digest(*sorted(packages)), *map(version, _LIBRARIES))
