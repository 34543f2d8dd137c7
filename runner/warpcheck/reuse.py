"""Reuses the results of work that was done before, in two ways: a job none of whose inputs changed is not even built,
and code that is byte for byte what ran before is not run again, whichever configuration made it.

Only clean results from the CPU are kept. That executor is deterministic, where a GPU and its driver may change unseen,
and a failure is always shown afresh."""

from collections.abc import Callable, Iterable
from functools import cache as memoize

from pydantic import TypeAdapter

from warpcheck.building import cache
from warpcheck.digests import file_digest
from warpcheck.results import FAILS_RUN, Result
from warpcheck.suite.job import Job
from warpcheck.toolchains.config import Config
from warpcheck.work_keys import WorkKeys

_RESULTS = TypeAdapter(list[Result])


def store_results(key: str, results: list[Result], files_read: cache.Digests) -> None:
    cache.remember(key, {"results": _RESULTS.dump_json(results, exclude_defaults=True)}, files_read)


def load_results(key: str | None, digest: Callable[[str], str | None] = file_digest) -> list[Result] | None:
    remembered = key and cache.recall(key, digest)
    return _RESULTS.validate_json(remembered[0]["results"]) if remembered else None


def are_lasting(results: Iterable[Result]) -> bool:
    return not any(result.verdict in FAILS_RUN or result.on_gpu for result in results)


class ResultMemory:
    """It lasts for one run."""

    def __init__(self, keys: WorkKeys) -> None:
        self.keys = keys
        self._digest_at_start = memoize(file_digest)

    def recall_job(self, job: Job) -> list[Result] | None:
        """Call it before any job starts."""
        return load_results(self.keys.of_job(job), self._digest_at_start)

    def remember_job(self, job: Job, trace: cache.Trace, results: list[Result]) -> None:
        if trace.complete:
            self.remember(self.keys.of_job(job), results, trace.files)

    def recall_code(self, key: str, config: Config) -> list[Result] | None:
        results = load_results(key)
        for result in results or ():
            result.config = config.id
        return results

    def remember(self, key: str | None, results: list[Result], files_read: cache.Digests | None = None) -> None:
        if key and are_lasting(results):
            store_results(key, results, files_read or {})
