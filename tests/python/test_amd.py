"""clang HIP: which toolchains it takes, what it rules out, the bugs that it catches, and the GPU executor on a mock."""

import os
from pathlib import Path

import pytest
from harness import BUILD, run, warpcheck, wrap

GEMMS = "^mfma/gemm/f64_.*_16x16x4$"
MULTIPLY_ADDS = "^simt/multiply_add/(f32|f64|s32)_apart$"


def run_amd(folder, pattern, *arguments, compiler="clang@21", arch="gfx90a", on="cpu", **options):
    chosen = ["--fetch", "--compiler", compiler, "--arch", arch, "--on", on, "--filter", pattern]
    return run(folder, *chosen, *arguments, **options)


def seen(outcome, *keys):
    return {tuple(result[key] for key in keys) for result in outcome.document["results"]}


@pytest.fixture(scope="module")
def linker(clang):
    assert warpcheck("list", "--configs", "--fetch", "--compiler", "clang@21", "--arch", "gfx90a").status == 0
    return Path(clang).parents[2] / "lld-21"


@pytest.fixture
def own_linker(linker):
    """A compiler that is given by its path looks for lld on PATH first."""
    return {"PATH": f"{linker / 'bin'}:{os.environ['PATH']}"}


def test_the_fp64_gemm_runs_in_four_layouts_with_no_cuda_toolkit(tmp_path, clang, linker):
    toolchains = tmp_path / "cache/toolchains"
    toolchains.mkdir(parents=True)
    for prefix in (Path(clang).parents[1], linker):
        (toolchains / prefix.name).symlink_to(prefix)
    outcome = run_amd(tmp_path, GEMMS, "--offline", environment={"WARPCHECK_CACHE": str(toolchains.parent)})
    layouts = ("km_kn", "km_nk", "mk_kn", "mk_nk")
    assert (outcome.status, outcome.verdicts()) == (0, {f"f64_{layout}_16x16x4": "PASS" for layout in layouts})
    assert [(config["compiler"], config["cuda"]) for config in outcome.document["configs"]] == [("clang-hip", None)]


def test_gfx908_has_no_fp64_mfma(tmp_path):
    outcome = run_amd(tmp_path, "^mfma/.*f64", arch="gfx908")
    assert outcome.status == 2
    assert {verdict for (verdict,) in seen(outcome, "verdict")} == {"UNSUPPORTED"}
    assert {detail for (detail,) in seen(outcome, "detail")} == {"feature mfma-f64 needs gfx90a or gfx942"}


def test_one_clang_serves_both_vendors_and_nvcc_only_its_own():
    compilers = ["--compiler", "nvcc@12.9", "--compiler", "clang@21"]
    listed = warpcheck("list", "--configs", "--fetch", *compilers, "--arch", "sm_80,gfx90a", "--flags", "O2")
    assert listed.out.split() == ["nvcc-12.9/sm_80/O2", "clang-21,cuda-12.9/sm_80/O2", "clang-hip-21/gfx90a/O2"]
    alone = warpcheck("run", "--compiler", "nvcc@12.9", "--arch", "gfx90a")
    assert (alone.status, "AMD's architectures need clang" in alone.err) == (2, True)


def test_quick_includes_gfx90a():
    assert "clang-hip-21/gfx90a/O2+werror" in warpcheck("list", "--configs", "--fetch", "--compiler", "clang@21").out


def test_a_clang_without_the_back_end_is_unsupported(tmp_path, clang):
    before = "if '--print-targets' in arguments: sys.exit(print('Registered Targets:\\n nvptx64 - NVIDIA PTX 64-bit'))"
    outcome = run_amd(tmp_path, GEMMS, compiler=wrap(tmp_path, clang, before=before))
    assert seen(outcome, "verdict", "detail") == {
        ("UNSUPPORTED", "architecture gfx90a needs a back end that this clang-hip was built without")
    }


def test_a_missing_linker_stops_only_a_run_that_asked_for_amd(tmp_path, clang):
    compiler = wrap(tmp_path, clang, before="if '-print-prog-name=ld.lld' in arguments: sys.exit(print('ld.lld'))")
    empty = {"WARPCHECK_CACHE": str(tmp_path / "cache")}
    asked = run_amd(tmp_path, GEMMS, "--offline", compiler=compiler, environment=empty)
    assert (asked.status, "ld.lld 19 or later" in asked.err) == (2, True)
    toolkit = Path(clang).parents[2] / "cuda-12.9"
    inherited = run(tmp_path, "--compiler", compiler, "--cuda", toolkit, "--filter", GEMMS, environment=empty)
    details = {result["detail"] for result in inherited.document["results"] if "gfx90a" in result["config"]}
    assert [detail.partition(":")[0] for detail in details] == ["architecture gfx90a needs a linker"]


def test_a_driver_that_announces_itself_as_hipcc_does(tmp_path, clang, own_linker):
    banner = "HIP version: 6.4.43482-0f2d60242\\nAMD clang version 21.0.0git"
    hipcc = wrap(tmp_path, clang, before=f"if '--version' in arguments: sys.exit(print('{banner}'))")
    outcome = run_amd(tmp_path, MULTIPLY_ADDS, compiler=hipcc, environment=own_linker)
    assert seen(outcome, "verdict", "config") == {("PASS", "clang-hip-21/gfx90a/O2+werror")}


