"""`warpcheck doctor` says what it found, and explains only the traps that apply."""

from harness import warpcheck, wrap

from warpcheck.toolchains.libraries import find_toolkit

TARGET = ["--arch", "sm_80", "--fetch"]


def test_it_shows_a_working_toolchain_and_its_traps():
    outcome = warpcheck("doctor", "--compiler", "nvcc@12.9", *TARGET, environment={"NVCC_APPEND_FLAGS": "-DUNSEEN"})
    assert outcome.status == 0
    for said in (
        "driver:",
        "CUDA 12.9",
        "ptxas          12.9.",
        "libstdc++ 1",
        "builds, and runs on",
        "-cudart shared",
    ):
        assert said in outcome.out
    assert "NVCC_APPEND_FLAGS=-DUNSEEN" in outcome.out
    assert "Unset it" in outcome.out
    assert "__CUDACC_VER_MAJOR__" not in outcome.out


def test_a_broken_toolchain_is_one_failure_with_its_cure(tmp_path, clang):
    complaint = "error: __float128 is not supported on this target"
    broken = wrap(tmp_path, clang, before=f'if "-S" in arguments: sys.exit({complaint!r})')
    outcome = warpcheck("doctor", "--compiler", broken, "--cuda", "12.9", *TARGET)
    assert (outcome.status, outcome.out.count(complaint)) == (1, 1)
    assert "--gcc-install-dir" in outcome.out
    assert "whole program" not in outcome.out


def test_a_toolkit_with_no_libdevice_gets_its_cure(tmp_path):
    toolkit = find_toolkit("12.9", fetch=True)
    (tmp_path / "bin").symlink_to(toolkit.tools)
    (tmp_path / "include").symlink_to(toolkit.root / "include")
    outcome = warpcheck("doctor", "--compiler", "clang@21", "--cuda", tmp_path, *TARGET)
    assert outcome.status == 1
    assert "cuda-nvvm" in outcome.out


def test_a_missing_compiler_is_status_2(tmp_path):
    outcome = warpcheck("doctor", "--compiler", tmp_path / "nvcc")
    assert outcome.status == 2
    assert "no such file" in outcome.out
