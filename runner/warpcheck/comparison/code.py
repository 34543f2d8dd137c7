"""Compares the kernels of two kept runs: their code, registers and spills, whatever their verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from functools import lru_cache
from pathlib import Path

from warpcheck.building.assembly import Assembly, comparable
from warpcheck.comparison.changes import paired_results
from warpcheck.results import KeptKernel, Results


@dataclass(frozen=True)
class KernelChange:
    case: str
    config: str
    resources: dict[str, tuple[int, int]]  # those that changed
    patch: list[str]

    @property
    def summary(self) -> str:
        added, removed = (sum(line.startswith(sign) for line in self.patch[2:]) for sign in "+-")
        parts = [f"code +{added} -{removed} lines"] if self.patch else []
        return ", ".join(parts + [f"{name} {old} -> {new}" for name, (old, new) in self.resources.items()])


_read_assembly = lru_cache(maxsize=8)(Assembly)


def _lines(run: Results, kernel: KeptKernel) -> list[str]:
    assert run.kept
    return comparable(_read_assembly(Path(run.kept, kernel.assembly)).code_of(kernel.symbol))


def kernel_changes(old: Results, new: Results) -> Iterator[KernelChange]:
    """Yields one for each kernel that both runs built, changed or not."""
    for case, config, before, after in paired_results(old, new):
        if not (before and before.kernel and after and after.kernel):
            continue
        was, now = before.kernel, after.kernel
        amounts = {name: (was.resources.get(name, amount), amount) for name, amount in now.resources.items()}
        names = (f"{old.kept}/{was.assembly}", f"{new.kept}/{now.assembly}")
        patch = list(unified_diff(_lines(old, was), _lines(new, now), *names, n=2, lineterm=""))
        yield KernelChange(case, config, {name: pair for name, pair in amounts.items() if pair[0] != pair[1]}, patch)
