"""A reproducer shows the failure without warpcheck, and passes where the bug is gone. A reduction keeps the failure."""

import shutil
from argparse import ArgumentParser

import pytest
from harness import run, start, warpcheck
from replay import CASE, OPTIONS, editing, replaying

from warpcheck.commands.subject_options import add_subject_options, subject_from
from warpcheck.reproducing.extract import pruned
from warpcheck.reproducing.layout import laid_out, tokens_of
from warpcheck.reproducing.reduction import plan_reduction
from warpcheck.reproducing.specimen import take_specimen

SOURCE = r"""
#include <x.h>
typedef int used; typedef int unused;
enum { ROWS = 4 }; enum { COLUMNS = 4 };
struct alignas(2 * sizeof(used)) Pair { used a, b; } spare;
template <class T, int n = 2> __device__ T twice(T x) { return x * n; }
template <class T> __device__ T thrice(T x) { return x * 3; }
__global__ void __launch_bounds__(32) k(Pair *p) { int a[] = {1, 2}; for (int i = 0; i < ROWS; i++) { asm("{ ; }");
#pragma unroll
if (i) { p->a = twice(a[0]); } else { p->b = '}'; } } }
"""

PROGRAM = """#include "bug.h"
__device__ int unrelated(int x) { return x + 1; }
__global__ void k(int *out) { *out = 7 + BUG; }
int main() {
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  k<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  return *out;
}
"""


def test_layout_changes_only_white_space():
    text = laid_out(SOURCE)
    assert tokens_of(text) == tokens_of(SOURCE)
    for line in (
        "  int a[] = {1, 2};",
        "  for (int i = 0; i < ROWS; i++) {",
        "    #pragma unroll",
        "    } else {",
        "} spare;",
    ):
        assert line in text.splitlines()


def test_pruning_keeps_what_the_kernel_needs():
    left = set(tokens_of(pruned(SOURCE, "k")))
    assert {"#include <x.h>", "used", "ROWS", "Pair", "twice"} <= left
    assert left.isdisjoint({"unused", "COLUMNS", "thrice"})


def test_wrong_values_become_a_program_that_tells_the_compilers_apart(tmp_path):
    """A macro plays the compiler's bug. The case has a value parameter, and results that are only bounded."""
    bug = ["--compiler", "clang@21", *OPTIONS, "--extra-flags", f"-include {tmp_path}/bug.h"]
    (tmp_path / "bug.h").write_text("#define __syncthreads() __syncthreads(), sum += 1\n")
    folder = tmp_path / "repro"
    assert warpcheck("repro", "simt/gemm/f32_row_col_tile8", *bug, "-o", folder).status == 0
    source = (folder / "repro.cu").read_text()
    assert (source.count("__global__"), '#include "' in source) == (1, False)

    start([folder / "repro.sh"])  # builds it, but may find no GPU
    wrong = warpcheck("exec", folder / "repro")
    assert (wrong.status, wrong.out.startswith("d[0] is 0x")) == (1, True)
    right = run(tmp_path, folder, "--compiler", "clang@21", *OPTIONS, "--arch", "sm_80")
    assert right.only["verdict"] == "PASS"

    again = warpcheck("repro", "simt/gemm/f32_row_col_tile8", *bug, "-o", folder)
    assert (again.status, "in the way" in again.err) == (2, True)


def test_a_lost_instruction_becomes_a_search_of_the_code(tmp_path, clang):
    case = "wmma/usage/divergent_mma_f16_f32_branch"
    compiler = editing(tmp_path / "clang", clang, "/wmma.mma/,/;/d")
    assert "DISABLED" in warpcheck("repro", case, "--compiler", compiler, *OPTIONS, "-o", tmp_path / "bug").out
    script = tmp_path / "bug/repro.sh"
    assert start([script]).status == 1
    editing(compiler, clang, "")
    assert start([script]).status == 0


def test_your_own_test_becomes_one_file(tmp_path):
    (tmp_path / "bug.h").write_text("#pragma once\n#define BUG 1\n")
    (tmp_path / "test.cu").write_bytes(b"\xef\xbb\xbf" + PROGRAM.replace("\n", "\r\n").encode())
    (tmp_path / "test.reference_output").write_text("exit 7\n")
    assert warpcheck("repro", "test.cu", "--compiler", "clang@21", *OPTIONS, cwd=tmp_path).status == 0
    assert (tmp_path / "repro-test/repro.cu").read_text() == PROGRAM.replace('#include "bug.h"', "#define BUG 1")
    assert "printed:  exit 8" in (tmp_path / "repro-test/report.md").read_text()


def test_a_case_that_passes_has_no_reproducer(tmp_path):
    outcome = warpcheck("repro", "int/operator/add_s32", "--compiler", "clang@21", *OPTIONS, cwd=tmp_path)
    assert (outcome.status, "does not fail" in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_smaller_source_must_fail_in_the_same_way_and_stay_defined(tmp_path, clang):
    compiler = editing(tmp_path / "clang", clang, "/st.global/d")  # there is no such store at O0
    parser = ArgumentParser()
    add_subject_options(parser)
    subject, _ = subject_from(parser.parse_args(["int/operator/add_s32", "--compiler", str(compiler), *OPTIONS]))
    reduction = plan_reduction(take_specimen(subject), {})
    source = reduction.specimen.source

    def with_body(statements):
        return source[: source.rindex("{") + 1] + f"unsigned i = thread_index(); {statements} }}"

    total = "d[i] = (unsigned)a_elements[i] + b_elements[i];"
    assert reduction.accepts(with_body(f"if (i < 32) {total}"))
    assert not reduction.accepts(with_body(""))  # as wrong, but under any compiler
    assert not reduction.accepts(with_body(f"int unset; if (i > 4096) d[0] = unset; {total}"))
    assert not reduction.accepts(with_body(f"int unused = a_elements[i + 4096]; {total}"))


@pytest.mark.skipif(not shutil.which("cvise"), reason="cvise is not installed")
def test_c_vise_drops_what_the_failure_does_not_need(tmp_path, clang, ptx):
    refusing = f"""case "$*" in *" -E "*) exec "{clang}" "$@" ;; esac
    for word; do
      case $word in *.cu) grep -q 'float f32\\|multiply_add.cuh' "$word" && echo error: no && exit 1 ;; esac
    done"""
    bad = replaying(tmp_path / "bad", ptx, before=refusing)
    good = replaying(tmp_path / "good", ptx)
    options = ["--compiler", bad, "--good", good, *OPTIONS, "-j", "1"]
    assert warpcheck("reduce", CASE, *options, cwd=tmp_path).status == 0
    assert (tmp_path / "reduced-f32_apart/reduced.cu").read_text() == "typedef float f32;\n"
