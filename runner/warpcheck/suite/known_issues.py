"""Known issues. The runner picks those that fit a case and its configuration; the worker holds them to the result."""

import ctypes
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from warpcheck.errors import SetupError, unknown
from warpcheck.files import Strings, Table, read_toml
from warpcheck.paths import EXPECTED
from warpcheck.patterns import compile_pattern, mended
from warpcheck.results import Stage
from warpcheck.toolchains.arch import matches
from warpcheck.toolchains.condition import Condition, architectures
from warpcheck.toolchains.config import Config

_REG_EXTENDED = 1
_REGEX_T_BYTES = 256  # more than any C library's


def posix_search(pattern: str, text: str) -> bool:
    """The worker matches signatures with regexec(), so that a bundle needs no Python."""
    libc, compiled = ctypes.CDLL(None), ctypes.create_string_buffer(_REGEX_T_BYTES)
    if re.search(r"(?<!\\)\\[dDn]|\0", pattern) or libc.regcomp(compiled, pattern.encode(), _REG_EXTENDED):
        raise SetupError(f"{pattern!r} is no POSIX extended regular expression (write [0-9] for a digit)")
    status: int = libc.regexec(compiled, text.encode(errors="replace"), ctypes.c_size_t(0), None, 0)
    libc.regfree(compiled)
    return status == 0


def _check_posix(pattern: str) -> str:
    posix_search(pattern, "")
    return pattern


def _compile_text(value: object) -> object:
    return compile_pattern(value) if isinstance(value, str) else value


class KnownIssue(Condition):
    id: str  # entries for one bug may share it
    cases: Annotated[re.Pattern[str], BeforeValidator(_compile_text)]
    on: Literal["cpu", "gpu"] | None = None
    verdict: Literal["FAIL", "DISABLED", "TIMEOUT"]
    stage: Stage
    signature: Annotated[str, Field(min_length=1), AfterValidator(_check_posix)]
    may_pass: bool = False  # it shows only in some company, so a pass is no XPASS
    reason: str
    link: str | None = None

    @property
    def breaks_build(self) -> bool:
        in_driver = "driver crashed" in self.signature  # as it compiled the PTX of the whole file
        return self.verdict != "DISABLED" and (in_driver or self.stage in ("compile", "assemble", "link"))

    def doubts(self, case_names: Sequence[str]) -> Iterator[str]:
        """What looks like a slip. It is no error, since one file may serve other tests and other releases too."""
        if not any(map(self.cases.search, case_names)) and (meant := mended(self.cases, case_names)):
            yield f"no case matches {self.cases.pattern!r}: did you mean {meant!r}?"
        for pattern in self.arch:
            if not any(matches(name, pattern) for name in architectures()):
                yield str(unknown("architecture", pattern, architectures()))


class _IssueFile(Table):
    withdraw: Strings = []
    issue: list[KnownIssue] = []


def read_known_issues(user_files: Iterable[Path]) -> list[KnownIssue]:
    issues: list[KnownIssue] = []
    for path in (*sorted(EXPECTED.rglob("known-issues.toml")), *user_files):
        file, ids = read_toml(path, _IssueFile), sorted({issue.id for issue in issues})
        if strays := set(file.withdraw).difference(ids):
            raise SetupError(f"{path}: withdraw: {unknown('known issue', min(strays), ids)}")
        issues = [issue for issue in issues if issue.id not in file.withdraw] + file.issue
    return issues


class IssueIndex:
    def __init__(self, issues: Sequence[KnownIssue]) -> None:
        self._issues = issues
        self._by_config: dict[str, list[KnownIssue]] = {}

    def in_config(self, config: Config) -> list[KnownIssue]:
        if config.id not in self._by_config:
            self._by_config[config.id] = [issue for issue in self._issues if not issue.unmet(config)]
        return self._by_config[config.id]

    def of(self, config: Config, case: str) -> list[KnownIssue]:
        return [issue for issue in self.in_config(config) if issue.cases.search(case)]
