"""Finds whole-program tests, and names them. As in lit, a folder called Inputs holds other files that tests use."""

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from warpcheck.errors import SetupError
from warpcheck.files import refuse_odd_text
from warpcheck.paths import PROGRAMS
from warpcheck.programs.directives import Directives, read_directives

_NOT_TESTS = frozenset({"Inputs", "CMakeFiles"})  # CMake leaves a .cu file in every build folder


@dataclass(frozen=True)
class ProgramTest:
    name: str
    source: Path
    directives: Directives
    standard: str | None = None  # where the test chooses

    @property
    def reference(self) -> Path:
        return self.source.with_suffix(".reference_output")

    @property
    def case_names(self) -> list[str]:
        return [f"{self.name}/{mistake.name}" for mistake in self.directives.mistakes] or [self.name]

    def expected_output(self) -> bytes | None:
        """In the form that the worker gives a program's output, however the file was saved."""
        if not self.reference.exists():
            return None
        text = self.reference.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\0", b"\x7f")
        refuse_odd_text(self.reference, text)
        found = re.fullmatch(rb"(.*?)\n?(exit \d+)\s*", text, re.DOTALL)
        if not found:
            raise SetupError(f"{self.reference} must be UTF-8 text that ends with a line such as `exit 0`")
        return (b"" if text.startswith(found[2]) and not found[1] else found[1] + b"\n") + found[2] + b"\n"


def _sources_in(path: Path) -> list[Path]:
    if not path.exists():
        raise SetupError(f"{path}: no such file or folder")
    if not path.is_dir() and path.suffix != ".cu":
        raise SetupError(f"{path} is no test: name a .cu file, or a folder of them")
    if not path.is_dir():
        return [path]
    found = [source for source in sorted(path.rglob("*.cu")) if _NOT_TESTS.isdisjoint(source.relative_to(path).parts)]
    if not any(map(Path.is_file, found)):
        raise SetupError(f"{path} holds no .cu file")
    return [source for source in found if source.is_file()]


def _tests_of(source: Path, root: Path) -> list[ProgramTest]:
    name = source.relative_to(PROGRAMS if source.is_relative_to(PROGRAMS) else root).with_suffix("").as_posix()
    name = os.fsencode(name).decode(errors="backslashreplace")  # a results file holds only UTF-8
    directives = read_directives(source)
    variants = [ProgramTest(f"{name}/{standard}", source, directives, standard) for standard in directives.standards]
    return variants or [ProgramTest(name, source, directives)]


@cache
def _find_tests(paths: tuple[Path, ...]) -> list[ProgramTest]:
    sources = dict.fromkeys(source for path in paths for source in _sources_in(path))
    shared_folder = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    return [test for source in sources for test in _tests_of(source, shared_folder.parent)]


def find_tests(paths: Sequence[Path]) -> list[ProgramTest]:
    """The suite's own, if there are no paths. A name starts with the folder that all the paths share."""
    return _find_tests(tuple(Path(os.path.abspath(path)) for path in paths or [PROGRAMS]))  # noqa: PTH100, keeps links
