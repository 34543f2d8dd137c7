"""A known issue excuses one failure, and nothing else."""

import pytest
from harness import run, run_with, warpcheck, wrap

REAL_COMPLEX = "^cutlass/arch/real_complex_f32_apart$"
MULTIPLY_ADD = "^simt/multiply_add/f32_apart$"
CUTLASS_3_8 = ["--fetch", "--cuda", "12.9", "--cutlass", "3.8", "--arch", "sm_80", "--filter", "^cutlass/"]


def issue_file(folder, **changes):
    keys = {"id": "mine", "cases": MULTIPLY_ADD, "verdict": "FAIL", "stage": "run", "signature": "trap", "reason": "r"}
    path = folder / "issues.toml"
    path.write_text("[[issue]]\n" + "".join(f"{key} = '{value}'\n" for key, value in (keys | changes).items()))
    return path


def test_cutlass_3_8_turns_wmma_off_under_clang(tmp_path):
    outcome = run(tmp_path, "--compiler", "clang@19", *CUTLASS_3_8, "--no-known-issues")
    assert outcome.status == 1
    for case, verdict in outcome.verdicts().items():
        wrong = case.startswith("real_complex") and case.endswith("apart")
        assert verdict == ("DISABLED" if case.startswith(("b1", "wmma")) else "FAIL" if wrong else "PASS"), case
    assert run(tmp_path, "--compiler", "clang@19", *CUTLASS_3_8).status == 0


def test_under_nvcc_only_real_times_complex_fails(tmp_path):
    outcome = run(tmp_path, "--compiler", "nvcc@12.9", *CUTLASS_3_8, "--no-known-issues")
    failures = {case: verdict for case, verdict in outcome.verdicts().items() if verdict != "PASS"}
    assert (outcome.status, failures) == (1, {"real_complex_f32_apart": "FAIL", "real_complex_f64_apart": "FAIL"})


def test_an_entry_can_be_withdrawn(tmp_path):
    assert run_with(tmp_path, "clang@21", REAL_COMPLEX).only["verdict"] == "XFAIL"
    (tmp_path / "issues.toml").write_bytes(b'\xef\xbb\xbf# as Notepad saves it\r\nwithdraw = ["cutlass-real-complex"]')
    outcome = run_with(tmp_path, "clang@21", REAL_COMPLEX, "--known-issues", tmp_path / "issues.toml")
    assert (outcome.status, outcome.only["verdict"]) == (1, "FAIL")


def test_another_wrong_result_in_the_same_case_is_a_failure(tmp_path, clang):
    compiler = wrap(tmp_path, clang, after="ptx = re.sub(r'(fma.rn.f32.*), %\\w+;', r'\\1, 0f00000000;', ptx)")
    assert run_with(tmp_path, compiler, REAL_COMPLEX).only["verdict"] == "FAIL"


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "XFAIL"),
        ({"compiler": "clang<=21", "arch": "SM80", "flags": "werror", "cuda": "12", "on": "cpu"}, "XFAIL"),
        ({"signature": "deadlock"}, "FAIL"),
        ({"stage": "compare"}, "FAIL"),
        ({"on": "gpu"}, "FAIL"),
        ({"compiler": "clang>21"}, "FAIL"),
    ],
)
def test_every_key_must_match(tmp_path, clang, changes, verdict):
    compiler = wrap(tmp_path, clang, after="ptx = ptx.replace('ret;', 'trap;')")
    outcome = run_with(tmp_path, compiler, MULTIPLY_ADD, "--known-issues", issue_file(tmp_path, **changes))
    assert (outcome.status, outcome.only["verdict"]) == (int(verdict == "FAIL"), verdict)


def test_an_issue_that_no_longer_shows_fails_the_run(tmp_path):
    outcome = run_with(tmp_path, "clang@21", MULTIPLY_ADD, "--known-issues", issue_file(tmp_path))
    assert (outcome.status, outcome.only["verdict"]) == (1, "XPASS")


def test_unless_it_shows_only_in_some_company(tmp_path):
    outcome = run_with(tmp_path, "clang@21", MULTIPLY_ADD, "--known-issues", issue_file(tmp_path, may_pass="true"))
    assert (outcome.status, outcome.only["verdict"]) == (0, "PASS")


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"signatur": "x"}, "did you mean 'signature'"),
        ({"signature": r"\d+"}, "POSIX"),
        ({"signature": "("}, "POSIX"),
        ({"cases": "("}, "regular expression"),
        ({"compiler": "clnag<20"}, "did you mean 'clang'"),
        ({"cuda": "newest"}, "range of versions"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, changes, complaint):
    outcome = warpcheck("run", "--known-issues", issue_file(tmp_path, **changes))
    assert outcome.status == 2
    assert "issues.toml: issue: entry 1" in outcome.err
    assert complaint in outcome.err


def test_each_of_our_entries_names_some_case():
    from warpcheck.suite.known_issues import read_known_issues

    names = warpcheck("list").out.split()
    issues = [issue for issue in read_known_issues([]) if not issue.cases.pattern.startswith("^fuzz/")]
    assert [issue.id for issue in issues if not any(map(issue.cases.search, names))] == []
