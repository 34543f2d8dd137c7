"""From options, variables and matrix files to configurations."""

from itertools import combinations, product
from pathlib import Path

import pytest
from harness import run_with, warpcheck
from packaging.version import Version

from warpcheck.toolchains import arch
from warpcheck.toolchains.compiler import Compiler
from warpcheck.toolchains.condition import architectures, missing_back_end
from warpcheck.toolchains.config import Config, Toolchain
from warpcheck.toolchains.family import families
from warpcheck.toolchains.libraries import Toolkit
from warpcheck.toolchains.pairwise import cover_pairs

MULTIPLY_ADD = "^simt/multiply_add/f32_apart$"


def toolchain(family, version, cuda="12.9", extra_flags=()):
    compiler = Compiler(family, Path(family), families()[family], Version(version))
    return Toolchain(compiler, Toolkit(cuda, Path("root"), Path("bin"), Version(cuda)), extra_flags=extra_flags)


def configs(*arguments, **options):
    outcome = warpcheck("list", "--configs", "--fetch", *arguments, **options)
    assert outcome.status == 0, outcome.err
    return outcome.out.split()


def test_architectures_in_every_spelling():
    names = arch.parse_list("SM_80,sm80;8.0 90a-real;100f,compute_75,89-virtual", architectures())
    assert names == ["sm_80", "sm_80", "sm_80", "sm_90a", "sm_100f", "sm_75", "sm_89"]


def test_ranges_of_architectures():
    def taken(pattern):
        return [name for name in ("sm_75", "sm_90", "sm_90a", "sm_100a", "gfx90a") if arch.matches(name, pattern)]

    assert taken("sm_90+") == ["sm_90", "sm_90a", "sm_100a"]
    assert taken("sm_70-sm_90") == ["sm_75", "sm_90", "sm_90a"]
    assert taken("sm_90") == ["sm_90"]


def test_a_family_takes_its_later_suffixed_members():
    def taken(pattern):
        return [name for name in architectures() if arch.matches(name, arch.check_pattern(pattern))]

    assert taken("sm_100f+") == ["sm_100a", "sm_100f", "sm_103a", "sm_103f"]
    assert taken("sm_101f+") == ["sm_101a", "sm_101f", "sm_110a", "sm_110f"]
    assert taken("sm_121f+") == ["sm_121a", "sm_121f"]


def test_the_ptx_version_is_the_lower_of_the_compilers_and_the_toolkits():
    chains = [toolchain("clang", "18.1"), toolchain("clang", "21.1", "12.4"), toolchain("nvcc", "13.0", "13.0")]
    assert [str(chain.ptx_version) for chain in chains] == ["8.3", "8.4", "9.0"]


def test_extra_flags_go_last_and_reach_ptxas():
    flags = ("-Xptxas", "-O0,-v", "--ptxas-options=-g", "--use_fast_math")
    config = Config("", toolchain("nvcc", "12.9", extra_flags=flags), "sm_80", ("O2",))
    assert tuple(config.device_command(["x.cu"])[-4:]) == flags
    assert {"-O0", "-v", "-g"} <= set(config.assemble_command(Path("x.ptx"), Path("x.cubin")))
    assert config.fast_math


@pytest.mark.parametrize(
    ("family", "flags", "relaxed"),
    [
        ("nvcc", "--ftz true", True),
        ("nvcc", "--ftz false", False),
        ("clang", "-ffp-model=fast", True),
        ("clang", "-mllvm -nvptx-prec-divf32=1", True),
        ("clang", "-ffast-math -fno-fast-math", False),
        ("clang", "-Ofast -O2", False),
        ("clang", "-Xarch_host -ffast-math", False),
        ("clang", "-Xarch_device -ffast-math", True),
    ],
)
def test_an_option_that_relaxes_arithmetic_relaxes_the_comparison(family, flags, relaxed):
    chain = toolchain(family, "21.1", extra_flags=tuple(flags.split()))
    assert Config("", chain, "sm_80", ("O2",)).fast_math == relaxed


