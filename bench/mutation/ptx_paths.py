"""Which instructions of a PTX function can run at all. A library function that is inlined into another keeps the paths
for arguments that its caller has already sent elsewhere. The constants that an operand is compared with cut its values
into a few ranges, within each of which those comparisons agree. So one value of each range is followed through the
function, and every other branch is taken both ways."""

import math
import operator
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from mutation.ptx_instruction import Instruction

_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_SIGN_CHANGES: dict[str, Callable[[float], float]] = {"abs": abs, "neg": operator.neg}
_COMPARISON = re.compile(rf"setp\.({'|'.join(_RELATIONS)})(u?)\.f(32|64)")


@dataclass(frozen=True)
class Step:
    labels: list[str]
    guard: str  # such as "%p1" or "!%p1", or empty
    instruction: Instruction


def _float_literal(operand: str) -> float | None:
    if not re.fullmatch(r"0f[0-9a-fA-F]{8}|0d[0-9a-fA-F]{16}", operand):
        return None
    return float(struct.unpack(f">{operand[1]}", bytes.fromhex(operand[2:]))[0])


def _one_of_each_range(steps: list[Step]) -> Iterator[float]:
    yield math.nan
    compared = (step.instruction.operands[2] for step in steps if _COMPARISON.fullmatch(step.instruction.mnemonic))
    for limit in {0.0, *(abs(number) for number in map(_float_literal, compared) if number)}:
        for value in (math.nextafter(limit, 0), limit, math.nextafter(limit, math.inf)):
            yield from (value, -value)


def _outcomes(settled: list[Instruction], register: str, value: float) -> dict[str, bool]:
    """The guards that are decided where the register has that value."""
    values, guards = {register: value}, {}
    for instruction in settled:
        result, source, *rest = instruction.operands
        if source not in values:
            continue
        if re.fullmatch(r"(abs|neg)\.f(32|64)", instruction.mnemonic):
            values[result] = _SIGN_CHANGES[instruction.words[0]](values[source])
        elif (found := _COMPARISON.fullmatch(instruction.mnemonic)) and (limit := _float_literal(rest[0])) is not None:
            is_unordered = math.isnan(values[source]) or math.isnan(limit)
            guards[result] = bool(found[2]) if is_unordered else _RELATIONS[found[1]](values[source], limit)
            guards[f"!{result}"] = not guards[result]
    return guards


def _follow(steps: list[Step], guards: dict[str, bool]) -> set[int]:
    places = defaultdict(list)
    for place, step in enumerate(steps):
        for label in step.labels:
            places[label].append(place)
    reached, waiting = set(), [0]
    while waiting:
        place = waiting.pop()
        if place in reached or place == len(steps):
            continue
        reached.add(place)
        step, opcode = steps[place], steps[place].instruction.words[0]
        runs = guards.get(step.guard) if step.guard else True
        if opcode == "brx":
            waiting += (target for targets in places.values() for target in targets)
        if opcode == "bra" and runs is not False:
            waiting += places[step.instruction.operands[0]]
        if opcode not in ("bra", "ret") or not runs:
            waiting.append(place + 1)
    return reached


def reachable_steps(steps: list[Step]) -> set[int]:
    writes = Counter(register for step in steps for register in step.instruction.written)

    def is_settled(step: Step) -> bool:
        """Whether it alone gives its register a value."""
        written = step.instruction.written
        return not step.guard and len(step.instruction.operands) > 1 and len(written) == 1 and writes[written[0]] == 1

    settled = [step.instruction for step in steps if is_settled(step)]
    reached = _follow(steps, {})
    for step in takewhile(lambda step: not step.labels, steps):  # these run only once
        if is_settled(step) and step.instruction.mnemonic.startswith("ld.global"):
            operand = step.instruction.written[0]
            ways = {tuple(_outcomes(settled, operand, value).items()) for value in _one_of_each_range(steps)}
            reached &= set[int]().union(*(_follow(steps, dict(way)) for way in ways))
    return reached
