"""Compiling several kernel files as one must change no kernel's code, and hide no failure."""

from argparse import ArgumentParser

import pytest
from harness import ONE_TARGET, run_with, wrap

from warpcheck.building.assembly import Assembly, comparable
from warpcheck.commands.options import add_run_options, jobs_from, run_options_from
from warpcheck.suite.job import BuildOptions, Built
from warpcheck.suite.joint_job import JointJob, join

# Enough files for a joint build. Two of them have a kernel named max_s32.
EIGHT_FILES = (
    "^int/(operator/(max|add)_s32|intrinsic/max_s32|ptx/abs_s32|uniform/div_s32)$"
    "|^float/(operator|ptx)/[a-z]+_f64$|^convert/cast/s32_to_f32$|^math/libdevice/sinf$"
)
JOINTLY = 'jointly = any(word.endswith("/joint/elementwise.cu") for word in arguments)'


def joint_jobs(*words):
    parser = ArgumentParser()
    add_run_options(parser)
    arguments = parser.parse_args(words)
    issues = run_options_from(arguments).issues
    return [job for job in join(jobs_from(arguments), 1, issues) if isinstance(job, JointJob)], BuildOptions(issues)


def code_by_case(entries):
    files = {entry.code.assembly: None for entry in entries if isinstance(entry, Built)}
    assemblies = {path: Assembly(path) for path in files}
    return {
        entry.case: comparable(
            assemblies[entry.code.assembly]
            .code_of(f"k_{entry.code.prefix}{entry.case.rpartition('/')[2]}")
            .replace(f"k_{entry.code.prefix}", "k_")
        )
        for entry in entries
        if isinstance(entry, Built)
    }


def test_every_group_builds_as_one(tmp_path):
    jobs, options = joint_jobs("--fetch", "--compiler", "clang@21", "--arch", "sm_90a,gfx90a")
    assert len(jobs) == 8
    for job in jobs:
        stem = tmp_path / job.config.arch / job.name
        stem.parent.mkdir(parents=True, exist_ok=True)
        assert sorted(entry.case for entry in job.build(stem, options)) == sorted(job.case_names), job.name


def test_each_kernel_has_the_code_that_it_has_alone(tmp_path):
    (job,), options = joint_jobs("--compiler", "nvcc@12.9", *ONE_TARGET, "--filter", EIGHT_FILES)
    together = code_by_case(job.build(tmp_path / "joint", options))
    alone = code_by_case([entry for part in job.parts for entry in part.build(tmp_path / part.name, options)])
    assert len(together) >= 8
    assert all(together.values())
    assert together == alone


def test_unoptimised_builds_stay_apart():
    assert not joint_jobs("--fetch", "--compiler", "clang@21", "--arch", "sm_80", "--flags", "O0,debug")[0]


def test_a_file_that_may_crash_the_driver_stays_apart():
    jobs, _ = joint_jobs("--fetch", "--compiler", "clang@21", "--arch", "sm_80")
    names = {part.name for job in jobs for part in job.parts}
    assert ("int/uniform" in names, "int/negation" in names) == (True, False)


def run_wrapped(folder, clang, **changes):
    return run_with(folder, wrap(folder, clang, **changes), EIGHT_FILES, "-j", "1")


@pytest.mark.parametrize("ending", ["sys.exit(1)", "os.kill(os.getpid(), 9)"], ids=["an error", "out of memory"])
def test_a_joint_build_that_fails_costs_no_case(tmp_path, clang, ending):
    mark = tmp_path / "was tried"
    outcome = run_wrapped(tmp_path, clang, before=f"{JOINTLY}\nif jointly: Path({str(mark)!r}).touch(); {ending}")
    assert mark.exists()
    assert (outcome.status, set(outcome.verdicts().values())) == (0, {"PASS"})


@pytest.mark.parametrize("alone_too", [True, False])
def test_a_crash_in_a_joint_build_is_reported_once(tmp_path, clang, alone_too):
    outcome = run_wrapped(
        tmp_path, clang, before=f"{JOINTLY}\nif jointly or {alone_too} and 'sinf' in selection: os.abort()"
    )
    (failure,) = [result for result in outcome.results.values() if result["verdict"] != "PASS"]
    assert (outcome.status, failure["verdict"], failure["stage"], failure["flaky"]) == (
        1,
        "FAIL",
        "compile",
        not alone_too,
    )
    assert (failure["case"] == "math/libdevice/sinf") if alone_too else ("compiled as one" in failure["detail"])


@pytest.mark.parametrize("alone_too", [True, False])
def test_wrong_code_in_a_joint_build_is_never_a_pass(tmp_path, clang, alone_too):
    outcome = run_wrapped(
        tmp_path,
        clang,
        before=f"{JOINTLY}\nselection = selection or jointly",
        after=f"ptx = ptx.replace('abs.s32', 'neg.s32') if jointly or {alone_too} else ptx",
    )
    wrong = outcome.results["int/ptx/abs_s32"]
    assert (outcome.status, wrong["verdict"], wrong.get("flaky", False)) == (1, "FAIL", not alone_too)
    assert ("neg.s32" in wrong["code"]) if alone_too else ("together with other files" in wrong["detail"])
    assert outcome.results["int/operator/max_s32"]["verdict"] == "PASS"
