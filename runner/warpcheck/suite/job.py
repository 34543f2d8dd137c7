"""A job builds some cases for one configuration, and says what the worker is to do with each."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from warpcheck.building.precompiled import PrecompiledHeaders
from warpcheck.building.step import Failure
from warpcheck.results import Stage, Verdict
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.toolchains.config import Config


@dataclass(frozen=True)
class Code:
    assembly: Path
    binary: Path
    machine_code: Path | None
    expected: Path
    prefix: str = ""  # of its kernels' names, in a joint build


@dataclass(frozen=True)
class Built:
    """A case for the worker to check and run."""

    case: str
    code: Code
    build_only: str | None = None


@dataclass(frozen=True)
class Settled:
    """A case whose verdict is in, but for known issues."""

    case: str
    verdict: Verdict
    stage: Stage | None
    detail: str

    @classmethod
    def failed(cls, case: str, failure: Failure) -> "Settled":
        return cls(case, failure.verdict, failure.stage, failure.detail)


@dataclass(frozen=True)
class Program:
    """A whole program for the worker to run and compare. PlanProgram in suite/worker/plan.h explains the paths."""

    case: str
    command: Path | None
    code: Path
    reference: Path | None
    runtime: Path | None
    checks: list[tuple[str, str]]  # a kernel, and an instruction that it must hold
    expected_to_fail: bool = False
    script_seconds: float | None = None  # the time limit, where the command is a script of RUN lines
    self_contained: bool = False  # it is known to read no file of its own


Entry = Built | Settled | Program


@dataclass(frozen=True)
class BuildOptions:
    issues: IssueIndex
    timeout: float | None = None
    keep: bool = False
    precompiled: PrecompiledHeaders | None = None
    provisional: bool = False  # a failure that no known issue explains will be built again


@dataclass(frozen=True)
class Job(ABC):
    config: Config
    name: str  # also the stem of its files

    @property
    @abstractmethod
    def case_names(self) -> list[str]: ...

    @property
    def supported(self) -> bool:
        """False where every case will be UNSUPPORTED."""
        return True

    @property
    def cost(self) -> float:
        """Roughly, in seconds. The longest jobs start first."""
        return 0

    @property
    def recipe(self) -> object:
        """With the configuration and the files that its commands read, this decides all that the job does. Where it
        is None, the job's results are never reused."""
        return None

    @abstractmethod
    def build(self, stem: Path, options: BuildOptions) -> list[Entry]:
        """Gives an entry for each case. The names of the files that it writes start with `stem`."""


@dataclass(frozen=True)
class SettledJob(Job):
    entry: Settled

    @property
    def case_names(self) -> list[str]:
        return [self.entry.case]

    def build(self, stem: Path, options: BuildOptions) -> list[Entry]:
        return [self.entry]
