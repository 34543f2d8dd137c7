"""What all bisections share: trying a revision at most once, settling on the failure to follow, and the search."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from warpcheck.console import note
from warpcheck.errors import MistakeError, SetupError
from warpcheck.results import Result
from warpcheck.triage.subject import brief
from warpcheck.triage.symptom import State, Symptom, progress


@dataclass(frozen=True)
class Finding:
    text: str
    exact: bool


class Prober:
    """`attempt` raises SetupError for a revision that cannot be built or used, which is then skipped."""

    def __init__(
        self, attempt: Callable[[str], Result], symptom: Symptom, describe: Callable[[str], str] = str
    ) -> None:
        self.symptom = symptom
        self.describe = describe
        self._attempt = attempt
        self._results: dict[str, Result | None] = {}

    def result(self, revision: str) -> Result | None:
        if revision not in self._results:
            try:
                result = self._results[revision] = self._attempt(revision)
                note(f"{self.describe(revision)}: {brief(result)}")
            except MistakeError:
                raise
            except SetupError as error:
                self._results[revision] = None
                note(f"{self.describe(revision)}: cannot be tried: {str(error).splitlines()[0]}")
        return self._results[revision]

    def state(self, revision: str) -> State:
        result = self.result(revision)
        return self.symptom.state_of(result) if result else State.SKIPPED

    def follow(self, revisions: Iterable[str]) -> str | None:
        """Picks the failing one that got furthest, or else the first, and from then on follows its failure alone."""
        failing = {one: result for one in revisions if (result := self.result(one)) and self.symptom.shows_in(result)}
        if not failing:
            return None
        anchor = max(failing, key=lambda revision: progress(failing[revision]))
        self.symptom = replace(self.symptom, example=failing[anchor])
        note(f"Following the failure of {self.describe(anchor)}")
        return anchor


def find_boundary(path: Sequence[str], prober: Prober) -> Sequence[str]:
    """`path` leads from a revision that fails to one that passes. So does the part of it that is returned, and
    whatever is left between those two was skipped."""
    failing, passing = 0, len(path) - 1
    skipped: set[int] = set()
    while untried := [index for index in range(failing + 1, passing) if index not in skipped]:
        middle = untried[len(untried) // 2]
        match prober.state(path[middle]):
            case State.FAILS:
                failing = middle
            case State.PASSES:
                passing = middle
            case State.SKIPPED:
                skipped.add(middle)
    return path[failing : passing + 1]


def name_suspects(title: str, suspects: Sequence[str]) -> Finding:
    if len(suspects) == 1:
        return Finding(f"{title}: {suspects[0]}", exact=True)
    lines = [f"{title}: one of these, since some could not be built or failed in another way", *suspects]
    return Finding("\n  ".join(lines), exact=False)
