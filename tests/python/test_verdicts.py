"""A compiler that is wrong on purpose must never get a PASS, and must cost only the cases that it breaks."""

import shlex

import pytest
from harness import run, run_with, start, warpcheck, wrap

MULTIPLY_ADD = "^simt/multiply_add/f32_apart$"
FOUR_CASES = "^simt/multiply_add/f(32|64)_"
B1_STEP = "^cutlass/arch/b1_mma_"
IN_F64_APART = "ptx = re.sub(r'(k_f64_apart\\(.*?)\\bret;', r'\\1{}', ptx, count=1, flags=re.S)"


def others_pass(outcome, verdict):
    expected = dict.fromkeys(["f32_apart", "f32_aliased", "f64_aliased"], "PASS") | {"f64_apart": verdict}
    return outcome.verdicts() == expected


def test_an_honest_wrapper_passes(tmp_path, clang):
    outcome = run_with(tmp_path, wrap(tmp_path, clang), MULTIPLY_ADD)
    assert (outcome.status, outcome.only["verdict"], outcome.only["ran_on"]) == (0, "PASS", "cpu")
    assert "\x1b" not in outcome.out + outcome.err


def test_a_wrong_value_is_shown_with_its_inputs_and_a_command_that_repeats_it(tmp_path, clang):
    addend_lost = "ptx = re.sub(r'(fma.rn.f32.*), %\\w+;', r'\\1, 0f00000000;', ptx)"
    outcome = run_with(tmp_path, wrap(tmp_path, clang, after=addend_lost), MULTIPLY_ADD)
    assert (outcome.status, outcome.only["verdict"], outcome.only["stage"]) == (1, "FAIL", "compare")
    for part in ("d[0]", "input     a[0] = ", "input     c[0] = ", "expected  ", "actual    ", " (0x"):
        assert part in outcome.out
    again = start(shlex.split(outcome.out.partition("rerun: ")[2].partition("\n")[0]))
    assert again.status == 1
    assert outcome.only["detail"].partition("\n")[0] in again.out


def test_a_missing_store_fails(tmp_path, clang):
    outcome = run_with(tmp_path, wrap(tmp_path, clang, after="ptx = re.sub(r'st.global.*', '', ptx)"), MULTIPLY_ADD)
    assert (outcome.status, outcome.only["verdict"]) == (1, "FAIL")
    assert "as before the launch" in outcome.only["detail"]


def test_a_store_past_the_output_fails(tmp_path, clang):
    also_next = "ptx = re.sub(r'(st.global\\S*)\\s+\\[(%\\w+)\\](.*)', r'\\1 [\\2+4]\\3 \\g<0>', ptx)"
    outcome = run_with(tmp_path, wrap(tmp_path, clang, after=also_next), MULTIPLY_ADD)
    assert (outcome.status, outcome.only["stage"]) == (1, "run")
    assert "out-of-bounds write" in outcome.only["detail"]


def test_a_dropped_barrier_is_a_race(tmp_path, clang):
    compiler = wrap(tmp_path, clang, after="ptx = re.sub(r'bar(rier)?.sync.*', '', ptx, count=1)")
    outcome = run_with(tmp_path, compiler, "^simt/gemm/f32_row_row_tile16$")
    assert (outcome.status, outcome.only["verdict"], outcome.only["stage"]) == (1, "FAIL", "run")


@pytest.mark.parametrize(
    ("damage", "stage"),
    [
        ("ptx = re.sub(r'wmma.mma[^;]*;', '', ptx)", "compile"),
        ("ptx = ptx.replace('k_b1_mma', 'k_other')", "compile"),
        (
            "ptx = re.sub(r'wmma.mma[^;]*;', r'{ .reg .pred p; .reg .b32 n; mov.u32 n, %nctaid.x; "
            "setp.eq.u32 p, n, 9; @p \\g<0> }', ptx)",
            "run",
        ),
    ],
    ids=["dropped", "kernel missing", "never executed"],
)
def test_a_lost_instruction_is_disabled(tmp_path, clang, damage, stage):
    outcome = run_with(tmp_path, wrap(tmp_path, clang, after=damage), B1_STEP)
    assert (outcome.status, outcome.only["verdict"], outcome.only["stage"]) == (1, "DISABLED", stage)


