"""Second looks at a failure: whether it repeats, whose fault it is, and which others share its cause."""

import json

import pytest
from harness import BUILD, run_with, warpcheck
from replay import ADDEND_LOST, CASE, replaying

from warpcheck.results import ConfigRecord, Result, Results
from warpcheck.triage.blame import assign_blame
from warpcheck.triage.causes import group_by_cause

MOCK_GPU = {"LD_LIBRARY_PATH": str(BUILD / "mock-cuda")}


def result(config="clang", verdict="FAIL", case="int/fold/a", stage="compare", ran_on="cpu", **more):
    return Result(case=case, config=config, verdict=verdict, stage=stage, ran_on=ran_on, **more)


def test_a_failure_that_does_not_repeat_is_flaky_and_still_fails(tmp_path, ptx):
    once = f"[ -e {tmp_path}/seen ] || {{ touch {tmp_path}/seen; exit 1; }}"
    outcome = run_with(tmp_path, replaying(tmp_path / "clang", ptx, before=once), CASE, "--retries", "1")
    assert (outcome.status, outcome.only["verdict"], outcome.only["flaky"]) == (1, "FAIL", True)
    assert "FAIL (compile), flaky" in outcome.out


def test_a_failure_on_a_gpu_is_tried_on_the_cpu(tmp_path, ptx):
    compiler = replaying(tmp_path / "clang", ptx, ADDEND_LOST)
    outcome = run_with(tmp_path, compiler, CASE, "--retries", "1", "--on", "gpu", environment=MOCK_GPU)
    assert (outcome.only["flaky"], outcome.only["on_cpu"]) == (False, "FAIL")
    assert "wrong on the CPU and on Mock" in outcome.out


def test_what_is_wrong_only_on_a_gpu_is_tried_without_the_optimiser_of_ptxas(tmp_path, ptx):
    # The mock has no ptxas to go wrong, so the compiler acts that part, in the two builds before the CPU's.
    wrong_twice = (
        f'echo "$*" >>{tmp_path}/builds; [ "$(wc -l <{tmp_path}/builds)" -gt 2 ] || exec {tmp_path}/wrong "$@"'
    )
    replaying(tmp_path / "wrong", ptx, ADDEND_LOST)
    compiler = replaying(tmp_path / "clang", ptx, before=wrong_twice)
    outcome = run_with(tmp_path, compiler, CASE, "--retries", "1", "--on", "gpu", environment=MOCK_GPU)
    assert (outcome.status, outcome.only["blame"]["party"]) == (1, "ptxas")
    assert [build.endswith("-Xcuda-ptxas -O0") for build in (tmp_path / "builds").read_text().splitlines()] == [
        False
    ] * 3 + [True]


@pytest.mark.parametrize(
    ("results", "party"),
    [
        ([result(), result("nvcc", "PASS")], "the compiler"),
        ([result(ran_on="H100", on_cpu="FAIL"), result("nvcc", "PASS")], "the compiler"),
        ([result(), result("clang-old")], "the compiler or the source"),
        ([result(), result("nvcc", "UNSUPPORTED")], "the compiler or the source"),
        ([result(), result("nvcc", "XFAIL")], "the library or the test"),
        ([result(ran_on="H100", on_cpu="PASS", without_ptxas_optimiser="PASS"), result("nvcc")], "ptxas"),
        ([result(ran_on="H100", on_cpu="PASS", without_ptxas_optimiser="FAIL")], "ptxas or the driver"),
        ([result(ran_on="H100", on_cpu="UNRESOLVED")], "the compiler, ptxas or the driver"),
        ([result(stage="assemble", ran_on=None, detail="ptxas crashed: Segmentation fault")], "the assembler"),
        ([result(stage="assemble", ran_on=None, detail="ptxas error : Unknown symbol")], "the compiler"),
        ([result(case="toolchain/empty_kernel", stage="compile", ran_on=None)], "the toolchain or its set-up"),
    ],
)
def test_blame_follows_the_evidence(results, party):
    configs = [ConfigRecord(id=one.config, compiler=one.config.removesuffix("-old")) for one in results]
    run = Results(format=1, configs=configs, results=results)
    assign_blame(run)
    assert run.results[0].blame.party == party


def test_merging_a_bundles_two_runs_gives_blame_its_evidence(tmp_path):
    for place, verdict in (("H100", "FAIL"), ("cpu", "PASS")):
        results = [json.loads(result(verdict=verdict, ran_on=place).as_json())]
        (tmp_path / place).write_text(json.dumps({"format": 1, "configs": [], "results": results}))
    outcome = warpcheck("merge", tmp_path / "cpu", tmp_path / "H100")
    assert (outcome.status, "blame: ptxas or the driver" in outcome.out) == (1, True)


def test_failures_are_grouped_by_cause():
    wrong = {"buffer": "d", "count": 1, "row_length": 0, "bits": "01"}
    failures = [
        result(case="a/x/1", stage="compile", detail="In file a.cu\n/a.cu:3:1: error: no match for 'f' in k_one"),
        result(case="b/y/2", stage="compile", detail="/b.cu:90:7: error: no match for 'f' in k_two\n1 error"),
        result(case="b/y/3", stage="compile", detail="/b.cu:90:7: error: no match for 'g' in k_two"),
        result(case="c/z/4", detail="d: 1 of 9", wrong=wrong),
        result(case="c/z/5", detail="d: 7 of 9", wrong=wrong),
        result(case="c/z/6", detail="d: 7 of 9", wrong=wrong),
        result("nvcc", case="c/z/6", detail="d: 7 of 9", wrong=wrong),
    ]
    assert [[case[-1] for case in group.cases] for group in group_by_cause(failures)] == [
        ["1", "2"],
        ["3"],
        ["4", "5"],
        ["6"],
    ]
