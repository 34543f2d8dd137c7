"""Groups reduced failures by cause. A diagnostic or a fault names its own. A wrong value, a bare crash, a hang or a
stray access is put down to what its reduced kernel could not do without: two have one cause if one's ingredients are
all among the other's."""

import re
from dataclasses import dataclass, field

from warpcheck.fuzzing.laboratory import CPU_ONLY, Observation
from warpcheck.results import Verdict
from warpcheck.suite.known_issues import IssueIndex, KnownIssue, posix_search

# A kernel this small has little room for a second cause.
_NEARLY_REDUCED = 12
_VARIANT = re.compile(r"_r[nzudmp]\b|_[suf]\d+\b")


def _kinds(observation: Observation) -> set[str]:
    """Its ingredients, without their types and rounding modes."""
    return {_VARIANT.sub("", ingredient) for ingredient in observation.kernel.ingredients}


def finding_name(observation: Observation) -> str:
    """What the `cases` of a known issue are searched in."""
    ingredients = (re.sub("^fuzz/(operators/)?", "", ingredient) for ingredient in observation.kernel.ingredients)
    return f"fuzz/{'+'.join(sorted(ingredients))}"


def _places(observation: Observation) -> set[str | None]:
    """What a known issue may say of where it shows."""
    if observation.failure is observation.on_cpu and observation.on_cpu.stage == "run":
        return {None, "cpu"}  # a GPU may get away with code whose behaviour is undefined
    if observation.disagreement:
        return set() if observation.disagreement == CPU_ONLY else {"gpu"}
    is_same_fault = observation.on_gpu and observation.on_cpu.stage != "compare"
    return {None, "gpu" if is_same_fault else "cpu"}


def _known_issue(issues: IssueIndex, observation: Observation) -> KnownIssue | None:
    """One that names the finding itself, or the case of one of its operations. Many spellings lead to the same
    instructions, so a signature may go on from the detail into the emitted code."""
    failure = observation.failure
    assert failure
    texts = (failure.detail, f"{failure.detail}\n{observation.code}")
    for name in (finding_name(observation), *sorted(observation.kernel.ingredients)):
        for issue in issues.of(observation.config, name):
            signs_other_outputs = issue.stage == "compare" and not name.startswith("fuzz/")
            if (
                (issue.verdict, issue.stage) == (failure.verdict, failure.stage)
                and issue.on in _places(observation)
                and (signs_other_outputs or any(posix_search(issue.signature, text) for text in texts))
            ):
                return issue
    return None


@dataclass
class Finding:
    number: int
    members: list[Observation]
    issue: KnownIssue | None
    right_unoptimised: set[str] = field(default_factory=set)  # members that pass with ptxas -O0, and did unreduced

    @property
    def smallest(self) -> Observation:
        return min(self.members, key=lambda observation: observation.kernel.size)

    @property
    def is_ours(self) -> bool:
        """Whether warpcheck could not judge the kernel, or judged it wrongly."""
        smallest = self.smallest
        return not self.issue and (smallest.disagreement == CPU_ONLY or smallest.on_cpu.verdict == Verdict.UNRESOLVED)

    def has_cause_of(self, observation: Observation, issue: KnownIssue | None) -> bool:
        if observation.config.toolchain != self.smallest.config.toolchain:
            return False
        if issue or self.issue:
            return bool(issue and self.issue and issue.id == self.issue.id)
        own, other = _kinds(self.smallest), _kinds(observation)
        is_related = own == other or (bool(own and other) and (own < other or other < own))
        return observation.symptom == self.smallest.symptom and (observation.names_its_cause or is_related)


class Findings:
    def __init__(self, issues: IssueIndex) -> None:
        self.all: list[Finding] = []
        self._issues = issues

    def _match(self, observation: Observation) -> Finding | None:
        issue = _known_issue(self._issues, observation)
        return next((finding for finding in self.all if finding.has_cause_of(observation, issue)), None)

    def explains(self, observation: Observation) -> bool:
        """Whether reducing it further would only lead to a finding that is there already."""
        finding = self._match(observation)
        if not finding:
            return False
        is_nearly_reduced = 0 <= observation.kernel.size - finding.smallest.kernel.size <= _NEARLY_REDUCED
        # A disagreement may be the executor's own fault, so a likeness is not enough.
        return observation.names_its_cause or (is_nearly_reduced and not observation.disagreement)

    def add(self, observation: Observation) -> Finding | None:
        """Returns its finding, if that is new or now has a smaller kernel."""
        finding = self._match(observation)
        if not finding:
            self.all.append(Finding(len(self.all) + 1, [observation], _known_issue(self._issues, observation)))
            return self.all[-1]
        finding.members.append(observation)
        return finding if finding.smallest is observation else None
