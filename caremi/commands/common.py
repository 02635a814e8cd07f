"""Options and output that commands share."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

PLACES = "caremi.places"  # in the context's `meta`: every path that the command was given


def place(given: str) -> Path:
    try:
        path = Path(given).expanduser()  # a shell leaves the tilde of --out=~/v1
    except RuntimeError:
        raise ValueError(f"{given} names no user's home folder. For your own, begin with ~/") from None
    click.get_current_context().meta.setdefault(PLACES, []).append(path)
    return path


workspace_option = click.option(
    "-w", "--workspace", type=place, default=".", metavar="DIR", help="The workspace (default: the current folder)."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
always_json = click.option("--json", is_flag=True, hidden=True, expose_value=False)


def print_json(data: Any) -> None:
    sys.stdout.write(json.dumps(data, ensure_ascii=False, default=str) + "\n")


def suggest(command: str, workspace: Path) -> None:
    option = "" if workspace.resolve() == Path.cwd() else f" -w {shlex.quote(str(workspace))}"
    click.echo(f"Next: caremi {command}{option}", err=True)


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def shown(value: Any, style: str) -> str:
    return "–" if value is None else format(value, style)
