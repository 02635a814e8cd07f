"""Store a workspace and a release as this version writes them, for later versions to open.

Run it once for each new version, from the checkout: python -m tests.stored.make
"""

import json
import os
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import caremi
from benchmarks.label_studio import annotate, running_label_studio, sign_up, tasks_of


def stored_state(folder):
    return {
        "candidates": [[item["id"], item["question"], item["status"]] for item in caremi.candidates(folder)],
        "funnel": caremi.funnel(folder),
        "facts": caremi.review_status(folder)["facts"],
    }


def main():
    with TemporaryDirectory() as scratch, running_label_studio(Path(scratch) / "services") as server:
        os.environ.update(LABEL_STUDIO_URL=server.url, LABEL_STUDIO_API_KEY=server.token)
        folder = caremi.init(Path(scratch) / "workspace", sample=True).parent
        with (folder / "caremi.toml").open("a") as settings:
            settings.write("\n[review]\nmax_age_days = 100000\n")
        caremi.build(folder)
        scripts = [sign_up(server, f"script-{name}@caremi.invalid") for name in "ab"]
        kept, corrected, refused, disputed, _ = tasks_of(
            scripts[0], caremi.review_push(folder, limit=5)["projects"]["first"]
        )
        for script, last in zip(scripts, ("accept", "skip"), strict=True):
            annotate(script, kept["id"], "accept", evidence=["e1"])
            annotate(script, corrected["id"], "correct", new_truth=corrected["data"]["truth"] + "等")
            annotate(script, refused["id"], "reject", reason=["other"])
            annotate(script, disputed["id"], last)
        caremi.review_push(folder, limit=0)
        caremi.release(folder, out=folder / "release")
        caremi.evaluate(folder, model="made-up", benchmark="carebench:triage", answers="triage/made_up_predictions.csv")
        (folder / "state.json").write_text(json.dumps(stored_state(folder), ensure_ascii=False), "utf-8")
        shutil.rmtree(folder / ".caremi")
        shutil.make_archive(str(Path(__file__).with_name(version("caremi"))), "xztar", folder)


if __name__ == "__main__":
    main()
