"""Proves things about one PTX mutant, for the rules in equivalent.toml. The central proof takes the bits of the result
that the change can alter, given what the operands can hold, and shows that nothing demands them."""

import re
from itertools import product

from mutation.ptx_demand import ALL, Demand, permuted_bits
from mutation.ptx_instruction import NAME, Instruction, literal, mask
from mutation.ptx_values import ANYTHING, Value, Values

_GEOMETRY = re.compile(r"%(n?tid|n?ctaid|laneid|n?clusterid|cluster_n?cta(id|rank))(\.[xyz])?")
_PLAIN_ARITHMETIC = {"mov", "add", "mul", "mad", "shl", "shr", "and", "or", "xor", "div", "rem", "bfe", "bfi", "cvt"}


def _flips_sign_of_sources(old: Instruction, new: Instruction) -> bool:
    is_plain = old.words[0] in ("mul", "mad", "cvt", "shr", "div", "rem", "setp", "min", "max", "bfind")
    return is_plain and bool(re.fullmatch(r"s(\d+) u\1", " ".join(sorted((old.words[-1], new.words[-1])))))


def _altered_by_type(old: Instruction) -> int:
    if old.words[0] == "ld" and len(old.written) == 1:
        return ALL << old.result_width // 2
    if old.integer_operation in ("cvt", "mul.wide", "mad.wide"):
        return ALL << old.source_width(0)
    count = literal(old.operands[-1])
    if count is not None and old.integer_operation == "shr":
        return ALL << max(old.result_width - count, 0)
    if count is not None and old.integer_operation == "bfe" and (start := literal(old.operands[2])) is not None:
        return ALL << max(min(count, old.result_width - start), 0)
    return ALL


def _altered_by_constant(old: Instruction, new: Instruction, values: Values) -> int:
    """The change is always to the lowest bit."""
    operation, sources = old.integer_operation, values.sources(old)
    place = [a == b for a, b in zip(old.operands[1:], new.operands[1:], strict=True)].index(False)
    if operation in ("mov", "selp", "xor"):
        return 1
    if operation == "and":
        return sources[1 - place].possible & 1
    if operation == "or":
        return ~sources[1 - place].certain & 1
    if operation == "prmt" and place < 2:
        return ALL if permuted_bits(old, mask(32), [literal(source) for source in old.operands[1:]])[place] & 1 else 0
    if operation == "bfi" and place == 3 and (position := literal(old.operands[3])) is not None:
        return 1 << position + (sources[3].low & ~1)
    if operation == "bfe" and place == 2 and not old.is_signed:
        return 1 << (sources[2].low & ~1)
    return ALL


def _turns_uniform_fragment(old: Instruction, new: Instruction) -> bool:
    """Whether it changes the layout of a factor that has one register throughout."""
    if not old.mnemonic.startswith("wmma.mma") or len(old.words) != len(new.words):
        return False
    layouts = [words for words in zip(old.words, new.words, strict=True) if words[0] in ("row", "col")]
    factors = zip(layouts, old.operands[1:3], strict=True)
    return any(before != after and len(set(NAME.findall(factor))) == 1 for (before, after), factor in factors)


def _truth_table(lop3: Instruction, registers: list[str]) -> list[int]:
    table = literal(lop3.operands[4]) or 0
    rows = (dict(zip(registers, bits, strict=True)) for bits in product((0, 1), repeat=len(registers)))
    return [table >> sum(row[source] << 2 - i for i, source in enumerate(lop3.operands[1:4])) & 1 for row in rows]


def _has_same_truth_table(old: Instruction, new: Instruction) -> bool:
    registers = sorted({*old.operands[1:4], *new.operands[1:4]})
    return old.mnemonic == "lop3.b32" and _truth_table(old, registers) == _truth_table(new, registers)


def never_reads_stack(instructions: list[Instruction]) -> bool:
    """Whether an address in a kernel's stack is only ever offset, and stored to."""
    addresses = {name for each in instructions for name in NAME.findall(str(each)) if name.startswith("__local_depot")}
    while True:
        users = [each for each in instructions if addresses & set(NAME.findall(" ".join(each.operands[1:])))]
        if any(user.words[0] not in ("mov", "add", "cvta") for user in users):
            return False
        if not (derived := {register for user in users for register in user.written} - addresses):
            break
        addresses |= derived
    first_users = (each for each in instructions if addresses & set(NAME.findall("".join(each.operands[:1]))))
    return bool(addresses) and all(each.words[0] in ("mov", "add", "cvta", "st") for each in first_users)


