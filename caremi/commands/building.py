"""init, preview, build and refresh."""

from itertools import groupby
from pathlib import Path
from typing import Any

import click

import caremi
from caremi.api.access import using
from caremi.commands.common import calls, counted, place, suggest, workspace_option
from caremi.commands.inspecting import deciding_sentence, print_funnel

_STARTER = "bundled claims, model-written and unreviewed until your experts accept them"


@click.command()
@click.argument("folder", metavar="DIR", type=place, required=False)
@workspace_option
@click.option("--sample", is_flag=True, help="Start with the bundled, model-written sample.")
@click.option("--from", "download", type=place, metavar="FOLDER", help="Find the source files in a download folder.")
@click.option(
    "--starter/--no-starter", default=None, help="Use the bundled, model-written claims (default: with --from)."
)
def init(folder: Path | None, workspace: Path, sample: bool, download: Path | None, starter: bool | None) -> None:
    """Make a new workspace."""
    from caremi.scaffold import create_workspace

    settings, found = create_workspace(folder or workspace, sample=sample, download=download, starter=starter)
    if found:
        for source in found.sources:
            click.echo(f"source  {source.name}: {_STARTER if source.format == 'starter' else source.path}")
        for corpus in found.corpora:
            click.echo(f"corpus  {corpus.name}: {corpus.path}")
        for path, reason in found.skipped:
            click.echo(f"skipped {path}: {reason}")
        if download and not found.corpora:
            click.echo(
                "No corpus was found, so claims and exam facts get no evidence and graph facts are held back.", err=True
            )
    click.echo(f"Wrote {settings}" + ("" if found or sample else ". Name your files in it."))
    suggest("build", folder or workspace)


def _preview(workspace: Path, shown: int) -> dict[str, Any]:
    from caremi.flows.preview import preview
    from caremi.ledger.reviewed import Reviewed, candidate_rows

    with using(workspace) as opened:
        seen = preview(opened, progress=True)
    rows = [row | {"status": "preview"} for each in seen.trial[:shown] for row in candidate_rows(Reviewed(*each))]
    estimate = {"rows": seen.rows, "facts": seen.facts, "questions": seen.questions, "assist": seen.steps}
    return {"estimate": estimate, "candidates": rows}


@click.command()
@click.option("-n", "--facts", "shown", type=click.IntRange(0, 200), default=5, help="Facts to show (default: 5).")
@calls(_preview)
def preview(seen: dict[str, Any]) -> None:
    """Show a few candidates and an estimate, storing nothing."""
    for _, rows in groupby(seen["candidates"], key=lambda row: row["fact_id"]):
        _print_fact(list(rows))
    estimate = seen["estimate"]
    click.echo("Estimate: {rows:,} rows give about {facts:,} facts and {questions:,} questions.".format_map(estimate))
    if estimate["assist"]:
        _print_spending(estimate["assist"])


def _print_spending(steps: list[dict[str, Any]]) -> None:
    click.echo("That is by rules alone. With no reply cached, models would take about:")
    total = {name: sum(step[name] for step in steps) for name in ("calls", "input_tokens", "output_tokens")}
    costs = [step["cost"] for step in steps]
    for step in (*steps, total | {"step": "in all", "cost": None if None in costs else sum(costs)}):
        cost = "no prices are set" if step["cost"] is None else f"cost {step['cost']:,.2f}"
        line = "  {step:<9}{calls:>8,} calls {input_tokens:>12,} tokens in {output_tokens:>11,} out".format(**step)
        click.echo(f"{line}   {cost}")


def _print_fact(rows: list[dict[str, Any]]) -> None:
    first = rows[0]
    click.secho(f"{first['source_ref']} ({first['shape']}; support: {first['support']})", bold=True)
    for row in rows:
        click.echo(f"  [{row['kind']}] {' '.join(row['question'].splitlines())} → {row['gold'] or row['key']}")
    for passage in first["evidence"][:1]:
        click.echo(f"  Evidence, {passage['ref']}: {deciding_sentence(passage)}")
    click.echo()


@click.command()
@calls(lambda workspace: {"stages": caremi.build(workspace, progress=True)})
def build(built: dict[str, Any]) -> None:
    """Turn the sources into candidates."""
    print_funnel(stages := built["stages"])
    for name, pages in (file for row in stages for file in row.get("unreadable", {}).items()):
        click.echo(f"{name}: {len(pages):,} scanned or garbled page(s) left out, from page {pages[0]}. Run OCR on it.")
    facts, questions = (
        sum(row["out"] for row in stages if row["stage"] == name) for name in ("questions", "screening")
    )
    click.echo(f"\n{facts:,} facts give {questions:,} candidate questions.")
    if any(row["source"] == "starter" for row in stages):
        click.echo(f"starter: {_STARTER}.")
    suggest("report")


@click.command()
@click.option("--confirm", is_flag=True, help="Go on even if many facts would retire.")
@calls(caremi.refresh, progress=True)
def refresh(counts: dict[str, Any]) -> None:
    """Redo what changed, and find stale facts."""
    click.echo(f"Facts: {counted(counts)}")
    if counts["new"] or counts["changed"] or counts["stale"]:
        suggest("review push")


COMMANDS = (init, preview, build, refresh)
