"""An emitted PTX file, cut into functions and instructions."""

import re
from collections.abc import Iterator
from functools import cache

from mutation.mutant import Mutant, reachable_functions
from mutation.ptx_facts import FunctionFacts, never_reads_stack
from mutation.ptx_instruction import NAME, Instruction
from mutation.ptx_operators import damages
from mutation.ptx_paths import Step, reachable_steps
from mutation.ptx_values import Value

_HEADER = re.compile(r"^(?:\.\w+\s+)*\.(entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{", re.MULTILINE)
_STATEMENT = re.compile(r"(?<=[;{}:\n])\s*(?:[\w$]+:(?!:)\s*)?((?:@!?[%\w]+\s+)?)([a-z][\w.:]*(?:\s[^;]*)?);")
_LABEL = re.compile(r"(?<![\w$.:])([\w$]+):(?!:)")
_SHARED_VARIABLE = re.compile(r"(?<!\S)\.shared\s+(?:\.\w+\s+|\d+\s+)+([\w$]+)")


def _end_of_body(text: str, start: int) -> int:
    depth = 1
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    raise ValueError("a function has no end")


@cache  # most statements occur in many kernels
def _damages_of(statement: str) -> list[tuple[str, str]]:
    return list(damages(Instruction.parse(statement)))


class PtxFile:
    def __init__(self, text: str) -> None:
        text = re.sub(r"//.*|^\s*\.(loc|pragma)\s.*", "", text, flags=re.MULTILINE)
        self._parts: list[tuple[str | None, str]] = []  # functions by name, and what lies between them
        self._kernels = set()
        self._shared_variables = set(_SHARED_VARIABLE.findall(text))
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
            for kind, text in _damages_of(statement[2]):
                yield Mutant(function, statement.start(1), statement.end(), kind, text and statement[1] + text)

    def reachable(self, kernel: str) -> set[str]:
        return reachable_functions(kernel, self._mentions, NAME) & self._functions.keys()

    def original(self, mutant: Mutant) -> str:
        return " ".join(self._functions[mutant.function][mutant.start : mutant.end].split())

    def damaged(self, mutant: Mutant, kernels: list[str]) -> str:
        return "".join(
            text[: mutant.start] + mutant.replacement + text[mutant.end :] if name == mutant.function else text
            for name, text in self._parts
            if name not in self._kernels or name in kernels
        )

    def _steps(self, function: str) -> Iterator[tuple[int, Step]]:
        """Each with its place in the text."""
        body, done = self._functions[function], 0
        for statement in self._statements(function):
            labels = _LABEL.findall(body, done, statement.start(1))
            yield statement.start(1), Step(labels, statement[1].strip().lstrip("@"), Instruction.parse(statement[2]))
            done = statement.end()

    def facts(self, mutant: Mutant) -> set[str]:
        starts, steps = zip(*self._steps(mutant.function), strict=True)
        reached = reachable_steps(list(steps))
        if starts.index(mutant.start) not in reached:
            return {"never runs"}
        instructions = [steps[place].instruction for place in sorted(reached)]
        is_kernel = mutant.function in self._kernels  # any other function may store to its caller's stack
        if is_kernel and self.original(mutant).startswith("st.local") and never_reads_stack(instructions):
            return {"unread store"}
        if not mutant.replacement:
            return set()
        guards = {steps[place].guard.lstrip("!") for place in reached}
        old, new = (
            Instruction.parse(re.sub(r"^@\S+\s+|;$", "", text)) for text in (self.original(mutant), mutant.replacement)
        )
        always = FunctionFacts(instructions, guards, self._shared_variables).of(mutant.kind, old, new)
        of_bits = FunctionFacts(instructions, guards, self._shared_variables, Value.between(0, 1))
        return always | {f"{fact}, for inputs of 0 or 1" for fact in of_bits.of(mutant.kind, old, new)}
