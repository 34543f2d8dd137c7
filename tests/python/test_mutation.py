"""The proofs that excuse a surviving PTX mutant. Each is tried where it holds, and on a near miss."""

import pytest

from mutation.equivalent import read_equivalents
from mutation.ptx import PtxFile

LOAD = "ld.global.u32 %r1, [%rd1];"
THREAD = "mov.u32 %r1, %tid.x;"
NARROW_LOAD = "ld.global.u16 %r1, [%rd1];"
SIGNED_SHIFT = "shr.s32 %r2, %r1, 24;"


def mutants_of(body):
    file = PtxFile(f".visible .entry k()\n{{\n{body}\n}}\n")
    return file, {mutant.replacement: mutant for mutant in file.mutants("k")}


@pytest.mark.parametrize(
    ("body", "replacement", "is_equivalent"),
    [
        (f"{LOAD} and.b32 %r2, %r1, 65535; st.global.u32 [%rd1], %r2;", NARROW_LOAD, True),
        (f"{LOAD} and.b32 %r2, %r1, 65536; st.global.u32 [%rd1], %r2;", NARROW_LOAD, False),
        (f"{LOAD} shr.u32 %r2, %r1, 24; st.global.u8 [%rd1], %r2;", SIGNED_SHIFT, True),
        (f"{LOAD} shr.u32 %r2, %r1, 24; st.global.u16 [%rd1], %r2;", SIGNED_SHIFT, False),
        (f"{LOAD} or.b32 %r2, %r1, 2; setp.eq.s32 %p1, %r2, 2;", NARROW_LOAD, True),
        (f"{LOAD} or.b32 %r2, %r1, 2; setp.eq.s32 %p1, %r2, 2; @%p1 bra end;", NARROW_LOAD, False),
        (f"{THREAD} shl.b32 %r2, %r1, 1; and.b32 %r3, %r2, 6; st.u32 [%rd1], %r3;", "and.b32 %r3, %r2, 7;", True),
        (f"{THREAD} shl.b32 %r2, %r1, 0; and.b32 %r3, %r2, 6; st.u32 [%rd1], %r3;", "and.b32 %r3, %r2, 7;", False),
        (f"{LOAD} shr.u32 %r2, %r1, 1; div.u32 %r3, %r2, 3; st.u32 [%rd1], %r3;", "div.s32 %r3, %r2, 3;", True),
        (f"{LOAD} bfe.s32 %r2, %r1, 0, 8; div.u32 %r3, %r2, 3; st.u32 [%rd1], %r3;", "div.s32 %r3, %r2, 3;", False),
        ("add.cc.u32 %r1, %r2, %r3; addc.u32 %r4, 0, 0; st.u32 [%rd1], %r4;", "sub.cc.u32 %r1, %r2, %r3;", False),
    ],
)
def test_equivalence(body, replacement, is_equivalent):
    file, mutants = mutants_of(body)
    mutant = mutants[replacement]
    change, facts = f"{file.original(mutant)} => {replacement}", file.facts(mutant)
    assert any(rule.covers("any/case", mutant.kind, change, facts) for rule in read_equivalents()) == is_equivalent


def test_an_accumulator_keeps_its_type():
    _, mutants = mutants_of("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r1, %r2}, {%r3}, {%r4}, {%r1, %r2};")
    assert any(".u8." in replacement for replacement in mutants)
    assert not any(".u32" in replacement for replacement in mutants)
