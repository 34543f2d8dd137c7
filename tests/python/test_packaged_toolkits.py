"""Toolkits as packagers lay them out: in several prefixes, with a ptxas from elsewhere, or for another processor."""

import platform
import shlex
import shutil

import pytest
from harness import run, start, warpcheck

from warpcheck.paths import cache_folder, toolchain_prefix
from warpcheck.toolchains.libraries import find_toolkit

KERNEL = "int/operator/add_s32"
PROGRAM = "programs/host_and_device"
TARGET = ["--arch", "sm_80", "--flags", "O2", "--on", "cpu", "--fetch"]
KERNEL_AND_PROGRAM = [*TARGET, "--filter", f"^({KERNEL}|{PROGRAM})$"]
BOTH_PASS = {"add_s32": "PASS", "host_and_device": "PASS"}


@pytest.fixture(scope="module")
def toolkit():
    return find_toolkit("12.9", fetch=True)


def link_into(folder, entries):
    folder.mkdir(parents=True)
    for entry in entries:
        (folder / entry.name).symlink_to(entry)


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory, toolkit):
    """The compiler, the runtime and cuRAND, each in a prefix of its own."""
    folder = tmp_path_factory.mktemp("store")
    compiler, runtime, curand = folder / "nvcc", folder / "cuda runtime", folder / "curand"
    headers = set((toolkit.root / "include").iterdir()) - {toolkit.root / "include/crt"}
    link_into(compiler / "bin", toolkit.tools.iterdir())
    link_into(compiler / "include", [toolkit.root / "include/crt"])
    (compiler / "nvvm").symlink_to(toolkit.root / "nvvm")
    link_into(runtime / "include", (header for header in headers if "curand" not in header.name))
    link_into(runtime / "lib", toolkit.libraries.glob("libcuda*"))
    link_into(curand / "include", (header for header in headers if "curand" in header.name))
    return compiler, runtime, curand


@pytest.mark.parametrize("family", ["nvcc", "clang"])
def test_a_toolkit_may_span_prefixes(tmp_path, prefixes, clang, family):
    compiler = clang if family == "clang" else prefixes[0] / "bin/nvcc"
    cache = {"WARPCHECK_CACHE": str(tmp_path / "my cache")}  # which puts a space in the toolkit's path
    link_into(tmp_path / "my cache", [cache_folder() / "toolchains"])
    declared = {"CUDAToolkit_ROOT": ";".join(map(str, prefixes))}
    outcome = run(tmp_path, "--compiler", compiler, *KERNEL_AND_PROGRAM, environment=cache | declared)
    assert outcome.verdicts() == BOTH_PASS, outcome.out + outcome.err

    options = outcome.document["configs"][0]["options"]
    assert options[options.index("--cuda") + 1] == ":".join(map(str, prefixes))
    assert run(tmp_path, *options, "--filter", f"^{KERNEL}$", environment=cache).only["verdict"] == "PASS"


def test_a_missing_prefix_is_named(tmp_path, prefixes):
    outcome = run(tmp_path, "--compiler", "clang@21", "--cuda", f"{prefixes[0]};{tmp_path}/absent", *TARGET)
    assert (outcome.status, outcome.results) == (2, {})
    assert f"{tmp_path}/absent: neither a folder nor a version" in outcome.err


def test_a_declared_toolkit_is_not_passed_over_in_silence(tmp_path, clang):
    environment = {"CUDAToolkit_ROOT": str(tmp_path)}
    outcome = warpcheck("list", "--configs", "--compiler", clang, "--arch", "sm_80", "--fetch", environment=environment)
    assert "Passing over CUDAToolkit_ROOT" in outcome.err


def ptxas_in(folder, toolkit, release="12.9", refused="nothing"):
    """The toolkit's own behind a script, which may claim another release, and fails on PTX that holds `refused`."""
    script, ptxas = folder / "pt'x as", shlex.quote(str(toolkit.ptxas))
    script.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && {ptxas} --version | sed "s/12.9/{release}/" && exit\n'
        f'for word; do [ -f "$word" ] && grep -qE "{refused}" "$word" && echo "ptxas fatal: not me" && exit 1; done\n'
        f'exec {ptxas} "$@"\n'
    )
    script.chmod(0o755)
    return script


@pytest.mark.parametrize("compiler", ["nvcc@12.9", "clang@21"])
def test_another_ptxas_assembles_kernels_and_programs(tmp_path, toolkit, compiler):
    ptxas = ptxas_in(tmp_path, toolkit, "13.1", refused="k_add_s32|entry _Z")
    outcome = run(tmp_path, "--compiler", compiler, "--ptxas", ptxas, *KERNEL_AND_PROGRAM)
    assert outcome.results.keys() == {KERNEL, PROGRAM}
    for result in outcome.results.values():
        assert (result["verdict"], result["stage"]) == ("FAIL", "assemble")
        assert "not me" in result["detail"]
    (config,) = outcome.document["configs"]
    assert (config["cuda"], config["ptxas"]) == ("12.9", "13.1")
    assert ",ptxas-13.1/" in config["id"]
    assert shlex.join(["--ptxas", str(ptxas)]) in outcome.out  # the command that reruns it

    assert warpcheck("repro", KERNEL, "--results", tmp_path / "results.json", "-o", tmp_path / "bug").status == 0
    assert "| ptxas | 13.1 |" in (tmp_path / "bug/report.md").read_text()
    assert "not me" in start([tmp_path / "bug/repro.sh"]).out


