"""Bisection names the right release, commit or pass, past other bugs and broken builds."""

import pytest
from harness import BUILD, warpcheck
from replay import ADDEND_LOST, CASE, OPTIONS, STORE_LOST, commit, git, replaying

from warpcheck.paths import cache_folder

# A history is a letter for each revision: passes, fails, has another bug, refuses the case, or is broken altogether.
COMPILERS = {
    "p": {},
    "F": {"edit": ADDEND_LOST},
    "o": {"edit": STORE_LOST},
    "r": {"before": "echo error: no; exit 1"},
    "x": {"edit": "s/^/nonsense/"},
}
BUILT_COMPILER = ["--build", "cp compiler.in compiler", "--compiler", "./compiler", *OPTIONS]


@pytest.mark.parametrize(
    ("history", "options", "status", "findings"),
    [
        ("pppFF", [], 0, ["Broken in: clang ./3", "No fix"]),
        ("FFpp", [], 0, ["No break", "Fixed in: clang ./2"]),
        ("ppFp", [], 0, ["Broken in: clang ./2", "Fixed in: clang ./3"]),
        ("xpoopFx", [], 0, ["Broken in: clang ./5"]),
        ("rFpo", ["--compiler", "./1", "--find", "fix"], 0, ["Fixed in: clang ./2"]),
        ("poF", [], 1, ["one of these", "\n  clang ./1\n  clang ./2"]),
        ("poF", ["--signature", "elements differ"], 0, ["Broken in: clang ./1"]),
        ("Frr", ["--signature", "error: no"], 0, ["Broken in: clang ./1"]),
        ("pp", [], 1, ["does not show"]),
    ],
)
def test_releases(tmp_path, ptx, history, options, status, findings):
    for index, letter in enumerate(history):
        replaying(tmp_path / str(index), ptx, **COMPILERS[letter])
    releases = ",".join(f"./{index}" for index in range(len(history)))
    outcome = warpcheck("bisect", "clang", CASE, "--releases", releases, *OPTIONS, *options, cwd=tmp_path)
    assert outcome.status == status
    assert all(finding in outcome.out for finding in findings), outcome.out


@pytest.mark.parametrize(
    ("case", "ends", "finding"),
    [
        ("int/fold/widen_shl_sign_s32", ("21", "22"), "Broken in: clang 22"),
        ("convert/intrinsic/int2float_rz", ("19", "20"), "Fixed in: clang 20"),
    ],
)
def test_real_releases(case, ends, finding):
    if not all((cache_folder() / "toolchains" / f"clang-{end}" / ".installed").exists() for end in ends):
        pytest.skip(f"clang {' and '.join(ends)} are not both installed")
    assert finding in warpcheck("bisect", "clang", case, "--from", ends[0], "--to", ends[1], *OPTIONS).out


def repository(folder, ptx, history):
    """Its commits are tagged c0, c1 and so on. `!` is one whose build fails."""
    git(folder, "init", "--initial-branch=main")
    (folder / ".gitignore").write_text("compiler\n")
    for index, letter in enumerate(history):
        replaying(folder / "compiler.in", ptx, **COMPILERS.get(letter, {}))
        if letter == "!":
            (folder / "compiler.in").unlink()
        commit(folder, f"c{index}")


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("history", "status", "finding"),
    [
        ("pp!opFF", 0, "Broken by: {c5} c5"),
        ("FFpp", 0, "Fixed by: {c2} c2"),
        ("p!F", 1, "{c1} c1\n  {c2} c2"),
        ("FF", 1, "No change"),
    ],
)
def test_commits(tmp_path, ptx, history, status, finding):
    repository(tmp_path, ptx, history)
    commits = {f"c{index}": git(tmp_path, "rev-parse", f"c{index}") for index in range(len(history))}
    (tmp_path / "compiler.in").write_text("work in progress")
    before = snapshot(tmp_path)
    outcome = warpcheck("bisect", "git", CASE, "--from", "c0", *BUILT_COMPILER, cwd=tmp_path)
    assert (outcome.status, finding.format_map(commits) in outcome.out) == (status, True), outcome
    assert snapshot(tmp_path) == before


