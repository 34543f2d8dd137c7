"""One PTX instruction: its words, its operands, and the widths at which it reads and writes them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

NAME = re.compile(r"[%\w$]+(?:\.[xyz])?")
INTEGER = re.compile(r"-?(0x[0-9a-fA-F]+|\d+)U?")
_TYPE = re.compile(r"(?:[bsuf]|bf|tf)(\d+)(x2)?")
_INTEGER_TYPE = re.compile(r"[bsu]\d+")
_WRITES_NOTHING = re.compile(r"(bra|brx|call|nanosleep|bar|barrier)\b(?!.*\.red)")
# The sources, counted from 0, that have 32 bits whatever the instruction's type.
_COUNTS = {"shl": (1,), "shr": (1,), "bfe": (1, 2), "bfi": (2, 3)}


def mask(width: int) -> int:
    return (1 << width) - 1


def literal(operand: str) -> int | None:
    return int(operand.rstrip("U"), 0) if INTEGER.fullmatch(operand) else None


@dataclass(frozen=True)
class Instruction:
    words: tuple[str, ...]  # the opcode, then its modifiers
    operands: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Instruction":
        mnemonic, *rest = text.split(None, 1)
        operands = re.findall(r"(?:\{[^}]*\}|\[[^]]*\]|\([^)]*\)|[^,])+", "".join(rest))
        return cls(tuple(mnemonic.split(".")), tuple(" ".join(operand.split()) for operand in operands))

    @property
    def mnemonic(self) -> str:
        return ".".join(self.words)

    def __str__(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}".strip()

    def with_word(self, index: int, *words: str) -> "Instruction":
        return replace(self, words=(*self.words[:index], *words, *self.words[index + 1 :]))

    def with_operand(self, index: int, operand: str) -> "Instruction":
        return replace(self, operands=(*self.operands[:index], operand, *self.operands[index + 1 :]))

    @cached_property
    def written(self) -> list[str]:
        first = "".join(self.operands[:1]).partition("[")[0]
        return [] if _WRITES_NOTHING.match(self.mnemonic) else NAME.findall(first)

    @cached_property
    def types(self) -> list[str]:
        return [word for word in self.words if _TYPE.fullmatch(word)]

    @cached_property
    def integer_operation(self) -> str:
        """The words but for the types, such as "mul.wide"; empty unless it makes one integer from integers."""
        if len(self.written) != 1 or "{" in str(self) or not self.types:
            return ""
        is_integer = all(map(_INTEGER_TYPE.fullmatch, self.types))
        return ".".join(word for word in self.words if word not in self.types) if is_integer else ""

    @property
    def is_signed(self) -> bool:
        return self.types[-1][0] == "s"

    @property
    def extends_result(self) -> bool:
        """Whether it fills a register that is wider than its result with the sign."""
        return self.words[0] in ("ld", "cvt") and self.types[0][0] == "s"

    def _width(self, place: int) -> int:
        found = _TYPE.fullmatch(self.types[place]) if self.types else None
        return int(found[1]) * (2 if found[2] else 1) if found else 64

    @property
    def result_width(self) -> int:
        if self.words[0] in ("popc", "clz"):
            return 32
        return self._width(0) * (2 if "wide" in self.words else 1)

    def source_width(self, place: int) -> int:
        if place in _COUNTS.get(self.words[0], ()):
            return 32
        return self._width(-1) * (2 if "wide" in self.words and place == 2 else 1)
