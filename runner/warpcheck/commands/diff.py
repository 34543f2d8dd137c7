"""Show what changed between two runs, or two inspections. Exits 1 for a new failure or for lost coverage."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.commands.outputs import add_format_options, outputs_from, read_run
from warpcheck.comparison.changes import Changes
from warpcheck.comparison.code import kernel_changes
from warpcheck.console import out, printable
from warpcheck.errors import SetupError
from warpcheck.inspection.losses import diff_inspections
from warpcheck.inspection.records import is_inspection
from warpcheck.reports.report import Report
from warpcheck.reports.terminal import print_changes
from warpcheck.results import Results
from warpcheck.triage.blame import assign_blame


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="a results file, or a folder that was given to --keep")
    parser.add_argument("new", type=Path, metavar="NEW")
    parser.add_argument("--code", action="store_true", help="list the kernels whose code, registers or spills changed")
    parser.add_argument("--patch", action="store_true", help="as --code, with the lines that changed")
    add_format_options(parser)


def _print_code(old: Results, new: Results, with_patch: bool) -> None:
    if not (old.kept and new.kept):
        raise SetupError("--code needs two runs that were made with --keep DIR")
    if Path(old.kept).resolve() == Path(new.kept).resolve():
        raise SetupError(f"both runs were kept in {new.kept}, which holds the code of only one")
    kernels = list(kernel_changes(old, new))
    changed = [kernel for kernel in kernels if kernel.summary]
    for kernel in changed:
        out.print(printable(f"{kernel.case} in {kernel.config}: {kernel.summary}"))
        if with_patch:
            out.print(printable("\n".join([*kernel.patch, ""])))
    out.print(f"{len(changed)} of the {len(kernels)} kernels that both runs built have changed.")


def execute(arguments: Namespace) -> int:
    outputs = outputs_from(arguments)
    if is_inspection(arguments.old) or is_inspection(arguments.new):
        if outputs.files or arguments.code or arguments.patch:
            raise SetupError("the options of diff are for two runs, not for files that `warpcheck inspect` wrote")
        return diff_inspections(arguments.old, arguments.new)
    old, new = read_run(arguments.old), read_run(arguments.new)
    if arguments.code or arguments.patch:
        _print_code(old, new, arguments.patch)
    assign_blame(new)
    report = Report(new, Changes(old, new))
    written = outputs.write(report)
    print_changes(report)
    return report.exit_status() if written else 2
