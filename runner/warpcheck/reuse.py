"""Reuses the results of work that was done before, in two ways: a job none of whose inputs changed is not even built,
and code that is byte for byte what ran before is not run again, whichever configuration made it.

Only clean results from the CPU are kept. That executor is deterministic, where a GPU and its driver may change unseen,
and a failure is always shown afresh."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cache as memoize
from pathlib import Path

from pydantic import TypeAdapter

from warpcheck.building import cache
from warpcheck.building.identity import compiler_identity, digest_of, file_digest
from warpcheck.paths import COMPILERS, WORKER
from warpcheck.results import FAILS_RUN, Result
from warpcheck.suite.job import Built, Entry, Job, Settled
from warpcheck.suite.known_issues import IssueIndex, KnownIssue
from warpcheck.toolchains.config import Config

_RESULTS = TypeAdapter(list[Result])


def _own_identity() -> str:
    files = (WORKER, *sorted(COMPILERS.rglob("*.toml")), *sorted(Path(__file__).parent.rglob("*.py")))
    return digest_of(*map(file_digest, files))


def _describe(issues: Sequence[KnownIssue]) -> list[str]:
    return [issue.model_dump_json() for issue in issues]


class ResultMemory:
    """It lasts for one run."""

    def __init__(self, issues: IssueIndex, timeout: float | None) -> None:
        self._issues = issues
        self._common = digest_of(_own_identity(), timeout)
        self._config_keys: dict[str, str | None] = {}
        self._digest_at_start = memoize(file_digest)

    def _config_key(self, config: Config) -> str | None:
        if config.id not in self._config_keys:
            toolkit, compiler = config.toolchain.toolkit, compiler_identity(config.toolchain)
            tools = [tool and file_digest(tool) for tool in (toolkit.ptxas, toolkit.cuobjdump, toolkit.lld)]
            facts = (config.record().model_dump_json(), tools, _describe(self._issues.in_config(config)))
            self._config_keys[config.id] = compiler and digest_of(self._common, compiler, facts)
        return self._config_keys[config.id]

    def _job_key(self, job: Job) -> str | None:
        config, recipe = self._config_key(job.config), job.recipe
        return digest_of(config, recipe) if config and recipe else None

    def recall_job(self, job: Job) -> list[Result] | None:
        """Call it before any job starts."""
        key = self._job_key(job)
        remembered = key and cache.recall(key, self._digest_at_start)
        return _RESULTS.validate_json(remembered[0]["results"]) if remembered else None

    def remember_job(self, job: Job, trace: cache.Trace, results: list[Result]) -> None:
        if trace.complete:
            self.remember(self._job_key(job), results, trace.files)

    def code_key(self, config: Config, entries: Sequence[Entry]) -> str | None:
        """All that the worker is told, but for the configuration's name and the binary, which only a GPU runs."""
        if not all(type(entry) in (Built, Settled) for entry in entries):
            return None
        codes = {entry.code for entry in entries if isinstance(entry, Built)}
        digests = {
            code: digest_of(*(path and file_digest(path) for path in (code.assembly, code.machine_code, code.expected)))
            for code in codes
        }
        plan = [
            (entry.case, entry.build_only, digests[entry.code]) if isinstance(entry, Built) else astuple(entry)
            for entry in entries
        ]
        issues = [_describe(self._issues.of(config, entry.case)) for entry in entries]
        return digest_of(self._common, config.arch, config.fast_math, plan, issues) if codes else None

    def recall_code(self, key: str | None, config: Config) -> list[Result] | None:
        if not key or not (remembered := cache.recall(key)):
            return None
        results = _RESULTS.validate_json(remembered[0]["results"])
        for result in results:
            result.config = config.id
        return results

    def remember(self, key: str | None, results: list[Result], files_read: cache.Digests | None = None) -> None:
        if key and not any(result.verdict in FAILS_RUN or result.on_gpu for result in results):
            cache.remember(key, {"results": _RESULTS.dump_json(results, exclude_defaults=True)}, files_read or {})
