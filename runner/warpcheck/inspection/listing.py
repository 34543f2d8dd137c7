"""Reads cuobjdump's listing, a line at a time, since that of a large library runs to gigabytes. The listing has a
section for each piece of PTX or machine code, and each section holds kernels and the functions that they call."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from warpcheck.inspection.records import Code

_PTX_MULTIPLY = re.compile(r"(?<![\w.$%])(?:wmma\.mma|mma|wgmma\.mma_async|tcgen05\.mma)\.[\w.:]+")
_PTX_FUNCTION = re.compile(r"\s*(?:\.\w+\s+)*\.(entry|func)\s*(?:\.attribute\(.*?\)\)\s*)?(?:\([^)]*\)\s*)?([\w$]+)")
_PTX_CALL = re.compile(r"(?<![\w.$%])call\b")
_PTX_TYPE = re.compile(r"b?f\d+|tf32|[sub]\d+|e\dm\d")
# HFMA2.MMA, which is no tensor instruction, has the letters only in a modifier.
_MACHINE_MULTIPLY = re.compile(r"\*/\s+(?:@\S+\s+)?([A-Z]+MMA\b[\w.]*)")
_MACHINE_TYPE = re.compile(r"BF16|TF32|[SU][48]|E\dM\d")


def class_of(instruction: str) -> str:
    """The opcode and the type that it multiplies. Shapes and layouts come and go with tuning, so they are left out."""
    opcode, *modifiers = instruction.split(".")
    if opcode.isupper():
        return " ".join([opcode, *[word for word in modifiers if _MACHINE_TYPE.fullmatch(word)][:1]])
    types = [word for word in modifiers if _PTX_TYPE.fullmatch(word)]
    kinds = [word.removeprefix("kind::") for word in modifiers if word.startswith("kind::")]
    multiplied = types[1] if len(types) > 2 else kinds[0] if kinds else "f16"  # which wmma leaves unsaid
    sparse = any(word.partition("::")[0] == "sp" for word in modifiers)
    return f"{opcode}{'.sp' if sparse else ''} {multiplied}"


@dataclass
class Function:
    is_kernel: bool = False
    instructions: Counter[str] = field(default_factory=Counter)
    callees: set[str] = field(default_factory=set)
    calls_unnamed: bool = False


@dataclass
class Section:
    code: Code
    arch: str = ""
    functions: dict[str, Function] = field(default_factory=dict)
    _current: Function = field(default_factory=Function)
    _in_call: bool = False

    def read(self, line: str) -> None:
        if line.startswith(("arch = ", "\tcode for ")):
            self.arch = line.split()[-1]
        elif self.code == "PTX":
            self._read_ptx(line)
        else:
            self._read_machine_code(line)

    def _read_ptx(self, line: str) -> None:
        if line.lstrip().startswith("."):
            if (found := _PTX_FUNCTION.match(line)) and ".extern" not in line:
                self._current = self.functions.setdefault(found[2], Function(found[1] == "entry"))
            return
        if "mma" in line:
            self._current.instructions.update(_PTX_MULTIPLY.findall(line))
        if self._in_call or ("call" in line and _PTX_CALL.search(line)):
            self._current.callees.update(re.findall(r"[\w$]+", line))
            self._in_call = ";" not in line

    def _read_machine_code(self, line: str) -> None:
        if line.startswith("\t\tFunction : "):
            self._current = self.functions.setdefault(line.split()[-1], Function())
        elif line.startswith("STT_FUNC"):
            if "STO_ENTRY" in line and (function := self.functions.get(line.split()[-1])):
                function.is_kernel = True
        elif "MMA" in line:
            self._current.instructions.update(_MACHINE_MULTIPLY.findall(line))
        elif "CALL.ABS" in line:
            self._current.calls_unnamed = True


def read_sections(lines: Iterable[str]) -> list[Section]:
    """A bare cubin has no heading."""
    sections = [Section("machine code")]
    for line in lines:
        if line.startswith("Fatbin "):
            sections.append(Section("PTX" if " ptx " in line else "machine code"))
        else:
            sections[-1].read(line)
    return [section for section in sections if section.functions]


def _reach(symbol: str, section: Section, elsewhere: dict[tuple[str, str], Function]) -> Counter[str]:
    """Machine code does not say whom it calls, so such a call is credited with every function that is no kernel."""
    total: Counter[str] = Counter()
    seen, waiting = {symbol}, [section.functions[symbol]]
    while waiting:
        function = waiting.pop()
        total += function.instructions
        callees = set(section.functions if function.calls_unnamed else function.callees) - seen
        seen |= callees
        found = (section.functions.get(name) or elsewhere.get((section.arch, name)) for name in callees)
        waiting += [callee for callee in found if callee and not callee.is_kernel]
    return total


def kernels_in(sections: list[Section]) -> Iterator[tuple[Section, str, Counter[str]]]:
    """Each kernel's symbol, with the tensor instructions that it can reach, in separately compiled PTX too."""
    in_ptx = {
        (section.arch, name): function
        for section in sections
        if section.code == "PTX"
        for name, function in section.functions.items()
    }
    for section in sections:
        for symbol, function in section.functions.items():
            if function.is_kernel:
                yield section, symbol, _reach(symbol, section, in_ptx)
