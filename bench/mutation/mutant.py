"""What the benchmark needs from an assembly language."""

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
