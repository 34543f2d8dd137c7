"""Holds the instructions that a run met against the forms of the PTX manual, which compilers/forms/ lists."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import bracex

from warpcheck.paths import COMPILERS

# Types, layouts and spaces stand for one operand each, so their order has a meaning. That of the others has none.
_POSITIONAL = re.compile(r"[bsuf]\d+\w*|[bt]f\d+\w*|u?e\dm\d\w*|pred|row|col|global|shared(::\w+)?")

FormKey = tuple[str, tuple[str, ...], tuple[str, ...]]


class Reach(StrEnum):
    RUN = "run"
    BUILT = "built"
    UNTESTED = "untested"


@dataclass(frozen=True)
class Form:
    group: str
    mnemonic: str


def form_key(mnemonic: str) -> FormKey:
    opcode, *modifiers = mnemonic.split(".")
    free = sorted(modifier for modifier in modifiers if not _POSITIONAL.fullmatch(modifier))
    return opcode, tuple(filter(_POSITIONAL.fullmatch, modifiers)), tuple(free)


def manual_forms() -> list[Form]:
    forms: dict[FormKey, Form] = {}
    for path in sorted((COMPILERS / "forms").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            for mnemonic in bracex.iexpand(line.partition("#")[0].strip(), limit=0):
                if mnemonic:
                    forms.setdefault(form_key(mnemonic), Form(path.stem, mnemonic))
    return list(forms.values())


def read_reach(logs: Iterable[Path]) -> dict[FormKey, Reach]:
    """Each line of a worker's log is `run MNEMONIC` or `built MNEMONIC`."""
    lines = {line for log in logs for line in log.read_text(encoding="utf-8", errors="replace").splitlines()}
    in_order = (line.partition(" ") for line in sorted(lines))  # `run` comes last, and so wins
    return {form_key(mnemonic): Reach(reach) for reach, _, mnemonic in in_order}
