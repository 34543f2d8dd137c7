"""The options of bisect, repro and reduce: one case, one configuration, and which failure is meant."""

from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from pathlib import Path

from warpcheck.commands.options import add_toolchain_options, regex, seconds
from warpcheck.commands.outputs import read_run
from warpcheck.errors import SetupError
from warpcheck.results import GOES_WRONG, Result
from warpcheck.scheduler import RunOptions
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.suite.program_job import ProgramOptions
from warpcheck.suite.selection import case_names
from warpcheck.toolchains.arch import parse_list
from warpcheck.toolchains.condition import architectures
from warpcheck.toolchains.family import parse_flags
from warpcheck.toolchains.matrix import AXES, Matrix, choose_matrix
from warpcheck.triage.subject import Subject
from warpcheck.worker import choose_place

_DEFAULTS = {"arch": ["sm_80"], "flags": ["O2"], "compiler": []}


def add_subject_options(parser: ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", help="a case of the suite, or the path of your own test")
    parser.add_argument("--filter", type=regex, default="", metavar="REGEX", help="picks a case, if that has several")
    parser.add_argument("--compile-commands", type=Path, metavar="FILE", help="gives it your includes and defines")
    parser.add_argument("--results", type=Path, metavar="FILE", help="take the failure and its configuration from it")
    parser.add_argument("--on", choices=("auto", "cpu", "gpu"), help="auto (default) takes a GPU where it can")
    parser.add_argument("--timeout", type=seconds, metavar="S", help="for each build step (600) and each run (20)")
    add_toolchain_options(parser, "One value for each axis. The defaults are --arch sm_80 and --flags O2.")


def _case_from(arguments: Namespace) -> tuple[str, ProgramOptions]:
    is_own_test = arguments.case.endswith(".cu")
    programs = ProgramOptions(
        [Path(arguments.case)] if is_own_test else [], arguments.compile_commands, honour_xfail=False
    )
    names = case_names(arguments.filter, programs)
    if is_own_test and len(names) != 1:
        raise SetupError(
            f"pick one case of {arguments.case} with --filter; now there are {len(names)}: {', '.join(names)}"
        )
    if not is_own_test and arguments.case not in names:
        nearest = get_close_matches(arguments.case, names, n=1)
        hint = (
            f"did you mean {nearest[0]!r}?"
            if nearest
            else "`warpcheck list` shows the names, and your own test ends in .cu"
        )
        raise SetupError(f"unknown case {arguments.case!r}: {hint}")
    return names[0] if is_own_test else arguments.case, programs


def _recorded_failure(path: Path, case: str) -> tuple[Result, dict[str, list[str]]]:
    """The first one, with the axes of its configuration."""
    run = read_run(path)
    # The name of a user's test may start with more of its folders, if it was run among others.
    named = (result for result in run.results if f"/{result.case}".endswith(f"/{case}"))
    failure = next((result for result in named if result.verdict in GOES_WRONG), None)
    if not failure:
        raise SetupError(f"{path} holds no failure of {case}")
    words = next(config.options for config in run.configs if config.id == failure.config)
    return failure, {
        option[2:].replace("-", "_"): [value] for option, value in zip(words[::2], words[1::2], strict=False)
    }


def _check_single(matrix: Matrix) -> None:
    """Finds mistakes before a bisection can take them for revisions that do not build."""
    values = matrix.model_dump()
    values["arch"] = [name for text in matrix.arch for name in parse_list(text, architectures())]
    values["flags"] = [parse_flags(names) for text in matrix.flags for names in text.split(",")]
    for axis in AXES:
        if len(values[axis]) > 1:
            raise SetupError(f"give one value for --{axis.replace('_', '-')}: this command works in one configuration")


def subject_from(arguments: Namespace, varied: str | None = None) -> tuple[Subject, Result | None]:
    """Also returns the failure that --results holds. The axis `varied` need not be given."""
    case, programs = _case_from(arguments)
    failure, recorded = _recorded_failure(arguments.results, case) if arguments.results else (None, {})
    matrix, chosen = choose_matrix(
        arguments.matrix, {axis: vars(arguments)[axis] or recorded.get(axis) for axis in AXES}
    )
    if "compiler" not in chosen and varied != "compiler":
        raise SetupError("name the compiler with --compiler, or a results file with --results")
    may_use_cutlass = programs.paths or case.startswith("cutlass/")
    defaults = _DEFAULTS if may_use_cutlass else _DEFAULTS | {"cutlass": []}
    matrix = matrix.model_copy(update={axis: values for axis, values in defaults.items() if axis not in chosen})
    _check_single(matrix)
    recorded_place = failure and failure.ran_on and ("gpu" if failure.on_gpu else "cpu")
    options = RunOptions(
        IssueIndex([]), choose_place(arguments.on or recorded_place or "auto"), timeout=arguments.timeout
    )
    return Subject(case, matrix, chosen, arguments.fetch and not arguments.offline, options, programs), failure
