"""Build the suite's kernels in each configuration, run them, and compare with the expected results."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.commands.options import add_run_options, jobs_from, run_options_from, verdict_options
from warpcheck.commands.outputs import add_output_options, check_outputs, deliver
from warpcheck.scheduler import run_jobs
from warpcheck.worker import choose_place


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    add_output_options(parser)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the commands, IR, PTX and cubins there")


def execute(arguments: Namespace) -> int:
    check_outputs(arguments)
    arguments.on = choose_place(arguments.on)
    options = run_options_from(arguments)
    return deliver(run_jobs(jobs_from(arguments), options), arguments, verdict_options(arguments))
