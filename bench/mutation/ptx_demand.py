"""Which bits of each register of a PTX function can have any effect. Stores, branches and every instruction with no
entry in the table demand all that they read; the rest pass on what is demanded of their result. A mask may be
negative, and then has all its high bits set."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from mutation.ptx_instruction import NAME, Instruction, literal, mask
from mutation.ptx_video import VIDEO, video_bits

ALL = -1
Constants = Sequence[int | None]  # of each source, where it is a literal

# What these read matters only through their result, or their carry.
_PURE = re.compile(
    r"(mov|selp|setp?|and|or|xor|not|addc?|subc?|neg|abs|mul|madc?|fma|div|rem|min|max|sh[lrf]|bf[ei]|prmt|cvta?"
    r"|popc|clz|brev|mapa|createpolicy|ld\.param)\."
)
_ONLY_WRITES_FIRST = re.compile(r"(ld|atom|shfl|vote|mma|ldmatrix|wmma\.(load|mma))\.")
_READS_CARRY = ("addc", "subc", "madc")


def _carried(wanted: int) -> int:
    """Carries move only upwards."""
    return mask(wanted.bit_length())


def _with_sign(instruction: Instruction, wanted: int) -> int:
    width = instruction.source_width(0)
    return wanted | (1 << width - 1 if instruction.is_signed and wanted >> width else 0)


def _and(_: Instruction, wanted: int, constants: Constants) -> list[int]:
    return [wanted if other is None else wanted & other for other in reversed(constants)]


def _or(_: Instruction, wanted: int, constants: Constants) -> list[int]:
    return [wanted & ~(other or 0) for other in reversed(constants)]


def _shift_left(_: Instruction, wanted: int, constants: Constants) -> list[int]:
    return [_carried(wanted) if constants[1] is None else wanted >> (constants[1] & mask(32)), ALL]


def _shift_right(instruction: Instruction, wanted: int, constants: Constants) -> list[int]:
    count = constants[1]
    return [ALL if count is None else _with_sign(instruction, wanted << min(count & mask(32), 64)), ALL]


def _extract(instruction: Instruction, wanted: int, constants: Constants) -> list[int]:
    _, position, length = constants
    if position is None or length is None:
        return [ALL, 0xFF, 0xFF]
    field = mask(length & 0xFF) & (ALL if instruction.is_signed else wanted)
    return [_with_sign(instruction, field << (position & 0xFF)), 0xFF, 0xFF]


def _insert(_: Instruction, wanted: int, constants: Constants) -> list[int]:
    position, length = constants[2:]
    if position is None or length is None:
        return [ALL, wanted, 0xFF, 0xFF]
    position, field = position & 0xFF, mask(length & 0xFF)
    return [wanted >> position & field, wanted & ~(field << position), 0xFF, 0xFF]


def permuted_bits(_: Instruction, wanted: int, constants: Constants) -> list[int]:
    selectors, both = constants[2], 0
    if selectors is None:
        return [ALL, ALL, 0xFFFF]
    for byte in range(4):
        selector, bits = selectors >> 4 * byte, wanted >> 8 * byte & 0xFF
        both |= (0x80 if selector & 8 and bits else bits) << 8 * (selector & 7)
    return [both, both >> 32, 0xFFFF]


_OF_SOURCES: dict[str, Callable[[Instruction, int, Constants], list[int]]] = {
    **dict.fromkeys(("mov", "not", "xor"), lambda _, wanted, constants: [wanted] * len(constants)),
    **dict.fromkeys(
        ("add", "sub", "neg", "mul.lo", "mad.lo", "mul.wide", "mad.wide"),
        lambda _, wanted, constants: [_carried(wanted)] * len(constants),
    ),
    **{f"prmt.{mode}": lambda *_: [ALL, ALL, 3] for mode in ("f4e", "b4e")},
    **{f"prmt.{mode}": lambda *_: [ALL, 0, 3] for mode in ("rc8", "ecl", "ecr", "rc16")},
    "dp2a.lo": lambda *_: [ALL, 0xFFFF, ALL],
    "dp2a.hi": lambda *_: [ALL, ~0xFFFF, ALL],
    "bmsk.wrap": lambda *_: [31, 31],
    "szext.wrap": lambda *_: [ALL, 31],
    **dict.fromkeys(("shf.l.wrap", "shf.r.wrap"), lambda *_: [ALL, ALL, 31]),
    "selp": lambda _, wanted, __: [wanted, wanted, ALL],
    "cvt": lambda instruction, wanted, _: [_with_sign(instruction, wanted)],
    "and": _and,
    "or": _or,
    "shl": _shift_left,
    "shr": _shift_right,
    "bfe": _extract,
    "bfi": _insert,
    "prmt": permuted_bits,
}


class Demand:
    def __init__(self, instructions: list[Instruction], guards: set[str], count_bits: int = ALL) -> None:
        """`count_bits` are those of a shift's count that may be set."""
        self._count_bits = count_bits
        chain = [each for each in instructions if "cc" in each.words or each.words[0] in _READS_CARRY]
        self._carrying = {first for first, second in pairwise(chain) if second.words[0] in _READS_CARRY}
        self._bits = defaultdict(int, dict.fromkeys(guards, ALL))
        before = None
        while before != self._bits:
            before = dict(self._bits)
            for instruction in reversed(instructions):
                for operand, bits in self._demands(instruction):
                    for register in NAME.findall(operand):
                        self._bits[register] |= bits

    def of_result(self, instruction: Instruction) -> int:
        """Where there are several results, they count as the parts of one."""
        parts = [self._bits[register] for register in instruction.written]
        if len(parts) == 1:
            return parts[0]
        if instruction.words[0] != "mov" or instruction.operands[0].count(",") + 1 != len(parts):
            return ALL if any(parts) else 0
        width = instruction.result_width // len(parts)
        return sum((part & mask(width)) << width * place for place, part in enumerate(parts))

    def is_unused(self, instruction: Instruction) -> bool:
        return self.has_only_result(instruction) and not self.of_result(instruction)

    def has_only_result(self, instruction: Instruction) -> bool:
        return bool(_PURE.match(instruction.mnemonic)) and instruction not in self._carrying

    def _demands(self, instruction: Instruction) -> Iterator[tuple[str, int]]:
        if self.is_unused(instruction):
            return
        if not _PURE.match(instruction.mnemonic) and not _ONLY_WRITES_FIRST.match(instruction.mnemonic):
            yield "".join(instruction.operands[:1]), ALL
        sources, wanted = instruction.operands[1:], self.of_result(instruction)
        if instruction.words[0] == "mov" and sources[0].startswith("{"):
            parts = sources[0].split(",")
            width = instruction.result_width // len(parts)
            yield from ((part, wanted >> width * place & mask(width)) for place, part in enumerate(parts))
        elif instruction.words[0] == "mov":
            yield sources[0], wanted
        elif of_sources := _OF_SOURCES.get(instruction.integer_operation):
            width = instruction.result_width
            wanted = wanted & mask(width) | (1 << width - 1 if instruction.extends_result and wanted >> width else 0)
            for place, bits in enumerate(of_sources(instruction, wanted, [literal(source) for source in sources])):
                is_count = place == 1 and instruction.words[0] in ("shl", "shr")
                yield (
                    sources[place],
                    bits & mask(instruction.source_width(place)) & (self._count_bits if is_count else ALL),
                )
        elif VIDEO.fullmatch(instruction.words[0]):
            yield from zip(sources, video_bits(instruction), strict=True)
        elif re.fullmatch(r"cvt\..*x2\.f32", instruction.mnemonic):  # the first source gives the upper half
            half = 16 if "16" in instruction.words[-2] else 8
            yield from zip(sources, (ALL if bits & mask(half) else 0 for bits in (wanted >> half, wanted)), strict=True)
        elif instruction.words[0] in ("st", "cvt") and re.fullmatch(r"[bsu]\d+", instruction.words[-1]):
            yield sources[0], mask(instruction.source_width(0))
            yield " ".join(sources[1:]), ALL
        else:
            yield " ".join(sources), ALL
