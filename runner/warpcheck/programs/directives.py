"""Reads a test's directives, with lit's parser: lit's own, and the few that docs/programs.md adds."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Any

from lit import TestRunner
from lit.TestRunner import IntegratedTestKeywordParser, ParserKind

from warpcheck.errors import SetupError, unknown
from warpcheck.files import refuse_odd_text
from warpcheck.patterns import compile_pattern
from warpcheck.programs.slips import refuse_mistyped_features, refuse_mistyped_keywords


class Mode(StrEnum):
    ONCE = "once-per-toolchain"  # it is slow to build
    WERROR = "werror"  # whatever the configuration's flag sets
    RELOCATABLE = "relocatable"  # its files' device code is linked
    EVERY_WARNING = "every-warning"  # even those that are about the toolchain, not about this file


@dataclass(frozen=True)
class CodeCheck:
    kernel: str
    instruction: str


@dataclass(frozen=True)
class Mistake:
    """With `macro` defined, the file must be refused with a diagnostic that matches."""

    name: str
    diagnostic: re.Pattern[str]

    @property
    def macro(self) -> str:
        return self.name.upper()


@dataclass(frozen=True)
class Directives:
    script: list[Any] = field(default_factory=list)  # lit's objects for RUN, DEFINE and REDEFINE
    requires: list[str] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    xfail: list[str] = field(default_factory=list)
    checks: list[CodeCheck] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    standards: list[str] = field(default_factory=list)
    modes: list[Mode] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    problem: str | None = None  # why they cannot be read


def _code_checks(line: str) -> list[CodeCheck]:
    kernel, *instructions = line.split() or [""]
    if not re.fullmatch(r"[\w:$]+", kernel) or not instructions:
        raise SetupError("write a kernel's name, without template arguments, and then an instruction")
    for instruction in instructions:
        if not re.fullmatch(r"[a-z][\w.:|]*", instruction):
            raise SetupError(f"{instruction!r} is no PTX instruction: write one such as mma.sync or wmma.mma.f16")
    return [CodeCheck(kernel, instruction) for instruction in instructions]


def _mistakes(line: str) -> list[Mistake]:
    found = re.fullmatch(r"(\w+)\s+(.+)", line)
    if not found:
        raise SetupError("write a name, and then a regular expression")
    return [Mistake(found[1], compile_pattern(found[2]))]


def _words(line: str) -> list[str]:
    return line.replace(",", " ").split()


def _modes(line: str) -> list[Mode]:
    if strays := set(_words(line)).difference(Mode):
        raise unknown("mode", min(strays), [mode.value for mode in Mode])
    return [Mode(word) for word in _words(line)]


# Each keyword, its field, and what one line adds to that.
_OWN_KEYWORDS = {
    "CHECK-CODE:": ("checks", _code_checks),
    "ADDITIONAL_COMPILE_FLAGS:": ("flags", lambda line: [line]),
    "ADDITIONAL_SOURCES:": ("sources", _words),
    "BUILD-STANDARDS:": ("standards", _words),
    "BUILD-MODE:": ("modes", _modes),
    "DIAGNOSES:": ("mistakes", _mistakes),
}
_LIT_KEYWORDS = {"RUN:": "script", "REQUIRES:": "requires", "UNSUPPORTED:": "unsupported", "XFAIL:": "xfail"}


def _parser(keyword: str) -> Any:
    def add_line(_number: int, line: str, so_far: list[object] | None) -> list[object]:
        return [*(so_far or []), *_OWN_KEYWORDS[keyword][1](line.strip())]

    return IntegratedTestKeywordParser(keyword, ParserKind.CUSTOM, add_line)


def read_directives(source: Path) -> Directives:
    fields = _LIT_KEYWORDS | {keyword: name for keyword, (name, _) in _OWN_KEYWORDS.items()}
    content = source.read_bytes()
    try:
        refuse_odd_text("it", content)
        refuse_mistyped_keywords(content.decode(errors="replace"), fields)
        parsed = TestRunner._parseKeywords(str(source), list(map(_parser, _OWN_KEYWORDS)), require_script=False)
        for expression in chain(*(parsed[keyword] or () for keyword in ("REQUIRES:", "UNSUPPORTED:", "XFAIL:"))):
            refuse_mistyped_features(expression)
    except (ValueError, IndexError) as error:  # lit raises the second for an empty RUN line
        return Directives(problem=f"{source}: {error}")
    return Directives(**{name: parsed[keyword] for keyword, name in fields.items() if parsed[keyword]})
