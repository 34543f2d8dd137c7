"""Damages emitted code at random, and counts what the suite catches by running it. Every possible mutant of the
passing cases is equally likely. Only those that assemble count, and the instruction checks are off."""

import random
import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from mutation.amdgcn import AmdgcnFile
from mutation.comparisons import compared_facts
from mutation.equivalent import Equivalent, read_equivalents
from mutation.mutant import Assembly, Mutant
from mutation.ptx import PtxFile
from warpcheck import process, worker
from warpcheck.commands.options import add_run_options, count, jobs_from
from warpcheck.results import Result, Verdict
from warpcheck.scheduler import in_parallel, stem_of
from warpcheck.suite.job import BuildOptions, Built, Code, Job
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.known_issues import IssueIndex, read_known_issues
from warpcheck.toolchains.config import Config

LANGUAGES: dict[str, Callable[[str], Assembly]] = {".ptx": PtxFile, ".s": AmdgcnFile}
SECONDS_TO_HANG = 2.0


@dataclass(frozen=True)
class Target:
    """A function, and the passing cases that reach it."""

    config: Config
    assembly: Assembly
    function: str
    cases: list[Built]


def _symbol(entry: Built) -> str:
    return "k_" + entry.case.rpartition("/")[2]


def _run(config: Config, entries: list[Built], plan: Path, timeout: float | None) -> list[Result]:
    worker.write_plan(plan, [(config, entries)], IssueIndex([]))
    options = [*worker.worker_options("cpu", timeout), "--skip-code-checks"]
    return worker.run_plan(plan, config, [entry.case for entry in entries], options)


def find_targets(job: Job, folder: Path, issues: IssueIndex) -> list[Target]:
    stem = stem_of(job, folder)
    built = [entry for entry in job.build(stem, BuildOptions(issues)) if isinstance(entry, Built)]
    files: dict[Path, Assembly] = {}
    reaching = defaultdict(list)
    for entry, result in zip(built, _run(job.config, built, Path(f"{stem}.plan"), None), strict=True):
        path = entry.code.assembly
        if result.verdict != Verdict.PASS:
            continue
        if path not in files:
            files[path] = LANGUAGES[path.suffix](path.read_text())
        for function in sorted(files[path].reachable(_symbol(entry))):
            reaching[path, function].append(entry)
    return [Target(job.config, files[path], function, cases) for (path, function), cases in reaching.items()]


def _assemble(target: Target, mutant: Mutant, folder: str) -> Code | None:
    code = target.cases[0].code
    code = replace(code, assembly=Path(folder, code.assembly.name), binary=Path(folder, code.binary.name))
    code.assembly.write_text(target.assembly.damaged(mutant, [_symbol(entry) for entry in target.cases]))
    return None if process.run(target.config.assemble_command(code.assembly, code.binary)).status else code


def try_mutant(target: Target, mutant: Mutant) -> set[Verdict] | None:
    """None if it does not assemble."""
    with tempfile.TemporaryDirectory() as folder:
        if not (code := _assemble(target, mutant, folder)):
            return None
        entries = [replace(entry, code=code) for entry in target.cases]
        return {result.verdict for result in _run(target.config, entries, Path(folder, "plan"), SECONDS_TO_HANG)}


def compare_with_original(target: Target, mutant: Mutant) -> set[str]:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        original = _assemble(target, replace(mutant, end=mutant.start, replacement=""), first)
        damaged = _assemble(target, mutant, second)
        cases = [entry.case for entry in target.cases]
        if not original or not damaged:
            return set()
        return set(compared_facts(mutant.kind, cases, target.config.arch, original, damaged))


def sample(targets: list[Target], seed: int, threads: int) -> Iterator[tuple[Target, Mutant, set[Verdict]]]:
    population = [(target, mutant) for target in targets for mutant in target.assembly.mutants(target.function)]
    print(f"{len(population)} possible mutants in {len(targets)} functions; seed {seed}")
    random.Random(seed).shuffle(population)
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(population), 16 * threads):
            batch = population[start : start + 16 * threads]
            for (target, mutant), verdicts in zip(batch, pool.map(lambda pair: try_mutant(*pair), batch), strict=True):
                if verdicts:
                    yield target, mutant, verdicts


