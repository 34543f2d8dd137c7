"""Shrinks a specimen with C-Vise. A smaller source is kept only if it fails in the same way, and every good
configuration still gets it right: one of those is unoptimised, so the executor sees each access that the source makes,
and what is read before it is written is poison. Run as a module, this file is the test that C-Vise calls."""

import pickle
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from warpcheck import interruptions, process
from warpcheck.building.precompiled import PrecompiledHeaders
from warpcheck.building.step import DEFAULT_TIMEOUT
from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.reproducing.host import failing_trial_index
from warpcheck.reproducing.layout import laid_out
from warpcheck.reproducing.specimen import Specimen
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.toolchains.config import Config
from warpcheck.triage.subject import brief
from warpcheck.triage.symptom import Symptom

_FOCUS_ELEMENTS = 32
_CANDIDATE = "candidate.cpp"  # C-Vise's passes for C++ go by the suffix
_QUICK_PASSES = Path(__file__).with_name("quick_passes.json")


@dataclass(frozen=True)
class Reduction:
    specimen: Specimen
    good: Sequence[Config]

    def is_right(self, source: str, config: Config) -> bool:
        """Where the failure is the build's, the values need not be right, but the code must run without a fault."""
        result = self.specimen.result_of(source, config)
        return result.stage != "run" and Symptom(example=self.specimen.failure).is_absent_from(result)

    def accepts(self, source: str) -> Specimen | None:
        smaller = self.specimen.with_source(source)
        return smaller if smaller and all(self.is_right(source, config) for config in self.good) else None


def _strict(config: Config) -> Config:
    return config.with_flags(config.family.strict)


def _with_precompiled_headers(reduction: Reduction, folder: Path) -> Reduction:
    """They save most of each try. The result is checked without them."""
    specimen, headers = reduction.specimen, PrecompiledHeaders(folder, DEFAULT_TIMEOUT)

    def faster(config: Config) -> Config:
        usable = isinstance(specimen.job, KernelJob) and config.family.features.keys().isdisjoint(
            specimen.job.file.features
        )
        return config.with_flags(headers.arguments(config)) if usable else config

    job = replace(specimen.job, config=faster(specimen.job.config))
    quick = Reduction(replace(specimen, job=job), list(map(faster, reduction.good)))
    return quick if quick != reduction and quick.accepts(specimen.source) else reduction


def _focused(specimen: Specimen) -> Specimen:
    """Of wrong values, only the first and its neighbours need stay, so the code for all the others may go."""
    first_wrong = re.match(r"(\w+): \d+ of \d+ elements differ, at (\d+)", specimen.failure.detail)
    if not first_wrong:
        return specimen
    start = int(first_wrong[2]) // _FOCUS_ELEMENTS * _FOCUS_ELEMENTS
    focus = f"{failing_trial_index(specimen.failure)}:{start}:{_FOCUS_ELEMENTS}:{first_wrong[1]}"
    narrow = replace(
        specimen, subject=replace(specimen.subject, options=replace(specimen.subject.options, focus=focus))
    )
    return replace(narrow, failure=narrow.result_of(narrow.source))


def plan_reduction(specimen: Specimen, good_axes: dict[str, str]) -> Reduction:
    """With no `good_axes`, the compiler itself must do, unoptimised."""
    specimen = _focused(specimen)
    subject, reduction = specimen.subject, Reduction(specimen, [])
    chosen = [_strict(subject.config(**good_axes))] if good_axes else []
    if chosen and not reduction.is_right(specimen.source, chosen[0]):
        raise SetupError(f"{chosen[0].id} is not good: {brief(specimen.result_of(specimen.source, chosen[0]))}")
    unoptimised = _strict(subject.config(**good_axes, flags="O0"))
    if unoptimised not in chosen and reduction.is_right(specimen.source, unoptimised):
        chosen.append(unoptimised)
    if not chosen:
        raise SetupError("it fails at O0 too, so name a compiler that gets it right with --good")
    return Reduction(specimen, chosen)


def _write_test(reduction: Reduction, folder: Path) -> Path:
    state, script = folder / "reduction.pickle", folder / "interesting.sh"
    state.write_bytes(pickle.dumps(_with_precompiled_headers(reduction, folder)))
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-m', __name__, str(state)])}\n")
    script.chmod(0o755)
    return script


def reduce(reduction: Reduction, jobs: int, time_limit: float, thorough: bool) -> Specimen:
    """When the time is up, or on Ctrl-C, gives the smallest so far."""
    with tempfile.TemporaryDirectory(prefix="warpcheck-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        (folder / _CANDIDATE).write_text(reduction.specimen.source, errors="surrogateescape")
        passes = [] if thorough else ["--pass-group-file", str(_QUICK_PASSES)]
        command = ["cvise", "--n", str(jobs), "--tidy", "--skip-key-off", "--shaddap", *passes]
        # Thousands of failed candidates would push everything else out of the user's cache.
        environment = {"WARPCHECK_CACHE": scratch, "TMPDIR": scratch}
        try:
            finished = process.run(
                [*command, _write_test(reduction, folder), _CANDIDATE],
                time_limit,
                cwd=folder,
                environment=environment,
                merge_stderr=False,
            )
            if finished.timed_out:
                note(f"Stopped after {time_limit:g} s: a longer --time-limit may shrink it further")
            elif finished.status:
                raise SetupError(f"C-Vise exited with status {finished.status}\n{finished.output}")
        except KeyboardInterrupt:
            note("Interrupted")
        smallest = (folder / _CANDIDATE).read_text(errors="surrogateescape")
    reduced = reduction.accepts(laid_out(smallest)) or reduction.accepts(smallest)
    if not reduced:
        raise SetupError("the reduced source no longer shows the failure, which may be flaky")
    return reduced


if __name__ == "__main__":
    interruptions.listen()  # C-Vise ends the tries that it no longer needs, and their compilers must end too
    planned: Reduction = pickle.loads(Path(sys.argv[1]).read_bytes())
    with suppress(KeyboardInterrupt):
        sys.exit(0 if planned.accepts(Path(_CANDIDATE).read_text(errors="surrogateescape")) else 1)
    sys.exit(1)
