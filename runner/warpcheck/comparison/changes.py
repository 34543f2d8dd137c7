"""What became of each result between a baseline and a newer run. Only what got worse sets the exit status."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from warpcheck.comparison.lineup import line_up
from warpcheck.results import BLAMES_TOOLCHAIN, GOES_WRONG, WORKS, Result, Results, Verdict


class Kind(StrEnum):
    NEW_FAILURE = "New failures"
    LOST = "Lost coverage"
    UNRESOLVED = "Newly unresolved"
    DIFFERENT = "Failing in another way"
    DROPPED = "Failures no longer checked"
    FIXED = "Fixed"
    GAINED = "New coverage"

    @property
    def is_regression(self) -> bool:
        return self in (Kind.NEW_FAILURE, Kind.LOST, Kind.UNRESOLVED)


def _coverage(result: Result | None) -> int:
    """How much a result proves."""
    if result and result.verdict in WORKS:
        return 3 if result.on_gpu else 2
    return 1 if result and result.verdict == Verdict.BUILT else 0


def _kind_of_failure(old: Result | None, new: Result) -> Kind | None:
    if new.verdict == Verdict.XFAIL:  # excused, yet worse than what worked
        if old and old.verdict in WORKS:
            return Kind.NEW_FAILURE
        return None if old is None or old.verdict == Verdict.XFAIL else Kind.DIFFERENT
    if new.verdict == Verdict.XPASS and old and old.verdict == Verdict.XPASS:
        return Kind.LOST if _coverage(new) < _coverage(old) else None
    if old is None or old.verdict not in BLAMES_TOOLCHAIN or Verdict.XPASS in (old.verdict, new.verdict):
        return Kind.NEW_FAILURE
    return None if (old.verdict, old.stage) == (new.verdict, new.stage) else Kind.DIFFERENT


def _kind(old: Result | None, new: Result | None) -> Kind | None:
    if new and new.verdict == Verdict.UNRESOLVED:
        return None if old and old.verdict == Verdict.UNRESOLVED else Kind.UNRESOLVED
    if new and new.verdict in GOES_WRONG | {Verdict.XPASS}:
        return _kind_of_failure(old, new)
    if old and old.verdict in GOES_WRONG:
        return Kind.FIXED if new and _is_cured(old, new) else Kind.DROPPED
    if _coverage(new) == _coverage(old):
        return None
    return Kind.LOST if _coverage(new) < _coverage(old) else Kind.GAINED


def _is_cured(old: Result, new: Result) -> bool:
    """The newer run must have got as far as the failure, and the CPU says nothing about one on a GPU."""
    return _coverage(new) >= (3 if old.on_gpu else 2 if old.ran_on else 1)


def _state(result: Result | None, with_place: bool) -> str:
    if result is None:
        return "missing"
    place = f" on {result.ran_on if result.on_gpu else 'the CPU'}" if with_place else ""
    return result.outcome + place


@dataclass(frozen=True)
class Change:
    kind: Kind
    case: str
    config: str  # the newer run's, where it has one
    old: Result | None
    new: Result | None

    @property
    def move(self) -> str:
        old, new = self.old, self.new
        moved = bool(old and new and old.ran_on and new.ran_on and old.on_gpu != new.on_gpu)
        return f"{_state(old, moved)} -> {_state(new, moved)}"


def paired_results(old: Results, new: Results) -> Iterator[tuple[str, str, Result | None, Result | None]]:
    """Yields a case, its configuration, and its result in each run."""
    pairs = line_up(old.configs, new.configs)
    before = {(result.config, result.case): result for result in old.results}
    for result in new.results:
        yield result.case, result.config, before.pop((pairs.get(result.config, ""), result.case), None), result
    successors = {old_id: new_id for new_id, old_id in pairs.items()}
    for result in before.values():
        yield result.case, successors.get(result.config, result.config), result, None


class Changes:
    def __init__(self, old: Results, new: Results) -> None:
        self.renamed = [(was, now) for now, was in line_up(old.configs, new.configs).items() if was != now]
        self.all = [
            Change(kind, case, config, before, after)
            for case, config, before, after in paired_results(old, new)
            if (kind := _kind(before, after)) and (after or not new.incomplete)  # not reached is not lost
        ]
        self.regressions = {(change.config, change.case): change for change in self.all if change.kind.is_regression}
        self._inconclusive = new.incomplete or set(new.counts()) <= {Verdict.UNSUPPORTED}

    def by_kind(self) -> dict[Kind, dict[str, list[Change]]]:
        """Worst first, and within a kind by what happened."""
        kinds: dict[Kind, defaultdict[str, list[Change]]] = {kind: defaultdict(list) for kind in Kind}
        for change in self.all:
            kinds[change.kind][change.move].append(change)
        return {kind: moves for kind, moves in kinds.items() if moves}

    def exit_status(self) -> int:
        if any(change.kind != Kind.UNRESOLVED for change in self.regressions.values()):
            return 1
        return 2 if self.regressions or self._inconclusive else 0

    @property
    def conclusion(self) -> str:
        if self.regressions:
            return f"Worse than the baseline in {len(self.regressions)} of the results."
        return "Nothing is worse than in the baseline." if self.all else "No verdict has changed."
