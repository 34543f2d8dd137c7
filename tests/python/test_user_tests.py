"""`warpcheck run PATH`: reference outputs, lit's directives, CHECK-CODE and a project's flags."""

import json
import shlex

import pytest
from harness import ONE_TARGET, run, start, warpcheck

OPTIONS = ["--compiler", "nvcc@12.9", *ONE_TARGET, "--retries", "0"]

KERNELS = r"""
#include <stdio.h>
namespace outer {
template <int N> __global__ void count(unsigned bits) { printf("%d\n", __popc(bits) + N - 2); }
}
int main() {
  outer::count<2><<<1, 1>>>(7);
  cudaDeviceSynchronize();
  fprintf(stderr, "to stderr");
  return 3;
}
"""
PRINTED = "3\nto stderr\nexit 3\n"

# A name, the test's text, its reference output, and the verdict, stage and part of the detail that it must get.
TESTS = {
    "crlf_and_bom": (
        "\ufeff// CHECK-CODE: outer::count popc.b32\r\n" + KERNELS,
        "\ufeff3\r\nto stderr\r\nexit 3",
        "PASS",
        None,
        "",
    ),
    "wrong_status": (KERNELS, "3\nto stderr\nexit 0\n", "FAIL", "compare", "expected: exit 0\nprinted:  exit 3"),
    "fallback": ("// CHECK-CODE: count mma.sync\n" + KERNELS, PRINTED, "DISABLED", "compile", "lacks the instruction"),
    "no_main": ("__global__ void k() {}", None, "BUILT", None, "no main"),
    "no_kernel": ("// CHECK-CODE: gemm mma\n__global__ void k() {}", None, "DISABLED", "compile", "compiled out"),
    "no_reference": ("int main() {}", None, "UNRESOLVED", None, "no_reference.reference_output"),
    "bad_reference": ("int main() {}", "hello\n", "UNRESOLVED", None, "exit 0"),
    "bad_directive": ("// REQUIRES: nvcc &&", None, "UNRESOLVED", None, "REQUIRES"),
    "bad_mode": ("// BUILD-MODE: relocateable", None, "UNRESOLVED", None, "did you mean 'relocatable'"),
    "broken": ("#error no good", None, "FAIL", "compile", "no good"),
    "requires": ("// REQUIRES: clang || sm_86+\n#error", None, "UNSUPPORTED", None, "REQUIRES: clang || sm_86+"),
    "unsupported": ("// UNSUPPORTED: nvcc-12.9 && sm_80\n#error", None, "UNSUPPORTED", None, "UNSUPPORTED"),
    "xfail_build": ("// XFAIL: cuda-12.4+ && werror\n#error", None, "XFAIL", "compile", ""),
    "xfail_run": ("// XFAIL: *\n// RUN: false", None, "XFAIL", "run", ""),
    "xpass": ("// XFAIL: nvcc\n// RUN: true", None, "XPASS", None, "XFAIL line"),
    "run_pipe": (
        "/*\nRUN: %{build} && not %t >%t.out\nRUN: grep \\\nRUN: -qx 3 %t.out\n*/" + KERNELS,
        None,
        "PASS",
        None,
        "",
    ),
    "run_fails": ("// RUN: echo said; false | cat\n// RUN: true", None, "FAIL", "run", "said\nRUN: at line 1 failed"),
    "run_no_tool": ("// RUN: not no-such-tool", None, "UNRESOLVED", "run", "command not found"),
    "run_no_substitution": ("// RUN: %clang %s", None, "UNRESOLVED", None, "%clang"),
    "unnoticed_fault": (
        "__global__ void k(int *p) { *p = 1; }\nint main() { k<<<1, 1>>>(nullptr); }",
        "exit 0\n",
        "FAIL",
        "run",
        "out-of-bounds write",
    ),
    "gap": ("int main() { cudaGraphDestroy(nullptr); }", "exit 0\n", "UNRESOLVED", "run", "cudaGraphDestroy"),
    "never_ran": (
        "// CHECK-CODE: k popc\n__global__ void k(int *p) { if (p) *p = __popc(*p); }\nint main() { k<<<1, 1>>>(0); }",
        "exit 0\n",
        "DISABLED",
        "run",
        "never ran: popc",
    ),
}


def write_test(folder, name, text, reference=None):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.cu").write_bytes(text.encode())
    if reference:
        (folder / f"{name}.reference_output").write_bytes(reference.encode())
    return folder / f"{name}.cu"


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user") / "my tests"
    for name, (text, reference, *_) in TESTS.items():
        write_test(folder, name, text, reference)
    write_test(folder / "Inputs", "helper", "#error not a test")
    write_test(folder / "CMakeFiles", "CMakeCUDACompilerId", "#error not a test")
    return run(folder.parent, folder, *OPTIONS)


@pytest.mark.parametrize("name", TESTS)
def test_each_gets_its_verdict(outcome, name):
    *_, verdict, stage, said = TESTS[name]
    result = outcome.results[f"my tests/{name}"]
    assert (result["verdict"], result["stage"]) == (verdict, stage), result["detail"]
    assert said in result["detail"]


def test_only_those_tests_run(outcome):
    assert (outcome.status, set(outcome.verdicts())) == (1, set(TESTS))


def test_the_rerun_command_runs_that_test(outcome):
    command = next(line for line in outcome.out.splitlines() if "rerun:" in line and "run_fails" in line)
    assert "1 result: 1 FAIL" in start(shlex.split(command.partition("rerun:")[2])).out


def test_a_test_that_never_ends_is_stopped(tmp_path):
    source = write_test(tmp_path, "slow", "// RUN: sleep 600")
    assert run(tmp_path, source, *OPTIONS, "--timeout", "3").only["verdict"] == "TIMEOUT"


def test_compile_commands_supply_includes_and_defines(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/project.h").write_text("static_assert(SIZE == 4);")
    (tmp_path / "includes.rsp").write_text("-Iinclude")
    entries = [
        {"directory": str(tmp_path), "file": "host.cpp", "arguments": ["g++", "-DSIZE=1", "-c", "host.cpp"]},
        {"directory": str(tmp_path), "file": "a.cu", "command": "nvcc --options-file includes.rsp -D SIZE=4 -G a.cu"},
    ]
    (tmp_path / "commands.json").write_text(json.dumps(entries), encoding="utf-8-sig")
    source = write_test(tmp_path / "tests", "uses", '#include "project.h"')
    assert run(tmp_path, source, *OPTIONS, "--compile-commands", tmp_path / "commands.json").only["verdict"] == "BUILT"


def test_the_cache_sees_a_header_that_only_device_code_includes(tmp_path):
    source = write_test(tmp_path, "device", '#ifdef __CUDA_ARCH__\n#include "part.h"\n#endif')
    verdicts = []
    for text in (None, "", "#error changed"):
        if text is not None:
            (tmp_path / "part.h").write_text(text)
        verdicts.append(run(tmp_path, source, "--compiler", "clang@21", *ONE_TARGET, "--retries", "0").only["verdict"])
    assert verdicts == ["FAIL", "BUILT", "FAIL"]


@pytest.mark.parametrize("name", ["missing.cu", "notes.txt", "empty"])
def test_a_path_that_holds_no_test_is_refused(tmp_path, name):
    (tmp_path / "notes.txt").touch()
    (tmp_path / "empty").mkdir()
    outcome = warpcheck("list", tmp_path / name)
    assert outcome.status == 2
    assert name in outcome.err
