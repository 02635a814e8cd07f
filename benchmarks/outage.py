"""Whether schedules resume after the Prefect server that PREFECT_API_URL names is stopped in the middle of a run.

Usage: python benchmarks/outage.py [SECONDS_DOWN ...]

The default is a quick restart, and an outage that outlasts all of Prefect's own retries.
"""

import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from filelock import FileLock
from workspaces import CAREMI, running_prefect

import caremi

PATIENCE = 300  # seconds, beyond the outage


def outage(workspace: Path, services: Path, seconds: float) -> float:
    """Returns the time from the server's return to the end of a later run."""
    with ExitStack() as server, ExitStack() as stack:
        env = server.enter_context(running_prefect(services))
        # The first run stalls in its refresh for as long as the index is locked.
        stalled = FileLock(workspace / ".caremi/cache/evidence/lock")
        stack.enter_context(stalled)
        with (workspace / "data/medqa.jsonl").open("a") as exam:
            print(file=exam)
        rows = workspace / ".caremi/cache/steps/exam_rows.sqlite"
        rows.unlink()
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        serving = stack.enter_context(
            subprocess.Popen([CAREMI, "schedule", "-w", workspace], env=env, text=True, **output)
        )
        stack.callback(serving.terminate)
        watchdog = threading.Timer(seconds + PATIENCE, serving.terminate)
        watchdog.start()
        stack.callback(watchdog.cancel)
        while serving.poll() is None and not rows.exists():
            time.sleep(0.2)
        server.close()
        stalled.release()
        time.sleep(seconds)
        server.enter_context(running_prefect(services, urlsplit(env["PREFECT_API_URL"]).port))
        returned = time.monotonic()
        ended = 0
        for line in serving.stdout:
            print(f"  {line}", end="", flush=True)
            ended += " Run " in line
            if ended > 1 and line.endswith(": Failed\n"):  # as a whole run does without Label Studio
                return time.monotonic() - returned
    sys.exit(f"No run ended within {PATIENCE} s of an outage of {seconds:g} s.")


def main(outages: list[float]) -> None:
    for seconds in outages:
        with TemporaryDirectory() as scratch:
            workspace = Path(scratch) / "workspace"
            with caremi.init(workspace, sample=True).open("a") as settings:
                settings.write('\n[[schedules]]\ncron = "* * * * * */10"\n')
            caremi.build(workspace)
            waited = outage(workspace, Path(scratch) / "services", seconds)
            print(f"Down for {seconds:g} s: a new run had ended {waited:.0f} s after the server's return.", flush=True)


if __name__ == "__main__":
    main([float(seconds) for seconds in sys.argv[1:]] or [0, 200])
