"""Users' files as text, whatever encoding they were saved in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

import chardet

from caremi.schemas.errors import CaremiError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"]
HEAD_BYTES = 4 << 20  # the encoding is judged from this much
MAX_LINE = 10_000_000  # characters
MAX_WHOLE_FILE = 1 << 30  # bytes, for a file that cannot be read a line at a time
DAMAGE = "\ufffd"  # stands for bytes that are not text

_UNPACK = "Unpack it, and name the files inside."
_EXPORT = "Save its content as plain text, CSV or JSON."
_NOT_TEXT = {
    b"PK\x03\x04": ("a zip archive or an Office file", "Unpack an archive; save an Office file as text or CSV."),
    b"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    b"Rar!\x1a": ("a RAR archive", _UNPACK),
    b"\x1f\x8b": ("a gzip archive", _UNPACK),
    b"BZh9": ("a bzip2 archive", _UNPACK),
    b"\xfd7zXZ": ("an xz archive", _UNPACK),
    b"%PDF-": ("a PDF file", f"It can be a corpus, if its name ends in .pdf. {_EXPORT}"),
    b"PAR1": ("a Parquet file", f"It can be a table, if its name ends in .parquet. {_EXPORT}"),
    b"\xd0\xcf\x11\xe0": ("an old or encrypted Office file", _EXPORT),
    b"version https://git-lfs": ("a Git LFS pointer, not the data", "Run `git lfs pull` where it was cloned."),
}


def read_head(path: Path, size: int) -> bytes:
    try:
        if path.is_fifo():
            raise CaremiError("This is a pipe, which cannot be read twice.", "Save its content to a file first.", path)
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        remedy = "Check the path and its permissions."
        raise CaremiError(f"This file cannot be opened: {error.strerror}.", remedy, path) from error


@contextmanager
def open_text(path: Path, errors: Literal["strict", "replace"] = "replace") -> Iterator[TextIO]:
    """Lines end in a bare line feed. By default stray bytes become DAMAGE, so that they cost one row, not the file."""
    encoding = _encoding(read_head(path, HEAD_BYTES), path)
    try:
        with path.open(encoding=encoding, errors=errors) as file:
            yield file
    except UnicodeDecodeError as error:
        raise _not_text(path) from error


def decoded(data: bytes, path: Path) -> str:
    return data.decode(_encoding(data[:HEAD_BYTES], path), "replace")


def _encoding(head: bytes, path: Path) -> str:
    for signature, (kind, remedy) in _NOT_TEXT.items():
        if head.startswith(signature):
            raise CaremiError(f"This is {kind}.", remedy, path)
    guess = chardet.detect(
        head, max_bytes=HEAD_BYTES, include_encodings=ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    if guess["encoding"] is None:
        raise _not_text(path)
    return guess["encoding"]


def _not_text(path: Path) -> CaremiError:
    return CaremiError("This is not text in UTF-8, UTF-16, GB18030 or Big5.", "Save it again as UTF-8.", path)


def read_text(path: Path, errors: Literal["strict", "replace"] = "strict") -> str:
    with open_text(path, errors) as file:
        refuse_if_huge(path, path.stat().st_size)
        return file.read()


def text_lines(path: Path) -> Iterator[str]:
    """Every line with its line feed, read as it is asked for."""
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 2), ""), 1):
            if len(line) > MAX_LINE + 1:
                raise line_too_long(path, number)
            # Files joined end to end keep their byte order marks.
            yield line.removeprefix("\ufeff")


def line_too_long(path: Path, number: int) -> CaremiError:
    return CaremiError(f"A line is over {MAX_LINE:,} characters long.", "Put one record on each line.", path, number)


def refuse_if_huge(path: Path, size: int) -> None:
    if size > MAX_WHOLE_FILE:
        cause = f"This file must be read whole, and holds over {MAX_WHOLE_FILE >> 20:,} MB."
        raise CaremiError(cause, "Split it, or save it as JSON Lines or CSV.", path)


def row_text(cells: Iterable[tuple[str, object]]) -> str:
    """A row's filled cells, each on a line under its name. Long ones are cut."""
    return "\n".join(f"{name}: {text}" for name, value in cells if (text := _cell_in_brief(value)))


def _cell_in_brief(value: object, length: int = 600) -> str:
    if isinstance(value, dict):
        value = [f"{name}. {each}" for name, each in value.items()]
    text = " ".join(map(str, value)) if isinstance(value, list | tuple) else "" if value is None else str(value)
    return " ".join(text[:length].split()) + "…" * (len(text) > length)


def excerpt(text: str, length: int = 120) -> str:
    """The start of a user's text, safe to show in a message."""
    return repr(text[:length].strip() + ("…" if len(text) > length else ""))