def test_a_commit_on_a_merged_branch(tmp_path, ptx):
    repository(tmp_path, ptx, "ppFF")
    git(tmp_path, "checkout", "-b", "trunk", "c0")
    commit(tmp_path, "elsewhere")
    git(tmp_path, "merge", "--no-edit", "main")
    assert warpcheck("bisect", "git", CASE, "--from", "c0", *BUILT_COMPILER, cwd=tmp_path).out.endswith(" c2\n")


def test_as_the_script_of_git_bisect_run(tmp_path, ptx):
    repository(tmp_path, ptx, "pp!rpFF")
    git(tmp_path, "bisect", "start", "c6", "c0")
    git(tmp_path, "bisect", "run", BUILD / "warpcheck", "bisect", "step", CASE, *BUILT_COMPILER)
    assert git(tmp_path, "rev-parse", "refs/bisect/bad") == git(tmp_path, "rev-parse", "c5")


@pytest.mark.parametrize(
    ("letter", "options", "status"),
    [
        ("F", ["--find", "fix"], 0),
        ("x", [], 125),
        ("r", ["--signature", "error: no"], 1),
        ("F", ["--signature", "as before the launch"], 125),
        ("F", ["--arch", "sm_8000"], 128),
    ],
)
def test_the_status_of_a_step(tmp_path, ptx, letter, options, status):
    compiler = replaying(tmp_path / "compiler", ptx, **COMPILERS[letter])
    assert warpcheck("bisect", "step", CASE, "--compiler", compiler, *OPTIONS, *options).status == status


def test_a_step_says_why_it_skips(tmp_path, ptx):
    def said(compiler):
        return warpcheck("bisect", "step", CASE, "--compiler", compiler, *OPTIONS).err

    refusal = "echo In file included from a.h; echo a.h:1: error: no; exit 1"
    assert "FAIL (compile): error: no" in said(replaying(tmp_path / "refusing", ptx, before=refusal))
    broken = replaying(tmp_path / "broken", ptx, **COMPILERS["x"])
    assert "cannot be tried: clang-21,cuda-12.9 cannot build an empty kernel: fatal" in said(broken)


def test_a_failure_that_needs_no_pass_blames_none(tmp_path, ptx):
    listing = "echo 'BISECT: running pass (1) Innocent on kernel' >&2"
    compiler = replaying(tmp_path / "compiler", ptx, ADDEND_LOST, before=listing)
    outcome = warpcheck("bisect", "passes", CASE, "--compiler", compiler, *OPTIONS)
    assert (outcome.status, outcome.out.startswith("No optional pass is at fault")) == (1, True)


def test_a_librarys_commits_with_your_own_test(tmp_path):
    library = tmp_path / "library"
    library.mkdir()
    git(library, "init")
    for index, answer in enumerate((42, 41, 41)):
        (library / "answer.h").write_text(f"#define ANSWER {answer}\n")
        commit(library, f"c{index}")
    (tmp_path / "test.cu").write_text('#include "answer.h"\nint main() { return ANSWER; }\n')
    (tmp_path / "test.reference_output").write_text("exit 42\n")
    where = ["--repo", "library", "--from", "c0", "--extra-flags", "-I library"]
    outcome = warpcheck("bisect", "git", "test.cu", *where, "--compiler", "clang@21", *OPTIONS, cwd=tmp_path)
    assert outcome.out.endswith(" c1\n"), outcome.err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["clang", "simt/multiply_add/f32_appart"], f"did you mean '{CASE}'"),
        (["passes", CASE], "name the compiler"),
        (["passes", CASE, "--compiler", "clang@21", "--arch", "80,90"], "one value for --arch"),
        (["clang", CASE, "--build", "make"], "takes no --build"),
        (["git", CASE, "--compiler", "clang@21", "--from", "v1"], "not a git repository"),
        (["cuda", CASE, "--compiler", "nvcc@12.9", *OPTIONS], "warpcheck: nvcc brings its own toolkit"),
        (["nvcc", CASE, "--compiler", "clang@21", *OPTIONS], "no place among the releases of nvcc"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, complaint):
    outcome = warpcheck("bisect", *arguments, cwd=tmp_path)
    assert (outcome.status, complaint in outcome.err) == (2, True), outcome.err
