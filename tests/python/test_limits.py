"""The limits of docs/limits.md that only a whole run can reach, under a cap on memory and time. tests/c/limits_test.c
has the others."""

import os

import pytest
from harness import BUILD, start, warpcheck
from whole_builds import nvcc

CAPPED = ["sh", "-c", 'ulimit -v 1000000 && ulimit -t 30 && exec "$@"', "sh"]

PRINTER = r"""
#include <stdio.h>
#include <stdlib.h>
__global__ void print(int width, int times) {
  while (times--) printf("%*d\n", width, 7);
}
int main(int, char **words) {
  print<<<1, 1>>>(atoi(words[1]), atoi(words[2]));
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize(("arch", "pattern"), [("sm_80", "*.ptx"), ("gfx90a", "*.s")])
def test_too_much_code_is_not_read(tmp_path, clang, arch, pattern):
    bundle = tmp_path / "bundle"
    case = "^simt/multiply_add/f32_apart$"
    warpcheck("bundle", "--compiler", clang, "--cuda", "12.9", "--arch", arch, "--filter", case, "-o", bundle)
    (code,) = bundle.rglob(pattern)
    os.truncate(code, 2**30 + 1)
    outcome = start([*CAPPED, bundle / "run", "--on", "cpu"], tmp_path / "results.json", cwd=tmp_path)
    assert (outcome.status, outcome.only["verdict"]) == (2, "UNRESOLVED")
    assert "more than 1024 MiB of device code, which is warpcheck's limit" in outcome.only["detail"]


@pytest.fixture(scope="module")
def printer(tmp_path_factory):
    source = tmp_path_factory.mktemp("limits") / "printer.cu"
    source.write_text(PRINTER)
    nvcc("12.9", source, "-arch=sm_80", "-cudart=shared", "-o", source.with_suffix(""))
    return [*CAPPED, BUILD / "warpcheck", "exec", source.with_suffix("")]


def test_a_kernel_can_print_more_than_a_gpu_would_hold(printer):
    outcome = start([*printer, 999, 20_000])
    assert (outcome.status, len(outcome.out)) == (0, 20_000_000)


@pytest.mark.parametrize(("width", "times"), [(2_000_000_000, 1), (-2_000_000_000, 1), (1000, 2_000_000_000)])
def test_too_much_printing_is_refused(printer, width, times):
    outcome = start([*printer, width, times])
    assert outcome.status == 2
    assert "more than 64 MiB before the program waits for them, which is warpcheck's limit" in outcome.err