def test_a_ptxas_replaced_in_place_is_tried_again(tmp_path, toolkit):
    ptxas = tmp_path / "ptxas"
    options = ["--compiler", "nvcc@12.9", "--ptxas", ptxas, *KERNEL_AND_PROGRAM]
    ptxas.symlink_to(toolkit.ptxas)
    assert run(tmp_path, *options).verdicts() == BOTH_PASS
    ptxas.unlink()
    shutil.copy(ptxas_in(tmp_path, toolkit, refused="k_add_s32|entry _Z"), ptxas)
    assert run(tmp_path, *options).verdicts() == dict.fromkeys(BOTH_PASS, "FAIL")


@pytest.mark.parametrize(
    ("arch", "case", "need"), [("sm_70", KERNEL, "ptxas <13"), ("sm_80", "programs/separate_compilation", "nvlink")]
)
def test_what_a_newer_ptxas_rules_out_is_unsupported(tmp_path, toolkit, arch, case, need):
    options = ["--compiler", "nvcc@12.9", "--ptxas", ptxas_in(tmp_path, toolkit, "13.0"), "--arch", arch]
    outcome = run(tmp_path, *options, "--filter", f"^{case}$", "--fetch")
    assert outcome.only["verdict"] == "UNSUPPORTED"
    assert need in outcome.only["detail"]


def test_another_tool_is_no_ptxas(tmp_path, toolkit):
    outcome = run(tmp_path, "--compiler", "nvcc@12.9", "--ptxas", toolkit.tools / "nvcc", *TARGET)
    assert outcome.status == 2
    assert "is no ptxas" in outcome.err


@pytest.fixture
def several_targets(tmp_path, toolkit):
    """As NVIDIA's installers lay it out, with no tools in a target's folder. Only sbsa-linux has all its headers."""
    prefix = tmp_path / "cuda"
    link_into(prefix, [toolkit.tools, toolkit.root / "nvvm"])
    link_into(prefix / "targets/sbsa-linux", [toolkit.root / "include", toolkit.libraries])
    for name in ("aarch64-linux", "x86_64-linux"):
        link_into(prefix / "targets" / name / "include", [toolkit.root / "include/cuda.h"])
    return prefix


@pytest.mark.parametrize(("machine", "target"), [("x86_64", "x86_64-linux"), ("aarch64", "sbsa-linux")])
def test_a_toolkit_for_several_processors_serves_this_one(several_targets, monkeypatch, machine, target):
    monkeypatch.setattr("platform.machine", lambda: machine)
    header = find_toolkit(str(several_targets)).root / "include/cuda.h"
    assert header.readlink() == several_targets / "targets" / target / "include/cuda.h"


def test_clang_can_use_a_targets_folder_that_holds_no_tools(tmp_path, several_targets):
    chosen = several_targets / "targets/sbsa-linux"
    assert run(tmp_path, "--compiler", "clang@21", "--cuda", chosen, *KERNEL_AND_PROGRAM).verdicts() == BOTH_PASS


def test_clang_finds_the_cpp_libraries_where_cuda_13_keeps_them(tmp_path, toolkit):
    prefix, headers = tmp_path / "cuda", set((toolkit.root / "include").iterdir())
    moved = {header for header in headers if header.name in ("cuda", "cub", "nv", "thrust")}
    link_into(prefix, [toolkit.tools, toolkit.root / "nvvm"])
    link_into(prefix / "include", headers - moved)
    link_into(prefix / "include/cccl", moved)
    outcome = run(tmp_path, "--compiler", "clang@21", "--cuda", prefix, *TARGET, "--filter", "^cutlass/arch/b1_mma")
    assert set(outcome.verdicts().values()) == {"PASS"}


@pytest.mark.parametrize("given", [".", "lib/cuda"])
def test_debians_toolkit_is_found_from_either_folder(tmp_path, toolkit, given):
    usr, runtime = tmp_path / "usr", toolkit.runtime
    link_into(usr, [toolkit.tools, toolkit.root / "include"])
    link_into(usr / "lib/cuda", [toolkit.root / "nvvm"])
    link_into(usr / "lib/cuda/include", [toolkit.root / "include/cuda.h"])
    (usr / "lib/cuda/bin").mkdir()
    link_into(usr / f"lib/{platform.machine()}-linux-gnu", [runtime])
    found = find_toolkit(str(usr / given))
    assert (found.root, found.ptxas) == (usr / "lib/cuda", usr / "bin/ptxas")
    assert found.runtime.samefile(runtime)


def test_processors_that_share_a_cache_share_no_toolchain(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    for_x86 = toolchain_prefix("cuda-12.9")
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert toolchain_prefix("cuda-12.9") != for_x86
