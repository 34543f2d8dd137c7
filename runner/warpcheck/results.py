"""Verdicts, the results file, and the exit status that they add up to."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, model_validator
from pydantic_core import to_json

from warpcheck.files import read_json, write_text


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    DISABLED = "DISABLED"
    TIMEOUT = "TIMEOUT"
    XFAIL = "XFAIL"
    XPASS = "XPASS"
    BUILT = "BUILT"
    UNSUPPORTED = "UNSUPPORTED"
    UNRESOLVED = "UNRESOLVED"


BLAMES_TOOLCHAIN = frozenset({Verdict.FAIL, Verdict.DISABLED, Verdict.TIMEOUT, Verdict.XPASS})
FAILS_RUN = BLAMES_TOOLCHAIN | {Verdict.UNRESOLVED}
# What the case itself did, whatever a known issue expected.
WORKS = frozenset({Verdict.PASS, Verdict.XPASS})
GOES_WRONG = frozenset({Verdict.FAIL, Verdict.DISABLED, Verdict.TIMEOUT, Verdict.XFAIL})
UNEXCUSED = GOES_WRONG & FAILS_RUN

Stage = Literal["compile", "assemble", "link", "run", "compare"]
BUILD_STAGES = ("compile", "assemble", "link")


class Record(BaseModel):
    """Keys that this version does not know are kept."""

    model_config = ConfigDict(extra="allow")


class ConfigRecord(Record):
    id: str
    compiler: str = ""  # the family
    version: str = ""
    path: str = ""
    cuda: str | None = None
    ptxas: str | None = None
    cutlass: str | None = None
    arch: str = ""
    flags: str = ""
    options: list[str] = []  # of `warpcheck run`, to get this configuration and no other
    environment: dict[str, str] = {}  # variables that changed what the compiler did


class WrongElements(Record):
    buffer: str
    count: int
    row_length: int  # 0 unless it is a matrix
    bits: str = Field(pattern="^([0-9a-f]{2})*$")  # one for each of the first elements, from each byte's low bit up


class Blame(Record):
    party: str
    evidence: str


class KeptKernel(Record):
    symbol: str
    assembly: str  # its file, within the kept folder
    resources: dict[str, int]


@dataclass(slots=True)  # a model takes much more memory, and a run may have a million of these
class Result:
    case: str
    config: str
    verdict: Verdict
    stage: Stage | None = None
    ran_on: str | None = None
    detail: str = ""
    issue: str | None = None
    digest: str | None = None
    kernel: KeptKernel | None = None

    # What is known of a failure.
    wrong: WrongElements | None = None
    flaky: bool = False
    on_cpu: Verdict | None = None  # of a failure on a GPU
    without_ptxas_optimiser: Verdict | None = None
    blame: Blame | None = None
    build_commands: str | None = None
    code: str | None = None

    other_keys: dict[str, Any] | None = None  # those that this version does not know

    def as_json(self) -> str:
        keys = {key: value for key in _RESULT_KEYS if (value := getattr(self, key)) or key in _ALWAYS_WRITTEN}
        if self.verdict in UNEXCUSED:
            keys["flaky"] = self.flaky
        return to_json(keys | (self.other_keys or {})).decode()

    @property
    def outcome(self) -> str:
        return f"{self.verdict} ({self.stage})" if self.stage else self.verdict

    @property
    def on_gpu(self) -> bool:
        return self.ran_on not in (None, "cpu")

    @property
    def family(self) -> str:
        return self.case.partition("/")[0]


_ALWAYS_WRITTEN = frozenset({"case", "config", "verdict", "stage", "ran_on", "detail"})
_RESULT_KEYS = dict.fromkeys(field.name for field in fields(Result) if field.name != "other_keys").keys()


def _with_other_keys_apart(result: object) -> object:
    if not isinstance(result, dict) or result.keys() <= _RESULT_KEYS:
        return result
    known = {key: value for key, value in result.items() if key in _RESULT_KEYS}
    return known | {"other_keys": {key: value for key, value in result.items() if key not in known}}


_ResultAsRead = Annotated[Result, BeforeValidator(_with_other_keys_apart)]
parse_result: Callable[[str], Result] = TypeAdapter(_ResultAsRead).validate_json


def _those_with_an_id(configs: object) -> object:
    if not isinstance(configs, list):
        return configs
    return [one for one in configs if isinstance(one, ConfigRecord) or (isinstance(one, dict) and "id" in one)]


class Shard(Record):
    index: int  # from 1
    count: int
    plan: str  # a digest of the whole run's configurations and cases


class Results(Record):
    format: Literal[1]
    configs: Annotated[list[ConfigRecord], BeforeValidator(_those_with_an_id)]
    results: list[_ResultAsRead]
    incomplete: bool = False
    shard: Shard | None = None
    kept: str | None = None  # the folder given to --keep

    @model_validator(mode="after")
    def _describe_every_config(self) -> Self:
        """Another tool's file may give no more of a configuration than its name in a result."""
        described = {config.id for config in self.configs}
        named = dict.fromkeys(result.config for result in self.results)
        self.configs += [ConfigRecord(id=name) for name in named if name not in described]
        return self

    def sort(self) -> None:
        order = {config.id: index for index, config in enumerate(self.configs)}
        self.results.sort(key=lambda result: (order[result.config], result.case))

    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    def exit_status(self) -> int:
        seen = set(self.counts())
        if seen & BLAMES_TOOLCHAIN:
            return 1
        return 2 if self.incomplete or Verdict.UNRESOLVED in seen or seen <= {Verdict.UNSUPPORTED} else 0

    def write(self, path: Path) -> None:
        """A result a line, so that grep and diff are of use."""
        head = json.dumps(self.model_dump(exclude={"results"}))
        lines = ",\n".join(map(Result.as_json, self.results))
        write_text(path, f'{head[:-1]}, "results": [\n{lines}\n]}}\n')


def read_results(path: Path) -> Results:
    return read_json(path, Results)
