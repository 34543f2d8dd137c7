"""Runs one command of a build, through the cache where it can, and decides whose fault a failure is."""

import re
import shlex
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warpcheck import process
from warpcheck.building import cache
from warpcheck.building.breakdown import breakdown, machine_trouble, reports_crash
from warpcheck.building.precompiled import is_precompiled
from warpcheck.building.search_path import named_folders
from warpcheck.digests import digest_of, file_digest
from warpcheck.process import Finished
from warpcheck.results import Stage, Verdict

DEFAULT_TIMEOUT = 600.0
DETAIL_LIMIT = 6000

_WARNING = re.compile(r"\bwarning\b[^:\n]{0,20}:", re.IGNORECASE)
_MISSING_HEADER = re.compile(r"file not found")  # no list of what was read can show that it has turned up


def read_depfile(path: Path) -> list[str]:
    rule = path.read_text(errors="surrogateescape").replace("\\\n", " ")
    words = re.findall(r"(?:\\.|\S)+", re.split(r":\s", rule, maxsplit=1)[-1])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    stage: Stage
    detail: str
    broke_down: bool = False  # the tool did, rather than refuse its input


@dataclass(frozen=True)
class Step:
    stage: Stage
    command: list[str]
    stem: Path  # which the names of all the build's files start with
    output: Path
    identity: str | None = None  # of the tool; without it, nothing is cached
    inputs: Sequence[Path] = ()  # the source first
    depfile: Path | None = None  # where the command lists what else it read
    warnings_are_errors: bool = False
    shortcut: Callable[[], list[str]] | None = None  # arguments that make it faster, and change nothing else
    unrelated_warnings: Sequence[str] = ()  # patterns for lines of output that do not count
    depfile_names_source: bool = True
    provisional: bool = False  # a crash need not be confirmed without the shortcut

    def run(self, timeout: float | None) -> Failure | None:
        timeout = timeout or DEFAULT_TIMEOUT
        with Path(f"{self.stem}.sh").open("a", errors="surrogateescape") as script:
            print(shlex.join(self.command), file=script)
        self.output.unlink(missing_ok=True)
        if self.identity:
            return self._run_through_cache(timeout)
        cache.add_to_trace(None)
        return self._conclude(self._start(self.command, timeout), timeout)

    def _conclude(self, finished: Finished, timeout: float) -> Failure | None:
        if finished.output:
            with Path(f"{self.stem}.log").open("a", encoding="utf-8") as log:
                log.write(finished.output)
        for pattern in self.unrelated_warnings:
            finished = replace(finished, output=re.sub(f"(?m)^{pattern}\n", "", finished.output))
        return self._failure(finished, timeout)

    def _run_through_cache(self, timeout: float) -> Failure | None:
        # Neither the build's place nor warpcheck's own is part of the key.
        key = digest_of(self.identity, *map(self._portable, self.command), *map(file_digest, self.inputs))
        if remembered := cache.recall(key):
            parts, files_read = remembered
            cache.add_to_trace(files_read)
            if "output" in parts:
                self.output.write_bytes(parts["output"])
            return self._conclude(Finished(int(parts["status"]), self._local(parts["messages"].decode())), timeout)

        started = time.time_ns()
        finished = self._execute(timeout)
        failure = self._conclude(finished, timeout)
        if failure and failure.broke_down:  # never remembered, but a known issue may expect it
            if self.depfile:
                cache.add_unlisted(self.inputs[0])
            return failure
        repeatable = not failure or failure.verdict == Verdict.FAIL
        files = self._files_read(started) if repeatable and not _MISSING_HEADER.search(finished.output) else None
        cache.add_to_trace(files)
        if files is not None:
            messages = self._portable(finished.output).encode(errors="replace")
            made = {"output": self.output.read_bytes()} if self.output.exists() else {}
            cache.remember(key, {"status": b"%d" % finished.status, "messages": messages, **made}, files)
        return failure

    def _portable(self, text: str) -> str:
        return cache.portable(text.replace(str(self.stem), "\0stem"))

    def _local(self, text: str) -> str:
        return cache.local(text).replace("\0stem", str(self.stem))

    def _execute(self, timeout: float) -> Finished:
        """Whatever is less than a silent success is tried without the shortcut, so that it cannot be the cause."""
        if self.depfile:
            self.depfile.unlink(missing_ok=True)
        if self.shortcut and (added := self.shortcut()):
            finished = self._start([self.command[0], *added, *self.command[1:]], timeout)
            silent_success = (finished.status, finished.output) == (0, "")
            if silent_success or finished.timed_out or (self.provisional and reports_crash(finished)):
                return finished
            self.output.unlink(missing_ok=True)
        return self._start(self.command, timeout)

    def _start(self, command: Sequence[str], timeout: float) -> Finished:
        """Each crash of clang would otherwise leave megabytes in the temporary folder. Its intermediate files go there
        too, and fatbinary cannot take the comma that the build's own folder has."""
        with tempfile.TemporaryDirectory(prefix="warpcheck-", ignore_cleanup_errors=True) as folder:
            return process.run(command, timeout, environment={"CLANG_CRASH_DIAGNOSTICS_DIR": folder})

    def _files_read(self, started: int) -> cache.Digests | None:
        """None where the command stopped too early to list them."""
        if not self.depfile:
            return {}
        listed = read_depfile(self.depfile) if self.depfile.exists() else []
        source = self.inputs[0].name if self.inputs and self.depfile_names_source else ""
        if not any(name.endswith(source) for name in listed):
            return None
        lasting = (name for name in listed if not name.startswith(str(self.stem)) and not is_precompiled(name))
        files = cache.digests_since(started, lasting)
        return None if files is None else {**files, **dict.fromkeys(named_folders(self.command))}

    def _failure(self, finished: Finished, timeout: float) -> Failure | None:
        tool = Path(self.command[0]).name
        # Without the scratch folder, one cause gives one text in every configuration.
        said = finished.output.replace(f"{self.stem.parent}/", "").strip()[:DETAIL_LIMIT]
        if finished.timed_out:
            return Failure(Verdict.TIMEOUT, self.stage, f"{tool} did not end within {timeout:g} s")
        broken = breakdown(tool, finished, self.output)
        if trouble := machine_trouble(tool, finished, self.output, failed=bool(finished.status or broken)):
            return Failure(Verdict.UNRESOLVED, self.stage, f"{trouble}\n{said}".strip())
        if broken:
            return Failure(Verdict.FAIL, self.stage, f"{broken}\n{said}".strip(), broke_down=True)
        if finished.status:
            detail = said or f"{tool} exited with status {finished.status}"
            return Failure(Verdict.FAIL, self.stage, detail, reports_crash(finished))
        if self.warnings_are_errors and _WARNING.search(finished.output):  # some exit with 0 even so
            return Failure(Verdict.FAIL, self.stage, said)
        return None
