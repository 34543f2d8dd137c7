"""The GPU executor, against a mock driver: which code goes where, and what a poisoned context costs."""

from signal import SIGKILL, SIGSEGV

import pytest
from harness import BUILD, run, wrap

CASES = "^simt/multiply_add/(f32|f64|s32)_apart$"
GPU = 'Mock "GPU"'


def run_on(folder, place, *arguments, compiler="clang@21", arch="sm_80", cases=CASES, **variables):
    options = ["--fetch", "--compiler", compiler, "--cuda", "12.9", "--arch", arch, "--on", place, "--filter", cases]
    return run(folder, *options, *arguments, environment={"LD_LIBRARY_PATH": str(BUILD / "mock-cuda"), **variables})


def places(outcome):
    return {(result["verdict"], result["ran_on"]) for result in outcome.results.values()}


@pytest.mark.parametrize(
    ("place", "arch", "expected"),
    [
        ("auto", "sm_80", ("PASS", GPU)),
        ("cpu", "sm_80", ("PASS", "cpu")),
        ("auto", "sm_120a", ("PASS", "cpu")),
        ("gpu", "sm_120a", ("BUILT", None)),
    ],
)
def test_where_cases_run(tmp_path, place, arch, expected):
    assert places(run_on(tmp_path, place, arch=arch)) == {expected}


@pytest.mark.parametrize(("capability", "expected"), [("110", ("PASS", GPU)), ("103", ("BUILT", None))])
def test_sm_101_is_of_the_family_of_sm_110(tmp_path, capability, expected):
    outcome = run_on(tmp_path, "gpu", compiler="nvcc@12.9", arch="sm_101f", MOCK_CUDA_CAPABILITY=capability)
    assert places(outcome) == {expected}


def test_ptx_that_the_driver_refuses_does_not_pass_on_the_cpu(tmp_path):
    assert places(run_on(tmp_path, "auto", MOCK_CUDA_REFUSES="218")) == {("FAIL", None)}


def test_ptx_that_is_too_new_is_not_the_compilers_fault(tmp_path):
    assert places(run_on(tmp_path, "auto", MOCK_CUDA_REFUSES="222")) == {("PASS", "cpu")}


@pytest.mark.parametrize(("signal", "verdict"), [(SIGSEGV, "FAIL"), (SIGKILL, "UNRESOLVED")])
def test_a_crash_in_the_drivers_ptxas_is_a_failure_and_a_kill_is_not(tmp_path, signal, verdict):
    assert places(run_on(tmp_path, "auto", MOCK_CUDA_CRASHES=str(signal.value))) == {(verdict, None)}


def test_that_crash_is_known_for_one_case(tmp_path):
    outcome = run_on(tmp_path, "gpu", cases="^int/negation/", MOCK_CUDA_CRASHES=str(SIGSEGV.value))
    assert places(outcome) == {("XFAIL", None)}


def test_leaked_tensor_memory_is_the_codes_fault(tmp_path):
    assert places(run_on(tmp_path, "auto", MOCK_CUDA_REFUSES="721")) == {("FAIL", None)}


def test_a_driver_in_trouble_is_unresolved(tmp_path):
    outcome = run_on(tmp_path, "gpu", MOCK_CUDA_REFUSES="2")
    assert (outcome.status, places(outcome)) == (2, {("UNRESOLVED", None)})


def test_a_trap_that_poisons_the_context_costs_one_case(tmp_path, clang):
    compiler = wrap(tmp_path, clang, after="ptx = ptx.replace('ret;', 'trap;', 1)")
    outcome = run_on(tmp_path, "gpu", compiler=compiler)
    assert outcome.verdicts() == {"f32_apart": "FAIL", "f64_apart": "PASS", "s32_apart": "PASS"}
    assert {result["ran_on"] for result in outcome.results.values()} == {GPU}
