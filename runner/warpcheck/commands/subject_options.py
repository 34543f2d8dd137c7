"""The options of bisect, repro and reduce: one case, one configuration, and which failure is meant."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.commands.options import add_toolchain_options, seconds
from warpcheck.commands.outputs import read_run
from warpcheck.errors import SetupError, unknown
from warpcheck.results import GOES_WRONG, Result
from warpcheck.scheduler import RunOptions
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.suite.selection import case_names
from warpcheck.toolchains.arch import parse_list
from warpcheck.toolchains.condition import architectures
from warpcheck.toolchains.family import parse_flags
from warpcheck.toolchains.matrix import AXES, Matrix, choose_matrix
from warpcheck.triage.subject import Subject
from warpcheck.worker import choose_place

_DEFAULTS = {"arch": ["sm_80"], "flags": ["O2"]}


def add_subject_options(parser: ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", help="a case of the suite, or the path of your own test")
    parser.add_argument("--results", type=Path, metavar="FILE", help="take the failure and its configuration from it")
    parser.add_argument("--on", choices=("auto", "cpu", "gpu"), help="auto (default) takes a GPU where it can")
    parser.add_argument("--timeout", type=seconds, metavar="S", help="for each build step (600) and each run (20)")
    add_toolchain_options(parser, "One value for each axis. The defaults are --arch sm_80 and --flags O2.")


def _case_named(name: str) -> str:
    names = case_names(re.compile(""))
    if name not in names:
        error = unknown("case", name, names)
        raise (
            error
            if "did you mean" in str(error)
            else SetupError(f"unknown case {name!r}: `warpcheck list` shows the names")
        )
    return name


def _recorded_failure(path: Path, case: str) -> tuple[Result, dict[str, list[str]]]:
    """The first one, with the axes of its configuration."""
    run = read_run(path)
    failure = next((result for result in run.results if result.case == case and result.verdict in GOES_WRONG), None)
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
    case = _case_named(arguments.case)
    failure, recorded = _recorded_failure(arguments.results, case) if arguments.results else (None, {})
    matrix, chosen = choose_matrix(
        arguments.matrix, {axis: vars(arguments)[axis] or recorded.get(axis) for axis in AXES}
    )
    if "compiler" not in chosen and varied != "compiler":
        raise SetupError("name the compiler with --compiler, or a results file with --results")
    defaults: dict[str, list[str]] = {
        **_DEFAULTS,
        "compiler": [],
        **({} if case.startswith("cutlass/") else {"cutlass": []}),
    }
    matrix = matrix.model_copy(update={axis: values for axis, values in defaults.items() if axis not in chosen})
    _check_single(matrix)
    recorded_place = failure and failure.ran_on and ("gpu" if failure.on_gpu else "cpu")
    options = RunOptions(
        IssueIndex([]), choose_place(arguments.on or recorded_place or "auto"), timeout=arguments.timeout
    )
    return Subject(case, matrix, chosen, arguments.fetch and not arguments.offline, options), failure
