"""Reduces failing kernels by edits to their trees, which keep them free of undefined behaviour. A compiler takes far
longer to start than to build a small kernel, so each round tries many candidates, of all the kernels, in one compile:
the single edits that leave least, and runs of those that each kept the failure in the round before."""

from collections.abc import Sequence
from itertools import accumulate

from warpcheck.fuzzing.kernels import edited, possible_edits
from warpcheck.fuzzing.laboratory import Laboratory, Observation
from warpcheck.results import BUILD_STAGES, Verdict

_SIZE_OF_ROUND = 900  # of one kernel's single edits together
_LONGEST_RUN = 12
_COSTLY_CANDIDATES = 4  # one that breaks the build needs compiles of its own, and an endless one its whole time limit


class Reduction:
    def __init__(self, failing: Observation) -> None:
        self.original = self.best = failing
        self._harmless: list[int] = []
        self._harmful: set[int] = set()
        self._checked_again = False
        self._candidates: dict[str, int | None] = {}  # each with its edit, if it has only one

    def _single_edits(self) -> list[int]:
        sizes = possible_edits(self.best.kernel.name)
        self._harmless = [edit for edit in self._harmless if edit in sizes]
        if sizes.keys() <= self._harmful and not self._checked_again:  # later edits may have made some harmless
            self._harmful.clear()
            self._checked_again = True
        edits = sorted(sizes.keys() - self._harmful, key=lambda edit: (sizes[edit], edit))
        totals = accumulate((sizes[edit] for edit in edits), initial=0)
        return [edit for edit, before in zip(edits, totals, strict=False) if before < _SIZE_OF_ROUND]

    def propose(self) -> list[str]:
        name, edits = self.best.kernel.name, self._single_edits()
        runs = [self._harmless[:length] for length in range(2, min(len(self._harmless), _LONGEST_RUN) + 1, 2)]
        if self.best.on_cpu.stage in BUILD_STAGES or self.best.on_cpu.verdict == Verdict.TIMEOUT:
            edits, runs = edits[:_COSTLY_CANDIDATES], runs[-1:]
        self._candidates = {edited(name, [edit]): edit for edit in edits} | {edited(name, run): None for run in runs}
        return list(self._candidates)

    def learn(self, seen: dict[str, Observation]) -> None:
        symptom = self.best.symptom
        kept = {name: seen[name] for name in self._candidates if name in seen and seen[name].symptom == symptom}
        single = {name: edit for name, edit in self._candidates.items() if edit is not None}
        self._harmless = [edit for name, edit in single.items() if name in kept]
        self._harmful.update(edit for name, edit in single.items() if name not in kept)
        self.best = min([self.best, *kept.values()], key=lambda observation: observation.kernel.size)


def advance(laboratory: Laboratory, reductions: Sequence[Reduction]) -> list[Reduction]:
    """Makes one round. The reductions share a configuration. Returns those that had something left to try."""
    proposals = {reduction: names for reduction in reductions if (names := reduction.propose())}
    if proposals:
        names = [name for names in proposals.values() for name in names]
        seen = {one.kernel.name: one for one in laboratory.observe(reductions[0].best.config, names)}
        for reduction in proposals:
            reduction.learn(seen)
    return list(proposals)
