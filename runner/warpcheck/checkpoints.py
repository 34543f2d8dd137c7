"""Lets the next run go on from an interrupted one, with the results that reuse.py would never keep: failures, whole
programs and those from a GPU.

Each finished job's results go to the cache at once, under a name that only this run knows, so that an interruption has
only to rename them. The run that takes them renames them again, and drops them when it ends. So they serve once."""

import uuid
from functools import cache as memoize

from warpcheck.building import cache
from warpcheck.digests import digest_of, file_digest
from warpcheck.results import Result, Verdict
from warpcheck.reuse import load_results, store_results


class Checkpoints:
    """It lasts for one run. The keys are those of work_keys.py."""

    def __init__(self, *circumstances: object) -> None:
        """`circumstances` are whatever else decides the results, such as which GPU there is."""
        self._circumstances = circumstances
        self._run = uuid.uuid4().hex
        self._held: set[str] = set()
        self._digest_at_start = memoize(file_digest)

    def _own_name(self, key: str) -> str:
        return digest_of(key, self._run)

    def _shared_name(self, key: str) -> str:
        return digest_of(key, self._circumstances)

    def take(self, key: str | None) -> list[Result] | None:
        if not key or not cache.rename(self._shared_name(key), self._own_name(key)):
            return None
        self._held.add(key)
        return load_results(self._own_name(key), self._digest_at_start)

    def add(self, key: str | None, results: list[Result], files_read: cache.Digests) -> None:
        """What was UNRESOLVED deserves another try."""
        if key and not any(result.verdict == Verdict.UNRESOLVED for result in results):
            self._held.add(key)
            store_results(self._own_name(key), results, files_read)

    def hand_on(self) -> None:
        for key in self._held:
            cache.rename(self._own_name(key), self._shared_name(key))

    def drop(self) -> None:
        for key in self._held:
            cache.forget(self._own_name(key))
