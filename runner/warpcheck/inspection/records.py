"""The file that `warpcheck inspect` writes."""

import json
import re
from pathlib import Path
from typing import Literal

from warpcheck.files import read_json, write_text
from warpcheck.results import Record

Code = Literal["PTX", "machine code"]


class Kernel(Record):
    """One copy of a kernel: in one file, for one architecture, in one kind of code."""

    name: str  # demangled, and without the parts that change from build to build
    symbol: str
    file: str
    arch: str
    code: Code
    instructions: dict[str, int]  # how often each is written, in the kernel and in the functions that it calls
    classes: list[str]


class Inspection(Record):
    kind: Literal["inspection"]
    format: Literal[1]
    kernels: list[Kernel]

    def write(self, path: Path) -> None:
        """A kernel a line, so that grep and diff are of use."""
        head = json.dumps(self.model_dump(exclude={"kernels"}))
        lines = ",\n".join(kernel.model_dump_json() for kernel in self.kernels)
        write_text(path, f'{head[:-1]}, "kernels": [\n{lines}\n]}}\n')


def is_inspection(path: Path) -> bool:
    return path.is_file() and bool(re.search(rb'"kind"\s*:\s*"inspection"', path.read_bytes()))


def read_inspection(path: Path) -> Inspection:
    return read_json(path, Inspection)
