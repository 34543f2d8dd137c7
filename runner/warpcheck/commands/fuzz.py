"""Try generated kernels, and write each distinct failure, reduced, as a test that `warpcheck run` takes."""

import math
import tempfile
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from warpcheck.bundle import write_bundle
from warpcheck.commands.options import add_run_options, count, run_options_from, seconds, selection_from
from warpcheck.console import counted, note, out, printable
from warpcheck.errors import SetupError
from warpcheck.files import require_writable
from warpcheck.fuzzing.findings import Finding, finding_name
from warpcheck.fuzzing.hunt import Batch, Hunt
from warpcheck.fuzzing.kernels import kernel_names, possible_edits, tolerating_warnings, write_batch
from warpcheck.fuzzing.reproducer import reproducer_path, write_kernel_list, write_reproducer
from warpcheck.results import FAILS_RUN, read_results
from warpcheck.toolchains.condition import missing_back_end
from warpcheck.toolchains.config import Config
from warpcheck.worker import choose_place

_BATCH = 150
_BATCH_FOR_GPU = 500  # since a process takes long to open one
_DEFAULT_SECONDS = 60
_LAST_SEED = 2**64 - 1


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) > _LAST_SEED:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {_LAST_SEED}")
    return int(text)


def configure(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("fuzzing")
    group.add_argument("--seed", type=_seed, default=0, metavar="N", help="decides the kernels (0)")
    group.add_argument(
        "--time", type=seconds, metavar="S", help=f"start no batch after it ({_DEFAULT_SECONDS}, if no --count)"
    )
    group.add_argument("--count", type=count, metavar="N", help="try no more kernels in each configuration")
    group.add_argument(
        "-o", "--out", type=Path, default=Path("findings"), metavar="DIR", help="for the reproducers (%(default)s)"
    )
    elsewhere = group.add_mutually_exclusive_group()
    elsewhere.add_argument(
        "--bundle", type=Path, metavar="PATH", help="build --count kernels and pack them for a GPU host"
    )
    elsewhere.add_argument("--replay", type=Path, metavar="FILE", help="try only what failed in a bundle's results")
    elsewhere.add_argument(
        "--kernel", action="append", metavar="NAME", help="try only this one, as a reproducer names it"
    )
    add_run_options(parser, takes_tests=False)


def _configs(arguments: Namespace) -> list[Config]:
    selection = selection_from(arguments)
    usable = [config for config in selection.configs if not missing_back_end(config)]
    for config in usable:
        if failure := selection.broken.get(config.toolchain):
            raise SetupError(f"{config.id} cannot build an empty kernel\n{failure.detail}")
    if not usable:
        raise SetupError("no compiler has a back end for any of these architectures")
    return list({config.id: config for config in map(tolerating_warnings, usable)}.values())


def _batches(configs: Sequence[Config], arguments: Namespace) -> Iterator[Batch]:
    """The configurations take turns."""
    limit = arguments.count or 2**62
    size = _BATCH if arguments.on == "cpu" or arguments.bundle else _BATCH_FOR_GPU
    for start in range(0, limit, size):
        for config in configs:
            names = kernel_names(config, arguments.seed, range(start, min(start + size, limit)))
            if chosen := list(filter(arguments.filter.search, names)):
                yield config, chosen


def _in_batches(config: Config, names: Sequence[str]) -> list[Batch]:
    return [(config, names[start : start + _BATCH]) for start in range(0, len(names), _BATCH)]


def _replayed(configs: Sequence[Config], path: Path) -> Iterator[Batch]:
    results = read_results(path).results
    failed = [one for one in results if one.verdict in FAILS_RUN and one.family == "fuzz"]
    if not failed:
        raise SetupError(f"{path} holds no failure of a generated kernel, so there is nothing to replay")
    if strays := {one.config for one in failed} - {config.id for config in configs}:
        raise SetupError(f"{path} has failures in {min(strays)}: give the options that the bundle was made with")
    for config in configs:
        yield from _in_batches(config, [one.case for one in failed if one.config == config.id])


def _work(configs: Sequence[Config], arguments: Namespace) -> tuple[Iterator[Batch], float]:
    """The batches, and the time that they may take."""
    if arguments.kernel:
        for name in arguments.kernel:
            possible_edits(name)  # which fails unless there is such a kernel
        names = list(dict.fromkeys(arguments.kernel))
        return (batch for config in configs for batch in _in_batches(config, names)), math.inf
    if arguments.replay:
        return _replayed(configs, arguments.replay), arguments.time or math.inf
    return _batches(configs, arguments), arguments.time or (math.inf if arguments.count else _DEFAULT_SECONDS)


def _bundle(configs: Sequence[Config], arguments: Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="warpcheck-") as scratch:
        batches = enumerate(_batches(configs, arguments))
        jobs = [write_batch(*batch, Path(scratch, f"batch{index}.cu"))[0] for index, batch in batches]
        write_bundle(arguments.bundle, jobs, run_options_from(arguments))
    note(f"Wrote {arguments.bundle}. Start its `run` on the GPU host, and give the results to --replay")
    return 0


def _describe(finding: Finding) -> str:
    observation = finding.smallest
    status = f"known as {finding.issue.id}" if finding.issue else "warpcheck's own" if finding.is_ours else "NEW"
    return f"{status}: {finding_name(observation)} [{observation.config.id}] {observation.symptom}"


def _summarize(hunt: Hunt, arguments: Namespace, elapsed: float) -> int:
    counts, findings = hunt.counts, hunt.findings.all
    for finding in findings:
        path = reproducer_path(arguments.out, arguments.seed, finding)
        write_kernel_list(path.with_suffix(".txt"), finding)
        blame = f", of which {len(finding.right_unoptimised)} right with ptxas -O0" if finding.right_unoptimised else ""
        out.print(printable(f"{_describe(finding)}\n  in {len(finding.members)} of the kernels{blame}; see {path}"))
    new = sum(not finding.issue and not finding.is_ours for finding in findings)
    tally = f"{counted(counts['tried'], 'kernel')} in {elapsed:.0f} s, {counts['failed']} failed"
    out.print(f"{tally}; findings: {len(findings)}, new: {new}")
    if unreduced := counts["failed"] - sum(len(finding.members) for finding in findings):
        out.print(f"{unreduced} failures were not reduced, and are in no finding")
    if counts["only built"]:
        out.print(f"{counts['only built']} were only built, not run")
    if counts["on both"]:
        out.print(f"{counts['on both']} ran on both the GPU and the CPU, which differed on {counts['disagreed']}")
    undecided = hunt.interrupted or not counts["tried"] or any(finding.is_ours for finding in findings)
    return 1 if new else 2 if undecided else 0


def execute(arguments: Namespace) -> int:
    if arguments.paths or arguments.compile_commands:
        raise SetupError("fuzz makes its own kernels: give yours to `warpcheck run`")
    if (arguments.bundle or arguments.filter.pattern) and not arguments.count:
        raise SetupError(f"{'--bundle' if arguments.bundle else '--filter'} needs --count")
    if arguments.bundle:
        return _bundle(_configs(arguments), arguments)
    require_writable(arguments.out / "reproducer.cu")
    arguments.on = choose_place(arguments.on)
    configs, started = _configs(arguments), time.monotonic()

    def announce(finding: Finding) -> None:
        write_reproducer(reproducer_path(arguments.out, arguments.seed, finding), finding)
        if len(finding.members) == 1:
            note(f"After {time.monotonic() - started:.0f} s, {_describe(finding)}")

    hunt = Hunt(run_options_from(arguments), announce)
    hunt.run(*_work(configs, arguments))
    return _summarize(hunt, arguments, time.monotonic() - started)
