"""Writes what goes to a compiler's maintainers: one source file, one command, and a draft of the report."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from warpcheck import __version__, process
from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.files import require_writable, write_text
from warpcheck.paths import KERNELS
from warpcheck.reports.templating import render
from warpcheck.reproducing.host import PASSING_OUTPUT, host_code
from warpcheck.reproducing.specimen import SOURCE_NAME, Specimen
from warpcheck.results import BUILD_STAGES, Verdict
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.triage.causes import cause_line


@dataclass(frozen=True)
class _Demonstration:
    """A shell command whose status is 0 once the bug is gone."""

    source: str
    command: str
    expectation: str
    reference_output: str | None = None


def _search_for(requirement: str, listing: str) -> str:
    """A requirement is written as in suite/cases/case.h, where an opcode's modifiers come in any order."""
    alternatives = ("".join(rf"(?=.*\b{part})" for part in option.split(".")) for option in requirement.split("|"))
    return shlex.join(["grep", "-cP", "|".join(alternatives), listing])


def _building(specimen: Specimen, job: KernelJob) -> _Demonstration:
    config, case, failure = job.config, job.cases[0], specimen.failure
    assembly, binary = ("repro.s", "repro.o") if config.family.target == "amd" else ("repro.ptx", "repro.cubin")
    compile_only = shlex.join(config.device_command([SOURCE_NAME, "-o", assembly], job.file.features))
    steps = [compile_only.replace(f" {shlex.join(['-I', config.option_value(KERNELS)])}", "")]
    if failure.stage == "assemble":
        steps.append(shlex.join(config.assemble_command(Path(assembly), Path(binary))))
    expectation = "This should build without a message."
    if failure.verdict == Verdict.DISABLED:
        expectation = "Each search should find the kernel, or one of its instructions, and so print no 0."
        wanted, listing = f"k_{case.kernel} {case.instructions}", assembly
        if failure.stage == "assemble":
            wanted, listing = case.machine_instructions, "repro.sass"
            steps.append(f"{shlex.join([str(config.toolchain.toolkit.cuobjdump), '-sass', binary])} >{listing}")
        steps += [_search_for(requirement, listing) for requirement in wanted.split()]
    elif failure.stage not in BUILD_STAGES:
        expectation = "This only emits the code, which goes wrong as shown below when it is run."
    return _Demonstration(specimen.source, " && ".join(steps), expectation)


def _running(specimen: Specimen, job: KernelJob) -> _Demonstration:
    try:
        host = host_code(specimen.failure, job.config, f"k_{job.cases[0].kernel}", specimen.subject.options.focus)
    except SetupError as error:
        note(f"Leaving out main(): {error}")
        return _building(specimen, job)
    build = shlex.join(job.config.program_command([SOURCE_NAME, "-o", "repro"], job.file.features))
    return _Demonstration(
        f"{specimen.source}\n{host}", f"{build} && ./repro", "This should print `ok`.", PASSING_OUTPUT
    )


def _demonstrate(specimen: Specimen) -> _Demonstration:
    job = specimen.job
    can_run = specimen.failure.ran_on and job.config.family.program
    return _running(specimen, job) if can_run else _building(specimen, job)


def _title(specimen: Specimen) -> str:
    failure = specimen.failure
    what = "wrong result" if failure.stage == "compare" else cause_line(failure.detail)[:120]
    return f"{what} ({failure.case.rpartition('/')[2]}, {specimen.job.config.arch})"


def claim_folder(folder: Path) -> Path:
    """Fails before the work is done, rather than overwrite a report that somebody has edited."""
    require_writable(folder / SOURCE_NAME)
    if folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} is in the way: name a new or empty folder with -o")
    return folder


def write_dossier(folder: Path, specimen: Specimen, good: str | None = None) -> str:
    """Returns the command, which is to be run in that folder."""
    shown, config = _demonstrate(specimen), specimen.job.config
    variables = "".join(f"export {name}={shlex.quote(value)}; " for name, value in config.environment.items())
    command = variables + shown.command
    banner = process.run([config.toolchain.compiler.path, "--version"]).output.splitlines()
    write_text(folder / SOURCE_NAME, shown.source)
    write_text(folder / "repro.sh", f'#!/bin/sh\ncd "$(dirname "$0")" || exit\n{command}\n')
    (folder / "repro.sh").chmod(0o755)
    if shown.reference_output:
        write_text(folder / "repro.reference_output", shown.reference_output)
    report = render(
        "bug.md.jinja",
        title=_title(specimen),
        config=config.record(),
        banner=next((line for line in banner if re.search(config.family.version_pattern, line)), ""),
        library=specimen.failure.family == "cutlass",
        failure=specimen.failure,
        good=good,
        command=command,
        expectation=shown.expectation,
        source=specimen.source,
        whole=shown.source,
        version=__version__,
    )
    write_text(folder / "report.md", report)
    return command
