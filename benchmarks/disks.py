"""A small disk, to watch and to fill."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import NamedTuple

PAGE = 4096  # bytes


class Write(NamedTuple):
    at: float
    grown: int  # bytes that the workspace has gained since the start
    largest: int  # size of the largest file that changed


@dataclass(frozen=True)
class Disk:
    root: Path
    is_mounted: bool

    @property
    def description(self) -> str:
        return "a tmpfs" if self.is_mounted else "a limit on file size, as no tmpfs could be mounted"

    def writes(self, process: subprocess.Popen) -> Iterator[Write]:
        """Each change to the workspace that is seen while the process runs."""
        began, last = time.perf_counter(), self._files()
        used = _used(last)
        while True:
            has_ended = process.poll() is not None
            if (now := self._files()) != last:
                largest = max((size for _, size, _ in now - last), default=0)
                yield Write(time.perf_counter(), max(_used(now) - used, 0), largest)
                last = now
            if has_ended:
                return
            time.sleep(0.001 + (time.perf_counter() - began) / 1000)

    def need(self, write: Write) -> int:
        return write.grown if self.is_mounted else write.largest

    @contextmanager
    def filled(self, room: int) -> Iterator[str]:
        """Gives what a shell must run before the command."""
        if not self.is_mounted:
            yield f"ulimit -f {room // 512}; "
            return
        with (ballast := self.root / "ballast").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.root).free - room)
        try:
            yield ""
        finally:
            ballast.unlink()

    def _files(self) -> set[tuple[Path, int, int]]:
        found = set()
        for folder, _, names in os.walk(self.root / "workspace"):
            for path in (Path(folder, name) for name in names if not name.endswith(".lock")):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    found.add((path, status.st_size, status.st_mtime_ns))
        return found


def _used(files: set[tuple[Path, int, int]]) -> int:
    return sum(ceil(size / PAGE) * PAGE for _, size, _ in files)


@contextmanager
def small_disk(root: Path) -> Iterator[Disk]:
    root.mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", root], capture_output=True, check=False)
    try:
        yield Disk(root, is_mounted=not mount.returncode)
    finally:
        if not mount.returncode:
            subprocess.run(["umount", "--lazy", root], check=True)
