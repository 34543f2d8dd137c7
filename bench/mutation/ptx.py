"""An emitted PTX file, cut into functions and instructions."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mutation.mutant import Mutant, reachable_functions
from mutation.ptx_operators import Instruction, damages

_HEADER = re.compile(r"^(?:\.\w+\s+)*\.(entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{", re.MULTILINE)
_STATEMENT = re.compile(r"(?<=[;{}:\n])\s*(?:[\w$]+:(?!:)\s*)?((?:@!?[%\w]+\s+)?)([a-z][\w.:]*(?:\s[^;]*)?);")
_NAME = re.compile(r"[%\w$]+(?:\.[xyz])?")
_GEOMETRY = re.compile(r"%(n?tid|n?ctaid|laneid|n?clusterid|cluster_n?cta(id|rank))(\.[xyz])?")
_PLAIN_ARITHMETIC = {"mov", "add", "mul", "mad", "shl", "shr", "and", "or", "xor", "div", "rem", "bfe", "bfi", "cvt"}


def _end_of_body(text: str, start: int) -> int:
    depth = 1
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    raise ValueError("a function has no end")


class PtxFile:
    def __init__(self, text: str) -> None:
        text = re.sub(r"//.*|^\s*\.(loc|pragma)\s.*", "", text, flags=re.MULTILINE)
        self._parts: list[tuple[str | None, str]] = []  # functions by name, and what lies between them
        self._kernels = set()
        done = 0
        for header in _HEADER.finditer(text):
            end = _end_of_body(text, header.end())
            self._parts += [(None, text[done : header.start()]), (header[2], text[header.start() : end])]
            self._kernels |= {header[2]} if header[1] == "entry" else set()
            done = end
        self._parts.append((None, text[done:]))
        self._functions = {name: body for name, body in self._parts if name}
        # Tables of function pointers, such as virtual tables.
        tables = re.findall(r"([\w$]+)(?:\[\d*\])?\s*=\s*([^;]*);", "".join(t for n, t in self._parts if not n))
        self._mentions = {**dict(tables), **self._functions}

    def _statements(self, function: str) -> Iterator[re.Match[str]]:
        body = self._functions[function]
        return _STATEMENT.finditer(body, body.index("{") + 1)

    def mutants(self, function: str) -> Iterator[Mutant]:
        for statement in self._statements(function):
            for kind, text in damages(Instruction.parse(statement[2])):
                yield Mutant(function, statement.start(1), statement.end(), kind, text and statement[1] + text)

    def reachable(self, kernel: str) -> set[str]:
        return reachable_functions(kernel, self._mentions, _NAME) & self._functions.keys()

    def original(self, mutant: Mutant) -> str:
        return " ".join(self._functions[mutant.function][mutant.start : mutant.end].split())

    def damaged(self, mutant: Mutant, kernels: list[str]) -> str:
        return "".join(
            text[: mutant.start] + mutant.replacement + text[mutant.end :] if name == mutant.function else text
            for name, text in self._parts
            if name not in self._kernels or name in kernels
        )

    def _indices(self, function: str) -> set[str]:
        """The registers that are only ever made from the thread's place and small constants, with no subtraction."""
        definitions = defaultdict(list)
        for statement in self._statements(function):
            instruction = Instruction.parse(statement[2])
            for register in _NAME.findall("".join(instruction.operands[:1]).partition("[")[0]):
                definitions[register].append(instruction)
        indices = set(definitions)
        while outsiders := {r for r in indices if not all(_keeps_index(made, indices) for made in definitions[r])}:
            indices -= outsiders
        return indices

    def facts(self, mutant: Mutant) -> set[str]:
        instruction = Instruction.parse(re.sub(r"^@\S+ |;$", "", self.original(mutant)))
        indices = self._indices(mutant.function)
        sources = instruction.operands[1:]
        return {"indices"} if sources and all(_is_index(source, indices) for source in sources) else set()


def _is_index(operand: str, indices: set[str]) -> bool:
    return operand in indices or bool(_GEOMETRY.fullmatch(operand)) or (operand.isdecimal() and int(operand) < 1 << 16)


def _keeps_index(instruction: Instruction, indices: set[str]) -> bool:
    opcode, sources = instruction.words[0], instruction.operands[1:]
    if opcode == "and" and any(re.fullmatch(r"-?\d+", source) for source in sources):  # a mask only clears bits
        return any(_is_index(source, indices) for source in sources)
    return opcode in _PLAIN_ARITHMETIC and all(_is_index(source, indices) for source in sources)
