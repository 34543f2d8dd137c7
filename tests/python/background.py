"""Starts a command in the background, so that a test can do things to it and to its children."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import variables


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def pid_in(path):
    """Waits for a script to write it."""
    return int(wait_until(lambda: path.exists() and path.read_text()))


def _status(pid):
    """The state and the parent. A process that is gone is as good as a zombie."""
    with suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
        return state, int(parent)
    return "Z", 0


def has_ended(pid):
    return _status(pid)[0] == "Z"


def parent_of(pid):
    return _status(pid)[1]


def children_of(pid):
    return [int(path.name) for path in Path("/proc").glob("[0-9]*") if parent_of(path.name) == pid]


@contextmanager
def started(command, environment=None, **options):
    """With every signal at its default, even if the tests themselves run in the background."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    words = ["env", "--default-signal", *map(str, command)]
    with subprocess.Popen(words, env=variables(environment), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def ending(process):
    """The status, and all that it printed."""
    said = "".join(text or "" for text in process.communicate(timeout=120))
    assert "Traceback" not in said, said
    return process.returncode, said


def verdicts_in(path):
    """Whether the run is incomplete, and the verdicts in order."""
    document = json.loads(path.read_bytes())
    return document["incomplete"], [result["verdict"] for result in document["results"]]
