"""The proofs that excuse a surviving PTX mutant. Each is tried where it holds, and on a near miss."""

import subprocess

import pytest

from mutation.comparisons import SWEEP
from mutation.equivalent import read_equivalents
from mutation.ptx import PtxFile

LOAD = "ld.global.u32 %r1, [%rd1];"
THREAD = "mov.u32 %r1, %tid.x;"
NARROW_LOAD = "ld.global.u16 %r1, [%rd1];"
SIGNED_SHIFT = "shr.s32 %r2, %r1, 24;"
SMALL_ONLY = "ld.global.f32 %f1, [%rd1]; abs.f32 %f2, %f1; setp.{} %p1, %f2, 0f3F800000; @%p1 bra end;"
IF_LARGE = "setp.gtu.f32 %p2, %f2, 0f41000000; @!%p2 bra end; st.global.u32 [%rd1], %r1; end: ret;"
NARROW_STORE = "st.global.u16 [%rd1], %r1;"
STACK_STORE = "mov.u64 %SPL, __local_depot0; add.u64 %rd2, %SPL, 8; st.local.u32 [%rd2], %r1;"
NARROW_STACK_STORE = "st.local.u16 [%rd2], %r1;"
KEEP = "st.global.u32 [%rd1], %r2;"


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
        (SMALL_ONLY.format("gtu.f32") + IF_LARGE, NARROW_STORE, True),
        (SMALL_ONLY.format("gt.f32") + IF_LARGE, NARROW_STORE, False),  # a NaN gets there
        (SMALL_ONLY.format("gtu.f32") + "mov.f32 %f2, %f9;" + IF_LARGE, NARROW_STORE, False),
        ("again:" + SMALL_ONLY.format("gtu.f32") + IF_LARGE, NARROW_STORE, False),
        (STACK_STORE, NARROW_STACK_STORE, True),
        (f"{STACK_STORE} ld.local.u32 %r2, [%SPL+8]; {KEEP}", NARROW_STACK_STORE, False),
        (f"{STACK_STORE} st.param.b64 [param0], %rd2;", NARROW_STACK_STORE, False),
        (f"{LOAD} vadd.u32.u32.u32 %r2, %r1.b1, %r3; {KEEP}", NARROW_LOAD, True),
        (f"{LOAD} vadd.u32.u32.u32 %r2, %r1.b2, %r3; {KEEP}", NARROW_LOAD, False),
        (f"{LOAD} vadd2.u32.u32.u32 %r2.h1, %r3, %r4, %r1; {KEEP}", NARROW_LOAD, True),
        (f"{LOAD} vadd2.u32.u32.u32.add %r2.h1, %r3, %r4, %r1; {KEEP}", NARROW_LOAD, False),
        (f"{LOAD} vadd2.u32.u32.u32 %r2.h0, %r1, %r3.h21, %r4; {KEEP}", NARROW_LOAD, False),
        (f"lop3.b32 %r2, %r3, %r4, %r5, 0xB2; {KEEP}", "lop3.b32 %r2, %r5, %r4, %r3, 0xB2;", True),
        (f"lop3.b32 %r2, %r3, %r4, %r5, 0xB2; {KEEP}", "lop3.b32 %r2, %r4, %r3, %r5, 0xB2;", False),
        (f"prmt.b32 %r2, %r3, 0, 0x7770; {KEEP}", "prmt.b32 %r2, %r3, 1, 0x7770;", True),
        (f"prmt.b32 %r2, %r3, 0, 0x7740; {KEEP}", "prmt.b32 %r2, %r3, 1, 0x7740;", False),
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


@pytest.mark.parametrize(
    ("change", "agrees"),
    [("min.u32 %r2, %r2, 4294967295;", True), ("setp.eq.u32 %p1, %r2, 1234567891; selp.b32 %r2, 0, %r2, %p1;", False)],
)
def test_a_sweep_finds_the_one_operand_that_the_code_names(tmp_path, change, agrees):
    copy = """.version 8.0\n.target sm_80\n.address_size 64
        .visible .entry k_fabsf(.param .u64 d, .param .u64 a) {
        .reg .b32 %r<5>; .reg .b64 %rd<3>; .reg .pred %p1;
        mov.u32 %r1, %tid.x; mov.u32 %r3, %ctaid.x; mov.u32 %r4, %ntid.x; mad.lo.u32 %r1, %r3, %r4, %r1;
        ld.param.u64 %rd1, [d]; mad.wide.u32 %rd1, %r1, 4, %rd1;
        ld.param.u64 %rd2, [a]; mad.wide.u32 %rd2, %r1, 4, %rd2;
        ld.u32 %r2, [%rd2]; CHANGE st.u32 [%rd1], %r2; ret; }"""
    original, mutant = tmp_path / "original.ptx", tmp_path / "mutant.ptx"
    original.write_text(copy.replace("CHANGE", ""))
    mutant.write_text(copy.replace("CHANGE", change))
    command = [SWEEP, "math/libdevice/fabsf", "sm_80", original, mutant, "1234567891"]
    assert subprocess.run(command, check=False).returncode == (0 if agrees else 1)