def test_every_pair_that_can_meet_does():
    chains = [toolchain("clang", version) for version in ("17", "19", "21")] + [toolchain("nvcc", "13.0", "13.0")]
    axes = product(chains, ["sm_70", "sm_80", "sm_90a", "sm_120a"], [("O0",), ("O2",), ("debug",)])
    everything = [Config(str(index), *values) for index, values in enumerate(axes)]

    def pairs(configs):
        buildable = (config for config in configs if not missing_back_end(config))
        return {pair for config in buildable for pair in combinations((config.toolchain, config.arch, config.flags), 2)}

    chosen = cover_pairs(everything)
    assert pairs(chosen) == pairs(everything)
    assert len(chosen) < len(everything) / 2


def test_options_replace_axes_and_beat_variables():
    variables = {"CUDACXX": "clang@21", "CUDAARCHS": "75;80-real"}
    assert configs("--flags", "O0", environment=variables) == [f"clang-21,cuda-12.9/sm_{n}/O0" for n in (75, 80)]
    assert configs("--arch", "89", "--flags", "O0,O2+fast-math", environment=variables) == [
        "clang-21,cuda-12.9/sm_89/O0",
        "clang-21,cuda-12.9/sm_89/O2+fast-math",
    ]


def test_a_matrix_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b'\xef\xbb\xbfcompiler = "clang@21"\r\narch = ["SM_80"]\r\nstd = ["c++17", "c++20"]')
    assert configs("--matrix", path) == [f"clang-21,cuda-12.9,c++{year}/sm_80/O2+werror" for year in (17, 20)]


def test_a_default_compiler_that_builds_nothing_is_passed_over(tmp_path):
    broken = tmp_path / "broken"
    broken.write_text('#!/bin/sh\necho "clang version 24.0.0git"\n[ "$1" = --version ]\n')
    broken.chmod(0o755)
    (tmp_path / "mine.toml").write_text('compiler = [["./broken", "./absent", "clang@21"]]\narch = "sm_80"\n')
    assert configs("--matrix", tmp_path / "mine.toml") == ["clang-21,cuda-12.9/sm_80/O2+werror"]


def test_so_is_one_that_knows_none_of_the_architectures(tmp_path):
    (tmp_path / "mine.toml").write_text('compiler = [["clang@19", "clang@21"]]\narch = "sm_120a"\n')
    assert configs("--matrix", tmp_path / "mine.toml") == ["clang-21,cuda-12.9/sm_120a/O2+werror"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--arch", "sm_81"], "unknown architecture 'sm_81'"),
        (["--flags", "O2+werorr"], "did you mean 'werror'"),
        (["--matrix", "quik"], "did you mean 'quick'"),
        (["--matrix", "/dev/null"], "is empty"),
        (["--filer", "x"], "did you mean '--filter'"),
        (["--filter", "("], "no regular expression"),
        (["--compiler", "clnag@19"], "did you mean 'clang'"),
        (["--compiler", "/no/such/clang"], "no such file"),
        (["--compiler", "true"], "is none of"),
        (["--compiler", "clang@3", "--fetch", "--offline"], "add --fetch"),
        (["--compiler", "clang@21", "--fetch", "--cuda", "/"], "no CUDA toolkit"),
        (["--json", "/"], "it is a folder"),
        (["-j", "0"], "above 0"),
    ],
)
def test_bad_usage_gets_one_line(arguments, complaint):
    outcome = warpcheck("run", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in outcome.err.splitlines()[-1]


def test_a_gpu_that_is_not_there_is_a_setup_error():
    outcome = warpcheck("run", "--on", "gpu", environment={"CUDA_VISIBLE_DEVICES": ""})
    assert outcome.status == 2
    assert "--on gpu, but" in outcome.err


def test_keep_uses_stable_names(tmp_path):
    assert run_with(tmp_path, "clang@21", MULTIPLY_ADD, "--keep", tmp_path / "kept").status == 0
    kept = {path.name for path in (tmp_path / "kept/clang-21,cuda-12.9/sm_80/O2+werror/simt").iterdir()}
    assert {f"multiply_add.{suffix}" for suffix in ("sh", "ll", "ptx", "cubin")} <= kept
