"""Copies into a job's results what reports need from its files, before those are deleted."""

import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from warpcheck.building.assembly import Assembly, resources
from warpcheck.results import FAILS_RUN, KeptKernel, Result
from warpcheck.suite.job import Built, Entry
from warpcheck.toolchains.config import Config

# A compiler that breaks everything must not make a results file of gigabytes.
_FAILURES_WITH_CODE = 25
_CODE_LIMIT = 40_000


def _kernel(case: str) -> str:
    return case.rpartition("/")[2]


def _assemblies(entries: Sequence[Entry]) -> dict[str, Path]:
    return {entry.case: entry.code.assembly for entry in entries if isinstance(entry, Built)}


def _build_commands(stems: Sequence[Path], kernel: str) -> str | None:
    """Those of the first of the builds that took place, made to work in any folder, and for one kernel."""
    stem = next((stem for stem in stems if Path(f"{stem}.sh").exists()), None)
    if not stem:
        return None
    commands = Path(f"{stem}.sh").read_text(errors="replace")
    commands = commands.replace(shlex.join(["-include", f"{stem}.h"]), f"-DWC_SELECTED -DWC_WITH_{kernel}=1")
    return commands.replace(f"{stem.parent}/", "./")


def attach_code(results: Sequence[Result], entries: Sequence[Entry], stem: Path) -> None:
    assemblies, read = _assemblies(entries), cache(Assembly)
    for result in [result for result in results if result.verdict in FAILS_RUN][:_FAILURES_WITH_CODE]:
        kernel, assembly = _kernel(result.case), assemblies.get(result.case)
        stems = [assembly.with_suffix("")] if assembly else [Path(f"{stem}.{kernel}"), stem]
        result.build_commands = _build_commands(stems, kernel)
        if assembly and (code := read(assembly).code_of(f"k_{kernel}")):
            result.code = code if len(code) <= _CODE_LIMIT else f"{code[:_CODE_LIMIT]}\n... (--keep has the rest)"


def attach_kept_kernels(results: Sequence[Result], entries: Sequence[Entry], config: Config, folder: Path) -> None:
    assemblies = _assemblies(entries)
    used = {path: dict(resources(config, path)) for path in set(assemblies.values())}
    for result in results:
        symbol, path = f"k_{_kernel(result.case)}", assemblies.get(result.case)
        if path:
            within = str(path.relative_to(folder.absolute()))
            result.kernel = KeptKernel(symbol=symbol, assembly=within, resources=used[path].get(symbol, {}))
