"""The `caremi` command."""

import io
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from caremi.commands import building, evaluating, inspecting, judging, releasing, reviewing, serving, triage
from caremi.commands.common import PLACES

# What a shell reports for a program that these signals end.
INTERRUPTED, PIPE_CLOSED = 128 + signal.SIGINT, 141


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
            sys.stdout.flush()  # here, where a fault can still be explained
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:  # as in `caremi candidates | head`: the reader has all that it wants
            ctx.exit(PIPE_CLOSED)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Run the command again to finish it.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception as error:
            from caremi.faults import explain

            if fault := explain(error, ctx.meta.get(PLACES, [Path()])):
                raise click.ClickException(str(fault)) from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="caremi")
def cli() -> None:
    """Build, review and release a Chinese medical misinformation benchmark."""


for module in (building, inspecting, serving, reviewing, releasing, evaluating, judging, triage):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Files and pipes get UTF-8 whatever the locale; a terminal gets what it can show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        cli(prog_name="caremi")
    except SystemExit as stop:
        if stop.code:
            _leave_quietly()
        raise


def _leave_quietly() -> None:
    """The fault has been reported. Unwritten output and half-closed files would each report it again."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.unraisablehook = lambda _: None
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
