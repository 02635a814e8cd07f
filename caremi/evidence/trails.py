"""Records what a result read in the corpora, so that it can outlast a change to other passages."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from pydantic_core import from_json, to_json

Args = ParamSpec("Args")
Out = TypeVar("Out")


class Look(NamedTuple):
    """One use of an index. A passage can bear on it only with all that is `needed`, and a score of `floor` or more."""

    corpus: str | None  # None where any change to any corpus could matter
    weights: Mapping[str, int] = {}
    needed: Sequence[str] = ()
    floor: float = math.inf
    weighed: str = ""  # a text whose bigrams' rarities were used


ANYWHERE = Look(None)
Trail = list[Look]
_open: ContextVar[Trail | None] = ContextVar("trail", default=None)


@contextmanager
def recording(trail: Trail) -> Iterator[None]:
    token = _open.set(trail)
    try:
        yield
    finally:
        _open.reset(token)


def note(*looks: Look) -> None:
    if (trail := _open.get()) is not None:
        trail += looks


def trail_cache(size: int) -> Callable[[Callable[Args, Out]], Callable[Args, Out]]:
    """As `lru_cache`, for a function that reads an index: whoever reuses a result has read what it read."""

    def decorate(function: Callable[Args, Out]) -> Callable[Args, Out]:
        def traced(*args: Any, **kwargs: Any) -> tuple[Out, Trail]:
            trail: Trail = []
            with recording(trail):
                return function(*args, **kwargs), trail

        cached: Callable[..., tuple[Out, Trail]] = lru_cache(size)(traced)

        @wraps(function)
        def look_up(*args: Args.args, **kwargs: Args.kwargs) -> Out:
            result, trail = cached(*args, **kwargs)
            note(*trail)
            return result

        return look_up

    return decorate


def packed(trail: Trail) -> bytes:
    """As JSON, on one line."""
    return to_json(list({id(look): look for look in trail}.values()))


def unpacked(stored: bytes) -> Iterator[Look]:
    return map(Look._make, from_json(stored))
