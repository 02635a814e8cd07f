"""The `caremi` command."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import click

from caremi.commands import (
    building,
    covering,
    curating,
    evaluating,
    inspecting,
    releasing,
    reviewing,
    runs,
    scoring,
    serving,
    triage,
)
from caremi.commands.common import PLACES

# What a shell reports for a program that these signals end.
INTERRUPTED, PIPE_CLOSED, TERMINATED = 130, 141, 143


class _Terminated(KeyboardInterrupt):
    """SIGTERM, raised like Ctrl-C so that workers and temporary files are cleared away."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of the work

    def invoke(self, ctx: click.Context) -> None:
        with _faults_explained(ctx):
            super().invoke(ctx)
            sys.stdout.flush()  # here, where a fault can still be explained

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _faults_explained(ctx):  # --help and --version print from here
            return super().parse_args(ctx, args)


@contextmanager
def _faults_explained(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except BrokenPipeError:  # as in `caremi candidates | head`: the reader has all that it wants
        ctx.exit(PIPE_CLOSED)
    except KeyboardInterrupt as stop:
        click.echo("\nInterrupted. Run the command again to finish it.", err=True)
        ctx.exit(TERMINATED if isinstance(stop, _Terminated) else INTERRUPTED)
    except Exception as error:
        from caremi.faults import explain

        if fault := explain(error, ctx.meta.get(PLACES, [Path()])):
            raise click.ClickException(str(fault)) from error
        raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="caremi")
def cli() -> None:
    """Build, review and release a Chinese medical misinformation benchmark.

    To try it: caremi init demo --sample && caremi build -w demo
    """


for module in (
    building,
    inspecting,
    covering,
    curating,
    serving,
    reviewing,
    releasing,
    evaluating,
    runs,
    scoring,
    triage,
):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    if not "婴".encode(sys.getfilesystemencoding(), "ignore"):
        # This locale would garble Chinese file names, and only a new interpreter can set it aside.
        os.execve(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):  # PYTHONUNBUFFERED: a write cut short would go unnoticed
            sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.detach()), line_buffering=True)
        # Files and pipes get UTF-8 whatever the locale; a terminal gets what it can show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    os.environ.setdefault("PYTHONSAFEPATH", "1")  # no Python that libraries start may import from the user's folder
    signal.signal(signal.SIGTERM, _terminate)
    gc.set_threshold(100_000)  # a command makes many small records and hardly any cycles
    atexit.register(gc.freeze)  # which need no collecting at its end
    try:
        cli(prog_name="caremi")
    except SystemExit as stop:
        if stop.code:
            _leave_quietly()
        raise


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _leave_quietly() -> None:
    """The fault has been reported. Unwritten output and half-closed files would each report it again."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.unraisablehook = lambda _: None
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
