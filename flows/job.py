"""What the stages of one build share, and the interface of a lane."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from caremi.flows.corpora import Corpora
from caremi.flows.fingerprints import Fingerprints
from caremi.flows.memo import Memo
from caremi.flows.runner import BATCH, Runner
from caremi.flows.stream import Counted, Stream
from caremi.inputs.workspace import SETTINGS_FILE, Workspace
from caremi.schemas.base import content_id
from caremi.schemas.construction import Construction
from caremi.schemas.errors import CaremiError
from caremi.schemas.evidence import FEWEST_PASSAGES
from caremi.schemas.families import FAMILIES
from caremi.schemas.settings import Source
from caremi.topics.topic import Topic

if TYPE_CHECKING:
    from caremi.flows.assisting import Assistance

In = TypeVar("In")
Out = TypeVar("Out")


class Lane(Protocol):
    """The module that takes one family's sources to results. What a row is, is its own choice."""

    def read(self, job: "Job", made: Construction) -> Counted[Any]:
        """The rows that are on topic, merged. Each of the others goes to `made.drops`."""

    def row_id(self, row: Any) -> str:
        """A digest of a row's content, by which a preview samples."""

    def finish(self, job: "Job", rows: Any, made: Construction) -> None:
        """Adds a result for each row to `made`."""


def lane_of(family: str) -> Lane:
    return cast(Lane, import_module(FAMILIES[family].lane))


class TopicSetting(NamedTuple):
    setting: str
    root: Path
    fingerprint: str


@lru_cache(maxsize=1)
def load_topic(topic: TopicSetting) -> Topic:
    """Once for each process, since its segmenter takes a second to load."""
    return Topic.load(topic.setting, topic.root)


class Job:
    def __init__(self, workspace: Workspace, inputs: Fingerprints, runner: Runner, cache: Path) -> None:
        self.workspace, self.inputs, self.runner, self.cache = workspace, inputs, runner, cache
        self.topic = TopicSetting(workspace.settings.topic, workspace.root, inputs.topic)
        self.sources = source_files(workspace)
        self.rows: dict[str, Counted[Any]] = {}  # by family
        self.made = Construction()
        self.assistance: Assistance | None = None  # in a build that names models

    def sources_of(self, family: str) -> list[tuple[Source, list[Path]]]:
        return [(source, paths) for source, paths in self.sources if source.family == family]

    def run(
        self,
        name: str,
        step: Callable[[Sequence[In]], list[Out]],
        records: Iterable[In],
        keys: Sequence[str],
        result: type[Out],
        batch: int = BATCH,
    ) -> Stream[Out]:
        """A result for each record: from the cache if its key is there, or else from `step`, in batches on workers.

        A key must be a digest of all that the result follows from, and `name` must be this step's alone.
        """
        return self._memo(name, result).many(keys, records, partial(self.runner.map, name, step, batch=batch))

    def run_on_corpora(
        self,
        name: str,
        step: Callable[[Sequence[In]], list[tuple[Out, bytes]]],
        records: Iterable[In],
        keys: Sequence[str],
        result: type[Out],
    ) -> Stream[Out]:
        """As `run`, for a step that gives each result with its packed trail. A key need cover only its record."""
        keys = [content_id(self.evidence_basis, key) for key in keys]
        work = partial(self.runner.map, name, step)
        return self._memo(name, result).traced(keys, records, work, self.corpora.library())

    def _memo(self, name: str, result: type[Out]) -> Memo[Out]:
        return Memo(self.cache, "_".join(re.findall(r"\w+", name.lower())), result)

    @cached_property
    def corpora(self) -> Corpora:
        """Indexed on first use, so that exams can be read while a worker is still indexing."""
        (corpora,) = map(Corpora.indexed, self.runner.track("Index corpora", [Corpora.of(self.workspace, self.cache)]))
        return corpora

    @cached_property
    def evidence_basis(self) -> str:
        """A digest of all that a fact's evidence follows from, but for the fact and the passages that it reads."""
        library, corpora = self.corpora.library(), self.corpora
        dated = [(corpus.name, bool(corpus.store.dates)) for corpus in library.corpora]
        is_large = sum(len(corpus.store) for corpus in library.corpora) >= FEWEST_PASSAGES
        return content_id(self.inputs.topic, repr([corpora.retrieval, corpora.dates, dated, is_large]))


def source_files(workspace: Workspace) -> list[tuple[Source, list[Path]]]:
    if not (workspace.settings.sources or workspace.settings.assist.mine):
        raise CaremiError("No source is named.", "Add a [[sources]] table.", workspace.root / SETTINGS_FILE)
    files = [(source, workspace.files(source.path)) for source in workspace.settings.sources]
    for path, times in Counter(path.resolve() for _, paths in files for path in paths).items():
        if times > 1:
            raise CaremiError("Two sources name this file.", f"Remove one of them from {SETTINGS_FILE}.", path)
    return files


def distinct_names(paths: list[Path]) -> dict[Path, str]:
    """MedQA has a dev.jsonl in several folders: such files are named with as many folders as tell them apart."""
    endings = {path: [path.parts[-depth:] for depth in range(1, len(path.parts) + 1)] for path in paths}
    files_with = Counter(chain.from_iterable(endings.values()))
    return {path: "/".join(next(end for end in ends if files_with[end] == 1)) for path, ends in endings.items()}
