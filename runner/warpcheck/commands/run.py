"""Build the suite's kernels in each configuration, run them, and compare with the expected results."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from warpcheck.commands.options import add_run_options, jobs_from, run_options_from, verdict_options
from warpcheck.commands.outputs import add_output_options, outputs_from
from warpcheck.scheduler import run_jobs
from warpcheck.worker import choose_place


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    add_output_options(parser)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the commands, IR, PTX and cubins there")
    parser.add_argument(
        "--retries",
        type=int,
        choices=range(100),
        default=1,
        metavar="N",
        help="tries of a failure, to see if it is flaky (1)",
    )


def execute(arguments: Namespace) -> int:
    outputs = outputs_from(arguments)
    arguments.on = choose_place(arguments.on)
    options = replace(run_options_from(arguments), retries=arguments.retries)
    return outputs.deliver(run_jobs(jobs_from(arguments), options), verdict_options(arguments))
