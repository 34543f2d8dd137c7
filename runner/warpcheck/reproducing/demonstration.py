"""Finds the file and the one shell command that show a specimen's failure without warpcheck."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.paths import KERNELS
from warpcheck.reproducing.host import PASSING_OUTPUT, host_code
from warpcheck.reproducing.specimen import SOURCE_NAME, Specimen
from warpcheck.results import BUILD_STAGES, Verdict
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.program_job import ProgramJob

REFERENCE_NAME = "repro.reference_output"

_BUILDS_SILENTLY = "This should build without a message."


@dataclass(frozen=True)
class Demonstration:
    """A shell command whose status is 0 once the bug is gone."""

    source: str
    command: str
    expectation: str
    reference_output: str | None = None


def _search_for(requirement: str, listing: str) -> str:
    """A requirement is written as in suite/cases/case.h, where an opcode's modifiers come in any order."""
    alternatives = ("".join(rf"(?=.*\b{part})" for part in option.split(".")) for option in requirement.split("|"))
    return shlex.join(["grep", "-cP", "|".join(alternatives), listing])


def _building(specimen: Specimen, job: KernelJob) -> Demonstration:
    config, case, failure = job.config, job.cases[0], specimen.failure
    assembly, binary = ("repro.s", "repro.o") if config.family.target == "amd" else ("repro.ptx", "repro.cubin")
    compile_only = shlex.join(config.device_command([SOURCE_NAME, "-o", assembly], job.file.features))
    steps = [compile_only.replace(f" {shlex.join(['-I', config.option_value(KERNELS)])}", "")]
    if failure.stage == "assemble":
        steps.append(shlex.join(config.assemble_command(Path(assembly), Path(binary))))
    expectation = _BUILDS_SILENTLY
    if failure.verdict == Verdict.DISABLED:
        expectation = "Each search should find the kernel, or one of its instructions, and so print no 0."
        wanted, listing = f"k_{case.kernel} {case.instructions}", assembly
        if failure.stage == "assemble":
            wanted, listing = case.machine_instructions, "repro.sass"
            steps.append(f"{shlex.join([str(config.toolchain.toolkit.cuobjdump), '-sass', binary])} >{listing}")
        steps += [_search_for(requirement, listing) for requirement in wanted.split()]
    elif failure.stage not in BUILD_STAGES:
        expectation = "This only emits the code, which goes wrong as shown below when it is run."
    return Demonstration(specimen.source, " && ".join(steps), expectation)


def _running(specimen: Specimen, job: KernelJob) -> Demonstration:
    try:
        host = host_code(specimen.failure, job.config, f"k_{job.cases[0].kernel}", specimen.subject.options.focus)
    except SetupError as error:
        note(f"Leaving out main(): {error}")
        return _building(specimen, job)
    build = shlex.join(job.config.program_command([SOURCE_NAME, "-o", "repro"], job.file.features))
    return Demonstration(f"{specimen.source}\n{host}", f"{build} && ./repro", "This should print `ok`.", PASSING_OUTPUT)


def _of_program(specimen: Specimen, job: ProgramJob) -> Demonstration:
    build, reference = job.plan_build(Path("repro"), None), job.test.expected_output()
    mode = job.config.family.relocatable if build.relocatable else []
    command = shlex.join(build.command([*mode, SOURCE_NAME, *build.sources[1:], "-o", build.stem]))
    directives = job.test.directives
    if directives.script or directives.mistakes or specimen.failure.verdict == Verdict.DISABLED:
        return Demonstration(specimen.source, command, "This only builds it. Its directives say what should hold.")
    if not (reference and specimen.failure.ran_on):
        return Demonstration(specimen.source, command, _BUILDS_SILENTLY)
    command += f' && {{ ./repro 2>&1; echo "exit $?"; }} | diff {REFERENCE_NAME} -'
    return Demonstration(specimen.source, command, "There should be no difference.", reference.decode(errors="replace"))


def demonstrate(specimen: Specimen) -> Demonstration:
    job = specimen.job
    if isinstance(job, ProgramJob):
        return _of_program(specimen, job)
    can_run = specimen.failure.ran_on and job.config.family.program
    return _running(specimen, job) if can_run else _building(specimen, job)
