"""An interruption ends every child and keeps the results so far, marked incomplete."""

import os
import shutil
import signal
import time

import pytest
from background import ending, has_ended, parent_of, pid_in, started, verdicts_in, wait_until
from harness import BUILD
from replay import CASE, OPTIONS, STORE_LOST, replaying, script

WARPCHECK = BUILD / "warpcheck"
ONE_CASE = [*OPTIONS, "--filter", f"^{CASE}$", "-j", "1"]


def hanging(pid_file):
    """Shell code whose child outlives it, and does not end when asked to."""
    return f"""sh -c 'trap "" TERM; echo $$ >"$0"; exec sleep 600' {pid_file} & wait"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_run(tmp_path, ptx, number):
    pid_file, results = tmp_path / "pid", tmp_path / "results.json"
    compiler = replaying(tmp_path / "clang++", ptx, before=f'case "$*" in *sm_86*) {hanging(pid_file)} ;; esac')
    command = [WARPCHECK, "run", "--compiler", compiler, *ONE_CASE, "--arch", "80,86", "--json", results]
    (tmp_path / "scratch").mkdir()
    with started([*command, "--junit", tmp_path / "junit.xml"], {"TMPDIR": str(tmp_path / "scratch")}) as process:
        child = pid_in(pid_file)
        while process.poll() is None and not results.exists():  # an impatient user
            process.send_signal(number)
            time.sleep(0.05)
        status, said = ending(process)
    assert (status, verdicts_in(results)) == (2, (True, ["PASS"]))
    assert "The run is incomplete" in said
    assert "INCONCLUSIVE" in (tmp_path / "junit.xml").read_text()
    wait_until(lambda: has_ended(child), 10)
    assert list((tmp_path / "scratch").iterdir()) == []


def test_before_the_first_job_an_older_file_is_replaced(tmp_path):
    results, compiler = tmp_path / "results.json", script(tmp_path / "clang++", hanging(tmp_path / "pid"))
    results.write_text("the results of yesterday")
    with started([WARPCHECK, "run", "--compiler", compiler, *ONE_CASE, "--json", results]) as process:
        child = pid_in(tmp_path / "pid")
        process.terminate()
        assert (ending(process)[0], verdicts_in(results)) == (2, (True, []))
    wait_until(lambda: has_ended(child), 10)


def test_a_failure_that_is_being_retried_is_kept(tmp_path, ptx):
    second_time = f"mkdir {tmp_path}/once 2>/dev/null || {{ {hanging(tmp_path / 'pid')}; }}"
    compiler, results = replaying(tmp_path / "clang++", ptx, STORE_LOST, before=second_time), tmp_path / "results.json"
    with started([WARPCHECK, "run", "--compiler", compiler, *ONE_CASE, "--arch", "80", "--json", results]) as process:
        pid_in(tmp_path / "pid")
        process.terminate()
        assert (ending(process)[0], verdicts_in(results)) == (1, (True, ["FAIL"]))


@pytest.mark.parametrize("victim", ["the runner", "the worker", "the worker's child"])
def test_what_a_test_started_ends_too(tmp_path, ptx, victim):
    test, results = tmp_path / "test.cu", tmp_path / "results.json"
    test.write_text(f"// RUN: echo $PPID >{tmp_path}/judge; {hanging(tmp_path / 'pid')}\n")
    options = ["--compiler", replaying(tmp_path / "clang++", ptx), *OPTIONS, "--arch", "80", "--json", results]
    with started([WARPCHECK, "run", test, *options]) as process:
        child, judge = pid_in(tmp_path / "pid"), pid_in(tmp_path / "judge")
        if victim == "the runner":
            process.terminate()
        else:
            os.kill(parent_of(judge) if victim == "the worker" else judge, signal.SIGKILL)
        assert ending(process)[0] == 2
    assert verdicts_in(results) == ((True, []) if victim == "the runner" else (False, ["UNRESOLVED"]))
    wait_until(lambda: has_ended(child), 10)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["fuzz", "--count", "2"], 2),
        (["bundle", "--filter", f"^{CASE}$"], 2),
        (["bisect", "step", CASE], 128),  # which stops `git bisect run`, and marks no commit
        pytest.param(["reduce", CASE], 2, marks=pytest.mark.skipif(not shutil.which("cvise"), reason="no C-Vise")),
    ],
    ids=["fuzz", "bundle", "bisect", "reduce"],
)
def test_the_other_commands(tmp_path, ptx, command, status):
    compiler = replaying(tmp_path / "clang++", ptx, before=hanging(tmp_path / "pid"))
    with started([WARPCHECK, *command, "--compiler", compiler, *OPTIONS, "--arch", "80"], cwd=tmp_path) as process:
        child = pid_in(tmp_path / "pid")
        process.terminate()
        seen, said = ending(process)
    assert (seen, "interrupted" in said.lower()) == (status, True)
    wait_until(lambda: has_ended(child), 10)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clang++", "pid"]


def test_a_reduction_keeps_the_smallest_source_so_far(tmp_path, clang, ptx):
    script(tmp_path / "cvise", hanging(tmp_path / "pid"))
    refusing = f"""case "$*" in *" -E "*) exec "{clang}" "$@" ;; *.cu*) echo error: no; exit 1 ;; esac"""
    bad = replaying(tmp_path / "bad", ptx, before=refusing)
    command = [WARPCHECK, "reduce", CASE, "--compiler", bad, "--good", replaying(tmp_path / "good", ptx), *OPTIONS]
    with started([*command, "--arch", "80"], {"PATH": f"{tmp_path}:{os.environ['PATH']}"}, cwd=tmp_path) as process:
        pid_in(tmp_path / "pid")
        process.terminate()
        assert ending(process)[0] == 2
    assert "k_f32_apart" in (tmp_path / "reduced-f32_apart/reduced.cu").read_text()
