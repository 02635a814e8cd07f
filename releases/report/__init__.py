"""The report: one HTML page that needs no server and no network."""

from pathlib import Path

from filelock import FileLock
from jinja2 import Environment, PackageLoader, StrictUndefined

from evaluation.scoring.scores import Scores
from inputs.workspace import Workspace
from ledger.evaluations import current_evaluations
from ledger.store import Ledger, is_built
from releases.report.evaluation import evaluation_figures
from releases.report.figures import build_figures, commonest
from releases.report.items import packed_items
from schemas.errors import CaremiError


def write_report(workspace: Workspace, out: str | Path | None = None) -> Path:
    path = Path(out).expanduser().resolve() if out else workspace.root / "report.html"
    if path.suffix.lower() not in (".html", ".htm"):
        raise CaremiError("The report is an HTML page.", "Give a file name that ends in .html.", path)
    ledger = Ledger(workspace.ledger_path)
    with ledger.reading(built=False) as db:
        evaluations = current_evaluations(db)
    with ledger.reading(built=not evaluations) as db:
        figures = build_figures(db) | {"items": packed_items(db)} if is_built(db) else {}
    figures |= {"built": bool(figures), "boards": evaluation_figures(evaluations, Scores.of(workspace))}
    page = (
        _templates()
        .get_template("page.html")
        .render(figures, sample=workspace.settings.sample, name=workspace.root.name)
    )
    with FileLock(workspace.root / ".caremi" / "report.lock"):
        _replace(path, page)
    return path


def _replace(path: Path, page: str) -> None:
    """The older page stays until the new one is whole."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        partial.write_text(page, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _templates() -> Environment:
    templates = Environment(loader=PackageLoader("releases.report"), autoescape=True, undefined=StrictUndefined)
    templates.filters["n"] = "{:,}".format
    templates.filters["percent"] = lambda share: "–" if share is None else f"{share:.0%}"
    templates.filters["places"] = lambda value, places: "–" if value is None else f"{value:.{places}f}"
    templates.filters["commonest"] = commonest
    templates.filters["words"] = lambda name: name.replace("_", " ")
    return templates
