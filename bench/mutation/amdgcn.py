"""An emitted file of AMDGPU assembly, cut into functions and instructions."""

import re
from collections.abc import Iterable, Iterator

from mutation.amdgcn_operators import Instruction, damages
from mutation.mutant import Mutant, reachable_functions

_FUNCTION = re.compile(r"^([^\n]*; -- Begin function (\S+)\n.*?; -- End function\n)", re.MULTILINE | re.DOTALL)
_VARIABLE = re.compile(r"^([\w.$]+):.*\n((?:\t\.(?:quad|long|short|byte|zero)\b.*\n)+)", re.MULTILINE)
_STATEMENT = re.compile(r"^\t([a-z][^;\n]*?)\s*(?:;.*)?$", re.MULTILINE)
_SCRATCH_ACCESS = re.compile(r"(buffer|scratch)_(load|store)|src_private_base")
_KERNEL_METADATA = re.compile(r"^  - \.a.*\n(?:    .*\n)+", re.MULTILINE)


class AmdgcnFile:
    def __init__(self, text: str) -> None:
        code, marker, self._metadata = text.partition("\t.amdgpu_metadata\n")
        pieces = _FUNCTION.split(code + marker)
        self._between = [re.sub(r"^;.*\n", "", piece, flags=re.MULTILINE) for piece in pieces[::3]]
        self._functions = dict(zip(pieces[2::3], pieces[1::3], strict=True))
        self._mentions = {**dict(_VARIABLE.findall(self._between[-1])), **self._functions}

    def mutants(self, function: str) -> Iterator[Mutant]:
        for statement in _STATEMENT.finditer(self._functions[function]):
            for kind, text in damages(Instruction.parse(statement[1])):
                yield Mutant(function, statement.start(1), statement.end(1), kind, text)

    def reachable(self, kernel: str) -> set[str]:
        return reachable_functions(kernel, self._mentions, re.compile(r"[\w.$]+")) & self._functions.keys()

    def original(self, mutant: Mutant) -> str:
        return self._functions[mutant.function][mutant.start : mutant.end]

    def damaged(self, mutant: Mutant, kernels: list[str]) -> str:
        parts = [self._between[0]]
        for (name, text), after in zip(self._functions.items(), self._between[1:], strict=True):
            if name == mutant.function:
                parts.append(text[: mutant.start] + mutant.replacement + text[mutant.end :])
            elif name in kernels or ".amdhsa_kernel" not in text:
                parts.append(text)
            parts.append(after)
        symbols = [f" {kernel}.kd\n" for kernel in kernels]
        metadata = _KERNEL_METADATA.sub(
            lambda entry: entry[0] * any(map(entry[0].__contains__, symbols)), self._metadata
        )
        return "".join(parts) + metadata

    def facts(self, mutant: Mutant) -> set[str]:
        body, instruction = self._functions[mutant.function], Instruction.parse(self.original(mutant))
        facts = set()
        later = (Instruction.parse(statement[1]) for statement in _STATEMENT.finditer(body, mutant.end))
        if _highest_bit_read(instruction.operands[0], later) < _bits_before_extension(instruction):
            facts.add("extension unused")
        segment = re.search(r"s_load_dword (s\d+), s\[4:5\], ", body[: mutant.start])
        if segment and segment[1] in instruction.operands[1:] and ".amdhsa_kernel" in body:
            facts.add("block size")
        if not any(_SCRATCH_ACCESS.search(self._functions[name]) for name in self.reachable(mutant.function)):
            facts.add("no scratch")
        if re.match(r"\s*s_setpc_b64 s\[30:31\]", body[mutant.end :]):
            facts.add("before return")
        return facts


def _bits_before_extension(instruction: Instruction) -> int:
    if found := re.search(r"(byte|[iu]8)$|(short|[iu]16)$", instruction.opcode):
        return 8 if found[1] else 16
    count = "".join(instruction.operands[1:2])
    return 32 - int(count) if count.isdecimal() else 0


def _holds(operand: str, number: int) -> bool:
    found = re.search(r"\bv\[?(\d+)(?::(\d+))?", operand)
    return bool(found and int(found[1]) <= number <= int(found[2] or found[1]))


def _bits_read(instruction: Instruction, place: int) -> int:
    opcode, operands = instruction.opcode, instruction.operands
    if selection := re.search(rf"src{place - 1}_sel:(BYTE|WORD)_(\d)", instruction.modifiers):
        return (int(selection[2]) + 1) * (8 if selection[1] == "BYTE" else 16)
    if opcode.startswith("v_bfe") and place == 1 and "".join(operands[2:]).isdecimal():
        return int(operands[2]) + int(operands[3])
    if opcode.startswith("v_and_b32") and re.fullmatch(r"0x\w+|\d+", operands[1]):
        return int(operands[1], 0).bit_length()
    if opcode.endswith(("store_byte", "write_b8")) and "[" not in operands[place]:
        return 8
    narrow = re.fullmatch(r"v_(?!pk)\w+_[biu]16(_e32|_e64)?|\w+_store_short|ds_write_b16", opcode)
    return 16 if narrow and "op_sel" not in instruction.modifiers and "[" not in operands[place] else 32


def _highest_bit_read(register: str, later: Iterable[Instruction]) -> int:
    """Of a vector register, until it is next written. At a branch or a call, all of it counts as read."""
    if not re.fullmatch(r"v\d+", register):
        return 31
    number, bits = int(register[1:]), 0
    for instruction in later:
        if re.match(r"s_(c?branch|swappc|setpc)", instruction.opcode) or "exec" in str(instruction):
            return 31
        places = [place for place, operand in enumerate(instruction.operands) if _holds(operand, number)]
        writes = places[:1] == [0] and not re.search(r"store|write|mac|c_i32|PRESERVE", str(instruction))
        bits = max([bits, *(_bits_read(instruction, place) for place in places[writes:])])
        if writes:
            break
    return bits - 1
