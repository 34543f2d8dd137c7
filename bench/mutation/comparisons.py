"""Holds a surviving mutant against the code that it was made from, in ways that the suite cannot afford."""

import re
from collections.abc import Iterator

from warpcheck import process
from warpcheck.paths import LIBEXEC
from warpcheck.suite.job import Code

SWEEP = LIBEXEC / "mutation-sweep"
SECONDS_TO_SWEEP = 600
_TABLE = re.compile(r"= \{[^}]*\}")
_NUMBER = re.compile(r"(?<![\w%$.])(?:0[xXfd]([0-9a-fA-F]+)|(\d+))")


def _agree_in_sweep(case: str, arch: str, original: Code, damaged: Code) -> bool:
    found = _NUMBER.findall(_TABLE.sub("", damaged.assembly.read_text()))
    numbers = sorted({str(int(digits, 16)) if digits else decimal for digits, decimal in found})
    finished = process.run([SWEEP, case, arch, original.assembly, damaged.assembly, *numbers], SECONDS_TO_SWEEP)
    if finished.status not in (0, 1):
        raise RuntimeError(f"the sweep of {case} broke down: {finished.output}")
    return not finished.status


def compared_facts(kind: str, cases: list[str], arch: str, original: Code, damaged: Code) -> Iterator[str]:
    """Another rounding may alter just a handful of an f32's results, which a sweep is likely to miss."""
    if original.binary.read_bytes() == damaged.binary.read_bytes():
        yield "same machine code"
    elif kind != "rounding" and all(_agree_in_sweep(case, arch, original, damaged) for case in cases):
        yield "same results in a sweep"
