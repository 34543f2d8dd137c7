"""Generated kernels. The worker makes each from its name alone (suite/worker/fuzz_commands.h)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.paths import WORKER
from warpcheck.suite.catalog import Case, KernelFile
from warpcheck.suite.features import features, why_unsupported
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.toolchains.config import Config


@dataclass(frozen=True)
class Kernel:
    name: str
    identifier: str
    size: int
    ingredients: frozenset[str]  # its constructs, and its operations by the names of their cases


@dataclass(frozen=True)
class _GeneratedFile(KernelFile):
    path: Path

    @property
    def source(self) -> Path:
        return self.path


def _ask(*words: str | Path) -> str:
    finished = process.run([WORKER, "fuzz", *words], timeout=None, limit=None)
    if finished.status:
        raise SetupError(f"the generator ended with status {finished.status}: {finished.output[-500:]}")
    return finished.output


def tolerating_warnings(config: Config) -> Config:
    """Generated code is full of unused values and foregone comparisons."""
    flags = tuple(flag for flag in config.flags if flag != "werror") or ("O2",)
    return replace(config, flags=flags, id=config.id.replace("+".join(config.flags), "+".join(flags)))


@cache
def _prefix(config: Config) -> str:
    supported = [name for name in features() if not why_unsupported(config, (name,))]
    supported += [config.family.target, *([] if config.fast_math else ["strict-floats"])]
    return _ask("prefix", str(config.wave_size), *supported).strip()


def kernel_names(config: Config, seed: int, indices: range) -> list[str]:
    return [f"{_prefix(config)}{seed}-{index}" for index in indices]


def edited(name: str, edits: Sequence[int]) -> str:
    return "-".join([name, *map(str, edits)])


def possible_edits(name: str) -> dict[int, int]:
    """Gives the size that each leaves."""
    return {int(edit): int(size) for edit, size in map(str.split, _ask("edits", name).splitlines())}


def readable_source(name: str, symbol: str) -> str:
    return _ask("source", name, symbol)


def write_batch(config: Config, names: Sequence[str], source: Path) -> tuple[KernelJob, list[Kernel]]:
    """Leaves out the names whose edits make a kernel undefined."""
    rows = map(str.split, _ask("batch", source, *names).splitlines())
    kernels = [Kernel(name, identifier, int(size), frozenset(rest)) for name, identifier, size, *rest in rows]
    cases = [Case(kernel.name, kernel.identifier, (), "", "") for kernel in kernels]
    return KernelJob(config, source.stem, _GeneratedFile("fuzz/generated", (), cases, source), cases), kernels
