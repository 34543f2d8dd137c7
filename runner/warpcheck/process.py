"""Runs other programs, with a limit on their time and output. Ending one ends whatever it started."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from warpcheck.errors import SetupError

OUTPUT_LIMIT = 1 << 20

_running: set[int] = set()
_stopping = threading.Event()


@dataclass(frozen=True)
class Finished:
    status: int  # negative for a signal
    output: str
    timed_out: bool = False


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def stop_all() -> None:
    """Ends every child, and makes each call of run(), now and later, raise KeyboardInterrupt."""
    _stopping.set()
    for leader in list(_running):
        _kill_group(leader)


def run(
    command: Sequence[str | Path],
    timeout: float | None = 60,
    *,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
    limit: int | None = OUTPUT_LIMIT,
    merge_stderr: bool = True,
) -> Finished:
    """Output past `limit` bytes is dropped. `environment` adds to our own."""
    try:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C", **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else None,
            process_group=0,  # not a session, which the scheduler would free from the user's `nice`
        )
    except OSError as error:
        raise SetupError(f"cannot start {command[0]}: {error.strerror}") from None

    expired = threading.Event()

    def expire() -> None:
        expired.set()
        _kill_group(child.pid)

    timer = threading.Timer(timeout or threading.TIMEOUT_MAX, expire)
    _running.add(child.pid)
    with child:
        try:
            assert child.stdout
            if _stopping.is_set():
                raise KeyboardInterrupt
            timer.start()
            output = child.stdout.read(limit or -1)
            while child.stdout.read(1 << 16):
                pass
            child.wait()
        finally:
            timer.cancel()
            _kill_group(child.pid)
            _running.discard(child.pid)
    if _stopping.is_set():
        raise KeyboardInterrupt
    return Finished(child.returncode, output.decode(errors="replace"), expired.is_set())
