"""Where results go: the terminal, and the files that options ask for."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.files import require_writable
from warpcheck.reports.terminal import print_report
from warpcheck.results import Results


def add_output_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    group.add_argument("--json", type=Path, metavar="FILE", help="write every result")


def check_outputs(arguments: Namespace) -> None:
    if arguments.json:
        require_writable(arguments.json)


def deliver(results: Results, arguments: Namespace, rerun_options: list[str]) -> int:
    """Returns the exit status."""
    try:
        if arguments.json:
            results.write(arguments.json)
    finally:
        print_report(results, rerun_options)
    return results.exit_status()
