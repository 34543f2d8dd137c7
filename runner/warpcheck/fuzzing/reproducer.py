"""Writes a finding as NAME.cu and NAME.reference_output, which `warpcheck run` takes as a test."""

import shlex
from pathlib import Path

from warpcheck.files import write_text
from warpcheck.fuzzing.findings import Finding, finding_name
from warpcheck.fuzzing.kernels import readable_source
from warpcheck.paths import KERNELS
from warpcheck.reproducing.host import PASSING_OUTPUT, host_code

_SYMBOL = "k_generated"
_DETAIL_LINES = 8
_CONTINUATION = "\\ "  # which would join the next line to a comment
# For `werror`: unused variables and labels, foregone comparisons, dead code and changes of sign.
_NO_WARNINGS = """
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma nv_diag_suppress 68, 69, 111, 128, 177, 185, 186, 221, 514, 550
#endif
"""


def reproducer_path(folder: Path, seed: int, finding: Finding) -> Path:
    return folder / f"{finding.issue.id.replace('/', '-') if finding.issue else 'new'}-{seed}-{finding.number}.cu"


def write_reproducer(path: Path, finding: Finding) -> None:
    observation = finding.smallest
    failure, config = observation.failure, observation.config
    assert failure
    heading = [
        f"{finding_name(observation)}: {observation.symptom}",
        f"Found with {shlex.join(config.options())} as {observation.kernel.name}",
        *failure.detail.splitlines()[:_DETAIL_LINES],
    ]
    comment = "".join(f"// {line.rstrip(_CONTINUATION)}\n" for line in heading)
    source = _NO_WARNINGS + readable_source(observation.kernel.name, _SYMBOL)
    if config.family.target == "amd":  # there is no HIP runtime to build a program against
        header = (KERNELS / "hip.cuh").read_text().replace("#pragma once\n", "")
        write_text(path, comment + source.replace('#include "hip.cuh"\n', header))
        return
    write_text(path, f"{comment}{source}\n{host_code(failure, config, _SYMBOL, None)}")
    write_text(path.with_suffix(".reference_output"), PASSING_OUTPUT)


def write_kernel_list(path: Path, finding: Finding) -> None:
    """All that were put down to the finding, as far as each was reduced, so that the grouping can be checked."""
    notes = dict.fromkeys(finding.right_unoptimised, "right with ptxas -O0")
    rows = (
        (member.config.id, finding_name(member), member.kernel.name, notes.get(member.kernel.name, member.disagreement))
        for member in finding.members
    )
    write_text(path, "".join("\t".join(row).rstrip() + "\n" for row in rows))
