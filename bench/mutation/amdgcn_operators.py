"""The ways to damage one AMDGPU instruction. They are those for PTX, and a dropped s_waitcnt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from mutation.ptx_operators import WIDEST_ACCESS, both_ways

OTHER_WORD = both_ways(
    "add/sub addc/subb min/max min3/max3 and/or lshl/lshr lshlrev/lshrrev ffbh/ffbl floor/ceil rcp/sqrt andn2/orn2 "
    "eq/ne lt/ge le/gt nlt/nge nle/ngt o/u scc0/scc1 vccz/vccnz execz/execnz permute/bpermute"
) | {"mul": "add", "xor": "and", "not": "mov", "bfrev": "mov", "neq": "eq", "lg": "eq", "nlg": "lg", "subrev": "sub"}
OTHER_ROUNDING = {"trunc": "rndne", "rndne": "trunc"}
OTHER_ACCESS = both_ways("ubyte/sbyte ushort/sshort u8/i8 u16/i16") | {"dword": "short", "short": "byte"}
OTHER_SELECTION = both_ways("BYTE_0/BYTE_1 BYTE_2/BYTE_3 WORD_0/WORD_1")

MEMORY = re.compile(r"(global|flat|buffer|scratch|ds)_|s_load")
STORE = re.compile(r"(global|flat|buffer|scratch)_store|ds_write")
SIGN_MATTERS = re.compile(r"[sv]_(cmpk?_[lg][te]|min|max|med3|bfe|mul_hi|cvt|dot|mad_[iu]64)|ds_m(in|ax)")
OTHER_SHIFT = both_ways("lshr_b/ashr_i lshrrev_b/ashrrev_i")
# The first two sources may change places with no effect, or for some, any two.
COMMUTES = re.compile(
    r"[sv]_(pk_)?(addc?|mul|mad|mac|fmac?|and|or|xor|xnor|nand|nor|min|max|sad|dot\w+|xad|cmp_(eq|ne|neq|lg|nlg|o|u))_"
)
ANY_ORDER = re.compile(r"v_(add3|or3|min3|max3|med3)_")
WRITES_MASK = re.compile(r"v_\w+_co_|v_mad_[iu]64|v_div_scale")
NOT_DATA = re.compile(r"s_(nop|waitcnt|setprio|sleep|trap)")  # they compute nothing

INTEGER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
FLOAT = re.compile(r"-?\d+\.\d+")
FIELD = re.compile(r"(offset[01]?|abid|blgp|row_sh[lr]|row_ror):(-?\d+)")


@dataclass(frozen=True)
class Instruction:
    opcode: str
    operands: tuple[str, ...]
    modifiers: str

    @classmethod
    def parse(cls, text: str) -> "Instruction":
        opcode, _, rest = text.partition(" ")
        *operands, last = rest.split(", ")
        last, _, modifiers = last.partition(" ")
        return cls(opcode, (*operands, last), modifiers)

    def __str__(self) -> str:
        return f"{self.opcode} {', '.join(self.operands)} {self.modifiers}".strip()

    def with_operands(self, changes: dict[int, str]) -> "Instruction":
        return replace(self, operands=tuple(changes.get(i, operand) for i, operand in enumerate(self.operands)))


def _substituted(instruction: Instruction, table: dict[str, str]) -> Iterator[Instruction]:
    for old, new in table.items():
        opcode = (
            re.sub(rf"_{old}(?![a-z])", f"_{new}", instruction.opcode, count=1) if old in instruction.opcode else ""
        )
        if opcode and opcode != instruction.opcode:
            yield replace(instruction, opcode=opcode)


def _opcodes(instruction: Instruction) -> Iterator[Instruction]:
    words = instruction.opcode.split("_")
    for index, word in enumerate(words):
        if word in OTHER_WORD:
            yield replace(instruction, opcode="_".join([*words[:index], OTHER_WORD[word], *words[index + 1 :]]))
    if "clamp" in instruction.modifiers:
        yield replace(instruction, modifiers=instruction.modifiers.replace("clamp", ""))
    for index, operand in enumerate(instruction.operands):
        if found := re.fullmatch(r"-([|sv].*)|\|(.*)\|", operand):
            yield instruction.with_operands({index: found[1] or found[2]})


def _types(instruction: Instruction) -> Iterator[Instruction]:
    opcode = instruction.opcode
    yield from _substituted(instruction, OTHER_ACCESS if MEMORY.match(opcode) else OTHER_SHIFT)
    if SIGN_MATTERS.match(opcode):
        yield replace(instruction, opcode=re.sub(r"(?<=_)[iu](?=\d)", lambda sign: "iu"[sign[0] == "i"], opcode))
    if opcode.startswith("v_mfma"):
        yield replace(
            instruction, opcode=re.sub(r"bf16_1k|f16", lambda t: "f16" if t[0] != "f16" else "bf16_1k", opcode)
        )
    for found in re.finditer(r"(BYTE|WORD)_\d", instruction.modifiers):
        before, after = instruction.modifiers[: found.start()], instruction.modifiers[found.end() :]
        yield replace(instruction, modifiers=before + OTHER_SELECTION[found[0]] + after)


def _swaps(instruction: Instruction) -> Iterator[Instruction]:
    opcode, operands = instruction.opcode, instruction.operands
    if MEMORY.match(opcode) or ANY_ORDER.match(opcode):
        return
    first = 0 if opcode.startswith(("s_cmp", "s_bitcmp")) else 2 if WRITES_MASK.match(opcode) else 1
    for one, other in combinations(range(first, len(operands)), 2):
        if not (COMMUTES.match(opcode) and other == first + 1):
            yield instruction.with_operands({one: operands[other], other: operands[one]})


def _other_field(name: str, value: int) -> str:
    return f"{name}:{value + WIDEST_ACCESS if name == 'offset' else value ^ 1}"


def _constants(instruction: Instruction) -> Iterator[Instruction]:
    for index, operand in enumerate(instruction.operands):
        if INTEGER.fullmatch(operand):
            value = int(operand, 0)  # a scalar load ignores the lowest bits of its offset
            yield instruction.with_operands({index: str(value + 4 if MEMORY.match(instruction.opcode) else value ^ 1)})
        elif FLOAT.fullmatch(operand):
            yield instruction.with_operands({index: str(-float(operand))})
    for found in FIELD.finditer(instruction.modifiers):
        yield replace(
            instruction, modifiers=instruction.modifiers.replace(found[0], _other_field(found[1], int(found[2])))
        )


def damages(instruction: Instruction) -> Iterator[tuple[str, str]]:
    """Each kind of damage, and the text that replaces the instruction; that is empty where it is dropped."""
    if instruction.opcode == "s_waitcnt":
        yield "dropped wait", ""
    if instruction.opcode == "s_barrier":
        yield "dropped barrier", ""
    if STORE.match(instruction.opcode):
        yield "dropped store", ""
    if NOT_DATA.match(instruction.opcode):
        return
    changes = {
        "opcode": _opcodes(instruction),
        "type": _types(instruction),
        "rounding": _substituted(instruction, OTHER_ROUNDING),
        "operand order": _swaps(instruction),
        "constant": _constants(instruction),
    }
    yield from ((kind, str(other)) for kind, others in changes.items() for other in others if other != instruction)