class FunctionFacts:
    def __init__(
        self, instructions: list[Instruction], guards: set[str], shared_variables: set[str], loaded: Value = ANYTHING
    ) -> None:
        self._instructions = instructions
        self._values = Values(instructions, shared_variables, loaded)
        self._demand = Demand(instructions, guards)
        self._demand_of_small_counts = Demand(instructions, guards, count_bits=0xFF)
        self._demand_but_prefetches = Demand([each for each in instructions if "prefetch" not in each.mnemonic], guards)

    def of(self, kind: str, old: Instruction, new: Instruction) -> set[str]:
        holds = {
            "unused": self._is_hidden(kind, old, new, self._demand),
            "unused with small counts": self._is_hidden(kind, old, new, self._demand_of_small_counts),
            "only prefetched": self._is_hidden(kind, old, new, self._demand_but_prefetches),
            "never negative": kind == "type" and _flips_sign_of_sources(old, new) and self._values.never_negative(old),
            "indices": self._reads_only_indices(old),
            "index into the stack": self._indexes_stack(old),
            "thread number": self._is_ever(old.operands[1:2], r"mov\.[bu]32 \S+ %tid\.x"),
            "tries left": self._is_ever(old.operands[:2], r"mov\.[bu]32 \S+ (131072|131071|-131072)"),
            "same truth table": _has_same_truth_table(old, new),
            "whole number": self._is_always(old.operands[-1], r"cvt\.r[nzmp]\.f\d+\.[su]\d+ .*"),
            "uniform fragment": _turns_uniform_fragment(old, new),
        }
        return {fact for fact, is_true in holds.items() if is_true}

    def _is_hidden(self, kind: str, old: Instruction, new: Instruction, demand: Demand) -> bool:
        if old.written != new.written or not (demand.has_only_result(old) or old.words[0] == "ld"):
            return False
        return not self._altered_bits(kind, old, new) & demand.of_result(old)

    def _altered_bits(self, kind: str, old: Instruction, new: Instruction) -> int:
        if not old.integer_operation:
            return ALL
        before, after = self._values.result(old), self._values.result(new)
        altered = (before.possible | after.possible) & ~(before.certain & after.certain)
        if kind == "type":
            return altered & _altered_by_type(old)
        return altered & _altered_by_constant(old, new, self._values) if kind == "constant" else altered

    def _is_ever(self, registers: tuple[str, ...], pattern: str) -> bool:
        """Whether one of them has a definition like that."""
        definitions = (made for register in registers for made in self._values.definitions.get(register, ()))
        return any(re.fullmatch(pattern, str(made)) for made in definitions)

    def _is_always(self, register: str, pattern: str) -> bool:
        definitions = self._values.definitions.get(register, ())
        return bool(definitions) and all(re.fullmatch(pattern, str(made)) for made in definitions)

    def _indexes_stack(self, instruction: Instruction) -> bool:
        """Whether the result is only ever added to the address of a variable on the stack."""
        users = [
            each for each in self._instructions if set(instruction.written) & set(NAME.findall(str(each.operands[1:])))
        ]
        return bool(users) and all(
            user.mnemonic == "add.s64" and self._is_ever(user.operands[1:], r"add\.u64 \S+ %SPL, \d+") for user in users
        )

    def _reads_only_indices(self, instruction: Instruction) -> bool:
        """Those are only ever made from the thread's place and small constants, with no subtraction."""
        definitions = self._values.definitions
        indices = set(definitions)
        while outsiders := {r for r in indices if not all(_keeps_index(made, indices) for made in definitions[r])}:
            indices -= outsiders
        sources = instruction.operands[1:]
        return bool(sources) and all(_is_index(source, indices) for source in sources)


def _is_index(operand: str, indices: set[str]) -> bool:
    return operand in indices or bool(_GEOMETRY.fullmatch(operand)) or (operand.isdecimal() and int(operand) < 1 << 16)


def _keeps_index(instruction: Instruction, indices: set[str]) -> bool:
    opcode, sources = instruction.words[0], instruction.operands[1:]
    if opcode == "and" and any(re.fullmatch(r"-?\d+", source) for source in sources):  # a mask only clears bits
        return any(_is_index(source, indices) for source in sources)
    return opcode in _PLAIN_ARITHMETIC and all(_is_index(source, indices) for source in sources)
