"""The suite's own whole programs: where they are built, what they catch, and how they travel in a bundle."""

from harness import ONE_TARGET, run, run_with, start, warpcheck, wrap


def test_a_slow_test_is_built_once_and_the_other_results_say_where(tmp_path):
    outcome = run_with(tmp_path, "nvcc@12.9", "^programs/managed_variable$", "--arch", "sm_75")
    first, last = outcome.document["results"]
    assert (outcome.status, first["verdict"], last["verdict"], last["ran_on"]) == (0, "UNSUPPORTED", "PASS", "cpu")
    assert last["config"] in first["detail"]


def test_fatbinarys_warning_is_one_failure_and_clang_links_device_code(tmp_path):
    outcome = run_with(tmp_path, "clang@21", "^programs/(host_and|separate)", "--no-known-issues", "--retries", "0")
    assert outcome.verdicts() == {"host_and_device": "FAIL", "separate_compilation": "PASS"}


def test_a_werror_that_does_nothing_is_caught(tmp_path, clang):
    lenient = wrap(tmp_path, clang, before='arguments = [word for word in arguments if word != "-Werror"]')
    outcome = run_with(tmp_path, lenient, "^diagnostics/.*(unused_constant|host_call)", "--retries", "0")
    assert outcome.verdicts() == {"unused_constant": "FAIL", "host_call": "PASS"}
    assert "not refused" in outcome.results["diagnostics/mistakes/unused_constant"]["detail"]


def test_the_wrong_diagnostic_is_no_pass(tmp_path):
    (tmp_path / "pair.cu").write_text("// DIAGNOSES: twin error.*unused\n#ifdef TWIN\n#error something else\n#endif\n")
    result = run(tmp_path, tmp_path / "pair.cu", "--compiler", "nvcc@12.9", *ONE_TARGET, "--retries", "0").only
    assert (result["verdict"], "nothing matches" in result["detail"]) == ("FAIL", True)


def test_a_bundle_runs_its_programs(tmp_path):
    options = ["--compiler", "nvcc@12.9", *ONE_TARGET, "--filter", "^programs/host_and_device$"]
    assert warpcheck("bundle", *options, "-o", tmp_path / "made").status == 0
    bundle = (tmp_path / "made").rename(tmp_path / "another place")

    def result():
        return start([bundle / "run"], tmp_path / "results.json", cwd=tmp_path).only

    assert (result()["verdict"], result()["ran_on"]) == ("PASS", "cpu")
    assert list(bundle.glob("runtime/*/libcudart.so.12"))
    next(bundle.glob("code/**/host_and_device")).unlink()
    assert result()["verdict"] == "UNRESOLVED"
