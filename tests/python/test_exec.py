"""`warpcheck exec` runs ordinary programs on the CPU, and says why where it cannot."""

import pytest
from harness import ROOT, warpcheck
from whole_builds import nvcc

PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include <fenv.h>
__global__ void show(float step) {
#ifdef __CUDA_ARCH__
  printf("built for %d, %a\n", __CUDA_ARCH__, 1 + step);
#endif
}
__global__ void overrun(int *values) { values[4] = 1; }
int main(int count, char **words) {
  const char *what = count > 1 ? words[1] : "";
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("sm_%d%d\n", device.major, device.minor);
  int *values;
  cudaGraph_t graph;
  cudaMalloc(&values, 4 * sizeof(int));
  if (!strcmp(what, "graph")) cudaGraphCreate(&graph, 0);
  cudaLaunchAttribute mode = {(cudaLaunchAttributeID)18}; // cudaLaunchAttributeSharedMemoryMode, from CUDA 13.2
  mode.val.cooperative = 2;
  cudaLaunchConfig_t with_mode = {1, 1, 0, nullptr, &mode, 1};
  if (!strcmp(what, "mode")) cudaLaunchKernelEx(&with_mode, show, 0.f);
  if (!strcmp(what, "overrun")) overrun<<<1, 1>>>(values);
  if (!strcmp(what, "upward")) fesetround(FE_UPWARD);
  show<<<1, 1>>>(1e-20f);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  return count - 1;
}
"""


def build(folder, source, *flags, release="12.9"):
    nvcc(release, source, "-o", folder / "program", *flags)
    return folder / "program"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("exec") / "program.cu"
    path.write_text(PROGRAM)
    return path


@pytest.fixture(scope="module")
def program(source):
    both = [f"-gencode=arch=compute_{sm},code=compute_{sm}" for sm in (75, 86)]
    return build(source.parent, source, "-cudart=shared", *both)


@pytest.mark.parametrize(
    ("options", "device", "built_for"),
    [([], 86, 860), (["--arch", "sm_80"], 80, 750), (["--arch", "90a"], 90, 860)],
)
def test_the_device_has_the_architecture_and_gets_the_best_ptx(program, options, device, built_for):
    outcome = warpcheck("exec", *options, program)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out == f"sm_{device}\nbuilt for {built_for}, 0x1p+0\ncudaSuccess\n"


def test_arguments_and_status_pass_through(program):
    assert warpcheck("exec", program, "--arch", "--help", "--extra-flags", "-x").status == 4


def test_the_hosts_rounding_mode_does_not_reach_kernels(program):
    assert "0x1p+0" in warpcheck("exec", program, "upward").out


def test_a_fault_is_explained_and_reaches_the_program(program):
    outcome = warpcheck("exec", program, "overrun")
    assert outcome.out == "sm_86\ncudaErrorIllegalAddress\n"
    assert "out-of-bounds write of 4 bytes" in outcome.err


@pytest.mark.parametrize(("what", "name"), [("graph", "cudaGraphCreate"), ("mode", "shared memory mode")])
def test_a_call_that_we_lack_is_named(program, what, name):
    outcome = warpcheck("exec", program, what)
    assert (outcome.status, outcome.out) == (2, "sm_86\n")
    assert name in outcome.err


def test_ptx_that_is_too_new_names_the_architecture_to_ask_for(program):
    outcome = warpcheck("exec", "--arch", "sm_70", program)
    assert outcome.status == 2
    assert "--arch sm_86" in outcome.err


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        (["-arch=sm_80"], "-cudart shared"),
        (["-cudart=shared", "-gencode=arch=compute_80,code=sm_80"], "--cuda-include-ptx=all"),
    ],
    ids=["static runtime", "no PTX"],
)
def test_a_program_that_cannot_run_is_told_the_cure(tmp_path, source, flags, cure):
    outcome = warpcheck("exec", build(tmp_path, source, *flags))
    assert outcome.status == 2
    assert cure in outcome.err


@pytest.mark.parametrize("words", [[], ["./no-such-program"], ["--arch", "sm_81", "true"], ["--arch", "75,80", "true"]])
def test_bad_usage_is_status_2(words):
    outcome = warpcheck("exec", *words)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)


@pytest.mark.parametrize("release", ["12.9", "13.0"])
def test_the_runtime_answers_as_nvidias_does(tmp_path, release):
    source = ROOT / "tests/programs/runtime_calls.cu"
    outcome = warpcheck("exec", build(tmp_path, source, "-arch=sm_90", "-cudart=shared", release=release))
    assert f"{outcome.out}exit {outcome.status}\n" == source.with_suffix(".reference_output").read_text()
