"""Pack built cases to run on a GPU host that has no compiler, network or Python."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.bundle import archive_folder, require_room, write_bundle
from warpcheck.commands.options import add_run_options, jobs_from, run_options_from
from warpcheck.console import note


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        default=Path("warpcheck-bundle.tar.gz"),
        metavar="PATH",
        help="a .tar.gz file (default: %(default)s) or a new folder",
    )


def execute(arguments: Namespace) -> int:
    require_room(arguments.out)
    options = run_options_from(arguments)
    write_bundle(arguments.out, jobs_from(arguments), options)
    unpacked = archive_folder(arguments.out)
    steps = f"unpack it and start {unpacked}/run" if unpacked else f"start {arguments.out.name}/run"
    note(f"Wrote {arguments.out}. On the GPU host, {steps} --on gpu")
    return 0
