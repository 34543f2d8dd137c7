"""Runs the shards of a run as a Slurm job array. The nodes must see the same files as this machine."""

import shlex
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from warpcheck import process
from warpcheck.console import note
from warpcheck.errors import SetupError

_SECONDS_TO_END = 40  # Slurm itself allows 30, by default


def require_slurm() -> None:
    if not shutil.which("sbatch"):
        raise SetupError("--slurm needs sbatch on PATH")


def _cancel(name: str) -> None:
    """Waits for the shards to end, since each then writes its results so far."""
    process.run(["scancel", f"--name={name}"])
    deadline = time.monotonic() + _SECONDS_TO_END
    while time.monotonic() < deadline and process.run(["squeue", "--noheader", f"--name={name}"]).output.strip():
        time.sleep(1)


def run_array(command: Sequence[str], count: int, folder: Path, sbatch_options: Sequence[str]) -> list[Path]:
    """Starts `command --shard K/count` for each K, and returns the results files that they left in `folder`."""
    script = folder / "shard.sh"
    task = '"$SLURM_ARRAY_TASK_ID"'
    results = f"{shlex.quote(str(folder))}/{task}.json"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command)} --shard {task}/{count} --slurm-results {results}\n")
    log = f"{str(folder).replace('%', '%%')}/%a.log"
    submit = ["sbatch", "--wait", "--parsable", f"--array=1-{count}", f"--output={log}", *sbatch_options]
    note(f"Submitting {count} shards to Slurm")
    try:
        finished = process.run([*submit, f"--job-name={folder.name}", script], timeout=None)
    except KeyboardInterrupt:
        note("Interrupted")
        _cancel(folder.name)
    else:
        # Its status is that of the shards, so only the lack of a job's number shows that it refused them.
        if not any(line.partition(";")[0].isdecimal() for line in finished.output.splitlines()):
            raise SetupError(finished.output.strip() or "sbatch failed")
    return sorted(folder.glob("*.json"))
