"""What every format of report says. The formats only lay it out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from warpcheck.comparison.changes import Changes, Kind
from warpcheck.console import counted, shell_line
from warpcheck.paths import own_command
from warpcheck.results import FAILS_RUN, ConfigRecord, Result, Results, Verdict
from warpcheck.suite.known_issues import KnownIssue, read_known_issues
from warpcheck.triage.causes import Group, group_by_cause

_NAMES_SHOWN = 12


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _NAMES_SHOWN} more" if len(distinct) > _NAMES_SHOWN else ""
    return ", ".join(distinct[:_NAMES_SHOWN]) + more


def remarks(results: Results) -> Iterator[str]:
    """What a reader must know to weigh the counts."""
    if passed := [result for result in results.results if result.verdict == Verdict.PASS]:
        places = sorted({"the CPU" if result.ran_on == "cpu" else result.ran_on for result in passed if result.ran_on})
        where = f", run on {' and '.join(places)}" if places else ""
        yield f"{counted(len({result.case for result in passed}), 'distinct case')} passed{where}."
    if built := results.counts()[Verdict.BUILT]:
        yield f"{built} {'was' if built == 1 else 'were'} only built, not run."
    if flaky := sum(result.flaky for result in results.results):
        yield f"{flaky} of the failures did not repeat, and are marked flaky."
    if issues := sorted({result.issue or "" for result in results.results if result.verdict == Verdict.XFAIL} - {""}):
        yield f"Known issues that still show: {', '.join(issues)}."


def alarm_of(results: Results) -> str | None:
    """Why the run proves nothing, though it may hold no failure."""
    if results.incomplete:
        return "The run is incomplete."
    if set(results.counts()) <= {Verdict.UNSUPPORTED}:
        return f"Nothing was checked: {listed(result.detail for result in results.results) or 'there are no results'}."
    return None


@dataclass(frozen=True)
class Report:
    results: Results
    changes: Changes | None = None  # against a baseline
    rerun_options: Sequence[str] = ()  # those of the run that belong to no configuration

    def exit_status(self) -> int:
        return (self.changes or self.results).exit_status()

    @property
    def headline(self) -> str:
        return ("passed", "failed", "inconclusive")[self.exit_status()]

    def counts_against(self, result: Result) -> bool:
        """Whether it is one of the failures that set the exit status."""
        if not self.changes:
            return result.verdict in FAILS_RUN
        change = self.changes.regressions.get((result.config, result.case))
        return change is not None and change.kind != Kind.LOST

    @cached_property
    def groups(self) -> list[Group]:
        return group_by_cause(filter(self.counts_against, self.results.results))

    @cached_property
    def configs(self) -> dict[str, ConfigRecord]:
        return {config.id: config for config in self.results.configs}

    @cached_property
    def families(self) -> list[str]:
        return sorted({result.family for result in self.results.results})

    @cached_property
    def grid(self) -> defaultdict[tuple[str, str], Counter[Verdict]]:
        """By configuration and family."""
        counts: defaultdict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
        for result in self.results.results:
            counts[result.config, result.family][result.verdict] += 1
        return counts

    def counts_of(self, config: str) -> Counter[Verdict]:
        return sum((self.grid[config, family] for family in self.families), Counter())

    @cached_property
    def _own_issues(self) -> list[KnownIssue]:
        return read_known_issues([])

    def about_issue(self, result: Result) -> list[str]:
        """The reasons and links of its known issue. A results file holds only the id, so a user's own has none."""
        entries = [one for one in self._own_issues if one.id == result.issue and one.cases.search(result.case)]
        return list(dict.fromkeys([*(one.reason for one in entries), *(one.link for one in entries if one.link)]))

    def rerun_command(self, result: Result) -> str | None:
        """None where the results file does not say how the configuration was made."""
        config = self.configs[result.config]
        variables = [f"{name}={shell_line([value])}" for name, value in config.environment.items()]
        place = ["--on", "gpu" if result.on_gpu else "cpu"] if result.ran_on else []
        only = [] if result.family == "toolchain" else ["--filter", f"^{re.escape(result.case)}$"]
        unexcused = ["--no-known-issues"] if result.verdict == Verdict.XFAIL else []  # or it would show nothing
        words = [*own_command(), "run", *config.options, *place, *only, *unexcused, *self.rerun_options]
        return " ".join([*variables, shell_line(words)]) if config.options else None

    def explanation(self, group: Group) -> Iterator[str]:
        """Of the group's first failure."""
        first = group.first
        if any(result.detail != first.detail for result in group.members):
            yield f"for example, {first.case} in {first.config}:"
        yield first.detail
        if first.flaky:
            yield "flaky: it passed when built and run again"
        if first.issue:
            yield "\n  ".join([f"known issue: {first.issue}", *self.about_issue(first)])
        if first.blame:
            yield f"blame: {first.blame.party} ({first.blame.evidence})"
        if command := self.rerun_command(first):
            yield f"rerun: {command}"
