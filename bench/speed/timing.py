"""Times one command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

REPEATS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def timed(command: Sequence[str | Path], **variables: str) -> Cost:
    """Ends the benchmark if it fails."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{command} failed")
    return Cost(seconds, usage.ru_maxrss / 1024)


def best_of(attempt: Callable[[], Cost]) -> Cost:
    return min((attempt() for _ in range(REPEATS)), key=lambda cost: cost.seconds)
