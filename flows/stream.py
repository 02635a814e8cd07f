"""Records that need not all be in memory at once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

Out = TypeVar("Out", covariant=True)


class Counted(Protocol[Out]):
    """A list or a stream."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Out]: ...


@dataclass(frozen=True)
class Stream(Generic[Out]):
    """Its records are read afresh on each pass."""

    count: int
    read: Callable[[], Iterable[Out]]

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Out]:
        return iter(self.read())
