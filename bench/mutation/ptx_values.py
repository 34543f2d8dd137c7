"""What each integer register of a PTX function can hold: an unsigned range, and the bits that may be set. The order
of instructions is ignored, so a register may hold whatever any of its definitions gives. An instruction with no entry
in the table may give anything."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from mutation.ptx_instruction import Instruction, literal, mask

_PASSES = 3  # each is sound, and a later one only sees further past a branch backwards
_LARGEST_SHARED_ADDRESS = mask(24)  # as the hardware has it: 256 KiB, in a window of 16 MiB
_SPECIAL_RANGES = {
    r"%tid\.[xyz]": (0, 1023),
    r"%ntid\.[xyz]": (1, 1024),
    r"%laneid": (0, 31),
    r"%cluster_ctarank|%cluster_ctaid\.[xyz]": (0, 15),
    r"%cluster_nctarank|%cluster_nctaid\.[xyz]": (1, 16),
    r"%n?(ctaid|clusterid)\.[xyz]": (0, mask(31)),
}


@dataclass(frozen=True)
class Value:
    low: int
    high: int
    possible: int  # the bits that may be set

    @classmethod
    def between(cls, low: int, high: int, possible: int = -1) -> "Value":
        possible &= low if low == high else mask(high.bit_length())
        return cls(low, min(high, possible), possible)

    @classmethod
    def of_bits(cls, possible: int) -> "Value":
        return cls(0, possible, possible)

    @property
    def certain(self) -> int:
        """The bits that are always set."""
        return self.low & ~mask((self.low ^ self.high).bit_length())

    @property
    def trailing_zeros(self) -> int:
        return (self.possible & -self.possible).bit_length() - 1 if self.possible else 64

    def either(self, other: "Value") -> "Value":
        return Value(min(self.low, other.low), max(self.high, other.high), self.possible | other.possible)

    def wrapped(self, width: int) -> "Value":
        if self.low >> width != self.high >> width:
            return Value.of_bits(self.possible & mask(width))
        return Value.between(self.low & mask(width), self.high & mask(width), self.possible)


ANYTHING = Value.of_bits(mask(64))


def _sum(a: Value, b: Value) -> Value:
    possible = -1 << min(a.trailing_zeros, b.trailing_zeros) if a.possible & b.possible else a.possible | b.possible
    return Value.between(a.low + b.low, a.high + b.high, possible)


def _product(a: Value, b: Value) -> Value:
    return Value.between(a.low * b.low, a.high * b.high, -1 << a.trailing_zeros + b.trailing_zeros)


def _shifted_left(a: Value, count: Value) -> Value:
    if count.low != count.high or count.high > 64:
        return ANYTHING
    return Value(a.low << count.low, a.high << count.low, a.possible << count.low)


def _shifted_right(a: Value, count: Value) -> Value:
    return Value.between(
        a.low >> count.high, a.high >> count.low, a.possible >> count.low if count.low == count.high else -1
    )


def _inserted(field: Value, base: Value, position: Value, length: Value) -> Value:
    place = Value.of_bits(field.possible & mask(min(length.high, 64)))
    return Value.of_bits(base.possible | _shifted_left(place, position).possible)


# These hold whatever the signs of the operands.
_WRAPPING: dict[str, Callable[..., Value]] = {
    "mov": lambda a: a,
    "selp": lambda a, b, _: a.either(b),
    "and": lambda a, b: Value.between(0, min(a.high, b.high), a.possible & b.possible),
    "or": lambda a, b: Value.between(max(a.low, b.low), a.possible | b.possible, a.possible | b.possible),
    "xor": lambda a, b: Value.of_bits(a.possible | b.possible),
    "add": _sum,
    "sub": lambda a, b: Value.between(a.low - b.high, a.high - b.low) if a.low >= b.high else ANYTHING,
    "mul.lo": _product,
    "mad.lo": lambda a, b, c: _sum(_product(a, b), c),
    "shl": _shifted_left,
    "bfi": _inserted,
    "popc": lambda _: Value.between(0, 64),
    "clz": lambda _: Value.between(0, 64),
}
# These hold for unsigned operands, and for signed ones that are not negative.
_UNSIGNED: dict[str, Callable[..., Value]] = {
    "cvt": lambda a: a,
    "mul.wide": _product,
    "mad.wide": lambda a, b, c: _sum(_product(a, b), c),
    "shr": _shifted_right,
    "div": lambda a, b: Value.between(0, a.high // b.low) if b.low else ANYTHING,
    "rem": lambda a, b: Value.between(0, min(a.high, b.high - 1)) if b.low else ANYTHING,
    "min": lambda a, b: Value.between(min(a.low, b.low), min(a.high, b.high)),
    "max": lambda a, b: Value.between(max(a.low, b.low), max(a.high, b.high)),
}


class Values:
    def __init__(self, instructions: list[Instruction], shared_variables: set[str], loaded: Value = ANYTHING) -> None:
        """`loaded` is what global memory can hold."""
        self._loaded = loaded
        self.definitions = defaultdict(list)
        for instruction in instructions:
            for register in instruction.written:
                self.definitions[register].append(instruction)
        self._values = dict.fromkeys(shared_variables, Value.between(0, _LARGEST_SHARED_ADDRESS))
        for _ in range(_PASSES):
            for register, definitions in self.definitions.items():
                self._values[register] = reduce(Value.either, map(self.result, definitions))

    def _of(self, operand: str) -> Value:
        if (number := literal(operand)) is not None:
            return Value.between(number & mask(64), number & mask(64))
        ranges = (limits for name, limits in _SPECIAL_RANGES.items() if re.fullmatch(name, operand))
        return self._values.get(operand) or Value.between(*next(ranges, (0, mask(64))))

    def sources(self, instruction: Instruction) -> list[Value]:
        operands = enumerate(instruction.operands[1:])
        return [self._of(operand).wrapped(instruction.source_width(place)) for place, operand in operands]

    def never_negative(self, instruction: Instruction) -> bool:
        """Whether no source has its top bit set."""
        sources = enumerate(self.sources(instruction))
        return not any(value.high >> instruction.source_width(place) - 1 for place, value in sources)

    def result(self, instruction: Instruction) -> Value:
        operation, width = instruction.integer_operation, instruction.result_width
        if not operation:
            return ANYTHING
        if operation in _WRAPPING:
            value = _WRAPPING[operation](*self.sources(instruction))
        elif operation in _UNSIGNED and (not instruction.is_signed or self.never_negative(instruction)):
            value = _UNSIGNED[operation](*self.sources(instruction))
        elif operation == "ld.global":
            value = self._loaded
        elif operation == "bfe" and not instruction.is_signed:
            value = Value.of_bits(mask(min(self.sources(instruction)[2].high, 64)))
        else:
            value = ANYTHING
        value = value.wrapped(width)
        return ANYTHING if instruction.extends_result and value.high >> width - 1 else value