@pytest.mark.parametrize(
    ("damage", "verdict", "stage", "detail"),
    [
        (r"re.sub(r's_waitcnt vmcnt.*', '', ptx)", "FAIL", "run", "before an s_waitcnt vmcnt"),
        (r"re.sub(r's_nop .*', 's_nop 0', ptx)", "FAIL", "run", "too few wait states"),
        (r"re.sub(r'v_mfma.*', 's_nop 0', ptx)", "DISABLED", "compile", "v_mfma_f64_16x16x4f64"),
        (r"ptx.replace('s_endpgm', 's_finish')", "FAIL", "assemble", "invalid instruction"),
        (r"ptx.replace('s_endpgm', 's_add_u32 s0, s0, __divti3@rel32@lo')", "FAIL", "link", "__divti3"),
    ],
)
def test_damaged_code_gets_its_verdict(tmp_path, clang, own_linker, damage, verdict, stage, detail):
    compiler = wrap(tmp_path, clang, after=f"ptx = {damage}")
    result = run_amd(tmp_path, "^mfma/dense/f64_16x16x4f64$", compiler=compiler, environment=own_linker).only
    assert (result["verdict"], result["stage"]) == (verdict, stage)
    assert detail in result["detail"]


def test_the_bugs_that_clang_21_has_are_caught(tmp_path):
    wmma = run_amd(tmp_path, "^mfma/wmma/f32_f16", "--no-known-issues", arch="gfx1100")
    assert wmma.verdicts() == {"f32_f16": "BUILT", "f32_f16_odd_lanes": "DISABLED"}
    crash = run_amd(tmp_path, "behind_has_builtin", "--no-known-issues", arch="gfx908").only
    assert (crash["verdict"], crash["stage"], "Cannot select" in crash["detail"]) == ("FAIL", "compile", True)


def test_the_assembler_is_told_the_code_object_version(tmp_path, clang, own_linker):
    before = "if 'assembler' in arguments and '-mcode-object-version=5' not in arguments: sys.exit(1)"
    compiler = wrap(tmp_path, clang, before=before)
    flags = "--extra-flags=-mcode-object-version=5"
    assert run_amd(tmp_path, MULTIPLY_ADDS, flags, compiler=compiler, environment=own_linker).status == 0


def test_waves_of_64_are_refused_where_the_cases_have_32():
    chosen = ["list", "--configs", "--fetch", "--compiler", "clang@21", "--extra-flags=-mwavefrontsize64", "--arch"]
    refused = warpcheck(*chosen, "gfx1100")
    assert (refused.status, "written for waves of 32" in refused.err) == (2, True)
    assert warpcheck(*chosen, "gfx90a").status == 0


def test_cuda_s_name_for_flushing_subnormals_relaxes_the_cases_too(tmp_path):
    outcome = run_amd(tmp_path, "^float/operator/mul_f32$", "--extra-flags=-fcuda-flush-denormals-to-zero")
    assert outcome.only["verdict"] == "PASS"


def run_on_mock(folder, on, *arguments, variables=None, **options):
    assembly = folder / "kept/clang-hip-21/gfx90a/O2+werror/simt/multiply_add.s"
    environment = {"LD_LIBRARY_PATH": str(BUILD / "mock-hip"), "MOCK_HIP_ASSEMBLY": str(assembly)}
    environment |= {"CUDA_VISIBLE_DEVICES": "", **(variables or {})}
    return run_amd(
        folder, MULTIPLY_ADDS, "--keep", folder / "kept", *arguments, on=on, environment=environment, **options
    )


@pytest.mark.parametrize(
    ("on", "arch", "expected"),
    [
        ("auto", "gfx90a", ("PASS", "Mock Instinct")),
        ("auto", "gfx942", ("PASS", "cpu")),
        ("auto", "sm_80", ("PASS", "cpu")),
        ("gpu", "gfx942", ("BUILT", None)),
        ("auto", "gfx1100", ("BUILT", None)),
    ],
)
def test_where_cases_run(tmp_path, on, arch, expected):
    assert seen(run_on_mock(tmp_path, on, arch=arch), "verdict", "ran_on") == {expected}


@pytest.mark.parametrize(
    ("refusal", "detail"),
    [
        ("hipModuleLoadData=2", "loading the code object: hipErrorMock (2)"),
        ("hipModuleLoadData=209", "the HIP runtime refuses the code object"),
        ("hipModuleLaunchKernel=719", "launching the kernel: hipErrorMock (719)"),
    ],
)
def test_a_runtime_in_trouble_is_unresolved(tmp_path, refusal, detail):
    outcome = run_on_mock(tmp_path, "gpu", variables={"MOCK_HIP_REFUSES": refusal})
    assert {(verdict, text[: len(detail)]) for verdict, text in seen(outcome, "verdict", "detail")} == {
        ("UNRESOLVED", detail)
    }


def test_a_gpu_with_too_small_a_stack_is_not_used(tmp_path):
    outcome = run_on_mock(tmp_path, "auto", variables={"MOCK_HIP_REFUSES": "hipDeviceSetLimit=1"})
    assert seen(outcome, "verdict", "ran_on") == {("PASS", "cpu")}


def test_a_trap_on_the_gpu_costs_one_case(tmp_path, clang, own_linker):
    compiler = wrap(tmp_path, clang, after="ptx = ptx.replace('s_endpgm', 's_trap 2', 1)")
    outcome = run_on_mock(tmp_path, "gpu", compiler=compiler, variables=own_linker)
    assert outcome.verdicts() == {"f32_apart": "FAIL", "f64_apart": "PASS", "s32_apart": "PASS"}
