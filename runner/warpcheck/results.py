"""Verdicts, the results file, and the exit status that they add up to."""

import json
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from warpcheck.errors import SetupError
from warpcheck.files import invalid, write_text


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

Stage = Literal["compile", "assemble", "link", "run", "compare"]


class Record(BaseModel):
    """Keys that this version does not know are kept."""

    model_config = ConfigDict(extra="allow")


class ConfigRecord(Record):
    id: str
    compiler: str = ""  # the family
    version: str = ""
    path: str = ""
    cuda: str | None = None
    cutlass: str | None = None
    arch: str = ""
    flags: str = ""
    options: list[str] = []  # of `warpcheck run`, to get this configuration and no other
    environment: dict[str, str] = {}  # variables that changed what the compiler did


class Result(Record):
    case: str
    config: str
    verdict: Verdict
    stage: Stage | None = None
    ran_on: str | None = None
    detail: str = ""
    issue: str | None = None
    digest: str | None = None

    @property
    def family(self) -> str:
        return self.case.partition("/")[0]


class Results(Record):
    format: Literal[1]
    configs: list[ConfigRecord]
    results: list[Result]
    incomplete: bool = False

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
        lines = ",\n".join(result.model_dump_json(exclude_unset=True) for result in self.results)
        write_text(path, f'{head[:-1]}, "results": [\n{lines}\n]}}\n')


def read_results(path: Path) -> Results:
    try:
        results = Results.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise invalid(path, error) from None
    if strays := {result.config for result in results.results} - {config.id for config in results.configs}:
        raise SetupError(f"{path}: a result names the configuration {min(strays)!r}, which the file does not describe")
    return results
