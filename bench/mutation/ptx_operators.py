"""The ways to damage one PTX instruction."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from mutation.ptx_instruction import Instruction, literal


def both_ways(text: str) -> dict[str, str]:
    pairs = [pair.split("/") for pair in text.split()]
    return {old: new for first, second in pairs for old, new in ((first, second), (second, first))}


OTHER_OPCODE = both_ways(
    "add/sub addc/subc min/max and/or shl/shr div/rem abs/neg popc/clz sin/cos ex2/lg2 sqrt/rsqrt "
    "vadd/vsub vadd2/vsub2 vadd4/vsub4 vmin/vmax vmin2/vmax2 vmin4/vmax4 vshl/vshr"
) | {"mul": "add", "xor": "and", "not": "mov", "brev": "mov", "rcp": "sqrt", "tanh": "sin"}
OTHER_OPERATION = both_ways(
    "eq/ne lt/ge le/gt equ/neu ltu/geu leu/gtu num/nan hi/lo row/col all/any up/down bfly/idx l/r clamp/wrap "
    "min/max inc/dec and/or"
) | {"xor": "and", "add": "max"}
DROPPED_MODIFIERS = {"trans", "sat", "satfinite", "relu"}
OTHER_ROUNDING = both_ways("rn/rz rm/rp rni/rzi rmi/rpi") | {"rna": "rz"}
OTHER_FLOAT = both_ways("f16/bf16 f16x2/bf16x2 e4m3/e5m2 e4m3x2/e5m2x2 e2m3/e3m2 e2m3x2/e3m2x2")

MATRIX_PRODUCT = re.compile(r"mma\.|wmma\.mma|wgmma\.mma")
SIGN_MATTERS = re.compile(
    r"(div|rem|shr|bfe|bfind|sad|szext|dp[24]a|v(add|sub|abs|avrg|min|max|set|mad|shr)\w*)\."
    r"|(.*\.)?(min|max)\.|(mul|mad)\w*\.(hi|wide)|setp?\.[lg][te]\."
)
# The two operands that may change places with no effect, counted from the first source.
COMMUTES = re.compile(
    r"(add|addc|mul|mul24|mad|madc|mad24|fma|min|max|and|or|xor|sad|dp4a|v(add|min|max|absdiff|avrg|mad)\d?)\."
    r"|setp?\.(eq|ne|equ|neu|num|nan)\."
)
BARRIER = re.compile(r"bar\.|barrier\.|cp\.async\.(bulk\.)?wait|wgmma\.wait_group")
STORE = re.compile(r"(st|red|stmatrix|wmma\.store)\.")
NOT_ARITHMETIC = re.compile(r"call|bra|brx|ld\.|st\.")

FLOAT = re.compile(r"0[fd]([0-9a-fA-F]{8}|[0-9a-fA-F]{16})")
OFFSET = re.compile(r"(\[%\w+\s*\+\s*)(-?\d+)(\])")
WIDEST_ACCESS = 16  # a smaller step would be caught as misaligned, whatever the suite's inputs


def _substituted(instruction: Instruction, table: dict[str, str]) -> Iterator[Instruction]:
    for index, word in enumerate(instruction.words):
        if index and word in table:
            yield instruction.with_word(index, table[word])


def _opcodes(instruction: Instruction) -> Iterator[Instruction]:
    if other := OTHER_OPCODE.get(instruction.words[0]):
        kept = (word for word in instruction.words[1:] if word != "lo")
        yield replace(instruction, words=(other, *kept))
    yield from _substituted(instruction, OTHER_OPERATION)
    yield from (instruction.with_word(i) for i, word in enumerate(instruction.words) if word in DROPPED_MODIFIERS)


def _flips_of_sign(instruction: Instruction) -> Iterator[int]:
    """The places of the types whose signedness the manual gives a meaning."""
    integers = [i for i, word in enumerate(instruction.words) if re.fullmatch(r"[su]\d+(x2)?", word)]
    if instruction.words[0] == "cvt":
        widths = [int(instruction.words[i][1:]) for i in integers]
        if len(integers) == 1 or "sat" in instruction.words:
            yield from integers
        elif integers and widths[0] > widths[1]:
            yield integers[1]
    elif MATRIX_PRODUCT.match(instruction.mnemonic):  # ptxas takes a .u32 accumulator, but the manual has none
        yield from (i for i in integers if instruction.words[i] != "s32")
    elif SIGN_MATTERS.match(instruction.mnemonic):
        yield from integers[1:] if instruction.words[0].startswith("v") else integers


def _types(instruction: Instruction) -> Iterator[Instruction]:
    for index in _flips_of_sign(instruction):
        word = instruction.words[index]
        yield instruction.with_word(index, ("s" if word[0] == "u" else "u") + word[1:])
    yield from _substituted(instruction, OTHER_FLOAT)
    accessed = re.fullmatch(r"([bsu])(16|32|64)", instruction.words[-1])
    if accessed and instruction.words[0] in ("ld", "st"):
        yield instruction.with_word(len(instruction.words) - 1, f"{accessed[1]}{int(accessed[2]) // 2}")


def _swaps(instruction: Instruction) -> Iterator[Instruction]:
    if NOT_ARITHMETIC.match(instruction.mnemonic):
        return
    operands, commutes = instruction.operands, COMMUTES.match(instruction.mnemonic)
    for first, second in combinations(range(1, min(len(operands), 4)), 2):
        any_order = instruction.words[0] in ("min", "max") or (first, second) == (1, 2)
        if operands[first] != operands[second] and not (commutes and any_order):
            yield instruction.with_operand(first, operands[second]).with_operand(second, operands[first])


def _constants(instruction: Instruction) -> Iterator[Instruction]:
    for index, operand in enumerate(instruction.operands):
        if (number := literal(operand)) is not None:
            yield instruction.with_operand(index, str(number ^ 1))
        elif found := FLOAT.fullmatch(operand):
            digits = len(found[1])
            top_of_exponent = 1 << (4 * digits - 2)
            yield instruction.with_operand(index, f"{operand[:2]}{int(found[1], 16) ^ top_of_exponent:0{digits}X}")
        elif found := OFFSET.fullmatch(operand):
            yield instruction.with_operand(index, f"{found[1]}{int(found[2]) + WIDEST_ACCESS}{found[3]}")


def damages(instruction: Instruction) -> Iterator[tuple[str, str]]:
    """Each kind of damage, and the text that replaces the instruction; that is empty where it is dropped."""
    for kind, changed in (
        ("opcode", _opcodes(instruction)),
        ("type", _types(instruction)),
        ("rounding", _substituted(instruction, OTHER_ROUNDING)),
        ("operand order", _swaps(instruction)),
        ("constant", _constants(instruction)),
    ):
        yield from ((kind, f"{other};") for other in changed)
    if BARRIER.match(instruction.mnemonic) and "red" not in instruction.words:
        yield "dropped barrier", ""
    if STORE.match(instruction.mnemonic):
        yield "dropped store", ""
