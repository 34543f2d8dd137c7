"""How `warpcheck fuzz` groups failures and matches them to known issues, given what the CPU and a GPU said."""

from argparse import ArgumentParser

import pytest

from warpcheck.commands.options import add_run_options, selection_from
from warpcheck.fuzzing.findings import Findings
from warpcheck.fuzzing.kernels import Kernel
from warpcheck.fuzzing.laboratory import Observation
from warpcheck.results import Result
from warpcheck.suite.known_issues import IssueIndex, read_known_issues

RIGHT = ("PASS", None, "")
WRONG = ("FAIL", "compare", "out_s32: 1 of 512 elements differ, at 0")
MISALIGNED = (
    "FAIL",
    "run",
    "misaligned write of 2 bytes at offset 1 of a call's parameter (st.param.b16 at PTX line 9)",
)
CRASH = ("FAIL", "assemble", "ptxas crashed: Segmentation fault")


@pytest.fixture(scope="module")
def observe():
    parser = ArgumentParser()
    add_run_options(parser)
    arguments = parser.parse_args(["--compiler", "nvcc@12.9", "--arch", "sm_90", "--flags", "O2", "--fetch"])
    (config,) = selection_from(arguments).configs

    def result(verdict, stage, detail):
        return Result(case="fuzz/a", config=config.id, verdict=verdict, stage=stage, ran_on=None, detail=detail)

    def make(ingredients, on_cpu, on_gpu=None, code="", size=5):
        kernel = Kernel("fuzz/a", "a", size, frozenset(ingredients.split()))
        return Observation(kernel, config, result(*on_cpu), on_gpu and result(*on_gpu), code)

    return make


def findings_of(*observations):
    findings = Findings(IssueIndex(read_known_issues([])))
    for observation in observations:
        findings.add(observation)
    return findings


def test_the_emitted_code_tells_a_known_bug_of_ptxas_from_a_new_one(observe):
    known, new = findings_of(
        *(observe("fuzz/operators/negate_s8", RIGHT, WRONG, code) for code in ("neg.s16 a, b;", "neg.s32 a, b;"))
    ).all
    assert (known.issue.id, new.issue, new.is_ours) == ("ptxas-neg16", None, False)


def test_undefined_code_is_one_known_finding_whatever_the_gpu_makes_of_it(observe):
    (finding,) = findings_of(
        *(observe("call-packed-struct", MISALIGNED, on_gpu) for on_gpu in (RIGHT, WRONG, None))
    ).all
    assert (finding.issue.id, finding.is_ours) == ("misaligned-result", False)


@pytest.mark.parametrize("on_cpu", [WRONG, MISALIGNED])
def test_any_other_failure_on_the_cpu_alone_is_our_own(observe, on_cpu):
    (finding,) = findings_of(observe("int/intrinsic/mul24 if", on_cpu, RIGHT)).all
    assert finding.is_ours


def test_a_disagreement_is_reduced_to_the_end(observe):
    for on_cpu, is_explained in ((WRONG, True), (RIGHT, False)):
        findings = findings_of(observe("xor_u64", on_cpu, WRONG))
        assert findings.explains(observe("xor_u64 if", on_cpu, WRONG, size=9)) == is_explained


def test_bare_crashes_are_told_apart_by_their_ingredients(observe):
    findings = findings_of(*(observe(ingredients, CRASH) for ingredients in ("loop", "atomic", "atomic if")))
    assert [len(finding.members) for finding in findings.all] == [1, 2]
