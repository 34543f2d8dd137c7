"""Runs one command of a build, through the cache where it can, and decides whose fault a failure is."""

import re
import shlex
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from warpcheck import process
from warpcheck.building.cache import CacheEntry, read_depfile
from warpcheck.building.identity import file_digest
from warpcheck.process import Finished
from warpcheck.results import Stage, Verdict

DEFAULT_TIMEOUT = 600.0
DETAIL_LIMIT = 6000

_WARNING = re.compile(r"\bwarning\b[^:\n]{0,20}:", re.IGNORECASE)
_MACHINE_TROUBLE = re.compile(r"No space left on device|Disk quota exceeded|Cannot allocate memory")


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    stage: Stage
    detail: str


@dataclass(frozen=True)
class Step:
    stage: Stage
    command: list[str]
    stem: Path  # which the names of all the build's files start with
    output: Path
    identity: str | None = None  # of the tool; without it, nothing is cached
    inputs: Sequence[Path] = ()
    depfile: Path | None = None  # where the command lists what else it read
    warnings_are_errors: bool = False

    def run(self, timeout: float | None) -> Failure | None:
        timeout = timeout or DEFAULT_TIMEOUT
        with Path(f"{self.stem}.sh").open("a", errors="surrogateescape") as script:
            print(shlex.join(self.command), file=script)
        self.output.unlink(missing_ok=True)
        finished = self._finish(timeout)
        if finished.output:
            with Path(f"{self.stem}.log").open("a", encoding="utf-8") as log:
                log.write(finished.output)
        return self._failure(finished, timeout)

    def _finish(self, timeout: float) -> Finished:
        entry = CacheEntry(self.stem, self.output, (self.identity, *self.command, *map(file_digest, self.inputs)))
        if self.identity and (remembered := entry.restore()):
            return remembered
        if self.depfile:
            self.depfile.unlink(missing_ok=True)
        finished = process.run(self.command, timeout)
        repeatable = finished.status != -signal.SIGKILL and not _MACHINE_TROUBLE.search(finished.output)
        if self.identity and repeatable and (not self.depfile or self.depfile.exists()):
            entry.store(finished, read_depfile(self.depfile) if self.depfile else [])
        return finished

    def _failure(self, finished: Finished, timeout: float) -> Failure | None:
        tool = Path(self.command[0]).name
        # Without the scratch folder, one cause gives one text in every configuration.
        said = finished.output.replace(f"{self.stem.parent}/", "").strip()[:DETAIL_LIMIT]
        if finished.timed_out:
            return Failure(Verdict.TIMEOUT, self.stage, f"{tool} did not end within {timeout:g} s")
        if finished.status and _MACHINE_TROUBLE.search(said):
            return Failure(Verdict.UNRESOLVED, self.stage, said)
        if finished.status < 0:
            problem = f"{tool} crashed: {signal.strsignal(-finished.status)}\n{said}"
        elif finished.status:
            problem = said or f"{tool} exited with status {finished.status}"
        elif not self.output.exists() or not self.output.stat().st_size:
            problem = f"{tool} exited with status 0, but wrote no output\n{said}"
        elif self.warnings_are_errors and _WARNING.search(finished.output):  # some exit with 0 even so
            problem = said
        else:
            return None
        return Failure(Verdict.FAIL, self.stage, problem.strip())
