"""Tells the failure that is being followed from any other, so that a search never slips onto a second bug."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import get_args

from warpcheck.results import BUILD_STAGES, GOES_WRONG, WORKS, Result, Stage, Verdict
from warpcheck.triage.causes import cause_of


class State(StrEnum):
    FAILS = "fails"
    PASSES = "passes"
    SKIPPED = "skipped"


def progress(result: Result) -> int:
    """How many stages it got through."""
    if result.verdict == Verdict.BUILT:
        return len(BUILD_STAGES)
    return get_args(Stage).index(result.stage) if result.stage and result.verdict in GOES_WRONG else 0


@dataclass(frozen=True)
class Symptom:
    """With neither a pattern nor an example, any failure is the one."""

    pattern: re.Pattern[str] | None = None  # searched in "VERDICT (stage): detail"
    example: Result | None = None
    same_values: bool = True  # whether wrong values must be the example's own

    def _fingerprint(self, result: Result) -> tuple[str | None, str]:
        if result.stage == "compare":
            return result.stage, result.detail if self.same_values else ""
        return result.stage, cause_of(result)

    def shows_in(self, result: Result) -> bool:
        if result.verdict not in GOES_WRONG:
            return False
        if self.pattern:
            return bool(self.pattern.search(f"{result.outcome}: {result.detail}"))
        return not self.example or self._fingerprint(result) == self._fingerprint(self.example)

    def is_absent_from(self, result: Result) -> bool:
        """Another failure may be hiding it, unless it is one of the build, and the build has now got through."""
        if result.verdict in WORKS:
            return True
        example = self.example
        return bool(example and example.stage in BUILD_STAGES and progress(result) >= len(BUILD_STAGES))

    def state_of(self, result: Result) -> State:
        if self.shows_in(result):
            return State.FAILS
        return State.PASSES if self.is_absent_from(result) else State.SKIPPED
