"""What the benchmark needs from an assembly language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Mutant:
    function: str
    start: int  # of the damaged instruction, in its function's text
    end: int
    kind: str
    replacement: str


def reachable_functions(kernel: str, mentions: dict[str, str], name_pattern: re.Pattern[str]) -> set[str]:
    """`mentions` holds the text of each function, and of each table that may point to one."""
    found, waiting = set(), {kernel}
    while waiting:
        found |= waiting
        waiting = {word for name in waiting for word in name_pattern.findall(mentions[name])}
        waiting = (waiting & mentions.keys()) - found
    return found


class Assembly(Protocol):
    """One emitted file."""

    def mutants(self, function: str) -> Iterator[Mutant]:
        """Leaves out the changes that the manual defines to mean the same, such as swapping the terms of a sum."""

    def reachable(self, kernel: str) -> set[str]:
        """The kernel, and the functions that it can call."""

    def original(self, mutant: Mutant) -> str: ...

    def damaged(self, mutant: Mutant, kernels: list[str]) -> str:
        """The file with that change, and with no other kernels, so that it is quick to assemble."""

    def facts(self, mutant: Mutant) -> set[str]:
        """What is known of the instruction's operands, for the rules in equivalent.toml."""
