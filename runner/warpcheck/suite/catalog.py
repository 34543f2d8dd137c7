"""The suite's cases. The worker holds their tables, and lists them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.paths import EXPECTED, KERNELS, WORKER


@dataclass(frozen=True)
class Case:
    name: str
    kernel: str
    features: tuple[str, ...]  # its file's, then its own
    instructions: str
    machine_instructions: str


@dataclass(frozen=True)
class KernelFile:
    name: str  # FAMILY/TOPIC
    features: tuple[str, ...]
    cases: list[Case]

    @property
    def source(self) -> Path:
        return KERNELS / f"{self.name}.cu"

    @property
    def expected(self) -> Path:
        return EXPECTED / f"{self.name}.txt"


@cache
def kernel_files() -> list[KernelFile]:
    listing = process.run([WORKER, "list"], limit=None)
    if listing.status:
        raise SetupError(f"{WORKER} cannot list its cases: {listing.output}")
    files: dict[str, KernelFile] = {}
    for line in listing.output.splitlines():
        name, kernel, shared, own, instructions, machine_instructions = line.split("\t")
        file = files.setdefault(name, KernelFile(name, tuple(shared.split()), []))
        features = (*file.features, *own.split())
        file.cases.append(Case(f"{name}/{kernel}", kernel, features, instructions, machine_instructions))
    return list(files.values())
