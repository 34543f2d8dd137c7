"""The options that the subcommands share, and what they come to."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.patterns import compile_pattern, mended
from warpcheck.scheduler import RunOptions
from warpcheck.suite.job import Job
from warpcheck.suite.known_issues import IssueIndex, KnownIssue, read_known_issues
from warpcheck.suite.program_job import ProgramOptions
from warpcheck.suite.selection import case_names, select_jobs
from warpcheck.toolchains.matrix import choose_matrix
from warpcheck.toolchains.resolve import Selection, resolve


def regex(text: str) -> re.Pattern[str]:
    try:
        return compile_pattern(text)
    except SetupError as error:
        raise ArgumentTypeError(str(error)) from None


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def seconds(text: str) -> float:
    with suppress(ValueError):
        if 0.001 <= float(text) <= 1e9:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0, such as 20 or 0.5")


def add_toolchain_options(
    parser: ArgumentParser, advice: str = "Each axis can be repeated, and replaces that of the matrix."
) -> None:
    group = parser.add_argument_group("configurations", advice)
    group.add_argument("--matrix", default="quick", metavar="NAME|FILE", help="quick, full or a file (%(default)s)")
    for option, metavar, description in (
        ("--compiler", "SPEC", "a path, a name on PATH, nvcc@12.9 or clang@19"),
        ("--cuda", "SPEC", "the toolkit for clang: a path, several prefixes as a;b, or 12.9"),
        ("--ptxas", "SPEC", "assembles in place of the toolkit's own: a path or 13.0"),
        ("--cutlass", "SPEC", "a path or 3.8"),
        ("--host-compiler", "SPEC", "a path or gcc@13; clang uses its C++ library"),
        ("--stdlib", "NAME", "libstdc++ or libc++"),
        ("--std", "NAME", "c++17 (default) or later"),
        ("--arch", "LIST", "sm_80,sm_90a,gfx90a, or CMake's 80;90a-real"),
        ("--flags", "LIST", "of O0, O2, fast-math, debug, werror: commas separate configurations, + combines"),
        ("--extra-flags", "TEXT", "goes last on every compile line"),
    ):
        group.add_argument(option, action="append", metavar=metavar, help=description)
    group.add_argument("--fetch", action="store_true", help="install a missing NAME@VERSION from conda-forge")
    group.add_argument("--offline", action="store_true", help="never do so; the default, and it wins over --fetch")


def add_run_options(parser: ArgumentParser, takes_tests: bool = True) -> None:
    """A command that takes no tests still parses them, so that it can say so."""

    def offered(description: str) -> str:
        return description if takes_tests else SUPPRESS

    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=offered("your own tests, not the suite"))
    parser.add_argument(
        "--compile-commands", type=Path, metavar="FILE", help=offered("gives them your includes and defines")
    )
    add_toolchain_options(parser)
    group = parser.add_argument_group("running")
    group.add_argument("--filter", type=regex, default="", metavar="REGEX", help="searched in case names")
    group.add_argument("--on", choices=("auto", "cpu", "gpu"), default="auto", help="auto takes a GPU where it can")
    cores = len(os.sched_getaffinity(0))
    group.add_argument("-j", "--jobs", type=count, default=cores, metavar="N", help="default: one a core")
    group.add_argument("--gpu-jobs", type=count, default=2, metavar="N", help="processes on the GPU at once (2)")
    group.add_argument("--timeout", type=seconds, metavar="S", help="for each build step (600) and each case (20)")
    group.add_argument(
        "--known-issues", type=Path, action="append", default=[], metavar="FILE", help="adds or withdraws entries"
    )
    group.add_argument("--no-known-issues", action="store_true", help="report XFAIL as what it is")


def selection_from(arguments: Namespace) -> Selection:
    matrix, chosen = choose_matrix(arguments.matrix, vars(arguments))
    fetch, given = arguments.fetch and not arguments.offline, vars(arguments)
    selection = resolve(matrix, chosen, fetch, given.get("timeout"), given.get("jobs", 1))
    for config in {config.toolchain: config for config in selection.configs}.values():
        chain = config.toolchain
        parts = [
            f"{config.family.name} {chain.compiler.version} ({chain.compiler.path})",
            *([f"CUDA {chain.cuda_version}"] if chain.cuda_version else []),
            *([f"ptxas {chain.ptxas_version} ({chain.toolkit.ptxas})"] if chain.toolkit.other_ptxas else []),
            *([f"CUTLASS {chain.cutlass.version}"] if chain.cutlass else []),
            *(f"{name}={value}" for name, value in config.environment.items()),
        ]
        note(f"Using {', '.join(parts)}")
    return selection


def _program_options(arguments: Namespace) -> ProgramOptions:
    if arguments.compile_commands and not arguments.paths:
        raise SetupError("--compile-commands is for your own tests: name their files or folders")
    return ProgramOptions(arguments.paths, arguments.compile_commands, not arguments.no_known_issues)


def _every_case(arguments: Namespace) -> list[str]:
    return case_names(re.compile(""), _program_options(arguments))


def matching_cases(arguments: Namespace) -> list[str]:
    names = case_names(arguments.filter, _program_options(arguments))
    if not names:
        meant = mended(arguments.filter, _every_case(arguments))
        hint = f"did you mean {meant!r}?" if meant else "`warpcheck list` shows the names"
        raise SetupError(f"no case matches --filter {arguments.filter.pattern!r}: {hint}")
    return names


def jobs_from(arguments: Namespace) -> list[Job]:
    matching_cases(arguments)
    return select_jobs(selection_from(arguments), arguments.filter, _program_options(arguments))


def _known_issues(arguments: Namespace) -> list[KnownIssue]:
    issues = read_known_issues(arguments.known_issues)
    if arguments.known_issues:
        ours = read_known_issues([])
        for issue in (issue for issue in issues if issue not in ours):
            for doubt in issue.doubts(_every_case(arguments)):
                note(f"warpcheck: known issue {issue.id}: {doubt}")
    return issues


def run_options_from(arguments: Namespace) -> RunOptions:
    return RunOptions(
        IssueIndex([] if arguments.no_known_issues else _known_issues(arguments)),
        arguments.on,
        arguments.jobs,
        arguments.gpu_jobs,
        arguments.timeout,
        getattr(arguments, "keep", None),
    )


def verdict_options(arguments: Namespace) -> list[str]:
    """Those options that can change a verdict, but belong to no configuration."""
    return [
        *(["--no-known-issues"] if arguments.no_known_issues else []),
        *(word for path in arguments.known_issues for word in ("--known-issues", str(path.absolute()))),
        *(["--timeout", f"{arguments.timeout:g}"] if arguments.timeout else []),
        *(["--compile-commands", str(arguments.compile_commands.absolute())] if arguments.compile_commands else []),
        *(str(path.absolute()) for path in arguments.paths),
    ]
