"""Which bits of its sources a video instruction reads. Its operands select bytes or halves, as in `%r1.b2`, and a SIMD
one may leave some parts of its result to its third source."""

import re

from mutation.ptx_instruction import Instruction, mask

VIDEO = re.compile(r"v(add|sub|avrg|absdiff|min|max|set|shl|shr|mad)[24]?")


def _parts(operand: str) -> list[int]:
    """Those that it selects, the lowest first."""
    return [int(digit) for digit in reversed(operand.partition(".")[2][1:])]


def _scalar_bits(operand: str) -> int:
    width = 8 if ".b" in operand else 16
    return mask(width) << width * parts[0] if (parts := _parts(operand)) else mask(32)


def _simd_bits(instruction: Instruction, count: int) -> list[int]:
    result, first, second, _ = instruction.operands
    width, computed = 32 // count, _parts(result) or range(count)
    selections = _parts(first) or range(count), _parts(second) or range(count, 2 * count)
    both = sum(mask(width) << width * part for part in {chosen[lane] for chosen in selections for lane in computed})
    replaced = 0 if "add" in instruction.words else sum(mask(width) << width * lane for lane in computed)
    return [both & mask(32), both >> 32, mask(32) & ~replaced]


def video_bits(instruction: Instruction) -> list[int]:
    count = instruction.words[0][-1]
    return _simd_bits(instruction, int(count)) if count.isdigit() else list(map(_scalar_bits, instruction.operands[1:]))