@pytest.mark.parametrize(("opcodes", "verdict"), [("mul|add", "DISABLED"), ("mul", "PASS"), ("add", "PASS")])
def test_one_rounding_mode_must_keep_ptxas_from_fusing(tmp_path, clang, opcodes, verdict):
    compiler = wrap(tmp_path, clang, after=f"ptx = re.sub(r'({opcodes})[.]rn', r'\\1', ptx)")
    outcome = run_with(tmp_path, compiler, "^float/intrinsic/[fd]mul_then_add_rn$")
    assert list(outcome.verdicts().values()) == [verdict] * 2


def test_an_approximate_reciprocal_does_not_pass_for_the_exact_one(tmp_path, clang):
    compiler = wrap(tmp_path, clang, after="ptx = ptx.replace('rcp.rn', 'rcp.approx')")
    outcome = run_with(tmp_path, compiler, "^float/intrinsic/frcp_rn$")
    assert (outcome.only["verdict"], outcome.only["stage"]) == ("FAIL", "compare")


def test_an_empty_selection_fails():
    outcome = warpcheck("run", "--filter", "no such case")
    assert outcome.status == 2
    assert "no case matches" in outcome.err


def test_nothing_but_unsupported_fails_and_names_the_rule(tmp_path):
    outcome = run(tmp_path, "--fetch", "--compiler", "clang@21", "--arch", "sm_70", "--filter", B1_STEP)
    assert (outcome.status, outcome.only["verdict"]) == (2, "UNSUPPORTED")
    assert "feature cutlass-wmma-subbyte needs sm_75+" in outcome.out


@pytest.mark.parametrize(
    ("wrapper", "verdict", "stage"),
    [
        ({"before": "if 'f64_apart' in selection: os.abort()"}, "FAIL", "compile"),
        ({"before": "if 'f64_apart' in selection: sys.exit(0)"}, "FAIL", "compile"),
        ({"before": "if 'f64_apart' in selection: print('x.cu(1): warning: bad')"}, "FAIL", "compile"),
        ({"after": IN_F64_APART.format("nonsense;")}, "FAIL", "assemble"),
        ({"after": IN_F64_APART.format("trap;")}, "FAIL", "run"),
        ({"after": IN_F64_APART.format("{ .reg .b32 r; mov.u32 r, %pm7; } ret;")}, "UNRESOLVED", "run"),
    ],
    ids=["crash", "no output", "warning", "ptxas refuses", "trap", "unknown to the executor"],
)
def test_one_bad_kernel_costs_only_its_case(tmp_path, clang, wrapper, verdict, stage):
    outcome = run_with(tmp_path, wrap(tmp_path, clang, **wrapper), FOUR_CASES)
    assert others_pass(outcome, verdict)
    assert outcome.results["simt/multiply_add/f64_apart"]["stage"] == stage
    assert outcome.status == (2 if verdict == "UNRESOLVED" else 1)


def test_a_kernel_that_hangs_costs_only_its_case(tmp_path, clang):
    forever = IN_F64_APART.format("FOREVER: bra FOREVER;")
    bundle = tmp_path / "bundle"  # which keeps the short time limit away from the compiler
    compiler = wrap(tmp_path, clang, after=forever)
    warpcheck("bundle", "--compiler", compiler, "--cuda", "12.9", "--arch", "80", "--filter", FOUR_CASES, "-o", bundle)
    outcome = start([bundle / "run", "--on", "cpu", "--timeout", "0.3"], tmp_path / "results.json", cwd=tmp_path)
    assert outcome.status == 1
    assert others_pass(outcome, "TIMEOUT")


def test_a_failure_that_needs_several_kernels_is_not_lost(tmp_path, clang):
    compiler = wrap(tmp_path, clang, before="if selection.count('WITH') == 4: sys.exit('too many')")
    outcome = run_with(tmp_path, compiler, FOUR_CASES)
    assert outcome.status == 1
    assert "each half builds" in outcome.out


def test_a_toolchain_that_builds_nothing_is_one_failure(tmp_path, clang):
    compiler = wrap(tmp_path, clang, before="if '-o' in arguments: sys.exit('broken \\x1b[2J install')")
    outcome = run_with(tmp_path, compiler, "")
    assert (outcome.status, outcome.only["case"]) == (1, "toolchain/empty_kernel")
    assert "broken" in outcome.out
    assert "\x1b" not in outcome.out


def test_a_compiler_that_hangs_is_a_timeout(tmp_path, clang):
    compiler = wrap(tmp_path, clang, before="if '-o' in arguments: time.sleep(600)")
    outcome = run_with(tmp_path, compiler, MULTIPLY_ADD, "--timeout", "0.5")
    assert (outcome.status, outcome.only["verdict"], outcome.only["stage"]) == (1, "TIMEOUT", "compile")