def _change(target: Target, mutant: Mutant) -> str:
    return f"{target.assembly.original(mutant)} => {mutant.replacement}"


def find_rule(target: Target, mutant: Mutant, equivalents: list[Equivalent]) -> Equivalent | None:
    """The first that shows the mutant to be equivalent, or else one that allows its error."""
    case, change, rules = target.cases[0].case, _change(target, mutant), list[Equivalent]()
    for find_facts in (target.assembly.facts, partial(compare_with_original, target)):  # the cheaper first
        facts = find_facts(mutant)
        rules = [rule for rule in equivalents if rule.covers(case, mutant.kind, change, facts)]
        if found := next((rule for rule in rules if rule.outcome == "equivalent"), None):
            return found
    return next(iter(rules), None)


def classify(target: Target, mutant: Mutant, verdicts: set[Verdict], equivalents: list[Equivalent]) -> tuple[str, str]:
    """The outcome, and the reason where a rule gave it."""
    if verdicts & {Verdict.FAIL, Verdict.TIMEOUT}:
        return "caught", ""
    if verdicts == {Verdict.PASS} and (rule := find_rule(target, mutant, equivalents)):
        return rule.outcome, rule.reason
    outcome = "survived" if verdicts == {Verdict.PASS} else "unresolved"
    print(
        f"{outcome}: {target.cases[0].case} [{target.config.id}] {mutant.kind}: {_change(target, mutant)}", flush=True
    )
    return outcome, ""


def print_tally(tallies: dict[str, Counter[str]]) -> float:
    """Returns the share caught of those that are wrong programs."""
    outcomes = ("caught", "equivalent", "within error", "survived", "unresolved")
    total = sum(tallies.values(), Counter[str]())
    print(f"\n{'':16}", *(f"{outcome:>12}" for outcome in outcomes))
    for kind, tally in [*sorted(tallies.items()), ("all", total)]:
        print(f"{kind:16}", *(f"{tally[outcome]:12}" for outcome in outcomes))
    caught, everything = total["caught"], total.total()
    distinct = everything - total["equivalent"]
    wrong = distinct - total["within error"]
    print(f"\nCaught: {caught / everything:.1%} of all {everything}")
    print(f"        {caught / distinct:.1%} of the {distinct} that are not equivalent")
    if wrong != distinct:
        print(f"        {caught / wrong:.1%} of the {wrong} that are not within the documented error either")
    return caught / wrong


def main() -> int:
    parser = ArgumentParser("bench/run.sh mutation", description=__doc__)
    add_run_options(parser)
    parser.add_argument("--mutants", type=count, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--goal", type=float, default=98, metavar="PERCENT", help="exit 1 below it")
    parser.set_defaults(fetch=True)
    arguments = parser.parse_args()
    jobs = [job for job in jobs_from(arguments) if isinstance(job, KernelJob)]
    issues, equivalents = IssueIndex(read_known_issues([])), read_equivalents()

    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    reasons = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        found = in_parallel(jobs, lambda job: find_targets(job, Path(folder), issues), arguments.jobs)
        targets = sorted(
            (target for _, targets in found for target in targets),
            key=lambda target: (target.config.id, target.cases[0].case, target.function),
        )
        for target, mutant, verdicts in islice(sample(targets, arguments.seed, arguments.jobs), arguments.mutants):
            outcome, reason = classify(target, mutant, verdicts, equivalents)
            tallies[mutant.kind][outcome] += 1
            reasons[reason] += 1
    print("\nLeft out:", *(f"{times:6}  {reason}" for reason, times in reasons.most_common() if reason), sep="\n")
    return int(not tallies or 100 * print_tally(tallies) < arguments.goal)


if __name__ == "__main__":
    sys.exit(main())
