"""Build the suite's kernels in each configuration, run them, and compare with the expected results."""

import shutil
import sys
import tempfile
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from warpcheck import interruptions
from warpcheck.commands.merge import merge
from warpcheck.commands.options import add_run_options, count, jobs_from, run_options_from, verdict_options
from warpcheck.commands.outputs import add_output_options, outputs_from
from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.paths import own_command
from warpcheck.results import Results
from warpcheck.scheduler import run_jobs
from warpcheck.shards import take_shard
from warpcheck.slurm import require_slurm, run_array
from warpcheck.toolchains.matrix import split_flags
from warpcheck.worker import choose_place

_MOST_RETRIES = 99


def _shard(text: str) -> tuple[int, int]:
    index, _, total = text.partition("/")
    if not (index.isdecimal() and total.isdecimal() and 1 <= int(index) <= int(total)):
        raise ArgumentTypeError(f"{text!r} is not K/N, with K from 1 to N")
    return int(index), int(total)


def _retries(text: str) -> int:
    if not text.isdecimal() or int(text) > _MOST_RETRIES:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {_MOST_RETRIES}")
    return int(text)


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    add_output_options(parser)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the commands, IR, PTX and cubins there")
    parser.add_argument(
        "--retries", type=_retries, default=1, metavar="N", help="tries of a failure, to see if it is flaky (1)"
    )
    parser.add_argument(
        "--no-shortcuts", action="store_true", help="build and run everything, as if for the first time"
    )
    group = parser.add_argument_group("scaling out")
    group.add_argument("--shard", type=_shard, metavar="K/N", help="run one part of N; `warpcheck merge` joins them")
    group.add_argument("--slurm", type=count, nargs="?", const=8, metavar="N", help="run N (8) shards as a job array")
    group.add_argument("--sbatch", default="", metavar="TEXT", help="more options for sbatch")
    group.add_argument("--slurm-results", type=Path, help=SUPPRESS)  # marks a task of that array


def _run_here(arguments: Namespace) -> Results:
    arguments.on = choose_place(arguments.on)
    options = replace(run_options_from(arguments), retries=arguments.retries, shortcuts=not arguments.no_shortcuts)
    jobs, shard = (
        take_shard(jobs_from(arguments), *arguments.shard) if arguments.shard else (jobs_from(arguments), None)
    )
    results = run_jobs(jobs, options)
    results.shard = shard
    return results


def _run_on_slurm(arguments: Namespace) -> Results:
    require_slurm()
    run_options_from(arguments)  # a mistake shows here, not on every node
    shards = min(arguments.slurm, len(jobs_from(arguments)))  # and toolchains are fetched here
    folder = Path(tempfile.mkdtemp(prefix="warpcheck-slurm-", dir=Path.cwd()))
    command = [*own_command(), *sys.argv[1:], "--offline"]
    try:
        results = merge(run_array(command, shards, folder, split_flags(arguments.sbatch)))
    except SetupError:
        shutil.rmtree(folder)
        raise
    if results.incomplete or not results.results:
        note(f"The shards' logs are in {folder}")
    else:
        shutil.rmtree(folder)
    return results


def execute(arguments: Namespace) -> int:
    if arguments.slurm_results:
        results = _run_here(arguments)
        interruptions.ignore()
        results.write(arguments.slurm_results)
        return results.exit_status()
    if arguments.shard and (arguments.baseline or arguments.slurm):
        raise SetupError("--shard goes with neither --slurm nor --baseline: give a baseline to `warpcheck merge`")
    outputs = outputs_from(arguments)
    try:
        results = _run_on_slurm(arguments) if arguments.slurm else _run_here(arguments)
    except KeyboardInterrupt:  # before the first job; an earlier run's files must not pass for this one's
        note("Interrupted")
        results = Results(format=1, configs=[], results=[], incomplete=True)
    return outputs.deliver(results, verdict_options(arguments))
