"""Talks to warpcheck-worker: writes its plans (suite/worker/plan.h has the format) and reads its results."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.paths import WORKER
from warpcheck.results import Result, Verdict, parse_result
from warpcheck.suite.job import Built, Entry, Program
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.toolchains.config import Config

_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\0": " "})

PlanRecord = tuple[object, ...]


def _relative(paths: Iterable[Path | None], folder: Path) -> list[str | None]:
    return [os.path.relpath(path.parent.resolve() / path.name, folder) if path else None for path in paths]


def _program_records(folder: Path, program: Program) -> Iterator[PlanRecord]:
    paths = _relative((program.command, program.code, program.reference, program.runtime), folder)
    yield "program", program.case, *paths, program.script_seconds
    yield from (("check", *check) for check in program.checks)
    if program.expected_to_fail:
        yield ("xfail",)


def _records(folder: Path, config: Config, entries: Iterable[Entry], issues: IssueIndex) -> Iterator[PlanRecord]:
    yield "config", config.id, config.arch, config.wave_size, int(config.fast_math), config.record().model_dump_json()
    code = None
    for entry in entries:
        if isinstance(entry, Built):
            if entry.code != code:
                code = entry.code
                paths = (code.assembly, code.binary, code.machine_code, code.expected)
                yield "code", *_relative(paths, folder), code.prefix
            yield ("build", entry.case, entry.build_only) if entry.build_only else ("run", entry.case)
        elif isinstance(entry, Program):
            yield from _program_records(folder, entry)
        else:
            yield "settled", entry.case, entry.verdict, entry.stage, entry.detail
        for issue in issues.of(config, entry.case):
            yield "issue", issue.id, issue.verdict, issue.stage, issue.on, issue.signature, int(issue.may_pass)


def write_plan(path: Path, work: Iterable[tuple[Config, Iterable[Entry]]], issues: IssueIndex) -> None:
    with path.open("w", encoding="utf-8", errors="surrogateescape") as plan:
        for config, entries in work:
            for record in _records(path.parent.resolve(), config, entries, issues):
                print(
                    *("" if field is None else str(field).translate(_ESCAPES) for field in record), sep="\t", file=plan
                )
        print("end", file=plan)


def worker_options(on: str, timeout: float | None) -> list[str]:
    return ["--on", on, *(["--timeout", str(timeout)] if timeout else [])]


@dataclass(frozen=True)
class GpuProbe:
    text: str  # its name, or why there is none
    identity: str | None  # see suite/worker/identity.h


@cache
def probe_gpu() -> GpuProbe:
    found = process.run([WORKER, "gpu"], merge_stderr=False)
    text, _, identity = found.output.strip().partition("\n")
    return GpuProbe(text, None if found.status else identity)


def choose_place(on: str) -> str:
    """Settles `auto` once, where there is no GPU, so that no worker looks for one again."""
    if on == "cpu" or probe_gpu().identity:
        return on
    if on == "gpu":
        raise SetupError(f"--on gpu, but {probe_gpu().text}")
    return "cpu"


def unresolved(config: Config, case: str, detail: str) -> Result:
    return Result(case=case, config=config.id, verdict=Verdict.UNRESOLVED, stage=None, ran_on=None, detail=detail)


class CutShort(KeyboardInterrupt):
    """The run was interrupted when a worker had given only these results."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results


def _parse_results(output: str) -> dict[str, Result]:
    results = {}
    for line in output.split("\n"):
        with suppress(ValidationError):
            result = parse_result(line)
            results[result.case] = result
    return results


def run_plan(plan: Path, config: Config, cases: Sequence[str], options: Sequence[str]) -> list[Result]:
    """Gives a result for each of `cases`, whatever becomes of the worker."""
    try:
        finished = process.run([WORKER, "run", plan, *options], timeout=None, limit=None, merge_stderr=False)
    except process.Stopped as stopped:
        raise CutShort(list(_parse_results(stopped.output).values())) from None
    results = _parse_results(finished.output)
    lost = f"the worker ended with status {finished.status} and no result for this case"
    return [results.get(case) or unresolved(config, case, lost) for case in cases]
