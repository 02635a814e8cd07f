"""triage push, pull, release and add-expert."""

from pathlib import Path
from typing import Any

import click

import caremi
from caremi.commands.common import counted, json_option, place, print_json, shown, suggest, workspace_option
from caremi.commands.reviewing import adjudicator_option, name_option, print_account


@click.group()
def triage() -> None:
    """Have experts label staged cases, in CARE-Bench's layout."""


@triage.command()
@click.argument("file", type=place, required=False)
@workspace_option
@click.option("--replace", is_flag=True, help="Withdraw earlier cases that are not in FILE.")
@json_option
def push(file: Path | None, workspace: Path, replace: bool, as_json: bool) -> None:
    """Send each prefix of FILE's cases to Label Studio, and disputed ones to a third expert."""
    pushed = caremi.triage_push(file, workspace, replace=replace)
    if as_json:
        print_json(pushed)
        return
    click.echo(
        "Prefixes sent: {sent:,}; to a third expert: {sent_to_third:,}; withdrawn: {withdrawn:,}".format(**pushed)
    )
    _print_state(pushed)
    click.echo("Experts: {first}\nThird expert: {third}".format_map(pushed["links"]))


@triage.command()
@workspace_option
@json_option
def pull(workspace: Path, as_json: bool) -> None:
    """Store the labels given in Label Studio."""
    pulled = caremi.triage_pull(workspace)
    if as_json:
        print_json(pulled)
        return
    click.echo(f"Responses: {counted(pulled['responses'])}")
    _print_state(pulled)
    if pulled["disputed"] or pulled["responses"]["invalid"]:
        suggest("triage push", workspace)
    elif not pulled["waiting"]:
        suggest("triage release --out DIR", workspace)


@triage.command()
@workspace_option
@click.option("--out", type=place, required=True, metavar="DIR", help="A new folder.")
@json_option
def release(workspace: Path, out: Path, as_json: bool) -> None:
    """Write the settled prefixes, with a card."""
    released = caremi.triage_release(workspace, out=out)
    if as_json:
        print_json(released)
        return
    click.echo("Wrote {settled:,} prefixes of {cases:,} cases to {folder}".format_map(released))
    click.echo("Left out: disputed {disputed:,}, waiting {waiting:,}. {notice}".format_map(released).strip())


@triage.command("add-expert")
@click.argument("email")
@workspace_option
@name_option
@adjudicator_option
@json_option
def add_expert(email: str, workspace: Path, as_json: bool, **choices: Any) -> None:
    """Give a person a login and a link into the triage queue."""
    print_account(caremi.triage_add_expert(email, workspace, **choices), as_json)


def _print_state(state: dict[str, Any]) -> None:
    click.echo("Prefixes: settled {settled:,}, disputed {disputed:,}, waiting {waiting:,}".format_map(state))
    if (agreed := state["agreement"])["prefixes"]:
        click.echo(f"Agreement: {agreed['observed']:.1%}, kappa {shown(agreed['kappa'], '.2f')}")
    if state["scripted"]:
        click.echo("Some labels are scripted, and are not experts' judgements.")


COMMANDS = (triage,)
