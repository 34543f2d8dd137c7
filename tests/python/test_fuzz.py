"""`warpcheck fuzz`, with a compiler that has a planted bug; and its kernels on the host, under UBSan."""

import ctypes
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ONE_TARGET, start, warpcheck, wrap

WORKER = BUILD / "libexec" / "warpcheck-worker"
THREADS = 64

HOST_DIALECT = """
#include <pthread.h>
#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static
#define __builtin_assume(holds) if (!(holds)) __builtin_unreachable()
#define __builtin_assume_aligned(pointer, bytes) (pointer)
static thread_local struct { unsigned x; } threadIdx;
static pthread_barrier_t barrier;
static int started = pthread_barrier_init(&barrier, nullptr, 64);
extern "C" void become(unsigned thread) { threadIdx.x = thread; }
static void __syncthreads() { pthread_barrier_wait(&barrier); }
template <class T> void atomicAdd(T *at, T value) { __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
template <class T> void atomicXor(T *at, T value) { __atomic_fetch_xor(at, value, __ATOMIC_RELAXED); }
template <class T> void atomicMax(T *at, T value) {
  for (T seen = *at; seen < value;) __atomic_compare_exchange_n(at, &seen, value, false, 0, 0);
}
"""

PLANTED_ISSUE = """
[[issue]]
id = "planted"
cases = '^fuzz/xor_'
verdict = "FAIL"
stage = "compare"
signature = 'elements differ.*[[:space:]]or[.]b64 '
reason = "It writes or for xor."
"""


def run_on_host(library, case, kernel):
    buffers = json.loads(start([WORKER, "trial", case, 0, 32, 0]).out)["buffers"]
    memory = [ctypes.create_string_buffer(bytes.fromhex(buffer["initial"])) for buffer in buffers]
    arguments = [
        ctypes.c_uint64.from_buffer(data) if buffer["role"] == "value" else data
        for buffer, data in zip(buffers, memory, strict=True)
    ]

    def work(thread):
        library.become(thread)
        library[f"k_{kernel}"](*arguments)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))
    for buffer, data in zip(buffers, memory, strict=True):
        element = f"{'f' if 'format' in buffer else 'u'}{buffer['bits'] // 8}"
        expected = np.frombuffer(bytes.fromhex(buffer["expected"]), element)
        np.testing.assert_array_equal(np.frombuffer(data.raw[:-1], element), expected, case)


def test_portable_kernels_are_defined_and_give_the_expected_results_on_the_host(tmp_path, capfd):
    prefix = start([WORKER, "fuzz", "prefix", 32, "strict-floats"]).out.strip()
    source, dialect, library = tmp_path / "batch.cpp", tmp_path / "dialect.h", tmp_path / "batch.so"
    listing = start([WORKER, "fuzz", "batch", source, *(f"{prefix}1-{index}" for index in range(60))]).out
    kernels = dict(line.split()[:2] for line in listing.splitlines())
    dialect.write_text(HOST_DIALECT + "".join(f"#define WC_WITH_{kernel}\n" for kernel in kernels.values()))
    options = ["-w", "-shared", "-fPIC", "-ffp-contract=off", "-fsanitize=undefined,float-cast-overflow"]
    subprocess.run(["g++", *options, "-include", dialect, source, "-o", library], check=True)
    loaded = ctypes.CDLL(library)
    for case, kernel in kernels.items():
        run_on_host(loaded, case, kernel)
    assert len(kernels) == 60
    assert capfd.readouterr().err == ""


def fuzz(folder, compiler, *arguments, **options):
    return warpcheck(
        "fuzz", "--compiler", compiler, *ONE_TARGET, "--seed", 1, "--out", folder / "found", *arguments, **options
    )


def test_a_sound_compiler_gives_no_finding(tmp_path, clang):
    outcome = fuzz(tmp_path, clang, "--count", 20)
    assert (outcome.status, re.sub(r"\d+ s", "_", outcome.out)) == (
        0,
        "20 kernels in _, 0 failed; findings: 0, new: 0\n",
    )
    assert not (tmp_path / "found").exists()


def test_kernels_that_nothing_here_can_run_are_only_built(tmp_path, clang):
    outcome = warpcheck("fuzz", "--compiler", clang, "--arch", "gfx1100", "--flags", "O2", "--count", 3, cwd=tmp_path)
    assert outcome.status == 0
    assert "0 failed; findings: 0, new: 0\n3 were only built, not run" in outcome.out


def test_a_planted_bug_is_found_reduced_and_then_known(tmp_path, clang):
    names = (f"fuzz/32-0/1-{index}" for index in range(1000))
    rows = map(str.split, start([WORKER, "fuzz", "batch", tmp_path / "all.cu", *names]).out.splitlines())
    suspects = sorted((int(size), name) for name, _, size, *rest in rows if "fuzz/operators/xor_u64" in rest)
    kernels = [word for _, name in suspects[:5] for word in ("--kernel", name)]
    damaged = wrap(tmp_path, clang, after='ptx = ptx.replace("xor.b", "or.b")')

    found = fuzz(tmp_path, damaged, *kernels)
    assert found.status == 1
    assert "NEW: fuzz/xor_u64 [" in found.out
    source = Path(re.search(r"fuzz/xor_u64 .*\n.* see (.*)", found.out)[1])
    assert source.read_text().partition("__global__")[2].partition("\n}")[0].count("\n") == 1
    assert warpcheck("run", source, "--compiler", clang, *ONE_TARGET).status == 0

    issues = tmp_path / "issues.toml"
    issues.write_text(PLANTED_ISSUE)
    known = fuzz(
        tmp_path, damaged, "--known-issues", issues, "--kernel", re.search(r" as (\S+)", source.read_text())[1]
    )
    assert (known.status, known.out.partition(":")[0]) == (0, "known as planted")


def test_a_failure_that_only_the_gpu_shows_is_told_apart(tmp_path, clang):
    driver = {"LD_LIBRARY_PATH": str(BUILD / "mock-cuda"), "MOCK_CUDA_REFUSES": "218"}
    outcome = fuzz(tmp_path, clang, "--count", 2, "--on", "gpu", environment=driver)
    assert outcome.status == 1
    assert "FAIL (run), only on the GPU" in outcome.out
    assert "2 failed; findings: 1, new: 1" in outcome.out


def test_a_bundle_runs_alone_and_its_failures_can_be_replayed(tmp_path, clang):
    bundle, results = tmp_path / "bundle", tmp_path / "results.json"
    assert fuzz(tmp_path, clang, "--count", 5, "--bundle", bundle).status == 0
    ran = start([bundle / "run", "--json", results], results)
    assert (ran.status, list(ran.verdicts().values())) == (0, ["PASS"] * 5)
    assert "nothing to replay" in fuzz(tmp_path, clang, "--replay", results).err

    ran.document["results"][3]["verdict"] = "FAIL"
    results.write_text(json.dumps(ran.document))
    assert fuzz(tmp_path, clang, "--replay", results).out.startswith("1 kernel in ")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--seed", "-1"], "not a whole number"),
        (["--seed", 2**64], "not a whole number"),
        (["--time", "0"], "not a number of seconds"),
        (["--bundle", "x"], "--bundle needs --count"),
        (["--out", "/dev/null/found"], "cannot write /dev/null/found"),
    ],
)
def test_bad_options_are_named(arguments, complaint):
    outcome = warpcheck("fuzz", *arguments)
    assert outcome.status == 2
    assert complaint in outcome.err
