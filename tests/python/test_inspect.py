"""`warpcheck inspect` and `diff` tell a library that kept its tensor path from one that lost it."""

import json

import pytest
from harness import warpcheck
from whole_builds import nvcc

from warpcheck.inspection.listing import class_of

LIBRARY = """
#include <mma.h>
using namespace nvcuda::wmma;
__device__ __noinline__ void tile(const half *a, float *d) {
#ifdef SCALAR
  d[threadIdx.x] = (float)(a[threadIdx.x] * a[0]);
#else
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, a, 16);
  fill_fragment(sum, 0);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, 16, mem_row_major);
#endif
}
namespace {
template <int N> __global__ void gemm(const half *a, float *d) { tile(a, d + N); }
}
void launch(const half *a, float *d) { gemm<4><<<1, 32>>>(a, d); }
__global__ void scale(half2 *x) { x[0] = __hfma2(x[0], x[1], x[2]); }
"""
GEMM = "void (anonymous namespace)::gemm<4>(__half const*, float*)"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    for name, flags in {"tensor": [], "scalar": ["-DSCALAR"]}.items():
        source, library = folder / f"{name}.cu", folder / f"lib{name}.so"
        source.write_text(LIBRARY)
        nvcc("12.9", source, "-arch=sm_80", "-shared", "-Xcompiler=-fPIC", "-o", library, *flags)
        assert warpcheck("inspect", library, "--cuda", "12.9", "--json", folder / f"{name}.json").status == 0
    return folder


def test_it_lists_each_kernels_instructions_through_calls(files):
    kernels = json.loads((files / "tensor.json").read_text())["kernels"]
    assert {(kernel["name"], kernel["arch"], kernel["code"]): kernel["classes"] for kernel in kernels} == {
        (GEMM, "sm_80", "PTX"): ["wmma f16"],
        (GEMM, "sm_80", "machine code"): ["HMMA"],
        ("scale(__half2*)", "sm_80", "PTX"): [],
        ("scale(__half2*)", "sm_80", "machine code"): [],
    }


def test_a_scalar_fallback_is_a_loss_and_the_reverse_is_not(files):
    lost = warpcheck("diff", files / "tensor.json", files / "scalar.json")
    assert lost.status == 1
    assert f"gone: wmma f16 in sm_80 PTX of {GEMM}" in lost.out
    assert f"gone: HMMA in sm_80 machine code of {GEMM}" in lost.out
    assert "2 gone, 0 new" in lost.out
    assert warpcheck("diff", files / "scalar.json", files / "tensor.json").status == 0


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda kernels: [kernel for kernel in kernels if kernel["name"] == GEMM], "gone: kernel scale"),
        (lambda kernels: [kernel | {"arch": "sm_90"} for kernel in kernels], "gone: architecture sm_80 PTX"),
        (lambda kernels: [*kernels, *(kernel | {"classes": []} for kernel in kernels)], "gone: HMMA"),
    ],
    ids=["kernel", "architecture", "one copy"],
)
def test_other_losses(files, tmp_path, edit, said):
    document = json.loads((files / "tensor.json").read_text())
    (tmp_path / "new.json").write_text(json.dumps(document | {"kernels": edit(document["kernels"])}))
    outcome = warpcheck("diff", files / "tensor.json", tmp_path / "new.json")
    assert outcome.status == 1
    assert said in outcome.out


def test_an_architecture_that_is_absent_is_named(ptx):
    outcome = warpcheck("inspect", ptx.with_suffix(".cubin"), "--cuda", "12.9", "--arch", "sm_90", "--only", "ptx")
    assert (outcome.status, "holds no kernel with --arch sm_90" in outcome.err) == (2, True)


def test_files_of_the_wrong_kind_are_refused(files, tmp_path):
    (tmp_path / "run.json").write_text('{"format": 1, "configs": [], "results": []}')
    assert warpcheck("diff", files / "tensor.json", tmp_path / "run.json").status == 2
    assert warpcheck("inspect", files / "tensor.cu", "--cuda", "12.9").status == 2


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("wmma.mma.xor.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32", "wmma b1"),
        ("mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.bf16.bf16.f32", "mma.sp bf16"),
        ("wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e5m2", "wgmma e4m3"),
        ("tcgen05.mma.cta_group::1.kind::tf32", "tcgen05 tf32"),
        ("HMMA.1688.F32.TF32", "HMMA TF32"),
    ],
)
def test_a_class_is_an_opcode_and_a_type(instruction, expected):
    assert class_of(instruction) == expected
