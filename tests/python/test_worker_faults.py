"""The worker on its own, as in a bundle: interrupted, killed, short of room, and held to the runner's exit status."""

import itertools
import json
import os
import shutil
import signal
import subprocess

import pytest
from background import children_of, ending, has_ended, started, verdicts_in, wait_until
from harness import BUILD, start, warpcheck
from replay import OPTIONS, editing

from warpcheck.results import Verdict, read_results

MOCK_GPU = {"LD_LIBRARY_PATH": str(BUILD / "mock-cuda")}
WHOLE_RUN = ["PASS", "TIMEOUT", "PASS"]


@pytest.fixture(scope="module")
def built(tmp_path_factory, clang):
    """Three cases, of which the second never ends."""
    folder = tmp_path_factory.mktemp("built")
    compiler = editing(folder / "clang++", clang, r"/entry k_f64_apart/,/^}/ s/ret;/FOREVER: bra FOREVER;/")
    cases = ["--filter", "^simt/multiply_add/(f32|f64|s32)_apart$", "--arch", "80"]
    assert warpcheck("bundle", "--compiler", compiler, *OPTIONS, *cases, "-o", folder / "bundle").status == 0
    return folder / "bundle"


@pytest.fixture
def bundle(built, tmp_path):
    return shutil.copytree(built, tmp_path / "bundle")


def hangs(bundle, *arguments, **options):
    return started([bundle / "run", "--timeout", "600", *arguments], cwd=bundle, **options)


def judge_of(process, bundle):
    """Once it has come to the second case."""
    progress = bundle / "results.json.progress"
    wait_until(lambda: progress.exists() and '"PASS"' in progress.read_text())
    return wait_until(lambda: children_of(process.pid))[0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_the_next_run_goes_on_from_an_interruption(bundle, number):
    with hangs(bundle) as process:
        judge = judge_of(process, bundle)
        process.send_signal(number)
        status, said = ending(process)
    wait_until(lambda: has_ended(judge), 10)
    if number != signal.SIGKILL:
        assert (status, verdicts_in(bundle / "results.json")) == (2, (True, ["PASS"]))
        assert "incomplete" in said
        assert read_results(bundle / "results.json").exit_status() == status

    with (bundle / "results.json.progress").open("a") as progress:
        progress.write('{"case": "simt/multiply_add/f64_ap')  # as a power cut leaves it
    with hangs(bundle) as process:
        os.kill(judge_of(process, bundle), signal.SIGKILL)
        status, said = ending(process)
    assert (status, verdicts_in(bundle / "results.json")) == (2, (False, ["PASS", "UNRESOLVED", "PASS"]))
    assert "Going on after the 1 results" in said
    assert "the worker died: Killed" in said
    assert [path.name for path in bundle.glob("results*")] == ["results.json"]


def test_no_result_carries_over_to_other_code(bundle):
    with hangs(bundle) as process:
        judge_of(process, bundle)
        process.terminate()
        ending(process)
    assembly = next(bundle.rglob("*.ptx"))
    assembly.write_text(assembly.read_text().replace("ret;", "trap;").replace("bra FOREVER;", "trap;"))
    with hangs(bundle) as process:
        assert (ending(process)[0], verdicts_in(bundle / "results.json")) == (1, (False, ["FAIL"] * 3))


@pytest.mark.parametrize("place", ["cpu", "gpu"])
def test_a_kernel_that_overruns_costs_one_case_whatever_signals_are_ignored(bundle, place):
    command = ["env", "--ignore-signal=ALRM,PROF", bundle / "run", "--on", place, "--timeout", "1"]
    with started(command, MOCK_GPU, cwd=bundle) as process:
        status, said = ending(process)
    assert (status, verdicts_in(bundle / "results.json")) == (1, (False, WHOLE_RUN))
    assert ("3 ran on a GPU, and 0 on" if place == "gpu" else "0 ran on a GPU, and 3 on the CPU") in said


def settled(folder, verdicts, detail=b""):
    """The command that reports those verdicts."""
    cases = (b"settled\tcase%d\t%b\t\t%b\n" % (index, name.encode(), detail) for index, name in enumerate(verdicts))
    (folder / "plan").write_bytes(b'config\tc\tsm_80\t32\t0\t{"id": "c"}\n%bend\n' % b"".join(cases))
    return [BUILD / "libexec/warpcheck-worker", "run", folder / "plan", "--on", "cpu", "--json", folder / "out.json"]


def test_it_exits_as_the_runner_would_for_every_set_of_verdicts(tmp_path):
    for verdicts in (chosen for size in range(len(Verdict) + 1) for chosen in itertools.combinations(Verdict, size)):
        status = subprocess.run(settled(tmp_path, verdicts), stdout=subprocess.DEVNULL).returncode
        results = read_results(tmp_path / "out.json")
        assert (set(results.counts()), results.exit_status()) == (set(verdicts), status)


def test_any_bytes_stay_text(tmp_path):
    detail = "é€𝄞 \x1b[2J \x9b".encode() + b" \xe9 \xed\xa0\x80 \xe2\x82"
    outcome = start(settled(tmp_path, ["FAIL"], detail))
    assert r"é€𝄞 \x1b[2J \xc2\x9b \xe9 \xed\xa0\x80 \xe2\x82" in outcome.out
    (result,) = json.loads((tmp_path / "out.json").read_bytes())["results"]
    assert result["detail"] == detail.decode(errors="backslashreplace")


def test_a_closed_pipe_costs_no_result(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with started(settled(tmp_path, ["FAIL"] * 99, b"x" * 999), stdout=writer) as process:
        os.close(writer)
        assert (ending(process)[0], verdicts_in(tmp_path / "out.json")) == (1, (False, ["FAIL"] * 99))


def test_with_no_room_the_older_file_stays_and_the_next_run_goes_on(tmp_path):
    command = settled(tmp_path, ["PASS"] * 99)
    (tmp_path / "out.json").write_text("older")
    outcome = start(["prlimit", "--fsize=4000", *command])
    assert (outcome.status, "cannot write" in outcome.err, "99 PASS" in outcome.out) == (2, True, True)
    assert (tmp_path / "out.json").read_text() == "older"
    assert "Going on after" in start(command).out
    assert verdicts_in(tmp_path / "out.json") == (False, ["PASS"] * 99)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.json", "plan"]


@pytest.mark.parametrize("change", ["nothing", "the driver", "the device"])
def test_results_carry_over_only_to_the_same_gpu(tmp_path, change):
    driver = shutil.copytree(BUILD / "mock-cuda", tmp_path / "driver")
    command, gpu = [*settled(tmp_path, ["PASS"] * 99), "--on", "gpu"], {"LD_LIBRARY_PATH": str(driver)}
    assert start(["prlimit", "--fsize=4000", *command], environment=gpu).status == 2
    if change == "the driver":
        (driver / "libcuda.so.1").touch()
    elif change == "the device":
        gpu["CUDA_VISIBLE_DEVICES"] = "1"
    assert ("Going on after" in start(command, environment=gpu).out) == (change == "nothing")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--json", "code"], "takes an ordinary file"),
        (["--json", "no/such/folder.json"], "cannot write no/such/folder.json"),
        (["--tiemout", "5"], "unknown option '--tiemout'. The options are --on auto|cpu|gpu, --timeout"),
        (["gpu"], "unexpected argument 'gpu'"),
        (["--on"], "--on needs a value"),
    ],
)
def test_a_slip_is_refused_before_any_case_runs(bundle, arguments, complaint):
    with hangs(bundle, *arguments) as process:
        status, said = ending(process)
    assert (status, said.count("\n"), complaint in said) == (2, 1, True)
