"""Writes the baseline: a CMake project that builds each kernel file, in each configuration, as a whole program.

It holds the same kernels, with the same optimisation. Its host code only launches them: it has no inputs,
references or test framework, and it is never run, all of which favours it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warpcheck.paths import KERNELS
from warpcheck.suite.features import why_unsupported
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.known_issues import IssueIndex

_PROGRAM = """\
#define WC_SELECTED
{defines}
#include "{source}"

static const void *const kernels[] = {{{kernels}}};

int main() {{
  for (const void *kernel : kernels) cudaLaunchKernel(kernel, dim3(1), dim3(32), nullptr, 0, nullptr);
  return cudaDeviceSynchronize();
}}
"""


def target_of(job: KernelJob) -> str:
    return "".join(letter if letter.isalnum() else "_" for letter in f"{job.config.id}/{job.name}")


def _kernels(job: KernelJob, issues: IssueIndex) -> list[str]:
    """Less those that are known not to build, which would stop the whole program."""
    return [
        case.kernel
        for case in job.cases
        if not why_unsupported(job.config, case.features)
        and not any(issue.stage in ("compile", "assemble") for issue in issues.of(job.config, case.name))
    ]


def write_project(folder: Path, jobs: Sequence[KernelJob], issues: IssueIndex) -> list[KernelJob]:
    """Returns the jobs that became a program."""
    folder.mkdir(parents=True)
    lines, written = ["cmake_minimum_required(VERSION 3.22)", "project(baseline NONE)"], []
    for job in jobs:
        if not (kernels := _kernels(job, issues)):
            continue
        target = target_of(job)
        source = folder / f"{target}.cu"
        source.write_text(
            _PROGRAM.format(
                defines="\n".join(f"#define WC_WITH_{kernel} 1" for kernel in kernels),
                source=job.file.source,
                kernels=", ".join(f"(const void *)k_{kernel}" for kernel in kernels),
            )
        )
        # A CMake project has one CUDA compiler, so the commands are spelled out, as llvm-test-suite's are.
        # The kernels are not written for a host pass, whose warnings must not stop the build.
        lenient = replace(job.config, flags=tuple(name for name in job.config.flags if name != "werror"))
        command = lenient.program_command(["-I", KERNELS, source, "-o", target], job.file.features)
        lines.append(f"add_custom_command(OUTPUT {target} VERBATIM COMMAND {' '.join(map(json.dumps, command))})")
        lines.append(f"add_custom_target(build_{target} ALL DEPENDS {target})")
        written.append(job)
    (folder / "CMakeLists.txt").write_text("\n".join(lines) + "\n")
    return written
