"""List the suite's cases, or the configurations of a matrix."""

from argparse import ArgumentParser, Namespace

from warpcheck.commands.options import add_run_options, jobs_from, matching_cases, selection_from, verdict_options
from warpcheck.console import printable
from warpcheck.reports.ctest import ctest_script


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--configs", action="store_true", help="list the configurations instead")
    instead.add_argument("--ctest", action="store_true", help="print a CTest script that runs them")


def execute(arguments: Namespace) -> int:
    if arguments.configs:
        lines = [printable(config.id) for config in selection_from(arguments).configs]
    elif arguments.ctest:
        options = ["--on", arguments.on, "-j", "1", *verdict_options(arguments)]
        lines = [*ctest_script(jobs_from(arguments), options)]
    else:
        lines = list(map(printable, matching_cases(arguments)))
    print(*lines, sep="\n")
    return 0 if lines else 2
