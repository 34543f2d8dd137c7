"""Show each toolchain that a run would use, try it on an empty kernel and a whole program, and explain the traps that
apply to it. Exits 1 where a toolchain is broken, and 2 where one is missing."""

import re
import textwrap
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from warpcheck.building.step import Failure
from warpcheck.commands.options import add_toolchain_options
from warpcheck.console import out, printable
from warpcheck.doctor.findings import describe_driver, findings
from warpcheck.doctor.traps import Trap, traps_of
from warpcheck.errors import SetupError
from warpcheck.results import Verdict
from warpcheck.scheduler import RunOptions, run_jobs
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.suite.program_job import ProgramOptions, program_jobs
from warpcheck.toolchains.condition import missing_back_end
from warpcheck.toolchains.config import Config
from warpcheck.toolchains.matrix import Matrix, choose_matrix
from warpcheck.toolchains.resolve import resolve

_WHOLE_PROGRAM = re.compile("^programs/host_and_device$")
_LINES_OF_COMPLAINT = 8
_WORKS, _BROKEN, _MISSING = range(3)


def configure(parser: ArgumentParser) -> None:
    add_toolchain_options(parser)


def _print_row(label: str, text: str, style: str | None = None) -> None:
    out.print(printable(f"  {label:15}{textwrap.indent(text, ' ' * 17).lstrip()}"), style=style)


def _print_traps(heading: str, traps: list[Trap], config: Config) -> None:
    for index, trap in enumerate(traps):
        (cure,) = config.expand([trap.cure])
        _print_row("" if index else heading, f"{textwrap.fill(trap.trap, 100)}\n  cure: {cure}")


def _try_program(config: Config) -> tuple[int, str]:
    jobs = list(program_jobs([replace(config, flags=("O2",))], _WHOLE_PROGRAM, ProgramOptions()))
    (result,) = run_jobs(jobs, RunOptions(IssueIndex([]), reuse=False)).results
    if result.verdict == Verdict.PASS:
        return _WORKS, f"builds, and runs on {result.ran_on if result.on_gpu else 'the CPU'}"
    return _MISSING if result.verdict == Verdict.UNRESOLVED else _BROKEN, f"{result.outcome}\n{result.detail}"


def _print_trial(label: str, state: int, said: str) -> None:
    _print_row(label, "\n".join(said.splitlines()[:_LINES_OF_COMPLAINT]), "bold red" if state else None)


def _examine(config: Config, failure: Failure | None) -> int:
    out.print(f"{config.family.name} {config.toolchain.compiler.version}", style="bold")
    for label, text in findings(config):
        _print_row(label, text)
    if lack := missing_back_end(config):
        state, said = _MISSING, f"not tried: {lack}"
    else:
        state, said = (_BROKEN, f"FAIL ({failure.stage})\n{failure.detail}") if failure else (_WORKS, "builds")
    _print_trial("empty kernel", state, said)
    if state == _WORKS and config.toolchain.cuda_version:
        state, said = _try_program(config)
        _print_trial("whole program", state, said)
    traps = traps_of(config, said if state else "")
    _print_traps("traps", [trap for trap in traps if not trap.handled], config)
    _print_traps("in your builds", [trap for trap in traps if trap.handled], config)
    out.print()
    return state


def _worst(states: list[int]) -> int:
    return _BROKEN if _BROKEN in states else max(states)


def _examine_compiler(spec: str, matrix: Matrix, chosen: set[str], fetch: bool) -> int:
    try:
        selection = resolve(matrix.model_copy(update={"compiler": [[spec]]}), chosen, fetch, None)
    except SetupError as error:
        out.print(printable(f"{spec}\n  {error}\n"))
        return _MISSING
    # One configuration stands for each toolchain: its last that can be built, if any can.
    configs = {
        config.toolchain: config
        for config in sorted(selection.configs, key=lambda config: not missing_back_end(config))
    }
    states = {config: _examine(config, selection.broken.get(chain)) for chain, config in configs.items()}
    # A target that this compiler does not serve is no fault, as long as it serves another.
    return _worst([state for config, state in states.items() if not missing_back_end(config)] or [_MISSING])


def _examine_alternatives(specs: list[str], matrix: Matrix, chosen: set[str], fetch: bool) -> int:
    """As a run does, it takes the first that works."""
    states = []
    for spec in specs:
        states.append(_examine_compiler(spec, matrix, chosen, fetch))
        if states[-1] == _WORKS:
            return _WORKS
    return _worst(states)


def execute(arguments: Namespace) -> int:
    matrix, chosen = choose_matrix(arguments.matrix, vars(arguments))
    fetch = arguments.fetch and not arguments.offline
    out.print(printable(f"driver: {describe_driver()}\n"))
    status = _worst([_examine_alternatives(specs, matrix, chosen, fetch) for specs in matrix.compiler])
    out.print(("Ready to run.", "A toolchain is broken.", "A toolchain is missing or incomplete.")[status])
    return status
