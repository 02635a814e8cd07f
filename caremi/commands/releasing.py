"""release and diff."""

from collections import Counter
from functools import partial
from typing import Any

import click

import caremi
from caremi.commands.common import calls, counted, place, without_collector
from caremi.commands.selecting import selecting


@click.command()
@click.option("-o", "--out", type=place, metavar="DIR", required=True, help="The release folder: new, or empty.")
@click.option("--unreviewed", is_flag=True, help="Write a draft that also holds undecided facts.")
@click.option("--version", metavar="V", help="Its version (default: the next number).")
@click.option("--private-share", type=float, metavar="X", help="The share of facts to keep back, in DIR-private.")
@click.option("--publish-private", is_flag=True, help="Put the private facts into DIR too. This cannot be undone.")
@click.option("--again", metavar="V", help="Write the earlier version V again, byte for byte.")
@selecting
@calls(partial(without_collector, caremi.release))
def release(made: dict[str, Any]) -> None:
    """Write the accepted questions as a versioned data set."""
    click.secho(f"{made['name']}, version {made['version']}", bold=True)
    if made["notice"]:
        click.echo(made["notice"])
    if made["limited_to"]:
        click.echo(f"Limited to: {made['limited_to']}")
    for name, split in made["splits"].items():
        click.echo(f"{name}: {split['questions']:,} questions on {split['facts']:,} facts, in {split['folder']}")
        click.echo(f"  {counted(split['kinds'])}; true/false gold: {counted(split['gold'])}")
        click.echo("  Passages: {all:,}, of which ticked {ticked:,}, quoted {quoted:,}".format_map(split["passages"]))
        if split["rebalanced"]:
            click.echo(f"  Left out to keep gold even: {split['rebalanced']:,}")
        if name == "private" and split["once_public"]:
            click.echo(
                f"  Published earlier, or a near-copy was, so not secret: {split['once_public']:,} of these facts"
            )
    if made["withheld"]:
        click.echo(f"Facts withheld: {counted(made['withheld'])}")
    if made.get("stale"):
        click.echo(f"Stale facts, left out until experts have judged them again: {made['stale']:,}")
    if made["private_share"] and "private" not in made["splits"]:
        click.echo("No fact fell into the private split, so it has no folder.")


@click.command()
@click.argument("old", metavar="A", type=place)
@click.argument("new", metavar="B", type=place)
@click.option("--private", is_flag=True, help="List the questions even if A or B is a private split.")
@calls(
    partial(without_collector, caremi.diff),
    workspace=click.option("-w", "--workspace", hidden=True, expose_value=False),
)
def diff(found: dict[str, Any]) -> None:
    """Compare two release folders, question by question."""
    for item in found["items"]:
        _print_change(item)
    click.secho(f"Version {found['from']['version']} → {found['to']['version']}: {counted(found['counts'])}", bold=True)
    if found["hidden"]:
        click.echo("The questions of a private split are listed only with --private.")
    for change in ("added", "removed", "changed"):
        if why := Counter(reason for item in found["items"] if item["change"] == change for reason in item["reasons"]):
            click.echo(f"  {change}: {counted(dict(why.most_common()))}")


def _print_change(item: dict[str, Any]) -> None:
    sign = {"added": "+", "removed": "-", "changed": "~"}[item["change"]]
    click.echo(f"{sign} {item['id']} ({', '.join(item['reasons'])}) {_on_one_line(item['question'])}")
    for name, values in item.get("fields", {}).items():
        click.echo(f"    {name}: {_on_one_line(values['old'])} → {_on_one_line(values['new'])}")


def _on_one_line(value: str | list[dict[str, Any]] | None) -> str:
    text = ", ".join(passage["ref"] for passage in value) if isinstance(value, list) else value
    return " ".join((text or "none").splitlines())


COMMANDS = (release, diff)
