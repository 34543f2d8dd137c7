"""No shortcut may change a verdict, and the cache must never serve what a changed compiler or file would not give."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import run, run_with, wrap

from warpcheck.building import cache

MULTIPLY_ADD = "^simt/multiply_add/f32_apart$"
THREE_FILES = "^simt/(multiply_add|gemm)/f64|^int/operator/add_"
REUSED = "from earlier runs"


def test_all_shortcuts_give_the_results_and_the_code_of_none(tmp_path, own_cache):
    def outcome_and_code(name, *options):
        outcome = run_with(
            tmp_path, "clang@21", THREE_FILES, "--keep", tmp_path / name, *options, environment=own_cache
        )
        return outcome.results, {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.ptx")}

    precompiled, plain = outcome_and_code("with"), outcome_and_code("without", "--no-shortcuts")
    assert len(plain[1]) == 3
    assert precompiled == plain
    first, again = (run_with(tmp_path, "clang@21", THREE_FILES, environment=own_cache) for _ in range(2))
    assert (REUSED in first.err, REUSED in again.err) == (False, True)
    assert (first.status, first.results) == (0, again.results)


def test_a_compiler_rebuilt_in_place_is_tried_again(tmp_path, clang, own_cache):
    compiler = tmp_path / "bin" / "clang++"
    compiler.parent.mkdir()
    shutil.copy(clang.resolve(), compiler)
    (tmp_path / "lib").symlink_to(clang.parent.parent / "lib")
    settings = compiler.with_name("x86_64-conda-linux-gnu-clang++.cfg")
    original = clang.with_name(settings.name).read_text().replace("<CFGDIR>", f'"{clang.parent}"')
    original += f'\n--gcc-toolchain="{clang.parent.parent}"\n'
    settings.write_text(original + "-Dk_f32_other=k_lost\n")
    assert run_with(tmp_path, compiler, MULTIPLY_ADD, environment=own_cache).status == 0

    before = settings.stat()
    settings.write_text(original + "-Dk_f32_apart=k_lost\n")
    os.utime(settings, ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and time
    assert run_with(tmp_path, compiler, MULTIPLY_ADD, environment=own_cache).only["verdict"] == "DISABLED"


def test_a_change_behind_a_wrapper_is_seen(tmp_path, clang):
    assert run_with(tmp_path, wrap(tmp_path, clang), MULTIPLY_ADD).status == 0
    assert (
        run_with(tmp_path, wrap(tmp_path, clang, after="ptx = ptx.replace('ret;', 'trap;')"), MULTIPLY_ADD).status == 1
    )


@pytest.mark.parametrize("compiler", ["clang@21", "nvcc@12.9"])
def test_a_changed_header_is_seen(tmp_path, compiler):
    header = tmp_path / "my header.h"
    flags = ["--extra-flags", f"-I '{tmp_path}' -include '{header.name}'"]
    header.write_text("\n")
    assert run_with(tmp_path, compiler, MULTIPLY_ADD, *flags).status == 0
    header.write_text("#define k_f32_apart k_lost\n")
    assert run_with(tmp_path, compiler, MULTIPLY_ADD, *flags).only["verdict"] == "DISABLED"


@pytest.mark.parametrize("compiler", ["clang@21", "nvcc@12.9"])
def test_a_new_header_that_hides_another_is_seen(tmp_path, compiler):
    early, late = (tmp_path / name / "library/header.h" for name in ("early", "late"))
    for header in (early, late):
        header.parent.mkdir(parents=True)
    late.write_text("\n")
    flags = ["--extra-flags", f"-I{tmp_path}/early -I {tmp_path}/late -include library/header.h"]
    assert run_with(tmp_path, compiler, MULTIPLY_ADD, *flags).status == 0
    early.with_name("unrelated.h").touch()
    assert REUSED in run_with(tmp_path, compiler, MULTIPLY_ADD, *flags).err
    early.write_text("#define k_f32_apart k_lost\n")
    assert run_with(tmp_path, compiler, MULTIPLY_ADD, *flags).only["verdict"] == "DISABLED"


def test_amd_builds_are_reused_too(tmp_path):
    arguments = ["--fetch", "--compiler", "clang@21", "--arch", "gfx90a", "--on", "cpu", "--filter", MULTIPLY_ADD]
    outcomes = [run(tmp_path, *arguments) for _ in range(2)]
    assert (outcomes[1].status, REUSED in outcomes[1].err) == (0, True)


def test_a_changed_variable_is_seen(tmp_path):
    assert run_with(tmp_path, "nvcc@12.9", MULTIPLY_ADD, "--keep", tmp_path / "a, b").status == 0
    outcome = run_with(tmp_path, "nvcc@12.9", MULTIPLY_ADD, environment={"NVCC_APPEND_FLAGS": "-Dk_f32_apart=k_lost"})
    assert outcome.only["verdict"] == "DISABLED"
    assert "NVCC_APPEND_FLAGS=" in outcome.out.partition("rerun:")[2]


def test_two_runs_share_a_cache_whose_damaged_entries_are_made_again(tmp_path, own_cache):
    def run_in(name):
        (tmp_path / name).mkdir(exist_ok=True)
        return run_with(tmp_path / name, "clang@21", MULTIPLY_ADD, environment=own_cache)

    with ThreadPoolExecutor() as pool:
        assert [outcome.status for outcome in pool.map(run_in, "ab")] == [0, 0]
    for entry in (tmp_path / "cache/builds").iterdir():
        content = entry.read_bytes()
        entry.write_bytes(content[:40] + bytes(len(content) // 2) + content[40 + len(content) // 2 :])
    outcome = run_in("a")
    assert (outcome.only["verdict"], REUSED in outcome.err) == ("PASS", False)


def test_the_entries_used_longest_ago_go_first(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPCHECK_CACHE", str(tmp_path))
    for age, key in enumerate(["new", "old", "oldest, but used again"]):
        cache.remember(key, {"output": b"x"}, {})
        os.utime(tmp_path / "builds" / key, (0, 1000 - age))
    assert cache.recall("oldest, but used again") == ({"output": b"x"}, {})
    cache.prune(2 * (tmp_path / "builds/new").stat().st_size)
    assert {path.name for path in (tmp_path / "builds").iterdir()} == {"new", "oldest, but used again"}
