"""Tells which failures look like one bug. A diagnostic or a fault names its own cause, once the places and numbers
are taken out. A wrong value does not, so those are grouped by where they show."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from warpcheck.results import BUILD_STAGES, Result

_TELLING = (
    re.compile(r"Assertion .* failed|UNREACHABLE|(error in backend|LLVM ERROR):.*"),
    re.compile(r"Running pass [\"'][^\"']*"),
    re.compile(r"\b(error|fatal)\b[^:\n]{0,20}:.*", re.IGNORECASE),
    re.compile(r"\bwarning\b[^:\n]{0,20}:.*", re.IGNORECASE),
)
_INCIDENTAL = re.compile(r"\bk_\w+|(?<!\w)/\S+|\b0x[0-9a-f]+|\bt\d+\b|%\w+|(?<![\w.])\d+\b")


def cause_line(diagnostics: str) -> str:
    """The part of a tool's output that says the most."""
    telling = (found[0] for pattern in _TELLING if (found := pattern.search(diagnostics)))
    return next(telling, diagnostics.partition("\n")[0])


def cause_of(result: Result) -> str:
    """What went wrong, without what changes from one kernel or build to the next."""
    line = cause_line(result.detail) if result.stage in BUILD_STAGES else result.detail.partition("\n")[0]
    return _INCIDENTAL.sub("_", line).strip()


@dataclass(frozen=True)
class Group:
    members: list[Result]

    @property
    def first(self) -> Result:
        return self.members[0]

    @property
    def heading(self) -> str:
        return self.first.outcome + (", flaky" if self.first.flaky else "")

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(result.case for result in self.members))

    @property
    def places(self) -> list[str]:
        return list(
            dict.fromkeys(f"{one.config} on {one.ran_on}" if one.ran_on else one.config for one in self.members)
        )


def group_by_cause(failures: Iterable[Result]) -> list[Group]:
    failures = list(failures)
    wrong_in: defaultdict[str, set[str]] = defaultdict(set)
    for result in failures:
        if result.stage == "compare":
            wrong_in[result.case].add(result.config)

    def cause(result: Result) -> Hashable:
        if result.issue:
            return result.issue
        if result.stage != "compare":
            return cause_of(result)
        # Kernels of one file that are wrong in just the same configurations. Programs have no such kin.
        return result.case.rpartition("/")[0] if result.wrong else result.case, frozenset(wrong_in[result.case])

    groups: defaultdict[Hashable, list[Result]] = defaultdict(list)
    for result in failures:
        groups[result.outcome, result.flaky, result.blame and result.blame.party, cause(result)].append(result)
    return [Group(members) for members in groups.values()]
