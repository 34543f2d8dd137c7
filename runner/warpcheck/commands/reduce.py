"""Shrink a failure with C-Vise, keeping it the same failure, and write it as `warpcheck repro` does."""

import os
import shutil
from argparse import ArgumentParser, Namespace

from warpcheck.commands import repro
from warpcheck.commands.options import count, seconds
from warpcheck.commands.subject_options import subject_from
from warpcheck.console import note, out, printable
from warpcheck.errors import SetupError
from warpcheck.files import write_text
from warpcheck.reproducing.layout import laid_out
from warpcheck.reproducing.reduction import plan_reduction, reduce
from warpcheck.reproducing.specimen import take_specimen


def configure(parser: ArgumentParser) -> None:
    repro.configure(parser)
    group = parser.add_argument_group("reducing")
    group.add_argument("--good", metavar="SPEC", help="a compiler that gets it right (default: the same one, at O0)")
    group.add_argument("--good-cutlass", metavar="SPEC", help="or a CUTLASS that does")
    group.add_argument("--thorough", action="store_true", help="use all of C-Vise's passes, which takes hours")
    group.add_argument("--time-limit", type=seconds, default=1800, metavar="S", help="then keep the smallest (1800)")
    group.add_argument("-j", "--jobs", type=count, default=len(os.sched_getaffinity(0)), metavar="N")


def execute(arguments: Namespace) -> int:
    if not shutil.which("cvise"):
        raise SetupError("reduce needs C-Vise on PATH (on Debian and Ubuntu, the package cvise)")
    folder = repro.folder_from(arguments, "reduced")
    subject, _ = subject_from(arguments)
    specimen = take_specimen(subject)
    good_axes = {"compiler": arguments.good, "cutlass": arguments.good_cutlass}
    reduction = plan_reduction(specimen, {axis: spec for axis, spec in good_axes.items() if spec})
    good = " and ".join(config.id for config in reduction.good)
    lines = len(laid_out(specimen.source).splitlines())  # counted as the result will be
    note(f"Reducing {lines} lines, which must stay right in {good}")

    reduced = reduce(reduction, arguments.jobs, arguments.time_limit, arguments.thorough)
    write_text(folder / "reduced.cu", reduced.source)
    out.print(printable(reduced.source))
    out.print(printable(f"Reduced from {lines} lines to {len(reduced.source.splitlines())}: {folder / 'reduced.cu'}"))
    repro.hand_over(folder, reduced, good)
    return 0
