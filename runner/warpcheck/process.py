"""Runs other programs, with a limit on their time and output. Each has a process group of its own, so that ending it
ends whatever it started."""

import math
import os
import select
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from warpcheck.errors import SetupError

OUTPUT_LIMIT = 64 << 20

_TICK = 0.1  # seconds between looks at a silent child
_GRACE = 1.0  # seconds in which a child may remove its files and end children of its own

_stopping = threading.Event()


@dataclass(frozen=True)
class Finished:
    status: int  # negative for a signal
    output: str
    timed_out: bool = False
    flooded: bool = False  # it was ended for printing too much


class Stopped(KeyboardInterrupt):
    """What run() raises after stop_all(), with the child's output so far."""

    def __init__(self, output: str = "") -> None:
        self.output = output


def stop_all() -> None:
    """Makes each call of run(), now and later, end its child and raise Stopped."""
    _stopping.set()


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """An interruption of the thread that waits for it ends the children of the others."""
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield pool
        except BaseException:
            stop_all()
            pool.shutdown(cancel_futures=True)
            raise


def _end_group(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):  # the group is empty
        os.killpg(child.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE
        while time.monotonic() < deadline:
            child.poll()
            os.killpg(child.pid, 0)
            time.sleep(_TICK / 10)
        os.killpg(child.pid, signal.SIGKILL)


def _collect(child: subprocess.Popen[bytes], deadline: float, limit: float) -> tuple[bytearray, bool]:
    """Gives the output, and whether the child ended by itself. A daemon that it started may keep the pipe open."""
    assert child.stdout
    output, pipe, is_open = bytearray(), select.poll(), True
    pipe.register(child.stdout, select.POLLIN)
    while not _stopping.is_set() and len(output) <= limit and time.monotonic() < deadline:
        had_ended = child.poll() is not None
        if not is_open:
            with suppress(subprocess.TimeoutExpired):
                child.wait(_TICK)
                return output, True
        elif pipe.poll(_TICK * 1000):
            chunk = os.read(child.stdout.fileno(), 1 << 16)
            output += chunk
            is_open = bool(chunk)
        elif had_ended:
            return output, True
    return output, False


def run(
    command: Sequence[str | Path],
    timeout: float | None = 60,
    *,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
    limit: int | None = OUTPUT_LIMIT,
    merge_stderr: bool = True,
) -> Finished:
    """A child that prints more than `limit` bytes is ended. `environment` adds to our own."""
    if _stopping.is_set():
        raise Stopped
    try:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C", "TMPDIR": tempfile.gettempdir(), **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else None,
            process_group=0,  # not a session, which the scheduler would free from the user's `nice`
        )
    except OSError as error:
        raise SetupError(f"cannot start {command[0]}: {error.strerror}") from None

    with child:
        try:
            output, ended = _collect(child, time.monotonic() + (timeout or math.inf), limit or math.inf)
        finally:
            _end_group(child)
    flooded = len(output) > (limit or math.inf)
    text = (output[: 1 << 16] if flooded else output).decode(errors="backslashreplace")
    if _stopping.is_set():
        raise Stopped(text)
    # A child that is asked to end may do so with status 0.
    return Finished(child.returncode if ended else -signal.SIGKILL, text, not ended and not flooded, flooded)
