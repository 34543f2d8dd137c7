"""Runs the commands of the three walk-throughs and of the GitHub Actions example, as they stand in docs/."""

import os
import re
import shutil
import textwrap

import pytest
from harness import BUILD, ROOT, start
from replay import ADDEND_LOST, CASE, commit, editing, git, replaying

from warpcheck.toolchains.libraries import find_toolkit

SMOKE = """#include <cstdio>
__global__ void greet() { printf("hello\\n"); }
int main() { greet<<<1, 1>>>(); return cudaDeviceSynchronize(); }
"""


def blocks_in(page, language):
    text = (ROOT / "docs" / page).read_text()
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


def commands_in(page):
    return blocks_in(page, "sh").replace("\\\n", "").splitlines()


def follow(commands, folder, **variables):
    """Each must exit with 0, or as its comment says. Returns all that they printed."""
    variables = {name: str(value) for name, value in variables.items()} | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    printed = ""
    for command in commands:
        outcome = start(["bash", "-c", command], environment=variables, cwd=folder)
        expected = re.search(r"# exits with (\d)", command)
        assert outcome.status == (int(expected[1]) if expected else 0), f"{command}\n{outcome.out}{outcome.err}"
        printed += outcome.out
    return printed


@pytest.fixture
def toolkit():
    return find_toolkit("12.9", fetch=True).tools.parent


def test_ci(tmp_path, ptx, toolkit):
    cubin = ptx.with_suffix(".cubin")
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/matrix.toml").write_text(blocks_in("ci.md", "toml"))
    variables = {"CASES": f"^{CASE}$", "CUDAARCHS": "80", "CUDAToolkit_ROOT": toolkit, "CUDA_VISIBLE_DEVICES": ""}
    next_compiler = replaying(tmp_path / "next", ptx, ADDEND_LOST, version=22)
    assert "New failures: 1" in follow(commands_in("ci.md"), tmp_path, NEXT=next_compiler, LIBRARY=cubin, **variables)

    shutil.rmtree(tmp_path / "out")
    workflow = (ROOT / "docs/examples/github-actions.yml").read_text()
    (script,) = re.findall(r"run: \|\n((?: {10}.*\n)+)", workflow)
    follow([textwrap.dedent(script)], tmp_path, GITHUB_STEP_SUMMARY=tmp_path / "summary", **variables)
    assert "No verdict has changed" in (tmp_path / "summary").read_text()
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"results.json", "junit.xml", "report.html"}


def compiler_checkout(folder, clang):
    """Its compiler is clang behind a script, which from the commit `guilty` on loses stores to global memory."""
    folder.mkdir()
    git(folder, "init")
    (folder / ".gitignore").write_text("build\n")
    for subject, edit in (("release", ""), ("innocent", ""), ("guilty", "/st.global/d"), ("later", "/st.global/d")):
        editing(folder / "clang.sh", clang, edit)
        commit(folder, subject)
    return "install -D clang.sh build/bin/clang++"


def test_compiler_developers(tmp_path, clang):
    checkout, case = tmp_path / "compiler", "int/operator/add_s32"
    build = compiler_checkout(checkout, clang)
    commands = commands_in("compiler-developers.md")
    *searching, reducing = [build, *commands]
    variables = {"CASES": f"^{case}$", "CASE": case, "GOOD": "release", "BUILD": build}
    printed = follow(searching, checkout, **variables)
    guilty = git(checkout, "rev-parse", "guilty")
    assert re.search(r"^-st\.global", printed, re.MULTILINE)
    assert re.search("Broken by: Infer ?address ?spaces", printed, re.IGNORECASE)
    assert f"Broken by: {guilty} guilty" in printed
    assert re.search(f"{guilty} is the first '?bad'? commit", printed)
    assert "k_add_s32" in (tmp_path / "bug/report.md").read_text()

    if not shutil.which("cvise"):
        pytest.skip("cvise is not installed, so the last command was not run")
    follow([f"{reducing} --time-limit 0.5"], checkout, **variables)
    assert "k_add_s32" in (tmp_path / "small-bug/reduced.cu").read_text()


def test_packagers(tmp_path, clang, toolkit):
    (tmp_path / "smoke.cu").write_text(SMOKE)
    (tmp_path / "smoke.reference_output").write_text("hello\nexit 0\n")
    variables = {"CLANG": clang, "CUDA": toolkit, "CASES": f"^{CASE}$"}
    *on_builder, on_gpu_host, merging = commands_in("packagers.md")
    assert follow(on_builder, tmp_path, **variables).count("1 result: 1 PASS") == 2
    follow([f"{on_gpu_host}  # exits with 2"], tmp_path, CUDA_VISIBLE_DEVICES="")
    assert "run on Mock" in follow([on_gpu_host, merging], tmp_path, LD_LIBRARY_PATH=BUILD / "mock-cuda")
